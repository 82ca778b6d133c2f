"""Compare a Series or a table by its labels, where the solution's labels mean something."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from . import dates
from .compare import Wrong, agrees, brief

SeriesOrFrame: TypeAlias = pd.Series | pd.DataFrame
# Where a labelled table is in a result, the keys of `columns` whose order counts, and the names of
# the columns that it was grouped by. For a Series, `ONE_COLUMN` is among those names.
Labelled = tuple[Sequence[Any], Sequence[str], Sequence[str]]
LABELS = " labels"
ONE_COLUMN = " one column"
# For a list or table whose items have neither labels nor order.
ANY_ORDER: Labelled = ((), [" any"], ())


def columns(table: SeriesOrFrame) -> dict[str, Any]:
    items = table.items() if isinstance(table, pd.DataFrame) else [("values", table)]
    return {label_as_text(name): each.to_numpy() for name, each in items} | {LABELS: _labels(table)}


def as_table(value: Any) -> Any:
    """A dictionary of single values as a Series. Anything else stays as it is."""
    if isinstance(value, dict) and all(map(pd.api.types.is_scalar, value.values())):
        return pd.Series(list(value.values()), pd.Index(list(value), tupleize_cols=False))
    return value


def aligned(got: Any, expected: Any, labelled: Sequence[Labelled]) -> Any:
    """With the rows of each labelled table in the solution's order. A bare array stays as it is."""
    if _is_unordered(labelled):
        ours, theirs = _content_order(got), _content_order(expected)
        return _taken(got, ours[np.argsort(theirs)]) if len(ours) == len(theirs) else got
    for path, order, _ in labelled:
        right = expected
        for step in path:
            right = right[step]
        moved = _changed(got, path, order, partial(_align, as_table(right)))
        got = got if isinstance(right, dict) else moved  # a dictionary is compared by its keys
    return got


def with_groups_as_labels(value: Any, labelled: Sequence[Labelled]) -> Any:
    """A grouped table may have its groups in columns, as `as_index=False` leaves them.

    A grouped Series may also be a table with one column of values, as `pivot_table` gives.
    """

    def indexed(table: SeriesOrFrame, groups: Sequence[str]) -> SeriesOrFrame:
        names = [each for each in groups if each != ONE_COLUMN]
        if table.ndim == 2 and all(list(table).count(each) == 1 for each in names):
            table = table.set_index(names)
        if ONE_COLUMN in groups and isinstance(table, pd.DataFrame) and table.shape[1] == 1:
            return table.iloc[:, 0]
        return table

    for path, _, groups in labelled:
        if groups:
            value = _changed(value, path, groups, indexed)
    return value


def with_columns_of(got: Any, expected: Any) -> Any:
    """With the columns of each table in the solution's order, if they have the same names."""
    if isinstance(got, pd.DataFrame) and isinstance(expected, pd.DataFrame):
        ours, theirs = ([*map(label_as_text, each.columns)] for each in (got, expected))
        is_moved = ours != theirs and sorted(ours) == sorted(set(theirs))
        return got.iloc[:, [*map(ours.index, theirs)]] if is_moved else got
    if isinstance(got, dict) and isinstance(expected, dict):
        return type(got)({key: with_columns_of(got[key], expected.get(key)) for key in got})
    if isinstance(got, tuple | list) and isinstance(expected, tuple) and len(got) == len(expected):
        return type(got)(map(with_columns_of, got, expected))
    return got


def in_label_order(value: Any, labelled: Sequence[Labelled]) -> Any:
    """The same for every right answer, so that it can be hashed."""
    if _is_unordered(labelled):
        return _taken(value, _content_order(value))

    def plain(table: SeriesOrFrame, order: Sequence[str]) -> Any:
        by_label = table.iloc[np.argsort(_labels(table), kind="stable")]
        return {"rows": columns(by_label), "order": {key: columns(table).get(key) for key in order}}

    value = with_groups_as_labels(value, labelled)
    for path, order, _ in labelled:
        value = _changed(value, path, order, plain)
    return value


def expect_no_more_keys(got: Any, expected: Any) -> None:
    """For results that agree otherwise."""
    if isinstance(got, dict) and isinstance(expected, dict):
        if len(got) > len(expected):
            extra = next(key for key in got if key not in expected)
            raise Wrong(f"the result should not have the key {brief(extra)}.")
        for key in got.keys() & expected.keys():
            expect_no_more_keys(got[key], expected[key])
    elif isinstance(got, list | tuple) and isinstance(expected, list | tuple):
        for pair in zip(got, expected, strict=False):
            expect_no_more_keys(*pair)


def _is_unordered(labelled: Sequence[Labelled]) -> bool:
    return any(order == ANY_ORDER[1] for _, order, _ in labelled)


def _content_order(value: Any) -> np.ndarray:
    """Rounding keeps the last digits from deciding it."""

    def text(item: Any) -> str:
        is_number = isinstance(item, int | float | np.floating) and -1e300 < item < 1e300
        return f"{item + 0.0:.9g}" if is_number else label_as_text(item)

    if isinstance(value, pd.DataFrame):
        rows = value.iloc[:, np.argsort([*map(label_as_text, value.columns)])].itertuples(False)
        return np.argsort([" ".join(map(text, row)) for row in rows], kind="stable")
    is_list = isinstance(value, list | tuple) or np.ndim(value) == 1
    return np.argsort([*map(text, value)] if is_list else [], kind="stable")


def _taken(value: Any, places: np.ndarray) -> Any:
    if isinstance(value, pd.DataFrame):
        return value.iloc[places].reset_index(drop=True)
    items = list(value) if len(places) else []
    return [items[place] for place in places] or value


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
    return [label_as_text(label) for label in table.index]


def label_as_text(label: Any) -> str:
    """1, 1.0 and True are the same label."""
    if isinstance(label, tuple | list):
        return ", ".join(map(label_as_text, label))
    if isinstance(label, dates.KINDS):
        return dates.as_words(label)
    is_number = isinstance(label, int | float | np.number | np.bool_)
    return f"{label + 0.0:.15g}" if is_number else str(label)
