"""`linear_backward_function`: its cases and right answers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng

from . import rules
from .common import WIDEST, layer, scores, slopes, widest, widest_layer

exercise = Exercise(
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


@exercise.cases
def cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        cache = np.array([[1.0, 3.0], [2.0, 0.0]]), np.array([[3.0, 4.0]]), np.array([[5.0]])
        yield Case("the lesson's example", np.array([[1.0, 2.0]]), cache)
    sizes = {
        "a layer and a batch": (5, 4, 7) if hidden else (3, 2, 5),
        "one unit": (1, 6, 3) if hidden else (1, 3, 4),
        "as many units as inputs and samples": (4, 4, 4) if hidden else (3, 3, 3),
    }
    for title, (units, inputs, samples) in sizes.items():
        dZ, cache = scores(rng, (units, samples)), layer(rng, units, inputs, samples)
        yield Case(title, dZ, cache, expected=_measured(dZ, *cache))
    if not hidden:
        A, W, b = widest_layer(rng)
        yield Case(WIDEST, widest(rng, (len(W), A.shape[1]), 6), (A, W, b))


def _measured(dZ: Array, A: Array, W: Array, b: Array) -> tuple[Array, Array, Array]:
    dA, dW, db = (slopes(lambda: np.sum(dZ * (W @ A + b)), values) for values in (A, W, b))
    return dA, dW / A.shape[1], db / A.shape[1]


@exercise.right
def sums_and_dots(dZ: Array, cache: Any) -> Any:
    m = len(dZ[0])
    return [np.dot(dZ.T, cache[1]).T, 1 / m * np.dot(dZ, cache[0].T), dZ.sum(1).reshape(-1, 1) / m]


@exercise.right
def sample_by_sample(dZ: Array, cache: Any) -> Any:
    A, W, _ = cache
    dW = np.mean([np.outer(dZ[:, i], A[:, i]) for i in range(A.shape[1])], axis=0)
    return np.einsum("ui,um->im", W, dZ), dW, dZ.mean(axis=1)[:, None]
