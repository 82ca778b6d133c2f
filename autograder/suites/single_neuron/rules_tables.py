"""The rules for reading, splitting and imputing, which judge tables by their properties."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from autograder.checker.compare import Wrong, brief, numbers, parts, table
from autograder.checker.key import Trial

ID, LABEL = "Code_number", "Class"
TEST_SHARE = 0.2
ROUNDING = 2  # a split may miss its share by less than this many rows
COURSE_TRAIN, COURSE_TEST = (559, 560), (139, 140)
REACH = 1.5  # how far a model's estimate may lie outside the values that it learned from

Rows = Counter[tuple[float, ...]]


def holds_the_file(trial: Trial) -> None:
    got, file = table(trial.got), trial.facts["table"]
    names, wanted = list(got.columns), list(file.columns)
    if names == list(range(len(wanted) + 1)) and len(got) == len(file) + 1:
        raise Wrong(mistake="header_read_as_a_row")
    shared = [name for name in wanted if names.count(name) == 1]
    if len(shared) < len(wanted) - 2 or set(names) - {ID, *wanted}:
        raise Wrong(f"the columns are {brief(names, 200)}.\nKeep the names in the file's header.")

    values = got[shared].map(_number)
    rows, in_file = _rows(values), _rows(file[shared])
    if rows != in_file:
        if rows == _rows(file.loc[file.notna().all(axis=1), shared]):
            raise Wrong(mistake="drops_incomplete_rows")
        if set(rows) == set(in_file) and rows < in_file:
            raise Wrong(mistake="drops_repeated_rows")
        if len(got) != len(file):
            raise Wrong(f"the table has {len(got)} rows, but the file has {len(file)} biopsies.")
        if _keeps_known(values.to_numpy(float), file[shared].to_numpy(float)):
            raise Wrong(mistake="fills_the_gaps")
        raise Wrong("the table has the right size, but some of its values are not the file's.")
    if shared != wanted:
        raise Wrong(mistake="loses_a_feature" if LABEL in shared else "loses_the_class")
    if ID in names:
        raise Wrong(mistake="keeps_the_id")
    if text := [name for name in wanted if not pd.api.types.is_numeric_dtype(got[name])]:
        raise Wrong(mistake="left_as_text" if "Bare_Nuclei" in text else "mends_one_column")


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
    if all(isinstance(part, np.ndarray) and part.ndim == 2 for part in pair):
        train, test = (_rows(numbers(part)) for part in pair)
        if train + test == _rows(data):
            raise Wrong(mistake="returns_arrays")
    first, second = table(pair[0], "`train`"), table(pair[1], "`test`")
    if len(first) == len(second) == size and first.shape[1] + second.shape[1] == data.shape[1]:
        raise Wrong(mistake="splits_the_columns")
    for name, part in (("train", first), ("test", second)):
        if {"index", "level_0"} & set(part.columns) and 0 < len(part) <= size:
            raise Wrong(mistake="adds_an_index_column")
        _expect_columns(part, data, name)

    train, test, whole = _rows(first[data.columns]), _rows(second[data.columns]), _rows(data)
    sizes = f"`train` has {len(first)} rows and `test` has {len(second)}, out of {size}"
    if not set(train + test) <= set(whole):
        raise Wrong("some rows of the result are not rows of `data`. Leave every value as it is.")
    if train + test == whole and abs(len(second) - TEST_SHARE * size) < ROUNDING:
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


def fills_gaps(trial: Trial) -> None:
    """The second call has other test rows, and the third has other training values."""
    other_test, other_train = trial.also
    fills, moved = _fills(trial), _fills(other_train)
    after_other_test = _fills(other_test)
    highest = trial.args[0].max()

    stuck = [fill for gap, fill in fills.items() if fill == moved[gap]]
    if stuck and set(stuck) <= {0, -1}:
        raise Wrong(mistake="fills_with_a_marker")
    # An estimate that is drawn at random also differs between calls, but it stays in range.
    leaks = {
        part
        for (part, row, name), fill in fills.items()
        if after_other_test[part, row, name] > max(fill, highest[name]) + 1e-6
    }
    if leaks:
        raise Wrong(mistake="learns_from_all_rows" if 0 in leaks else "test_fills_itself")
    if stuck and len(set(stuck)) <= len({name for _, _, name in fills}):
        raise Wrong(mistake="fill_typed_in")
    if stuck:
        raise Wrong(
            "the fills stay the same when the training rows change. Learn them from `train`."
        )
    for call, found in ((trial, fills), (other_train, moved)):
        lowest, highest = call.args[0].min() - REACH, call.args[0].max() + REACH
        if any(not lowest[name] <= fill <= highest[name] for (_, _, name), fill in found.items()):
            raise Wrong(mistake="fill_from_another_column")


def _fills(trial: Trial) -> dict[tuple[int, int, str], float]:
    """What each gap now holds, by table (0 is `train`), row and column."""
    given, pair = trial.args, parts(trial.got, 2)
    shapes = [getattr(part, "shape", None) for part in pair]
    if shapes == [part.shape for part in reversed(given)]:
        raise Wrong(mistake="test_comes_first")
    if shapes == [part.shape for part in given] and not any(
        LABEL in getattr(part, "columns", ()) for part in pair
    ):
        raise Wrong(mistake="loses_the_column_names")
    tables = [table(pair[0], "`train`"), table(pair[1], "`test`")]
    filled = [_filled(*each) for each in zip(tables, given, ("train", "test"), strict=True)]

    left = [np.isnan(values) for values in filled]
    gaps = [part.isna().to_numpy() for part in given]
    if any(mask.any() for mask in left):
        _name_the_gaps(left, gaps, list(given[0].columns))
    return {
        (part, row, given[0].columns[column]): filled[part][row, column]
        for part, mask in enumerate(gaps)
        for row, column in np.argwhere(mask)
    }


def _filled(got: pd.DataFrame, given: pd.DataFrame, name: str) -> np.ndarray:
    if len(got) == given.notna().all(axis=1).sum() and LABEL in got:
        raise Wrong(mistake="drops_incomplete_rows")
    if len(got) == len(given) and LABEL in got and "Bare_Nuclei" not in got:
        raise Wrong(mistake="drops_the_column")
    _expect_columns(got, given, name)
    if len(got) != len(given):
        raise Wrong(f"`{name}` comes back with {len(got)} rows, but it had {len(given)}.")
    if got.index.is_unique and set(got.index) == set(given.index):
        got = got.loc[given.index]
    try:
        values = numbers(got[given.columns], f"`{name}`")
    except Wrong:
        if "method" in str(got.to_numpy().tolist()):
            raise Wrong(mistake="statistic_not_called") from None
        raise
    if not _keeps_known(values, given.to_numpy(float)):
        raise Wrong(f"values of `{name}` that were not gaps have changed. Fill only the gaps.")
    return values


def _name_the_gaps(left: list[np.ndarray], gaps: list[np.ndarray], names: list[str]) -> None:
    untouched = [np.array_equal(now, before) for now, before in zip(left, gaps, strict=True)]
    if all(untouched):
        raise Wrong(mistake="result_not_kept")
    for part in (0, 1):
        if untouched[part] and not left[1 - part][:, names.index("Bare_Nuclei")].any():
            raise Wrong(mistake="fills_one_table")
    if not any(mask[:, names.index("Bare_Nuclei")].any() for mask in left):
        raise Wrong(mistake="fills_some_columns")
    raise Wrong(f"gaps are left: {left[0].sum()} in `train` and {left[1].sum()} in `test`.")


def _expect_columns(got: pd.DataFrame, given: pd.DataFrame, name: str) -> None:
    if Counter(got.columns) != Counter(given.columns):
        odd = sorted(map(str, set(got.columns) ^ set(given.columns)))
        raise Wrong(f"`{name}` should keep the columns that it was given. Look at {brief(odd)}.")


def _keeps_known(values: np.ndarray, given: np.ndarray) -> bool:
    return bool((np.isclose(values, given) | np.isnan(given)).all())


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan


def _rows(values: Any) -> Rows:
    """How often each row occurs. A gap counts as infinity, since NaN does not equal itself."""
    array = numbers(values, "the result")
    return Counter(map(tuple, np.where(np.isnan(array), np.inf, array).tolist()))
