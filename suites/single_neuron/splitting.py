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


@split.mistake(
    "it has a row count of the course's file typed in, so it splits only a table of that size.\n"
    "Work the count out from the table that you are given.",
    0.6,
)
def row_count_typed_in(data: Any) -> Any:
    return data.iloc[:559], data.iloc[559:]


@split.mistake(
    "some rows are in both `train` and `test`, so the test would ask what the neuron has seen.\n"
    "Choose the rows of one table, and let the other be exactly the rest.",
    0.25,
)
def test_rows_in_training(data: Any) -> Any:
    return data.sample(frac=0.8), data.sample(frac=0.2)


@split.mistake(
    "one row is in both `train` and `test`. Look at the place where you cut:\n"
    "a slice with `.loc` includes its end, and one with `.iloc` does not.",
    0.7,
)
def one_row_in_both(data: Any) -> Any:
    cut = int(0.8 * len(data))
    return data.loc[:cut], data.loc[cut:]


@split.mistake(
    "one row is in neither table. Does the second slice start exactly where the first stops,\n"
    "and do the two reach from the very first row to the very last?",
    0.7,
)
def one_row_lost(data: Any) -> Any:
    cut = int(0.8 * len(data))
    return data.iloc[:cut], data.iloc[cut + 1 :]


@split.mistake("rows with a gap are lost. Keep them: `impute` fills the gaps afterwards.", 0.4)
def drops_incomplete_rows(data: Any) -> Any:
    data = data.dropna()
    cut = int(0.8 * len(data))
    return data.iloc[:cut], data.iloc[cut:]


@split.mistake(
    "rows that look like another row are lost, but they are other biopsies.\n"
    "Choose rows by their place in the table, not by their values.",
    0.4,
)
def drops_repeated_rows(data: Any) -> Any:
    train = data.sample(frac=0.8)
    return train, pd.concat([data, train]).drop_duplicates(keep=False)


@split.mistake("the small table comes first. Return `train`, with 80%, and then `test`.", 0.6)
def test_comes_first(data: Any) -> Any:
    cut = int(0.2 * len(data))
    return data.iloc[:cut], data.iloc[cut:]


@split.mistake(
    "each row is used once, but the shares are not 80% and 20%.\n"
    "Try it on a table, and print the length of each part.",
    0.6,
)
def another_share(data: Any) -> Any:
    cut = int(0.76 * len(data))
    return data.iloc[:cut], data.iloc[cut:]


@split.mistake("it divides the columns. Divide the rows: both tables need every column.", 0)
def splits_the_columns(data: Any) -> Any:
    return data.iloc[:, :8], data.iloc[:, 8:]


@split.mistake(
    "it returns four pieces. Return two tables, and leave `Class` inside each of them.", 0.5
)
def returns_four_pieces(data: Any) -> Any:
    cut, features = int(0.8 * len(data)), data.drop(columns="Class")
    return features[:cut], features[cut:], data["Class"][:cut], data["Class"][cut:]


@split.mistake(
    "it returns NumPy arrays, which have no column names. Slice the DataFrame itself.", 0.7
)
def returns_arrays(data: Any) -> Any:
    return np.split(data.to_numpy(), [int(0.8 * len(data))])


@split.mistake(
    "the old index has become a column, which would pass for a feature.\n"
    "`reset_index` does that, unless you give it `drop=True`.",
    0.7,
)
def adds_an_index_column(data: Any) -> Any:
    cut = int(0.8 * len(data))
    return data.iloc[:cut].reset_index(), data.iloc[cut:].reset_index()


@split.mistake(
    "the place where you cut is a float, such as 8.0. A slice needs a whole number.",
    0.5,
    sign=r"cannot do (positional|slice) indexing.*float|slice indices must be integers",
)
def cuts_at_a_float(data: Any) -> Any:
    cut = 0.8 * len(data)
    return data.iloc[:cut], data.iloc[cut:]


@split.mistake(
    "it uses `append` or `ix`, which pandas has removed. `.iloc` takes rows by their place.",
    0.4,
    sign=r"'DataFrame' object has no attribute '(append|ix)'",
)
def removed_pandas_name(data: Any) -> Any:
    cut = int(0.8 * len(data))
    return data.ix[: cut - 1], data.ix[cut:]
