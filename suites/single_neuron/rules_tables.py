"""The rules for reading and splitting, which judge tables by their properties."""

import pandas as pd

from autograder.checker.compare import Wrong, brief, parts, table
from autograder.checker.key import Trial
from autograder.checker.toolkit import tables
from autograder.checker.toolkit.gathering import Mistakes, gathering
from autograder.checker.toolkit.tables import Rows, count_rows

ID, LABEL = "Code_number", "Class"
USUAL = "Bare_Nuclei"  # where the real file has its gaps
TEST_SHARE = 0.2
ROUNDING = 2  # a split may miss its share by less than this many rows
COURSE_TRAIN, COURSE_TEST = (559, 560), (139, 140)


@gathering
def holds_the_file(trial: Trial) -> Mistakes:
    got, file = table(trial.got), trial.facts["table"]
    names, wanted = list(got.columns), list(file.columns)
    shared = [name for name in wanted if names.count(name) == 1]
    if len(shared) < len(wanted) - 2 or set(names) - {ID, *wanted}:
        raise Wrong(f"the columns are {brief(names, 200)}.\nKeep the names in the file's header.")

    values, once = tables.as_numbers(got[shared]), file[shared].drop_duplicates()
    rows, in_file = count_rows(values), count_rows(file[shared])
    if dropped := _kinds_of_lost_rows(rows, in_file):
        yield from dropped
    elif len(got) == len(once) < len(file) and tables.keeps_known(values, once):
        yield from ("drops_repeated_rows", "fills_the_gaps")
    elif len(got) != len(file):
        raise Wrong(f"the table has {len(got)} rows, but the file has {len(file)} biopsies.")
    elif rows != in_file:
        if not tables.keeps_known(values, file[shared]):
            raise Wrong("the table has the right size, but some of its values are not the file's.")
        yield "fills_the_gaps"
    if LABEL not in shared:
        yield "loses_the_class"
    if set(wanted) - {LABEL, *shared}:
        yield "loses_a_feature"
    if ID in names:
        yield "keeps_the_id"
    if text := [name for name in shared if not pd.api.types.is_numeric_dtype(got[name])]:
        yield "left_as_text" if USUAL in text else "mends_one_column"


@gathering
def parts_the_rows(trial: Trial) -> Mistakes:
    """The first call has the largest table: on a small one, a typed row count cannot be told."""
    yield from _faults_of_a_split(trial) or _faults_of_a_split(trial.also[0])
    if tables.rejoined(trial.got, LABEL):
        yield "returns_four_pieces"
    if any("index" in part for part in trial.got):
        yield "adds_an_index_column"


def _faults_of_a_split(trial: Trial) -> list[str]:
    data, size = trial.args[0], len(trial.args[0])
    pair = tables.rejoined(trial.got, LABEL) or parts(trial.got, 2)
    first, second = table(pair[0], "`train`"), table(pair[1], "`test`")
    for name, part in (("train", first), ("test", second)):
        tables.expect_columns(part.drop(columns="index", errors="ignore"), data, name)

    train, test, whole = (count_rows(part[data.columns]) for part in (first, second, data))
    if not set(train + test) <= set(whole):
        raise Wrong("some rows of the result are not rows of `data`. Leave every value as it is.")
    if train + test == whole and abs(len(second) - TEST_SHARE * size) < ROUNDING:
        return []
    if size > max(COURSE_TRAIN) and (len(first) in COURSE_TRAIN or len(second) in COURSE_TEST):
        return ["row_count_typed_in"]
    sizes = f"`train` has {len(first)} rows and `test` has {len(second)}, out of {size}"
    extra, lost = train + test - whole, whole - (train + test)
    if not (train and test):
        raise Wrong(f"{sizes}.\nThey should have 80% and 20% of the rows.")
    if extra.total() > 1:
        return ["test_rows_in_training"]
    faults = ["one_row_in_both"] if extra else []
    faults += ["one_row_lost"] if lost.total() == 1 else _kinds_of_lost_rows(train + test, whole)
    if lost and not faults:
        raise Wrong(f"{sizes}.\nEach row of `data` should be in exactly one of them.")
    room = ROUNDING + extra.total() + lost.total()
    if abs(len(second) - TEST_SHARE * size) >= room:
        is_reversed = abs(len(first) - TEST_SHARE * size) < room
        faults.append("test_comes_first" if is_reversed else "another_share")
    return faults


def _kinds_of_lost_rows(kept: Rows, whole: Rows) -> list[str]:
    """Empty unless every difference is a lost row that has a gap, or that repeats another."""
    incomplete = {row for row in whole - kept if tables.GAP in row and row not in kept}
    others = set(whole - kept) - incomplete
    if kept - whole or not kept or any(whole[row] == 1 for row in others):
        return []
    kinds = {"drops_incomplete_rows": incomplete, "drops_repeated_rows": others}
    return [name for name, rows in kinds.items() if rows]
