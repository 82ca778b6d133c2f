"""On an axis of names, such as weekdays, the name says where a point is, and not the number."""

from typing import Any

import numpy as np
from matplotlib.category import StrCategoryLocator
from matplotlib.ticker import FixedLocator

from .typed_answers import as_value

CurveFields = dict[str, Any]
Categories = dict[str, dict[str, float]]  # for "x" and "y", the place of each name


def categories_of(axes: Any) -> Categories:
    found = {"x": _places(axes.xaxis), "y": _places(axes.yaxis)}
    return {side: places for side, places in found.items() if places}


def asked_for(categories: Categories, curves: list[CurveFields]) -> Categories:
    """A few names along a scale, such as multiples of π, are only its style."""
    return {
        side: places
        for side, places in categories.items()
        if not any((curve[side] % 1 > 0).any() for curve in curves)
    }


def at_named_places(
    curves: list[CurveFields], own: Categories, wanted: Categories
) -> list[CurveFields]:
    """With each point where the solution has its name. A long axis shows only some names."""
    for side, places in wanted.items():
        moved = {at: places[name] for name, at in own.get(side, {}).items() if name in places}
        shifts = {to - at for at, to in moved.items()}
        shift = shifts.pop() if len(shifts) == 1 else 0
        curves = [
            curve | {side: np.array([moved.get(at, at + shift) for at in curve[side]])}
            for curve in curves
        ]
    return curves


def has_names(own: Categories, wanted: Categories) -> bool:
    """Whether it shows some of the names, and no other name in the place of one."""
    for side, places in wanted.items():
        ours = own.get(side, {})
        missing = {at for name, at in places.items() if name not in ours}
        others = {at for name, at in ours.items() if name not in places}
        if missing & others or not ours.keys() & places.keys():
            return False
    return True


def ticks_of(axis: Any) -> list[tuple[float, str]]:
    """The place and the label of each."""
    places = axis.get_majorticklocs()
    labels = axis.get_major_formatter().format_ticks(places)
    return [(float(place), str(label)) for place, label in zip(places, labels, strict=True)]


def named_ticks(axis: Any) -> list[tuple[float, str]]:
    """Empty unless they are categories, or were placed by hand."""
    is_named = isinstance(axis.get_major_locator(), FixedLocator | StrCategoryLocator)
    return ticks_of(axis) if is_named else []


def _places(axis: Any) -> dict[str, float]:
    names = ((label.strip().casefold().replace("−", "-"), at) for at, label in named_ticks(axis))
    places = {name: at for name, at in names if name}
    is_scale = all(as_value(name) == at or "mathdefault" in name for name, at in places.items())
    return {} if is_scale else places
