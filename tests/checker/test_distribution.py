"""Random results: right answers pass on every seed, wrong ones fail, and a verdict repeats."""

import numpy as np
import pytest

from autograder.checker.compare import Wrong
from autograder.checker.distribution import same_distribution, sampling
from autograder.checker.key import Trial

A = np.linspace(0.1, 2, 30).reshape(5, 6)
NOTEBOOKS_OWN = np.random.default_rng()


def sample(function, seed, calls=400):
    return sampling(None, calls)(function, np.random.default_rng(seed))


def compare(got, expected):
    same_distribution(Trial([], got, expected, [], [], {}))


def dropout(rng, shape=A.shape, keep=0.8):
    mask = np.broadcast_to(rng.random(shape) < keep, A.shape)
    return A * mask / 0.8, mask


def shuffled(rng):
    order = rng.permutation(5)
    return A[order], order


def test_another_way_of_drawing_passes_on_every_seed():
    def other(rng):
        mask = rng.binomial(1, 0.8, A.shape)
        return (1 / 0.8) * mask * A, mask

    for seed in range(20):
        compare(sample(other, seed), sample(dropout, 100 + seed))


@pytest.mark.parametrize(
    ("right", "wrong", "calls"),
    [
        (dropout, lambda rng: dropout(rng, keep=0.7), 400),
        (dropout, lambda rng: dropout(rng, shape=(1, 6)), 4000),
        (dropout, lambda rng: (dropout(rng)[0], dropout(rng)[1]), 400),
        (dropout, lambda rng: dropout(np.random.default_rng(0)), 400),
        (dropout, lambda rng: None, 400),
        (shuffled, lambda rng: (rng.permutation(A), rng.permutation(5)), 400),
        (lambda rng: rng.integers(1, 7), lambda rng: rng.integers(1, 6), 4000),
        (lambda rng: rng.normal(size=50), lambda rng: rng.uniform(-1.73, 1.73, 50), 400),
    ],
)
def test_another_distribution_fails(right, wrong, calls):
    with pytest.raises(Wrong):
        compare(sample(wrong, 1, calls), sample(right, 2, calls))


@pytest.mark.parametrize(
    "unseeded", [lambda _: np.random.default_rng().random(), lambda _: NOTEBOOKS_OWN.random()]
)
def test_an_unseeded_generator_gives_the_same_sample_each_time(unseeded):
    first = sample(unseeded, 0)
    NOTEBOOKS_OWN.random()
    assert sample(unseeded, 0) == first and not first["is_constant"]
