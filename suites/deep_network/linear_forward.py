"""`linear_activation`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng

from . import rules
from .common import WIDEST, layer, widest_layer

exercise = Exercise(
    "linear_activation",
    rule=rules.scores_and_cache,
    hints=[
        "Every unit (a row of `W`) meets every sample (a column of `A`). That is what a matrix "
        "product does.",
        "(units, inputs) times (inputs, m) gives (units, m): the inner sizes must agree, and that "
        "fixes the order. No transpose is needed. NumPy adds the column `b` to every column.",
        "`Z = ____ @ ____ + ____`. Return `Z` and one tuple that holds the three arguments.",
    ],
    explanation="`@` is the matrix product, and with samples as columns it reads just like the "
    "formula. The cache holds the very arrays that came in, so it costs no copying.",
)


@exercise.cases
def cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        example = np.array([[1.0], [2.0]]), np.array([[3.0, 4.0]]), np.array([[5.0]])
        yield Case("the lesson's example", *example)
    yield Case("a layer and a batch", *layer(rng, *((5, 4, 7) if hidden else (3, 2, 4))))
    yield Case("one unit", *layer(rng, 1, *((6, 3) if hidden else (3, 5))))
    # Here a product in the wrong order does not crash, so its values tell which one it was.
    yield Case("as many units as inputs and samples", *layer(rng, *[4 if hidden else 3] * 3))
    if not hidden:
        yield Case(WIDEST, *widest_layer(rng))


@exercise.right
def with_dot(A: Array, W: Array, b: Array) -> Any:
    return np.dot(W, A) + b, [A.copy(), W.copy(), b.copy()]


@exercise.right
def sample_by_sample(A: Array, W: Array, b: Array) -> Any:
    columns = [(W * sample).sum(axis=1) + b[:, 0] for sample in A.T]
    return np.column_stack(columns), (A, W, b)


@exercise.mistake(
    "`*` multiplies entry by entry, and adds nothing up.\n"
    "A weighted sum for every unit and sample is a matrix product."
)
def elementwise_product(A: Array, W: Array, b: Array) -> Any:
    return W * A + b, (A, W, b)


@exercise.mistake(
    "the product is in the first assignment's order, inputs before weights.\n"
    "Samples are columns now. Write down both shapes: which order makes the inner sizes agree?",
    credit=0.4,
)
def inputs_before_weights(A: Array, W: Array, b: Array) -> Any:
    return A @ W + b, (A, W, b)


@exercise.mistake("`W` is transposed.\nIt has a row for each unit already.", credit=0.4)
def needless_transpose(A: Array, W: Array, b: Array) -> Any:
    return W.T @ A + b, (A, W, b)


@exercise.mistake("the bias is not added.\nEach unit adds its own to its weighted sum.", credit=0.5)
def no_bias(A: Array, W: Array, b: Array) -> Any:
    return W @ A, (A, W, b)


@exercise.mistake(
    "the biases are added along the samples, as a row.\n"
    "A bias belongs to a unit: leave `b` as the column that it is.",
    credit=0.5,
)
def bias_as_row(A: Array, W: Array, b: Array) -> Any:
    return W @ A + b.T, (A, W, b)


@exercise.mistake("it returns `Z` alone.\nThe way back needs the cache too.", credit=0.6)
def no_cache(A: Array, W: Array, b: Array) -> Any:
    return W @ A + b


@exercise.mistake(
    "`Z` is right, but the cache has `W` before `A`.\nIt follows the order of the arguments.",
    credit=0.7,
)
def cache_starts_with_weights(A: Array, W: Array, b: Array) -> Any:
    return W @ A + b, (W, A, b)


@exercise.mistake(
    "it returns four things, and should return two.\nBrackets make one tuple of the last three.",
    credit=0.7,
)
def cache_not_a_tuple(A: Array, W: Array, b: Array) -> Any:
    return W @ A + b, A, W, b


@exercise.mistake(
    "this product would be right if samples were rows.\n"
    "They are columns now, and the product needs no transpose at all.",
    credit=0.4,
)
def samples_taken_for_rows(A: Array, W: Array, b: Array) -> Any:
    return A @ W.T + b, (A, W, b)
