"""Arrays for a suite's cases, and slopes to compare a gradient with."""

from collections.abc import Callable

import numpy as np

NUDGE = 1e-6


def both_signs(rng: np.random.Generator, shape: tuple[int, ...], largest: float = 3) -> np.ndarray:
    """Values of both signs, from near zero (never at it) up to `largest`."""
    count = int(np.prod(shape))
    sizes = np.geomspace(0.1, largest, count) * rng.uniform(0.8, 1, count)
    return rng.permutation(sizes * (-1) ** np.arange(count)).reshape(shape).round(3)


def spanning(
    rng: np.random.Generator, shape: tuple[int, ...], largest: float, digits: int = 2
) -> np.ndarray:
    """Values from `-largest` to `largest`, for a visible case that spans the hidden ones."""
    values = np.linspace(-largest, largest, int(np.prod(shape)))
    return rng.permutation(values).reshape(shape).round(digits)


def slopes(measure: Callable[[], float], values: np.ndarray) -> np.ndarray:
    """How `measure` changes with each entry of `values`, by finite differences."""
    found = np.zeros(values.shape)
    for place in np.ndindex(values.shape):
        original = values[place]
        values[place] = original + NUDGE
        above = measure()
        values[place] = original - NUDGE
        found[place] = (above - measure()) / (2 * NUDGE)
        values[place] = original
    return found
