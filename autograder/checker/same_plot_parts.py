"""Whether a plot has the solution's stacking, error bars, bands, guide lines, scales and axes."""

from typing import Any

import numpy as np

from .box_plots import expect_boxes
from .compare import Wrong, agrees
from .figures import Panel
from .key import slip
from .same_bars import named

PART_SLIPS = [
    slip("bars_not_stacked", 0.6, "the heights are right, but the bars start in the wrong places."),
    slip("error_bars_missing", 0.55, "the data are right, but the error bars are missing."),
    slip("error_bars_wrong", 0.65, "the data are right, but the error bars are not."),
    slip("band_missing", 0.55, "the data are right, but a shaded band is missing."),
    slip("band_wrong", 0.65, "a shaded band does not have the right edges."),
    slip("guide_line_missing", 0.65, "a vertical or horizontal line is missing or misplaced."),
    slip("other_scale", 0.7, "the data are right, but an axis has the wrong scale, such as log."),
    slip("boxes_not_named", 0.6, "the boxes are right, but each should have its own name."),
    slip("outliers_missing", 0.75, "the boxes are right, but their outliers should be shown too."),
    slip("outliers_shown", 0.8, "the boxes are right, but their outliers should be left out."),
    slip("other_axes", 0.7, "the plot is right, but it should be on the axes that it is given."),
]


def expect_parts(got: Panel, expected: Panel) -> None:
    """Only what the solution has is asked for. Bars may lie on their side, with all of these."""
    ours, theirs, may_turn = got.parts, expected.parts, bool(expected.bars)
    if theirs.get("boxes"):
        expect_boxes(ours["boxes"], theirs["boxes"])
    is_raised = any(each.any() for each in [*theirs["bases"], *ours["bases"]])
    if is_raised and _stacks(expected) and not agrees(_stacks(got), _stacks(expected)):
        raise Wrong(mistake="bars_not_stacked")
    if len(theirs["errors"]):
        if not len(ours["strokes"]):
            raise Wrong(mistake="error_bars_missing")
        wanted = _ends(theirs["errors"], may_turn)
        if not any(agrees(_ends(ours[key], may_turn), wanted) for key in ("errors", "strokes")):
            raise Wrong(mistake="error_bars_wrong")
    if len(ours["bands"]) < len(theirs["bands"]):
        raise Wrong(mistake="band_missing")
    for band in theirs["bands"]:
        if not any(agrees(_in_order(each), _in_order(band)) for each in ours["bands"]):
            raise Wrong(mistake="band_wrong")
    for axis, place in theirs["guides"]:
        if not any((may_turn or own == axis) and agrees(at, place) for own, at in _guides(got)):
            raise Wrong(mistake="guide_line_missing")
    allowed = [theirs["scales"], theirs["scales"][::-1]] if may_turn else [theirs["scales"]]
    if set(theirs["scales"]) != {"linear"} and ours["scales"] not in allowed:
        raise Wrong(mistake="other_scale")
    if theirs.get("given_as", 0) not in (0, ours["given_as"]):
        raise Wrong(mistake="other_axes")


def _stacks(panel: Panel) -> list[list[float]]:
    """The lowest and highest point under each name, so that a stack may be in any order."""
    ends: dict[str, list[float]] = {}
    drawn = [each for each in panel.bars if "edges" not in each]
    for bars, bases in zip(drawn, panel.parts["bases"], strict=False):
        for (name, height), base in zip(named(bars), bases.tolist(), strict=True):
            if height:
                ends.setdefault(name, []).extend([base, base + height])
    return [[min(ends[name]), max(ends[name])] for name in sorted(ends)]


def _ends(segments: np.ndarray, along_only: bool) -> np.ndarray:
    """A row for each error bar. That of a bar moves with it, so only its range counts."""
    ends = np.sort(segments, axis=1)
    if along_only:
        is_upright = ends[:, 0, 0] == ends[:, 1, 0]
        ends = np.where(is_upright[:, None], ends[:, :, 1], ends[:, :, 0])
    rows = ends.reshape(-1, 2 if along_only else 4)
    return _in_order(rows[(segments[:, 0] != segments[:, 1]).any(axis=1)])


def row_order(rows: np.ndarray) -> np.ndarray:
    """The indexes that sort the rows. Rounding keeps the last digits from deciding them."""
    return np.lexsort(rows.astype(np.float32).T)


def _in_order(rows: np.ndarray) -> np.ndarray:
    return rows[row_order(rows)]


def _guides(panel: Panel) -> list[Any]:
    """Any straight vertical or horizontal line will do."""
    lines = [np.column_stack([c["x"], c["y"]]) for c in panel.curves if c["joined"]]
    return panel.parts["guides"] + [
        (axis, line[0, axis])
        for line in [*lines, *panel.parts["strokes"]]
        for axis in (0, 1)
        if len(line) > 1 and (line[:, axis] == line[0, axis]).all()
    ]
