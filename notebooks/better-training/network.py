"""A small ready-made network for notebooks 2 and 3. You need not read or change this file.

It has one hidden layer of tanh units. Samples are rows. All its weights and biases are kept in
one flat array, so that a step of training is one line of arithmetic.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit

Array = np.ndarray[Any, Any]
Function = Callable[..., Any]


class Network:
    """For two classes. Its one output is the probability of class 1."""

    def __init__(self, features: int, units: int, outputs: int = 1) -> None:
        self.shapes = [(features, units), (units,), (units, outputs), (outputs,)]
        self.ends = np.cumsum([np.prod(shape) for shape in self.shapes])

    def first_weights(self, seed: int) -> Array:
        """Random weights to start from."""
        rng, weights = np.random.default_rng(seed), np.zeros(self.ends[-1])
        for matrix in self._parts(weights)[::2]:
            limit = (6 / sum(matrix.shape)) ** 0.5
            matrix[:] = rng.uniform(-limit, limit, matrix.shape)
        return weights

    def cost(self, weights: Array, X: Array, y: Array) -> float:
        """The mean cross-entropy, with no dropout and no penalty."""
        scores = self._scores(weights, X)[:, 0]
        return float(np.logaddexp(0, np.where(y, -scores, scores)).mean())

    def predict(self, weights: Array, X: Array) -> Array:
        """The most likely class of each row."""
        return (self._scores(weights, X)[:, 0] > 0).astype(int)

    def accuracy(self, weights: Array, X: Array, y: Array) -> float:
        return float(np.mean(self.predict(weights, X) == y))

    def gradient(
        self,
        weights: Array,
        X: Array,
        y: Array,
        penalty: Function | None = None,
        dropout: Function | None = None,
    ) -> Array:
        """The cost's slope for each weight.

        `penalty(W)` gives a matrix's penalty and its gradient. `dropout(A)` is applied to the
        features and to the hidden units.
        """
        lower, lower_bias, upper, upper_bias = self._parts(weights)
        kept = np.ones((len(X), len(upper)))
        if dropout:
            # What dropout does to an array of ones is the factor for each unit, in both directions.
            X, kept = np.asarray(dropout(X.copy())), np.asarray(dropout(kept))
        hidden = np.tanh(X.dot(lower) + lower_bias)
        passed_on = hidden * kept
        above = self._errors(passed_on.dot(upper) + upper_bias, y) / len(X)
        below = np.inner(above, upper) * kept * (1 - hidden**2)
        slopes = []
        for matrix, entering, errors in (lower, X, below), (upper, passed_on, above):
            extra = penalty(matrix.copy())[1] if penalty else 0
            slopes += [np.tensordot(entering, errors, (0, 0)) + extra, errors.sum(0)]
        return np.concatenate(slopes, axis=None)

    def _errors(self, scores: Array, y: Array) -> Array:
        return expit(scores) - y[:, None]

    def _scores(self, weights: Array, X: Array) -> Array:
        lower, lower_bias, upper, upper_bias = self._parts(weights)
        return np.tanh(X.dot(lower) + lower_bias).dot(upper) + upper_bias

    def _parts(self, weights: Array) -> list[Array]:
        places = zip([0, *self.ends], self.ends, self.shapes, strict=False)
        return [np.asarray(weights)[start:end].reshape(shape) for start, end, shape in places]


class SoftmaxNetwork(Network):
    """For several classes. It needs your `softmax` and your `softmax_cost`."""

    def __init__(
        self, features: int, units: int, classes: int, softmax: Function, softmax_cost: Function
    ) -> None:
        super().__init__(features, units, classes)
        self.softmax, self.softmax_cost = softmax, softmax_cost

    def cost(self, weights: Array, X: Array, y: Array) -> float:
        return np.asarray(self.softmax_cost(self._scores(weights, X), y.copy())).item()

    def predict(self, weights: Array, X: Array) -> Array:
        return self._scores(weights, X).argmax(axis=1)

    def _errors(self, scores: Array, y: Array) -> Array:
        return np.asarray(self.softmax(scores)) - np.eye(scores.shape[1])[np.asarray(y)]
