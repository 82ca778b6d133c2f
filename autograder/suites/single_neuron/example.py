"""The lesson's worked example, and other neurons to try an answer on."""

import numpy as np

from autograder.declare import Array, Rng

INPUTS = np.array([[0, 0, 1], [1, 1, 1], [1, 0, 1], [0, 1, 1]])
LABELS = np.array([[0], [1], [1], [0]])
WEIGHTS = np.array([[-0.16595599], [0.44064899], [-0.99977125]])
WORKED = "the worked example"


def large_weights(rng: Rng, samples: int, features: int) -> tuple[Array, Array]:
    """Inputs, and weights that put outputs on both sides of 0.5 and far from it.

    Near 0.5, where the worked example stays, many wrong formulas give nearly the right values.
    """
    while True:
        inputs = rng.integers(1, 11, (samples, features)).astype(float)
        weights = rng.uniform(-60, 60, (features, 1)).round(1)
        sums = inputs @ weights
        # A sum of zero would leave its class to rounding errors.
        if sums.min() < -100 and sums.max() > 100 and np.abs(sums).min() > 1:
            return inputs, weights


def some_labels(rng: Rng, samples: int) -> Array:
    return rng.permutation(np.arange(samples) % 2).reshape(-1, 1)
