"""Compare a Series or a table by its labels, where the solution's labels mean something."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .compare import Wrong, agrees, brief

SeriesOrFrame: TypeAlias = pd.Series | pd.DataFrame
# Where a labelled table is in a result, and the keys of `columns` whose order counts.
Labelled = tuple[Sequence[Any], Sequence[str]]
LABELS = " labels"


def columns(table: SeriesOrFrame) -> dict[str, Any]:
    items = table.items() if isinstance(table, pd.DataFrame) else [("values", table)]
    return {str(name): each.to_numpy() for name, each in items} | {LABELS: _labels(table)}


def as_table(value: Any) -> Any:
    """A dictionary of single values as a Series. Anything else stays as it is."""
    if isinstance(value, dict) and all(map(pd.api.types.is_scalar, value.values())):
        return pd.Series(list(value.values()), pd.Index(list(value), tupleize_cols=False))
    return value


def aligned(got: Any, expected: Any, labelled: Sequence[Labelled]) -> Any:
    """With the rows of each labelled table in the solution's order. A bare array stays as it is."""
    for path, order in labelled:
        right = expected
        for step in path:
            right = right[step]
        moved = _changed(got, path, order, partial(_align, as_table(right)))
        got = got if isinstance(right, dict) else moved  # a dictionary is compared by its keys
    return got


def in_label_order(value: Any, labelled: Sequence[Labelled]) -> Any:
    """The same for every right answer, so that it can be hashed."""

    def plain(table: SeriesOrFrame, order: Sequence[str]) -> Any:
        by_label = table.iloc[np.argsort(_labels(table), kind="stable")]
        return {"rows": columns(by_label), "order": {key: columns(table).get(key) for key in order}}

    for path, order in labelled:
        value = _changed(value, path, order, plain)
    return value


def _changed(
    value: Any,
    path: Sequence[Any],
    order: Sequence[str],
    change: Callable[[SeriesOrFrame, Sequence[str]], Any],
) -> Any:
    if not path:
        value = as_table(value)
        return change(value, order) if isinstance(value, SeriesOrFrame) else value
    if not isinstance(value, dict | list | tuple):
        return value
    items = dict(value) if isinstance(value, dict) else dict(enumerate(value))
    if path[0] in items:
        items[path[0]] = _changed(items[path[0]], path[1:], order, change)
    return type(value)(items if isinstance(value, dict) else items.values())


def _align(expected: SeriesOrFrame, got: SeriesOrFrame, order: Sequence[str]) -> SeriesOrFrame:
    if got.ndim != expected.ndim:
        return got
    ours, theirs = _labels(got), _labels(expected)
    if sorted(ours) != sorted(theirs):
        found, wanted = (brief(each.index.tolist()) for each in (got, expected))
        raise Wrong(f"the labels of the result are {found}, but they should be {wanted}.")
    places = np.argsort(ours, kind="stable")[np.argsort(np.argsort(theirs, kind="stable"))]
    moved = got.iloc[places]
    if order and agrees(moved, expected):
        own, right = columns(got), columns(expected)
        if not all(agrees(own[key], right[key]) for key in order):
            raise Wrong("the result has the right labels and values, but in the wrong order.")
    return moved


def _labels(table: SeriesOrFrame) -> list[str]:
    return [_as_text(label) for label in table.index]


def _as_text(label: Any) -> str:
    """1, 1.0 and True are the same label."""
    if isinstance(label, tuple):
        return ", ".join(map(_as_text, label))
    return f"{label + 0.0:.15g}" if isinstance(label, int | float | np.number) else str(label)
