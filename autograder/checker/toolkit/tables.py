"""Comparisons of tables of numbers, whatever the order of their rows or columns."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from ..compare import Wrong, brief, expect, numbers, table

Row = tuple[float, ...]
Rows = Counter[Row]
GAP = np.inf  # in a `Row`, since NaN does not equal itself


def expect_table(got: Any, expected: pd.DataFrame) -> None:
    """The columns may come in any order."""
    got, wanted = table(got), list(expected.columns)
    if sorted(map(str, got.columns)) == sorted(map(str, wanted)):
        got = got[wanted]
    expect(got, expected)


def expect_columns(got: pd.DataFrame, given: pd.DataFrame, name: str) -> None:
    if Counter(got.columns) != Counter(given.columns):
        odd = sorted(map(str, set(got.columns) ^ set(given.columns)))
        raise Wrong(f"`{name}` should keep the columns that it was given. Look at {brief(odd)}.")


def rejoined(got: Any, label: str) -> list[pd.DataFrame]:
    """Two tables and their two columns of labels, as two whole tables. Otherwise it is empty."""
    if not isinstance(got, tuple | list) or len(got) != 4:
        return []
    pieces = [pd.DataFrame(piece) for piece in got if isinstance(piece, pd.DataFrame | pd.Series)]
    features = [piece for piece in pieces if piece.shape[1] > 1]
    labels = [piece.to_numpy().ravel() for piece in pieces if piece.shape[1] == 1]
    if len(features) != 2 or list(map(len, features)) != list(map(len, labels)):
        return []
    return [part.assign(**{label: column}) for part, column in zip(features, labels, strict=True)]


def count_rows(values: Any) -> Rows:
    """How often each row occurs."""
    array = numbers(values)
    return Counter(map(tuple, np.where(np.isnan(array), GAP, array).tolist()))


def keeps_known(values: Any, given: Any) -> bool:
    """Whether two tables of one shape differ only where `given` has a gap."""
    values, given = numbers(values), numbers(given)
    return bool((np.isclose(values, given) | np.isnan(given)).all())


def as_numbers(values: pd.DataFrame) -> pd.DataFrame:
    """Text that spells a number becomes that number, and anything else becomes a gap."""
    return values.map(_number)


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan
