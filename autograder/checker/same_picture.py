"""The default rule for a function that draws: the same data, drawn as the same kind of plot."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .colour_maps import follow
from .compare import Wrong, agrees
from .figures import Panel
from .key import Trial, same_values, slip
from .plot_categories import Categories, asked_for, at_named_places, has_names
from .plot_dates import at_period_starts
from .same_bars import expect_bars, expect_histograms, is_ranked, pair_up
from .same_line import same_line
from .same_plot_parts import PART_SLIPS, expect_parts, row_order
from .serialization import opaque_in

MOST_GROUPS = 10  # with more colours than this, dots are shaded and not grouped
PICTURE_SLIPS = [
    slip("axis_not_labelled", 0.8, "the data are right, but an axis has no label."),
    slip("title_missing", 0.85, "the data are right, but the plot has no title."),
    slip("legend_missing", 0.8, "the data are right, but no legend says which is which."),
    slip("axis_labels_swapped", 0.7, "the data are right, but each axis has the other's label."),
    slip("legend_mixed_up", 0.6, "the legend gives the data each other's names."),
    slip("bars_not_named", 0.6, "the heights are right, but each bar should have its own name."),
    slip("points_not_named", 0.6, "the values are right, but the axis should show their names."),
    slip("bars_not_sorted", 0.7, "the bars are right, but they should be in order of height."),
    slip("other_bins", 0.7, "it is a histogram of the right values, but with other bins."),
    slip("x_and_y_swapped", 0.55, "x and y are the wrong way round."),
    slip("line_through_dots", 0.6, "the points are right, but they should be dots, not a line."),
    slip("dots_not_grouped", 0.55, "the dots are right, but each group needs its own colour."),
    *PART_SLIPS,
]


def same_picture(trial: Trial) -> None:
    """The wording of labels is free, as are colours and sizes that show no data."""
    got, expected = shown(trial.panels), shown(trial.expected_panels)
    if expected and not got:
        is_3d = any("Axes3D" in each.parts["unread"] for each in trial.panels)
        raise Wrong("it should draw a flat plot, not a 3D one." if is_3d else "it draws nothing.")
    if len(got) != len(expected):
        plots = f"{len(got)} plot{'s' * (len(got) != 1)}"
        raise Wrong(f"it draws {plots}, but it should draw {len(expected)}.")
    if trial.facts.get("has_no_x") and all(map(_is_numbered, expected)):
        got = [*map(_numbered_from_0, got)]
    pairs, free = [], list(got)
    for wanted in expected:
        place = next((n for n, each in enumerate(free) if _has_data(each, wanted)), 0)
        pairs.append((free.pop(place), wanted))
        _expect_data(*pairs[-1])
    if trial.expected is not None and not opaque_in(trial.expected):  # not just its figure
        same_values(trial)
    for panel, wanted in pairs:
        if (
            trial.facts.get("bars_in_order")
            and is_ranked(wanted.bars)
            and not is_ranked(panel.bars)
        ):
            raise Wrong(mistake="bars_not_sorted")
        _expect_labels(panel, wanted, trial.facts.get("unasked", ()))


def shown(panels: list[Panel]) -> list[Panel]:
    def has_parts(panel: Panel) -> bool:
        return any(len(panel.parts.get(key, ())) for key in ("bands", "errors", "guides", "boxes"))

    return [each for each in panels if each.curves or each.bars or each.grids or has_parts(each)]


def has_unread_colours(panel: Panel) -> bool:
    """Too many to be groups, and with no values behind them to compare."""
    return any(len(set(c["looks"])) > MOST_GROUPS and "shades" not in c for c in panel.curves)


def _is_numbered(panel: Panel, first: int = 0) -> bool:
    """Whether it shows only curves over 0, 1, 2..., and nothing else that has a place."""
    is_alone = not shown([replace(panel, curves=[])]) and not panel.parts.get("categories")
    return is_alone and all(agrees(c["x"], first + np.arange(len(c["x"]))) for c in panel.curves)


def _numbered_from_0(panel: Panel) -> Panel:
    """Where the solution gives no x, a student may count from 1."""
    curves = [curve | {"x": curve["x"] - 1} for curve in panel.curves]
    return replace(panel, curves=curves) if _is_numbered(panel, 1) else panel


def _has_data(got: Panel, expected: Panel) -> bool:
    with suppress(Wrong):
        _expect_data(got, expected)
        return True
    return False


def _expect_data(got: Panel, expected: Panel) -> None:
    got, expected = _as_in_the_legend(got), _as_in_the_legend(expected)
    got, expected = _with_dates_of(got, expected), _with_dates_of(expected, got)
    if expected.bars:
        is_histogram = all("edges" in each for each in expected.bars)
        if not got.bars:
            raise Wrong(f"it should draw a {'histogram' if is_histogram else 'bar chart'}.")
        (expect_histograms if is_histogram else expect_bars)(got.bars, expected.bars)
    own, names = got.parts.get("categories", {}), _categories(expected)
    got = replace(got, curves=at_named_places(got.curves, own, names))
    lines = [curve for curve in expected.curves if curve["joined"]]
    dots = [curve for curve in expected.curves if not curve["joined"]]
    if any(len(curve["x"]) for curve in dots):
        _expect_dots(got.curves, dots, has_lines=bool(lines))
    if lines:
        _expect_lines([curve for curve in got.curves if curve["joined"]], lines)
    values = [[grid["values"] for grid in panel.grids] for panel in (got, expected)]
    if expected.grids and not agrees(*values):
        raise Wrong("its image does not show the right values.")
    expect_parts(got, expected)
    if not has_names(own, names):
        raise Wrong(mistake="points_not_named")


def _categories(panel: Panel) -> Categories:
    """Bars, boxes and images have rules of their own for their names."""
    if panel.bars or panel.grids or panel.parts.get("boxes"):
        return {}
    return asked_for(panel.parts.get("categories", {}), panel.curves)


def _as_in_the_legend(panel: Panel) -> Panel:
    """`plt.legend(names)` names the curves, whatever their `label=`."""
    return replace(panel, curves=[c | {"label": c["entry"] or c["label"]} for c in panel.curves])


def _with_dates_of(panel: Panel, other: Panel) -> Panel:
    curves = at_period_starts(panel.curves, other.curves)
    return replace(panel, curves=curves, bars=at_period_starts(panel.bars, other.bars))


def _expect_lines(got: list[Any], expected: list[Any]) -> None:
    def same(one: Any, other: Any) -> bool:
        return same_line(_points([one]), _points([other]))

    if len(got) < len(expected):
        raise Wrong(f"it draws {len(got)} of the {len(expected)} lines that it should.")
    if pair_up(got, expected, same):
        return
    if pair_up([each | {"label": ""} for each in got], expected, same):
        raise Wrong(mistake="legend_mixed_up")
    if pair_up([each | {"x": each["y"], "y": each["x"]} for each in got], expected, same):
        raise Wrong(mistake="x_and_y_swapped")
    raise Wrong("a line does not go through the right points.")


def _expect_dots(curves: list[Any], expected: list[Any], has_lines: bool) -> None:
    got = [curve for curve in curves if curve["dots"] and not curve["joined"]]
    points, wanted = _points(got), _points(expected)
    if not _same_points(points, wanted):
        if not has_lines and _same_points(_points(curves), wanted):
            raise Wrong(mistake="line_through_dots")
        if _same_points(points[:, ::-1], wanted):
            raise Wrong(mistake="x_and_y_swapped")
        if len(points) != len(wanted):
            drawn = "1 dot" if len(points) == 1 else f"{len(points)} dots"
            raise Wrong(f"it draws {drawn}, but it should draw {len(wanted)}.")
        raise Wrong("its dots are not in the right places.")
    shaded = [curve for curve in expected if _is_shaded(curve)]
    if not all(_shows(got, curve, "shades") or _is_mapped(got, curve) for curve in shaded):
        raise Wrong("the dots are right, but their colours (`c=`) do not show the right values.")
    sized = [curve for curve in expected if len(np.unique(curve.get("sizes", []))) > 1]
    if not all(_shows(got, curve, "sizes") for curve in sized):
        raise Wrong("the dots are right, but their sizes (`s=`) do not show the right values.")
    if shaded:
        return

    def same(one: Any, other: Any) -> bool:
        return _same_points(one["points"], other["points"])

    ours, theirs = _groups(got), _groups(expected)
    if 1 < len(theirs) <= MOST_GROUPS and not pair_up(ours, theirs, same):
        unlabelled = [each | {"label": ""} for each in ours]
        is_mixed_up = pair_up(unlabelled, theirs, same)
        raise Wrong(mistake="legend_mixed_up" if is_mixed_up else "dots_not_grouped")


def _is_shaded(curve: Any) -> bool:
    """A few whole numbers only name groups."""
    values = np.unique(curve.get("shades", []))
    return len(values) > MOST_GROUPS or (len(values) > 2 and bool((values % 1 > 0).any()))


def _shows(got: list[Any], expected: Any, key: str) -> bool:
    """Whether one scatter, or all together, has these values at these dots, on any scale."""

    def scaled(curves: list[Any]) -> np.ndarray:
        rows = np.column_stack([_points(curves), np.concatenate([c[key] for c in curves])])
        rows = rows[np.isfinite(rows).all(axis=1)]
        if len(rows):
            rows[:, 2] = 1 + (rows[:, 2] - rows[:, 2].min()) / (np.ptp(rows[:, 2]) or 1)
        return rows

    scatters = [curve for curve in got if key in curve]
    choices = [scatters, *([each] for each in scatters)]
    return any(_same_points(scaled(each), scaled([expected])) for each in choices if each)


def _is_mapped(got: list[Any], expected: Any) -> bool:
    """Whether the dots were given the colours that `c=values` would give them."""
    coloured = [curve for curve in got if "colours" in curve]
    if not (coloured and _same_points(_points(coloured), _points([expected]))):
        return False
    colours = np.concatenate([curve["colours"] for curve in coloured])
    ours, theirs = (row_order(_points(c)) for c in (coloured, [expected]))
    if len(ours) != len(theirs):  # one of them has missing points
        return False
    is_known = np.isfinite(values := expected["shades"][theirs])
    return follow(colours[ours][is_known], values[is_known])


def _points(curves: list[Any]) -> np.ndarray:
    rows = [np.column_stack([curve["x"], curve["y"]]) for curve in curves]
    return np.concatenate(rows).astype(float) if rows else np.empty((0, 2))


def _same_points(one: np.ndarray, other: np.ndarray) -> bool:
    """In any order."""

    def ordered(points: np.ndarray) -> np.ndarray:
        points = points[np.isfinite(points).all(axis=1)]
        return points[row_order(points)]

    return agrees(ordered(one), ordered(other))


def _groups(curves: list[Any]) -> list[dict[str, Any]]:
    """The dots that look alike."""
    points, looks = _points(curves), np.concatenate([curve["looks"] for curve in curves])
    labels = [curve["label"] for curve in curves for _ in curve["looks"]]
    kinds, firsts = np.unique(looks, return_index=True)
    return [
        {"label": labels[first], "points": points[looks == kind]}
        for kind, first in zip(kinds[: MOST_GROUPS + 1], firsts, strict=False)
    ]


def _directions(panel: Panel) -> set[bool]:
    return {each["upright"] for each in panel.bars} or {True}


def _expect_labels(got: Panel, expected: Panel, unasked: Sequence[str]) -> None:
    blank: dict[str, Any] = {word: [] if word == "legend" else "" for word in unasked}
    expected = replace(expected, **blank)
    ours, theirs = (
        [p.xlabel.strip().casefold(), p.ylabel.strip().casefold()] for p in (got, expected)
    )
    is_turned = _directions(got) != _directions(expected)  # bars on their side
    may_turn = is_turned or expected.parts.get("boxes")
    if sum(map(bool, ours)) < sum(map(bool, theirs)) or (
        not may_turn and any(right and not own for own, right in zip(ours, theirs, strict=True))
    ):
        raise Wrong(mistake="axis_not_labelled")
    wanted = theirs[::-1] if is_turned else theirs
    if all(wanted) and ours != wanted and ours == wanted[::-1] and not expected.parts.get("boxes"):
        raise Wrong(mistake="axis_labels_swapped")
    if len({*got.legend}) < len({*expected.legend}):
        raise Wrong(mistake="legend_missing")
    if expected.title and not got.title.strip():
        raise Wrong(mistake="title_missing")
