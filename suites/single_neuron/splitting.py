"""Notebook 1: `split_data`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from autograder.declare import Case, Exercise, Rng

from . import rules
from .biopsies import some

split = Exercise(
    "split_data",
    rule=rules.parts_the_rows,
    hints=[
        "Work out how many rows make 80% of this table. The rows before that place are for "
        "training, and the rest are for testing.",
        "`len(data)` counts the rows. A place in a table must be a whole number, and `int(...)` "
        "makes one. A slice stops just before its end, so both slices can use the same place.",
        "`cut = int(____ * len(data))`, then `return data.iloc[:____], data.iloc[____:]`.",
    ],
    explanation="Both slices use one cut, so no row is lost or shared, and the cut comes from the "
    "table's length, so any table works. Shuffling first is just as right, and wiser when a file "
    "is sorted.",
)


def _table(rng: Rng, count: int) -> pd.DataFrame:
    """Real rows, many of which repeat another. Small integers keep the shipped key small."""
    data = some(rng, count).reset_index(drop=True).astype("int8")
    if (data["Class"] == 1).sum() not in range(3, count - 2):  # too few to split by class
        return _table(rng, count)
    data["Bare_Nuclei"] = data["Bare_Nuclei"].mask(data.index % 40 == 3).astype("float32")
    return data


@split.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    large, small = rng.integers([590, 30], [660, 120]) if hidden else (662, 10)
    title = "a large table with gaps and repeated rows, then a small one"
    yield Case(title, _table(rng, large), also=[[_table(rng, small)]])


@split.right
def shuffled_without_a_seed(data: Any) -> Any:
    train = data.sample(frac=0.8)
    return train, data.drop(train.index)


@split.right
def test_rows_first(data: Any) -> Any:
    count = round(len(data) / 5)
    return [data[count:].reset_index(drop=True), data[:count].reset_index(drop=True)]


@split.right
def by_scikit_learn(data: Any) -> Any:
    from sklearn.model_selection import train_test_split

    return train_test_split(data, test_size=0.2, random_state=3)


@split.right
def a_fifth_of_each_class(data: Any) -> Any:
    test = data.groupby("Class").sample(frac=0.2, random_state=np.random.default_rng())
    return data.drop(test.index), test


@split.right
def every_fifth_row(data: Any) -> Any:
    held_out = np.arange(len(data)) % 5 == 4
    return data[~held_out], data[held_out]


says = "a row count of the course's file is typed in. Work it out from the table that is given."
split.edit("row_count_typed_in", {"int(0.8 * len(data))": "559"}, says, 0.45)

says = (
    "some rows are in both `train` and `test`, so the test would ask what the neuron has seen.\n"
    "Choose the rows of one table, and let the other be exactly the rest."
)
split.edit("test_rows_in_training", {"data.iloc[:cut]": "data"}, says, 0.35)

says = (
    "one row is in both `train` and `test`. Look at the place where you cut:\n"
    "a slice with `.loc` includes its end, and one with `.iloc` does not."
)
split.edit("one_row_in_both", {"iloc": "loc"}, says, 0.7)

says = (
    "one row is in neither table. Does the second slice start exactly where the first stops,\n"
    "and do the two reach from the very first row to the very last?"
)
split.edit("one_row_lost", {"cut:": "cut + 1:"}, says, 0.7)

says = "rows with a gap are lost. Keep them: `impute` fills the gaps afterwards."
split.edit("drops_incomplete_rows", {"cut =": "data = data.dropna()\n    cut ="}, says, 0.5)

says = (
    "rows that look like another row are lost, but they are other biopsies.\n"
    "Choose rows by their place in the table, not by their values."
)
split.edit("drops_repeated_rows", {"cut =": "data = data.drop_duplicates()\n    cut ="}, says, 0.5)

says = "the small table comes first. Return `train`, with 80%, and then `test`."
split.edit("test_comes_first", {"0.8": "0.2"}, says, 0.65)

says = "the shares are not 80% and 20%. Print each part's length."
split.edit("another_share", {"0.8": "0.75"}, says, 0.6)


@split.mistake(
    "it returns four pieces. Return two tables, and leave `Class` inside each of them.", 0.55
)
def returns_four_pieces(data: Any) -> Any:
    cut, features = int(0.8 * len(data)), data.drop(columns="Class")
    return features[:cut], features[cut:], data["Class"][:cut], data["Class"][cut:]


says = "the old index has become a column, like a feature. Give `reset_index` `drop=True`."
split.edit("adds_an_index_column", {"]": "].reset_index()"}, says, 0.75)
