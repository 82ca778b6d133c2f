"""The boxes of a box plot, as plain data, and whether they are the solution's."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .compare import Wrong, agrees

Box = tuple[str, list[float]]  # its name; the numbers below, and how many outliers it shows
NUMBERS = ("whislo", "q1", "med", "q3", "whishi")
_DRAW = Axes.bxp


def noting_boxes(axes: Any, statistics: Any, *args: Any, **kwargs: Any) -> Any:
    """`Axes.bxp`, which notes each box's numbers in place of its lines: those vary in style."""
    drawn = _DRAW(axes, statistics, *args, **kwargs)
    for each, line, dots in itertools.zip_longest(statistics, drawn["medians"], drawn["fliers"]):
        is_marked = dots and dots.get_marker() not in ("", "None", "none") and dots.get_markersize()
        outliers = len(each["fliers"]) if is_marked else 0
        ends = np.asarray(line.get_xydata())
        axis = int(ends[0, 0] == ends[1, 0])  # the one along which the boxes stand
        box = axis, ends[:, axis].mean(), [*(float(each[key]) for key in NUMBERS), outliers]
        vars(axes).setdefault("noted_boxes", []).append(box)
    for artist in itertools.chain(*drawn.values()):
        artist.remove()
    return drawn


def boxes_of(axes: Any) -> list[Box]:
    boxes = []
    for number, place, values in getattr(axes, "noted_boxes", []):
        axis = axes.yaxis if number else axes.xaxis
        ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=True)
        name = next((label.get_text() for at, label in ticks if abs(at - place) < 0.5), "")
        boxes.append((name.strip().casefold(), values))
    return boxes


def expect_boxes(got: list[Box], expected: list[Box]) -> None:
    """In any order and direction. Boxes that have the solution's names must have its numbers."""
    if len(got) != len(expected):
        raise Wrong(f"its box plot has {len(got)} of the {len(expected)} boxes that it should.")
    own, right = (
        np.array(sorted(np.asarray(box[1], np.float32).tolist() for box in each))
        for each in (got, expected)
    )
    if not agrees(own[:, :-1], right[:, :-1]):
        raise Wrong("its boxes do not show the right values.")
    if not agrees(own, right):
        is_fewer = own[:, -1].sum() < right[:, -1].sum()
        raise Wrong(mistake="outliers_missing" if is_fewer else "outliers_shown")
    ours, theirs = dict(got), dict(expected)
    is_named = not all(name.isdigit() or not name for name in theirs)
    if is_named and len(got) > 1 and all(name.isdigit() or not name for name in ours):
        raise Wrong(mistake="boxes_not_named")
    if is_named and ours.keys() == theirs.keys() and not agrees(ours, theirs):
        raise Wrong(mistake="boxes_not_named")
