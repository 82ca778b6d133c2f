"""Notebook 1: `impute`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from autograder.declare import Array, Case, Exercise, Rng

from . import rules
from .biopsies import FEATURES
from .rules_gaps import ALIKE

impute = Exercise(
    "impute",
    rule=rules.fills_gaps,
    hints=[
        "First learn a typical value for each column, from the training rows alone. "
        "Then put those same values into the gaps of both tables.",
        "A statistic of a whole table, such as its median, has one value for each column. "
        "`fillna` accepts that, and returns a filled table: it does not change the old one.",
        "`typical = ____.median()`, then `return train.fillna(____), test.fillna(____)`.",
    ],
    explanation="The statistic is computed once, from `train`, and used twice, so nothing about "
    "the test rows reaches the model. The median suits grades that are mostly low with a few "
    "high ones, which would pull a mean upwards.",
)


def _case(rng: Rng, train_rows: int, test_rows: int) -> Case:
    """Gaps in a column of low grades, in one of high grades, and in one of `test` alone."""
    high, test_only = map(str, rng.permutation([f for f in FEATURES if f != "Bare_Nuclei"])[:2])
    gappy, count = ["Bare_Nuclei", high, test_only], train_rows + test_rows
    data = pd.DataFrame(rng.integers(1, 11, (count, 9)), rng.permutation(count), FEATURES)
    low_grades = np.vstack([_low_grades(rng, train_rows), rng.integers(2, 5, (test_rows, 3))])
    data[gappy] = low_grades + np.array([0.0, 5, 0])
    data["Class"] = np.arange(count) % 2
    train, test = data[:train_rows].copy(), data[train_rows:].copy()
    for part, names in ((train, gappy[:2]), (test, gappy)):
        for place, name in enumerate(["Bare_Nuclei", *names]):
            part.iloc[2 * place + 1, FEATURES.index(name)] = np.nan

    # Many top grades move any statistic of the test rows, and twins of the incomplete rows move
    # any model that looks for similar rows.
    incomplete = pd.concat([train, test]).loc[lambda rows: rows.isna().any(axis=1)]
    twins = pd.concat([incomplete] * 4).set_axis(count + np.arange(4 * len(incomplete)))
    other_test = pd.concat([test, twins.assign(**dict.fromkeys(gappy, 10.0))])
    other_test.loc[other_test.notna().all(axis=1), gappy] = 10.0
    other_train = train.copy()
    other_train[gappy] = _low_grades(rng, train_rows) + np.array([5.0, 0, 5])
    other_train = other_train.mask(train.isna())
    also = [[train, other_test], [other_train, test], _alike_but_for_class(rng, train, test)]
    return Case("tables with gaps in several columns", train, test, also=also)


def _low_grades(rng: Rng, rows: int) -> Array:
    """Three columns of 2 to 4, with a 1 and a 5 at their ends: no end row is typical."""
    grades = rng.integers(2, 5, (rows, 3))
    grades[[0, -1]] = [1, 5, 1], [5, 1, 5]
    return grades


def _alike_but_for_class(rng: Rng, train: pd.DataFrame, test: pd.DataFrame) -> list[pd.DataFrame]:
    """Tables in which only `Class` says anything about `Bare_Nuclei`.

    Copies of one row join both. Those in `test` have a gap, and differ only in their class.
    """
    first = len(train) + len(test)
    copies = train.iloc[[0] * 2 * ALIKE].set_axis(first + np.arange(2 * ALIKE))
    copies["Class"] = np.tile(rng.permutation(np.arange(ALIKE) % 2), 2)
    train = pd.concat([train, copies[:ALIKE]])
    by_class = 2.0 + 7 * train["Class"]
    train["Bare_Nuclei"] = by_class.mask(train["Bare_Nuclei"].isna())
    return [train, pd.concat([test, copies[ALIKE:].assign(Bare_Nuclei=np.nan)])]


@impute.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    yield _case(rng, 24, 11) if hidden else _case(rng, 26, 12)


@impute.right
def rounded_mean_in_place(train: Any, test: Any) -> Any:
    for name in train.columns:
        typical = round(train[name].mean())
        train[name] = train[name].fillna(typical).astype(int)
        test.loc[test[name].isna(), name] = typical
    return [train, test]


@impute.right
def mode(train: Any, test: Any) -> Any:
    commonest = train.mode().iloc[0]
    return train.fillna(commonest), test.fillna(commonest)


@impute.right
def simple_imputer(train: Any, test: Any) -> Any:
    from sklearn.impute import SimpleImputer

    imputer = SimpleImputer().fit(train)
    return [pd.DataFrame(imputer.transform(part), columns=train.columns) for part in (train, test)]


@impute.right
def nearest_neighbours(train: Any, test: Any) -> Any:
    from sklearn.impute import KNNImputer

    imputer = KNNImputer(n_neighbors=3).set_output(transform="pandas")
    imputer.fit(train.drop(columns="Class"))
    return [part.fillna(imputer.transform(part.drop(columns="Class"))) for part in (train, test)]


@impute.right
def drawn_from_the_training_rows(train: Any, test: Any) -> Any:
    rng = np.random.default_rng()
    drawn = {name: rng.choice(train[name].dropna()) for name in train}
    return train.fillna(drawn), test.fillna(drawn)


says = (
    "it throws away the rows with a gap. A patient cannot be sent home for a missing grade:\n"
    "keep every row, and fill the gap with an estimate."
)
impute.edit(
    "drops_incomplete_rows",
    {"typical = train.median()\n    ": "", "fillna(typical)": "dropna()"},
    says,
    0.25,
)

says = "it throws away a whole column because of a few gaps. Keep it, and fill the gaps."
impute.edit(
    "drops_the_column",
    {"typical = train.median()\n    ": "", "fillna(typical)": "dropna(axis=1)"},
    says,
    0.2,
)

says = (
    "the fills in `train` change when only the test rows change, so the test set leaks into\n"
    "training. Learn the fill from `train` alone."
)
impute.edit("learns_from_all_rows", {"train.median": "pd.concat([train, test]).median"}, says, 0.5)

says = (
    "the gaps in `test` are filled from the other test rows. A new patient comes alone,\n"
    "so use what you learned from `train` for both tables."
)
impute.edit("test_fills_itself", {"test.fillna(typical)": "test.fillna(test.mean())"}, says, 0.5)


@impute.mistake(
    "the fill of a test row depends on that row's `Class`, which is the answer to be predicted.\n"
    "A new patient comes without it. Do not group by `Class`, or give it to an imputer.",
    0.45,
)
def fills_by_class(train: Any, test: Any) -> Any:
    typical = train.groupby("Class").median()
    return [part.fillna(typical.loc[part["Class"]].set_axis(part.index)) for part in (train, test)]


says = (
    "gaps get a value from the very top or bottom of their column, which few patients have.\n"
    "A maximum, a minimum or a single row can be like that. What is typical of the whole column?"
)
impute.edit("fills_with_an_extreme", {"train.median": "train.max"}, says, 0.55)

says = (
    "it fills gaps with 0 or -1. Grades run from 1 to 10, so the neuron would read that as\n"
    "healthier than any real cell. What is a typical value of that column in `train`?"
)
impute.edit("fills_with_a_marker", {"train.median()": "0"}, says, 0.3)

says = "the fill stays the same when `train` changes. Is it typed in? Compute it from `train`."
impute.edit("fill_typed_in", {"train.median()": "3.5"}, says, 0.5)

says = "a gap gets a value far from the rest of its column. Each column needs its own fill."
impute.edit("fill_from_another_column", {"train.median": "train.Bare_Nuclei.median"}, says, 0.6)

says = (
    "`Bare_Nuclei` is filled, but other gaps are left. A gap may be in any feature,\n"
    "even one that has no gap in `train`."
)
impute.edit("fills_some_columns", {"train.median": 'train[["Bare_Nuclei"]].median'}, says, 0.6)

says = "values that were not gaps have changed. Put the fill only where a value is missing."
impute.edit("changes_known_values", {"fillna(typical)": "assign(**typical)"}, says, 0.3)

says = "one table is filled, and the other still has all its gaps. Fill both."
impute.edit("fills_one_table", {"test.fillna(typical)": "test"}, says, 0.55)

says = "it returns `test` first. Return the tables in the order in which they came in."
impute.edit("test_comes_first", {"return train": "return test", "), test": "), train"}, says, 0.75)

says = (
    "the column names are lost, and the next notebooks need them. Return DataFrames:\n"
    "`pd.DataFrame(values, columns=train.columns)` makes one from an array."
)
impute.edit("loses_the_column_names", {"(typical)": "(typical).to_numpy()"}, says, 0.75)


@impute.mistake(
    "`table[name].fillna(..., inplace=True)` and `table[name][row] = ...` change only a copy\n"
    "of the column, whatever older tutorials say. Assign the result: `table[name] = ...`.",
    0.55,
    sign="ChainedAssignmentError",
)
def chained_assignment(train: Any, test: Any) -> Any:
    for name in train.columns:
        train[name].fillna(train[name].median(), inplace=True)
        test[name].fillna(train[name].median(), inplace=True)
    return train, test


@impute.mistake(
    "it asks for a row number that is not in the index. After a split, the index need not\n"
    "be 0, 1, 2, ... Use `.iloc` for places, or fill whole columns without a loop over rows.",
    0.5,
    sign=r"(?m)^KeyError: (np\.int64\()?\d+\)?$",
)
def labels_taken_for_places(train: Any, test: Any) -> Any:
    for part in (train, test):
        for row in range(len(part)):
            part.loc[row] = part.loc[row].fillna(train.median())
    return train, test
