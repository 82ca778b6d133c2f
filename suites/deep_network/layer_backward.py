"""One layer, backwards: `linear_backward_function` and `linear_activation_backward`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.checker.toolkit.arrays import both_signs, slopes, spanning
from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .common import WIDEST, layer, widest_layer

forward, linear_backward_function = solved("forward"), solved("linear_backward_function")
sigmoid_backward, relu_backward = solved("sigmoid_backward"), solved("relu_backward")

linear = Exercise(
    "linear_backward_function",
    rule=rules.three_gradients,
    hints=[
        "Unpack the cache first. Each gradient has the shape of the thing that it belongs to, "
        "and the shapes leave only one way to multiply.",
        "`dW` is (units, m) times (m, inputs). `dA_prev` is (inputs, units) times (units, m). "
        "`db` averages each row of `dZ`, and stays a column. m is the number of columns.",
        "`dW = dZ @ ____ / m`\n`db = np.mean(dZ, axis=____, keepdims=True)`\n`dA_prev = ____ @ dZ`",
    ],
    explanation="The product for `dW` already adds up over the samples, so dividing by m makes it "
    "an average. `keepdims=True` keeps `db` a column, like `b`. `dA_prev` still has a column for "
    "each sample, so nothing is averaged there: the next layer down does its own averaging.",
)


@linear.cases
def linear_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        cache = np.array([[1.0, 3.0], [2.0, 0.0]]), np.array([[3.0, 4.0]]), np.array([[5.0]])
        yield Case("the lesson's example", np.array([[1.0, 2.0]]), cache)
    sizes = {
        "a layer and a batch": (5, 4, 7) if hidden else (3, 2, 5),
        "one unit": (1, 6, 3) if hidden else (1, 3, 4),
        "as many units as inputs and samples": (4, 4, 4) if hidden else (3, 3, 3),
        "fewer samples than units or inputs": (6, 5, 3) if hidden else (5, 4, 2),
    }
    for title, (units, inputs, samples) in sizes.items():
        dZ, cache = both_signs(rng, (units, samples)), layer(rng, units, inputs, samples)
        yield Case(title, dZ, cache, expected=_measured(dZ, *cache))
    if not hidden:
        A, W, b = widest_layer(rng)
        yield Case(WIDEST, spanning(rng, (len(W), A.shape[1]), 6), (A, W, b))


def _measured(dZ: Array, A: Array, W: Array, b: Array) -> tuple[Array, Array, Array]:
    dA, dW, db = (slopes(lambda: np.sum(dZ * (W @ A + b)), values) for values in (A, W, b))
    return dA, dW / A.shape[1], db / A.shape[1]


@linear.right
def sums_and_dots(dZ: Array, cache: Any) -> Any:
    m = len(dZ[0])
    return [np.dot(dZ.T, cache[1]).T, 1 / m * np.dot(dZ, cache[0].T), dZ.sum(1).reshape(-1, 1) / m]


@linear.right
def sample_by_sample(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    dW = np.mean([np.outer(dZ[:, i], A[:, i]) for i in range(A.shape[1])], axis=0)
    return np.einsum("ui,um->im", W, dZ), dW, dZ.mean(axis=1)[:, None]


says = (
    "`dA_prev` is divided by the number of samples.\n"
    "It keeps a column for each sample, so there is nothing to average. Every lower layer would "
    "be divided again."
)
linear.edit("da_averaged", {"W.T @ dZ": "W.T @ dZ / m"}, says, 0.7)


whole_layer = Exercise(
    "linear_activation_backward",
    rule=rules.three_gradients,
    hints=[
        "Undo `forward` in the opposite order: back through the activation first, then back "
        "through the linear step.",
        "The cache is a pair. Its `Z` goes to the activation's backward function, which gives "
        "`dZ`. Its linear cache goes, with that `dZ`, to `linear_backward_function`.",
        "`linear_cache, Z = cache`, then in each branch of an `if`, `dZ = ____(dA, Z)`, and last "
        "`return linear_backward_function(____, ____)`.",
    ],
    explanation="It mirrors `forward`: the branch comes first and the shared linear step last. "
    "`linear_backward_function` already returns the three gradients in the right order.",
)


@whole_layer.cases
def whole_layer_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    sizes = {"a {} layer": (5, 4, 7) if hidden else (3, 2, 4), "one {} unit": (1, 3, 5 + hidden)}
    sizes["a {} layer with few samples"] = (6, 5, 3) if hidden else (5, 4, 2)
    for activation in ("relu", "sigmoid"):
        for title, size in sizes.items():
            A, cache = forward(*layer(rng, *size), activation)
            yield Case(title.format(activation), both_signs(rng, A.shape), cache, activation)
        if not hidden:
            A, cache = forward(*widest_layer(rng), activation)
            yield Case(f"a wide {activation} layer", spanning(rng, A.shape, 6), cache, activation)


@whole_layer.right
def looked_up(dA: Array, cache: Any, activation: str) -> Any:
    back = {"relu": relu_backward, "sigmoid": sigmoid_backward}[activation]
    return linear_backward_function(back(dA, cache[1]), cache[0])


@whole_layer.right
def written_out(dA: Array, cache: Any, activation: str) -> Any:
    (A, W, _), Z = cache
    dZ = dA * (Z >= 0) if activation == "relu" else sigmoid_backward(dA, Z)
    return W.T @ dZ, dZ @ A.T / A.shape[1], dZ.mean(axis=1, keepdims=True)


says = "the linear step is given `dA`, so the activation's slope is left out.\nGive it `dZ`."
whole_layer.edit("activation_skipped", {"(dZ,": "(dA,"}, says, 0.45)

says = "it returns `dZ`, which is only half way.\nGo on through the linear step."
whole_layer.edit("stops_at_dz", {"linear_backward_function(dZ, linear_cache)": "dZ"}, says, 0.45)
