"""The rule for imputing, which asks what the fills depend on and not how they were made."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from autograder.checker.compare import Wrong, numbers, parts, table
from autograder.checker.key import Trial
from autograder.checker.toolkit.gathering import Mistakes, gathering
from autograder.checker.toolkit.tables import count_rows, expect_columns, keeps_known

from .rules_tables import LABEL, USUAL

REACH = 1.5  # how far a model's estimate may lie outside the values that it learned from
ALIKE = 24  # so many rows that fills drawn at random do not sort them by class


class Gap(NamedTuple):
    table: str
    row: int
    column: str


Fills = dict[Gap, float]


@gathering
def fills_gaps(trial: Trial) -> Mistakes:
    """The second call has other test rows, and the third has other training values.

    In the fourth, the last test rows differ only in their class.
    """
    gaps, after_other_test, after_other_train = map(_fills, [trial, *trial.also[:2]])
    fills = {gap: fill for gap, fill in gaps.items() if not np.isnan(fill)}
    filled, left = {gap.table for gap in fills}, gaps.keys() - fills.keys()
    if not fills or any(gap.table in filled and gap.column == USUAL for gap in left):
        raise Wrong(
            "gaps are still there. `fillna` returns a new table: do you return that one?\n"
            "(With `mode()`, take `.iloc[0]` of it: it gives a table, since there may be ties.)"
        )
    # An estimate that is drawn at random also differs between calls, but it stays in range.
    top = trial.args[0].max()
    leaks = {g.table for g in fills if after_other_test[g] > max(fills[g], top[g.column]) + 1e-6}
    own = {gap: fill for gap, fill in fills.items() if gap.table not in leaks}
    stuck = {gap: fill for gap, fill in own.items() if fill == after_other_train[gap]}
    if leaks:
        yield "learns_from_all_rows" if "train" in leaks else "test_fills_itself"
    if stuck and set(stuck.values()) <= {0, -1}:
        yield "fills_with_a_marker"
    elif stuck and not leaks:
        if len(set(stuck.values())) > len({gap.column for gap in fills}):
            raise Wrong("the fills stay the same when `train` changes. Learn them from `train`.")
        yield "fill_typed_in"
    if learned := [gap for gap in own if gap not in stuck]:
        yield from _faults_of_the_estimates(trial, learned, fills, after_other_train)
    if _follows_the_class(trial.also[2]):
        yield "fills_by_class"
    if len(filled) == 1:
        yield "fills_one_table"
    if any(gap.table in filled for gap in left):
        yield "fills_some_columns"
    if len(trial.got[0]) != len(trial.args[0]):
        yield "test_comes_first"
    if not all(LABEL in getattr(part, "columns", ()) for part in trial.got):
        yield "loses_the_column_names"


def _faults_of_the_estimates(trial: Trial, gaps: list[Gap], fills: Fills, other: Fills) -> Mistakes:
    """`other` holds the fills for the other training values."""
    inside: list[bool] = []
    extreme: dict[str, list[bool]] = {gap.table: [] for gap in gaps}
    for call, found in ((trial, fills), (trial.also[1], other)):
        for gap in gaps:
            known, fill = np.sort(call.args[0][gap.column].dropna()), found[gap]
            inside.append(known[0] - REACH <= fill <= known[-1] + REACH)
            extreme[gap.table].append(fill < known[1] - 1e-6 or fill > known[-2] + 1e-6)
    # One column moves down while the others move up, and each fill must follow its own.
    moved = trial.also[1].args[0].mean() - trial.args[0].mean()
    strays = any((other[gap] - fills[gap]) * moved[gap.column] < 0 for gap in gaps)
    if strays or np.mean(inside) < 0.5:  # a regression on so few rows overshoots now and then
        yield "fill_from_another_column"
    elif any(map(all, extreme.values())):  # a random draw is extreme now and then, but not always
        yield "fills_with_an_extreme"


def _follows_the_class(call: Trial) -> bool:
    test, found = call.args[1], _fills(call)
    fills = np.array([found[Gap("test", row, USUAL)] for row in range(len(test))[-ALIKE:]])
    malignant = test[LABEL].to_numpy()[-ALIKE:] == 1
    return bool(fills[malignant].min() > fills[~malignant].max() + 1e-6)


def _fills(trial: Trial) -> Fills:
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
    if not keeps_known(values, given):
        raise Wrong(mistake="changes_known_values")
    return values
