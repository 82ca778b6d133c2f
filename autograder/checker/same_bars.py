"""Whether bars and histograms show the same numbers, however they were drawn."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from .bars import Bars
from .compare import Wrong, agrees

FEWEST_BINS = 3


def expect_bars(got: list[Bars], expected: list[Bars]) -> None:
    """Upright or on their side, and in any order."""
    ours, theirs = (sorted(named(each)) for each in (_joined(got), _joined(expected)))
    if len(ours) != len(theirs):
        ours, theirs = _visible(_joined(got)), _visible(_joined(expected))
    if [name for name, _ in ours] != [name for name, _ in theirs]:  # a bar of 0 may be left out
        ours, theirs = ([bar for bar in each if bar[1]] for each in (ours, theirs))
    if len(ours) != len(theirs):
        drawn = "1 bar" if len(ours) == 1 else f"{len(ours)} bars"
        raise Wrong(f"it draws {drawn}, but it should draw {len(theirs)}.")
    if [name for name, _ in ours] != [name for name, _ in theirs]:
        if agrees(sorted(height for _, height in ours), sorted(height for _, height in theirs)):
            raise Wrong(mistake="bars_not_named")
        raise Wrong("its bars have neither the right names nor the right heights.")
    for (name, height), (_, right) in zip(ours, theirs, strict=True):
        if not agrees(height, right):
            spellings = (each for series in got for each in series["names"])
            name = next((each for each in spellings if each.casefold() == name), name)
            raise Wrong(f"the bar for {name!r} is {height:.6g} high, but it should be {right:.6g}.")
    if is_labelled_alike(got, expected) and not pair_up(got, expected, _same_heights):
        raise Wrong(mistake="legend_mixed_up")


def expect_histograms(got: list[Bars], expected: list[Bars]) -> None:
    if len(expected) == 1 and not any("edges" in each for each in got):
        got = [_joined(got)]  # they may have been drawn one at a time
    if len(got) != len(expected):
        drawn = f"{len(got)} histogram{'s' * (len(got) != 1)}"
        raise Wrong(f"it draws {drawn}, but it should draw {len(expected)}.")
    if pair_up(got, expected, _counts_right):
        return
    if pair_up([each | {"label": ""} for each in got], expected, _counts_right):
        raise Wrong(mistake="legend_mixed_up")
    if pair_up(got, [each | {"bins": "any"} for each in expected], _counts_right):
        raise Wrong(mistake="other_bins")
    raise Wrong("the heights of its bars are not those of a histogram of the right values.")


def is_ranked(series: list[Bars]) -> bool:
    """Whether the heights only rise or only fall. Bars on their side may be read either way."""
    if not series:
        return False
    bars = _joined(series)
    steps = np.diff(bars["heights"][np.argsort(bars["centres"])])
    return bool((steps >= 0).all() or (steps <= 0).all())


def pair_up(got: list[Any], expected: list[Any], fits: Callable[[Any, Any], bool]) -> bool:
    """Whether each expected series has one of its own. Matching labels must go together."""
    free, by_label = list(got), is_labelled_alike(got, expected)
    for wanted in expected:
        for place, each in enumerate(free):
            if (not by_label or _label(each) == _label(wanted)) and fits(each, wanted):
                del free[place]
                break
        else:
            return False
    return True


def is_labelled_alike(got: list[Any], expected: list[Any]) -> bool:
    labels = sorted(map(_label, expected))
    return len(labels) > 1 and all(labels) and sorted(map(_label, got)) == labels


def _label(series: Any) -> str:
    label = str(series["label"]).strip().casefold()
    return "" if label.startswith("_") else label  # matplotlib's own begin so


def _joined(series: list[Bars]) -> Bars:
    numbers = {
        key: np.concatenate([each[key] for each in series]) for key in ("centres", "heights")
    }
    return numbers | {"label": "", "names": [name for each in series for name in each["names"]]}


def named(bars: Bars) -> Iterator[tuple[str, float]]:
    for name, height in zip(bars["names"], np.nan_to_num(bars["heights"]), strict=True):
        name = {"False": "0", "True": "1"}.get(name, name).removesuffix(" 00:00:00")
        with suppress(ValueError):
            name = f"{float(name.replace('−', '-')) + 0.0:.6g}"
        yield name.strip().casefold(), float(height)


def _visible(bars: Bars) -> list[tuple[str, float]]:
    """A bar that is drawn again in the same place, as for each row of a group, counts once."""
    places = zip(bars["centres"].round(9), named(bars), strict=True)
    return sorted({(at, f"{bar[1]:.9g}"): bar for at, bar in places}.values())


def _same_heights(got: Bars, expected: Bars) -> bool:
    return agrees(*([height for _, height in sorted(named(each))] for each in (got, expected)))


def _counts_right(got: Bars, expected: Bars) -> bool:
    """The bins are the student's choice, as far as the solution leaves them to matplotlib."""
    data, edges = expected.get("data"), expected["edges"]
    if agrees(got.get("edges", edges), edges) and _has_heights(got, edges, expected["heights"]):
        return True
    if data is None or not data.size or expected["bins"] == "edges":
        return False
    for own in _possible_edges(got, data):
        count = len(own) - 1
        is_allowed = count >= FEWEST_BINS if expected["bins"] == "any" else count == len(edges) - 1
        if is_allowed and own[0] <= data[0] and data[-1] <= own[-1] and (np.diff(own) > 0).all():
            heights = np.histogram(data, own, density=expected["density"])[0]
            if _has_heights(got, own, heights):
                return True
    return False


def _possible_edges(bars: Bars, data: np.ndarray) -> Iterator[np.ndarray]:
    if "edges" in bars:
        yield bars["edges"]
    elif len(centres := np.sort(bars["centres"])) > 1:
        yield np.histogram_bin_edges(data, len(centres))
        gaps = np.diff(centres)
        around = [centres[0] - gaps[0] / 2, *(centres[:-1] + gaps / 2), centres[-1] + gaps[-1] / 2]
        yield np.round(around, 12)
        yield np.round([*centres, centres[-1] + gaps[-1]], 12)  # each stands on its left edge


def _has_heights(bars: Bars, edges: np.ndarray, heights: np.ndarray) -> bool:
    nudged = bars["centres"] + 1e-9 * (edges[-1] - edges[0])
    drawn = np.histogram(nudged, edges, weights=bars["heights"])[0]
    return agrees(drawn, heights, atol=1e-9) and agrees(bars["heights"].sum(), heights.sum())
