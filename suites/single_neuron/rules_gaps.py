"""The rule for imputing, which asks what the fills depend on and not how they were made."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from autograder.checker.compare import Wrong, numbers, parts, table
from autograder.checker.key import Trial

from .rules_tables import LABEL, USUAL, count_rows, expect_columns, keeps_known

REACH = 1.5  # how far a model's estimate may lie outside the values that it learned from
ALIKE = 24  # so many rows that fills drawn at random do not sort them by class


class Gap(NamedTuple):
    table: str
    row: int
    column: str


def fills_gaps(trial: Trial) -> None:
    """The second call has other test rows, and the third has other training values.

    In the fourth, the last test rows differ only in their class.
    """
    *calls, alike = trial, *trial.also
    fills, after_other_test, after_other_train = (_fills(call) for call in calls)
    left = [gap for gap, fill in fills.items() if np.isnan(fill)]
    if len(left) == len(fills):
        raise Wrong(
            "every gap is still there. `fillna` returns a new table: do you return that one?\n"
            "(With `mode()`, take `.iloc[0]` of it: it gives a table, since there may be ties.)"
        )

    stuck = [fill for gap, fill in fills.items() if fill == after_other_train[gap]]
    if stuck and set(stuck) <= {0, -1}:
        raise Wrong(mistake="fills_with_a_marker")
    # An estimate that is drawn at random also differs between calls, but it stays in range.
    highest = trial.args[0].max()
    leaks = {
        gap.table
        for gap, fill in fills.items()
        if after_other_test[gap] > max(fill, highest[gap.column]) + 1e-6
    }
    if leaks:
        raise Wrong(mistake="learns_from_all_rows" if "train" in leaks else "test_fills_itself")
    if len(set(stuck)) > len({gap.column for gap in fills}):
        raise Wrong("the fills stay the same when `train` changes. Learn them from `train`.")
    if stuck:
        raise Wrong(mistake="fill_typed_in")
    if left:
        _name_the_gaps(left, list(fills))
    for call, found in ((trial, fills), (calls[2], after_other_train)):
        lowest, highest = call.args[0].min() - REACH, call.args[0].max() + REACH
        inside = [lowest[g.column] <= fill <= highest[g.column] for g, fill in found.items()]
        if np.mean(inside) < 0.5:  # a regression on so few rows overshoots now and then
            raise Wrong(mistake="fill_from_another_column")
    # One column moves down while the others move up, and each fill must follow its own.
    moved = calls[2].args[0].mean() - trial.args[0].mean()
    if any((after_other_train[gap] - fill) * moved[gap.column] < 0 for gap, fill in fills.items()):
        raise Wrong(mistake="fill_from_another_column")
    if _at_an_extreme(calls, [fills, after_other_test, after_other_train]):
        raise Wrong(mistake="fills_with_an_extreme")
    if _follows_the_class(alike):
        raise Wrong(mistake="fills_by_class")
    if len(trial.got[0]) != len(trial.args[0]):
        raise Wrong("it returns `test` first. Return the tables in the order they came in.")
    if not all(LABEL in getattr(part, "columns", ()) for part in trial.got):
        raise Wrong(mistake="loses_the_column_names")


def _at_an_extreme(calls: list[Trial], found: list[dict[Gap, float]]) -> bool:
    """Whether each fill of a table lies beyond all of its column's values but the outermost one.

    A value that is drawn at random does so now and then, but not for every gap of every call.
    """
    beyond: dict[str, list[bool]] = {"train": [], "test": []}
    for call, fills in zip(calls, found, strict=True):
        for gap, fill in fills.items():
            known = np.sort(call.args[0][gap.column].dropna())
            beyond[gap.table].append(fill < known[1] - 1e-6 or fill > known[-2] + 1e-6)
    return any(map(all, beyond.values()))


def _follows_the_class(call: Trial) -> bool:
    test, found = call.args[1], _fills(call)
    fills = np.array([found[Gap("test", row, USUAL)] for row in range(len(test))[-ALIKE:]])
    malignant = test[LABEL].to_numpy()[-ALIKE:] == 1
    return bool(fills[malignant].min() > fills[~malignant].max() + 1e-6)


def _fills(trial: Trial) -> dict[Gap, float]:
    """What each gap now holds. Swapped or nameless tables are read too, to find graver faults."""
    pair = parts(trial.got, 2)
    if [getattr(part, "shape", None) for part in pair] == [p.shape for p in trial.args[::-1]]:
        pair.reverse()
    fills = {}
    for name, got, given in zip(("train", "test"), pair, trial.args, strict=True):
        if getattr(got, "shape", None) == given.shape and LABEL not in getattr(got, "columns", ()):
            got = pd.DataFrame(np.asarray(got), columns=given.columns)
        values = _filled(table(got, f"`{name}`"), given, name)
        for row, column in np.argwhere(given.isna().to_numpy()):
            fills[Gap(name, row, given.columns[column])] = values[row, column]
    return fills


def _filled(got: pd.DataFrame, given: pd.DataFrame, name: str) -> np.ndarray:
    if len(got) == len(given) and LABEL in got and USUAL not in got:
        raise Wrong(mistake="drops_the_column")
    expect_columns(got, given, name)
    if len(got) != len(given):
        complete = given[given.notna().all(axis=1)]
        if len(got) < len(given) and count_rows(complete) <= count_rows(got[given.columns]):
            raise Wrong(mistake="drops_incomplete_rows")
        raise Wrong(f"`{name}` comes back with {len(got)} rows, but it had {len(given)}.")
    if got.index.is_unique and set(got.index) == set(given.index):
        got = got.loc[given.index]
    values = numbers(got[given.columns], f"`{name}`")
    if not keeps_known(values, given.to_numpy(float)):
        raise Wrong(f"values of `{name}` that were not gaps have changed. Fill only the gaps.")
    return values


def _name_the_gaps(left: list[Gap], gaps: list[Gap]) -> None:
    if all(gap.column != USUAL for gap in left):
        raise Wrong(mistake="fills_some_columns")
    if len({gap.table for gap in gaps if gap not in left}) == 1:
        raise Wrong(mistake="fills_one_table")
    first = left[0]
    raise Wrong(f"{len(left)} gaps are left, the first in `{first.column}` of `{first.table}`.")
