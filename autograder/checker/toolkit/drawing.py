"""For a lesson's pictures: colours that colour-blind readers can tell apart, and figures."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from ..sliders import explore

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#666666"


def subplots(rows: int, columns: int, size: tuple[float, float], **options: Any) -> Any:
    """A figure and its axes, laid out so that no labels overlap."""
    return plt.subplots(rows, columns, figsize=size, layout="constrained", **options)


def show(figure: Figure, alt: str) -> None:
    """Show a figure with a description for readers who cannot see it."""
    explore(lambda: figure, alt)
