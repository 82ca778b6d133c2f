"""The lesson's worked example, and other neurons to try an answer on."""

import numpy as np

from autograder.checker.toolkit.arrays import spanning
from autograder.declare import Array, Rng

INPUTS = np.array([[0, 0, 1], [1, 1, 1], [1, 0, 1], [0, 1, 1]])
LABELS = np.array([[0], [1], [1], [0]])
WEIGHTS = np.array([[-0.16595599], [0.44064899], [-0.99977125]])
WORKED = "the worked example"
WIDEST = "many samples, with fractions and negative inputs"


def large_weights(rng: Rng, samples: int, features: int) -> tuple[Array, Array]:
    """Inputs, and weights that put outputs on both sides of 0.5 and far from it.

    Near 0.5, where the worked example stays, many wrong formulas give nearly the right values.
    """
    while True:
        inputs = rng.uniform(1, 10, (samples, features)).round(1)
        weights = rng.uniform(-60, 60, (features, 1)).round(1)
        sums = inputs @ weights
        # A sum of zero would leave its class to rounding errors.
        if sums.min() < -100 and sums.max() > 100 and np.abs(sums).min() > 1:
            return inputs, weights


def widest(rng: Rng) -> tuple[Array, Array]:
    """Inputs and weights for a visible case, beyond every hidden one in size and in range."""
    return spanning(rng, (20, 10), 30, digits=1), spanning(rng, (10, 1), 65, digits=1)


def some_labels(rng: Rng, samples: int) -> Array:
    return rng.permutation(np.arange(samples) % 2).reshape(-1, 1)
