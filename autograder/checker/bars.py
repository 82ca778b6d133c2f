"""The bars and histograms of a pair of axes, as plain data."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.patches import Patch, StepPatch

from .plot_categories import named_ticks
from .plot_dates import date_names, in_days

# A set of bars has a `label`, the `centres`, `heights` and `names` of its bars, and whether they
# are `upright`. A histogram has `edges` too and, if `hist` drew it, its `data`, `density` and the
# `bins` that were asked for.
Bars = dict[str, Any]
_HIST = Axes.hist
_SIGNATURE = inspect.signature(_HIST)


def noting_hist(axes: Any, *args: Any, **kwargs: Any) -> Any:
    """`Axes.hist`, which also notes what it counted: the picture alone does not say."""
    before = len(axes.containers)
    result: Any = _HIST(axes, *args, **kwargs)
    heights, edges, drawn = result
    with suppress(TypeError, ValueError, LookupError):  # then its bars are read like any others
        given = _SIGNATURE.bind(axes, *args, **kwargs).arguments
        counted = list(_counted(given, np.atleast_2d(heights), edges))
        firsts = [each[0] for each in (drawn if len(counted) > 1 else [drawn])]
        vars(axes).setdefault("noted_patches", []).extend(firsts)
        vars(axes).setdefault("noted_histograms", []).extend(counted)
        vars(axes).setdefault("noted_bars", []).extend(map(id, axes.containers[before:]))
    return result


def bars_of(axes: Any) -> list[Bars]:
    found = list(getattr(axes, "noted_histograms", []))
    patches = list(getattr(axes, "noted_patches", []))
    for each in axes.containers:
        if isinstance(each, BarContainer) and id(each) not in getattr(axes, "noted_bars", []):
            found.append(_drawn(axes, each))
            patches.append(next(iter(each), None))
    found = _as_in_the_legend(axes, found, patches)
    for stairs in (each for each in axes.patches if isinstance(each, StepPatch)):
        steps = _histogram(str(stairs.get_label()), *stairs.get_data()[:2])
        found.append(steps | {"upright": stairs.orientation != "horizontal"})
    return found


def _as_in_the_legend(axes: Any, found: list[Bars], patches: list[Any]) -> list[Bars]:
    """`plt.legend(names)` names them by their colours, whatever their `label=`."""

    def colours(patch: Any) -> Any:
        return isinstance(patch, Patch) and (patch.get_facecolor(), patch.get_edgecolor())

    if not (legend := axes.get_legend()) or len({*map(colours, patches)}) < len(patches):
        return found
    entries = zip(legend.legend_handles, legend.get_texts(), strict=False)
    names = {colours(handle): text.get_text() for handle, text in entries}
    pairs = zip(found, patches, strict=True)
    return [each | {"label": names.get(colours(patch), each["label"])} for each, patch in pairs]


def _counted(given: dict[str, Any], heights: np.ndarray, edges: np.ndarray) -> Iterator[Bars]:
    values, bins = given["x"], given.get("bins")
    values = given["data"][values] if isinstance(values, str) and "data" in given else values
    if len(heights) == 1:
        values = [values]
    elif isinstance(values, np.ndarray | pd.DataFrame):
        values = np.asarray(values).T
    if given.get("stacked"):
        heights = np.diff(heights, axis=0, prepend=0)
    labels = [] if given.get("label") is None else np.atleast_1d(given["label"]).tolist()
    is_plain = given.get("weights") is None and not given.get("cumulative")
    is_plain &= not (given.get("stacked") and given.get("density"))
    asked = "any" if bins is None or isinstance(bins, str) else "count"
    if (asked == "count" and not np.isscalar(bins)) or given.get("range") is not None:
        asked = "edges"
    for number, (data, row) in enumerate(zip(values, heights, strict=True)):
        data = np.asarray(data, float).ravel()
        yield _histogram("".join(map(str, labels[number : number + 1])), row, edges) | {
            "data": np.sort(data[np.isfinite(data)]) if is_plain else None,
            "density": bool(given.get("density")),
            "bins": asked,
            "upright": given.get("orientation") != "horizontal",
        }


def _histogram(label: str, heights: Any, edges: Any) -> Bars:
    edges = np.asarray(edges, float)
    centres = (edges[:-1] + edges[1:]) / 2
    bars = {"label": label, "centres": centres, "heights": np.asarray(heights, float)}
    return bars | {"names": [f"{each:.6g}" for each in centres], "edges": edges}


def _drawn(axes: Any, container: Any) -> Bars:
    is_upright = container.orientation != "horizontal"
    bars = container.patches
    centres = np.array([bar.get_center()[0 if is_upright else 1] for bar in bars], float)
    heights = np.array([bar.get_height() if is_upright else bar.get_width() for bar in bars], float)
    axis = axes.xaxis if is_upright else axes.yaxis
    days = in_days(axis, centres)
    names = date_names(days["x"]) if days else _names(axis, centres)
    return days | {
        "label": str(container.get_label()),
        "centres": centres,
        "heights": heights,
        "names": names,
        "upright": is_upright,
    }


def _names(axis: Any, centres: np.ndarray) -> list[str]:
    """Each bar's position, or its tick's label if the ticks are categories or placed by hand."""
    if not (ticks := named_ticks(axis)):
        return [f"{each:.6g}" for each in centres]
    places = np.array([place for place, _ in ticks])
    nearest = [ticks[np.abs(places - each).argmin()] for each in centres]
    return [
        label if abs(place - centre) <= 0.5 else f"{centre:.6g}"
        for (place, label), centre in zip(nearest, centres, strict=True)
    ]
