"""The rules for reading and splitting, which judge tables by their properties."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from autograder.checker.compare import Wrong, brief, numbers, parts, table
from autograder.checker.key import Trial

ID, LABEL = "Code_number", "Class"
USUAL = "Bare_Nuclei"  # where the real file has its gaps
TEST_SHARE = 0.2
ROUNDING = 2  # a split may miss its share by less than this many rows
COURSE_TRAIN, COURSE_TEST = (559, 560), (139, 140)

Rows = Counter[tuple[float, ...]]


def holds_the_file(trial: Trial) -> None:
    got, file = table(trial.got), trial.facts["table"]
    names, wanted = list(got.columns), list(file.columns)
    shared = [name for name in wanted if names.count(name) == 1]
    if len(shared) < len(wanted) - 2 or set(names) - {ID, *wanted}:
        raise Wrong(f"the columns are {brief(names, 200)}.\nKeep the names in the file's header.")

    values = got[shared].map(_number)
    rows, in_file = count_rows(values), count_rows(file[shared])
    if rows != in_file:
        if rows == count_rows(file.loc[file.notna().all(axis=1), shared]):
            raise Wrong(mistake="drops_incomplete_rows")
        if set(rows) == set(in_file) and rows < in_file:
            raise Wrong(mistake="drops_repeated_rows")
        if len(got) != len(file):
            raise Wrong(f"the table has {len(got)} rows, but the file has {len(file)} biopsies.")
        if keeps_known(values.to_numpy(float), file[shared].to_numpy(float)):
            raise Wrong(mistake="fills_the_gaps")
        raise Wrong("the table has the right size, but some of its values are not the file's.")
    if shared != wanted:
        raise Wrong(mistake="loses_a_feature" if LABEL in shared else "loses_the_class")
    if ID in names:
        raise Wrong(mistake="keeps_the_id")
    if text := [name for name in wanted if not pd.api.types.is_numeric_dtype(got[name])]:
        raise Wrong(mistake="left_as_text" if USUAL in text else "mends_one_column")


def parts_the_rows(trial: Trial) -> None:
    """The first call has the largest table: on a small one, a typed row count cannot be told."""
    for call in (trial, *trial.also):
        _parts_one_table(call)


def _parts_one_table(trial: Trial) -> None:
    data, size = trial.args[0], len(trial.args[0])
    if isinstance(trial.got, tuple | list) and len(trial.got) == 4:
        pieces = [len(piece) for piece in trial.got if isinstance(piece, pd.DataFrame | pd.Series)]
        if sum(pieces) == 2 * size:
            raise Wrong(mistake="returns_four_pieces")
    pair = parts(trial.got, 2)
    first, second = table(pair[0], "`train`"), table(pair[1], "`test`")
    for name, part in (("train", first), ("test", second)):
        expect_columns(part.drop(columns="index", errors="ignore"), data, name)

    train, test, whole = (count_rows(part[data.columns]) for part in (first, second, data))
    sizes = f"`train` has {len(first)} rows and `test` has {len(second)}, out of {size}"
    if not set(train + test) <= set(whole):
        raise Wrong("some rows of the result are not rows of `data`. Leave every value as it is.")
    if train + test == whole and abs(len(second) - TEST_SHARE * size) < ROUNDING:
        if "index" in first or "index" in second:
            raise Wrong(mistake="adds_an_index_column")
        return
    if size > max(COURSE_TRAIN) and (len(first) in COURSE_TRAIN or len(second) in COURSE_TEST):
        raise Wrong(mistake="row_count_typed_in")
    _name_the_split(train, test, whole, sizes)


def _name_the_split(train: Rows, test: Rows, whole: Rows, sizes: str) -> None:
    extra, lost = train + test - whole, whole - (train + test)
    if extra and train and test:
        raise Wrong(mistake="one_row_in_both" if extra.total() == 1 else "test_rows_in_training")
    if lost.total() == 1:
        raise Wrong(mistake="one_row_lost")
    if lost and all(np.inf in row for row in lost):
        raise Wrong(mistake="drops_incomplete_rows")
    if lost and all(whole[row] > 1 for row in lost):
        raise Wrong(mistake="drops_repeated_rows")
    if lost or extra:
        raise Wrong(f"{sizes}.\nEach row of `data` should be in exactly one of them.")
    if abs(train.total() - TEST_SHARE * whole.total()) < ROUNDING:
        raise Wrong(mistake="test_comes_first")
    if 0 < test.total() <= train.total():
        raise Wrong(mistake="another_share")
    raise Wrong(f"{sizes}.\nThey should have 80% and 20% of the rows.")


def expect_columns(got: pd.DataFrame, given: pd.DataFrame, name: str) -> None:
    if Counter(got.columns) != Counter(given.columns):
        odd = sorted(map(str, set(got.columns) ^ set(given.columns)))
        raise Wrong(f"`{name}` should keep the columns that it was given. Look at {brief(odd)}.")


def keeps_known(values: np.ndarray, given: np.ndarray) -> bool:
    return bool((np.isclose(values, given) | np.isnan(given)).all())


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan


def count_rows(values: Any) -> Rows:
    """How often each row occurs. A gap counts as infinity, since NaN does not equal itself."""
    array = numbers(values, "the result")
    return Counter(map(tuple, np.where(np.isnan(array), np.inf, array).tolist()))
