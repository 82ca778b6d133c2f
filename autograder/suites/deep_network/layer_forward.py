"""One layer, forwards: `linear_activation` and `forward`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .common import NEITHER_BRANCH, TUPLE_FOR_ARRAY, layer

sigmoid, relu, linear_activation = map(solved, ["sigmoid", "relu", "linear_activation"])

linear = Exercise(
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


@linear.cases
def linear_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        example = np.array([[1.0], [2.0]]), np.array([[3.0, 4.0]]), np.array([[5.0]])
        yield Case("the lesson's example", *example)
    yield Case("a layer and a batch", *layer(rng, *((5, 4, 7) if hidden else (3, 2, 4))))
    yield Case("one unit", *layer(rng, 1, *((6, 3) if hidden else (3, 5))))
    # Here a product in the wrong order does not crash, so its values tell which one it was.
    yield Case("as many units as inputs and samples", *layer(rng, *[4 if hidden else 3] * 3))


@linear.right
def with_dot(A: Array, W: Array, b: Array) -> Any:
    return np.dot(W, A) + b, [A.copy(), W.copy(), b.copy()]


@linear.right
def sample_by_sample(A: Array, W: Array, b: Array) -> Any:
    columns = [(W * sample).sum(axis=1) + b[:, 0] for sample in A.T]
    return np.column_stack(columns), (A, W, b)


@linear.mistake(
    "`*` multiplies entry by entry, and adds nothing up.\n"
    "A weighted sum for every unit and sample is a matrix product."
)
def elementwise_product(A: Array, W: Array, b: Array) -> Any:
    return W * A + b, (A, W, b)


@linear.mistake(
    "the product is in the first assignment's order, inputs before weights.\n"
    "Samples are columns now. Write down both shapes: which order makes the inner sizes agree?",
    credit=0.4,
)
def inputs_before_weights(A: Array, W: Array, b: Array) -> Any:
    return A @ W + b, (A, W, b)


@linear.mistake("`W` is transposed.\nIt has a row for each unit already.", credit=0.4)
def needless_transpose(A: Array, W: Array, b: Array) -> Any:
    return W.T @ A + b, (A, W, b)


@linear.mistake("the bias is not added.\nEach unit adds its own to its weighted sum.", credit=0.5)
def no_bias(A: Array, W: Array, b: Array) -> Any:
    return W @ A, (A, W, b)


@linear.mistake(
    "the biases are added along the samples, as a row.\n"
    "A bias belongs to a unit: leave `b` as the column that it is.",
    credit=0.5,
)
def bias_as_row(A: Array, W: Array, b: Array) -> Any:
    return W @ A + b.T, (A, W, b)


@linear.mistake("it returns `Z` alone.\nThe way back needs the cache too.", credit=0.6)
def no_cache(A: Array, W: Array, b: Array) -> Any:
    return W @ A + b


@linear.mistake(
    "`Z` is right, but the cache has `W` before `A`.\nIt follows the order of the arguments.",
    credit=0.7,
)
def cache_starts_with_weights(A: Array, W: Array, b: Array) -> Any:
    return W @ A + b, (W, A, b)


@linear.mistake(
    "it returns four things, and should return two.\nBrackets make one tuple of the last three.",
    credit=0.7,
)
def cache_not_a_tuple(A: Array, W: Array, b: Array) -> Any:
    return W @ A + b, A, W, b


whole = Exercise(
    "forward",
    rule=rules.activation_and_cache,
    hints=[
        "There is no new mathematics here. Call your linear step, and hand its scores to the "
        "activation that was asked for.",
        "Each of your functions returns two things, so catch both: `first, second = f(...)`. "
        'Choose the activation with `if activation == "relu":`.',
        "`Z, linear_cache = linear_activation(____, W, b)`, then in each branch "
        "`A, Z = ____(Z)`, and last `return A, (____, ____)`.",
    ],
    explanation="The linear step is the same for both activations, so it comes once, before the "
    "`if`. The cache pairs what each of the two steps will need on the way back.",
)


@whole.cases
def forward_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    for activation in ("relu", "sigmoid"):
        sizes = (5, 4, 7) if hidden else (3, 2, 4)
        yield Case(f"a {activation} layer", *layer(rng, *sizes), activation)
        yield Case(f"one {activation} unit", *layer(rng, 1, 3, 6 if hidden else 5), activation)


@whole.right
def looked_up(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return {"relu": relu, "sigmoid": sigmoid}[activation](Z)[0], (linear_cache, Z)


@whole.right
def written_out(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z = W.dot(A_prev) + b
    return (Z.clip(0) if activation == "relu" else 1 / (1 + np.exp(-Z))), [[A_prev, W, b], Z]


@whole.mistake(
    'it applies ReLU even when `activation` is "sigmoid".\nLook at your `if`.', credit=0.4
)
def always_relu(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return relu(Z)[0], (linear_cache, Z)


@whole.mistake(
    'it applies the sigmoid even when `activation` is "relu".\n'
    "Look at your `if`: the name comes as text, in lower case.",
    credit=0.4,
)
def always_sigmoid(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return sigmoid(Z)[0], (linear_cache, Z)


@whole.mistake("each name gets the other activation.\nSwap the two branches.", credit=0.5)
def branches_swapped(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (sigmoid if activation == "relu" else relu)(Z)[0], (linear_cache, Z)


@whole.mistake(
    "`A` is right, but the cache is in the wrong order.\nThe linear cache comes first, then `Z`.",
    credit=0.7,
)
def cache_reversed(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(Z)[0], (Z, linear_cache)


@whole.mistake(
    "the cache holds the activation where the scores `Z` belong.\n"
    "The way back needs the slope at `Z`, from before the activation.",
    credit=0.6,
)
def caches_activation(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    A, _ = (relu if activation == "relu" else sigmoid)(Z)
    return A, (linear_cache, A)


@whole.mistake("the cache is only the linear one.\nPair it with the scores `Z`.", credit=0.6)
def linear_cache_alone(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(Z)[0], linear_cache


@whole.mistake(
    "your `A` is a pair, not an array.\n`relu` and `sigmoid` return two things: catch both.",
    credit=0.6,
)
def pair_not_unpacked(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(Z), (linear_cache, Z)


@whole.mistake(
    "the activation is applied to the layer's input.\nIt belongs after the linear step, on `Z`."
)
def activates_input(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(A_prev)[0], (linear_cache, Z)


@whole.mistake(
    "a variable is used that no line has set. Did neither branch of your `if` run?\n"
    '`activation` is text: compare it with "relu" or "sigmoid", in quotes, using `==`.',
    sign=NEITHER_BRANCH,
)
def no_branch_taken(A_prev: Array, W: Array, b: Array, activation: Any) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    if activation == relu:
        A, Z = relu(Z)
    elif activation == sigmoid:
        A, Z = sigmoid(Z)
    return A, (linear_cache, Z)


@whole.mistake(
    "text is called as if it were a function.\n"
    "`activation` is only a name. Use it in an `if` to choose which function to call.",
    sign=r"'str' object is not callable",
)
def calls_the_name(A_prev: Array, W: Array, b: Array, activation: Any) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return activation(Z)[0], (linear_cache, Z)


@whole.mistake(
    "a tuple arrived where the array `Z` belongs.\n"
    "`linear_activation` returns two things: catch both, and activate only the first.",
    credit=0.4,
    sign=TUPLE_FOR_ARRAY,
)
def linear_pair_not_unpacked(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(Z)
