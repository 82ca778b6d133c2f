"""The pictures of the primer on slopes."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from autograder.checker.toolkit.drawing import BLUE, ORANGE

GAIN, TARGET, START, STEPS = 5, 40, 3, 6


def valley() -> Figure:
    figure, axes = _curve("The error is lowest with the dial at 8")
    axes.plot(START, _error(START), "o", color=ORANGE)
    axes.annotate("you are here", (START, _error(START)), (10, 5), textcoords="offset points")
    return figure


def nudged(slope_between: Callable[..., float], dial: float, nudge: float) -> Figure:
    dials = np.array([dial, dial + nudge])
    slope = float(np.squeeze(slope_between(dial, _error(dial), dials[1], _error(dials[1]))))
    figure, axes = _curve(f"From dial {dial:g} to {dial + nudge:g}, the slope is {slope:.2f}")
    axes.axline((dial, _error(dial)), slope=slope, color=ORANGE, linestyle="--")
    axes.plot(dials, _error(dials), "o", color=ORANGE)
    return figure


def descent(descend: Callable[..., float], rate: float) -> Figure:
    dials = np.ravel([descend(START, GAIN, TARGET, rate, steps) for steps in range(STEPS + 1)])
    figure, axes = _curve(
        f"After {STEPS} steps: dial {dials[-1]:.2f}, error {_error(dials[-1]):.2f}"
    )
    axes.plot(dials, _error(dials), "o", color=ORANGE, markersize=5)
    for here, there in pairwise(zip(dials, _error(dials), strict=True)):
        axes.annotate("", there, here, arrowprops={"arrowstyle": "->", "color": ORANGE})
    axes.annotate("start", (START, _error(START)), (-36, -10), textcoords="offset points")
    return figure


def _error(dial: Any) -> Any:
    return (GAIN * dial - TARGET) ** 2


def _curve(title: str) -> tuple[Figure, Any]:
    figure, axes = plt.subplots(figsize=(6, 3.2))
    figure.subplots_adjust(bottom=0.16, right=0.97)
    dials = np.linspace(0.5, 15.5, 100)
    axes.plot(dials, _error(dials), color=BLUE)
    axes.set(xlabel="Dial", ylabel="Error", title=title, xlim=(0.5, 15.5), ylim=(-100, 1400))
    return figure, axes
