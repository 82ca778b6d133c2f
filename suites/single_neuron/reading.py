"""Notebook 1: `read_data`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from autograder.declare import Case, Exercise, File, Rng

from . import rules
from .biopsies import FEATURES, RAW

read = Exercise(
    "read_data",
    rule=rules.holds_the_file,
    hints=[
        "There are two jobs: read the file so that `?` counts as a gap, and remove one column. "
        "The weather example above does both.",
        "`pd.read_csv` takes the path, and `na_values` tells it which text marks a gap. "
        "`drop` gives back a new table, so keep or return what it gives.",
        "`data = pd.read_csv(____, na_values=____)`, then `return data.drop(columns=____)`.",
    ],
    explanation="Naming the marker while reading lets pandas make every column numeric at once, "
    "wherever the gaps are. The ID goes by name, which stays right if the columns move.",
)


def _file(rng: Rng, title: str, count: int, gappy: list[str]) -> Case:
    text = RAW[RAW["Bare_Nuclei"] != "?"].sample(count, random_state=rng).reset_index(drop=True)
    text.iloc[-1] = text.iloc[0]  # the real file repeats whole lines, too
    for row, name in enumerate(gappy, 1):
        text.loc[row, name] = "?"
    table = text.iloc[:, 1:].replace("?", np.nan).astype(float)
    return Case(title, File("biopsies.csv", text.to_csv(index=False)), table=table)


@read.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    others = [str(name) for name in rng.permutation(FEATURES) if name != "Bare_Nuclei"]
    yield _file(rng, "a file with gaps in Bare_Nuclei", 41 if hidden else 7, ["Bare_Nuclei"] * 2)
    yield _file(rng, "a file with gaps in other columns", 23 if hidden else 42, others[:2])


@read.right
def converts_afterwards(csv_path: str) -> Any:
    return pd.read_csv(csv_path).iloc[:, 1:].apply(pd.to_numeric, errors="coerce")


@read.right
def replaces_then_casts(csv_path: str) -> Any:
    data = pd.read_csv(csv_path)
    data.drop(["Code_number"], axis=1, inplace=True)
    return data.replace("?", np.nan).astype(float)


@read.right
def id_as_row_label(csv_path: str) -> Any:
    return pd.read_csv(csv_path, index_col=0, na_values=["?"]).astype("Int64")


@read.right
def line_by_line(csv_path: str) -> Any:
    with open(csv_path) as file:
        names, *rows = (line.strip().split(",")[1:] for line in file)
    return pd.DataFrame([[None if v == "?" else int(v) for v in r] for r in rows], columns=names)


@read.mistake(
    "the rows with a `?` are gone. Each of them is a patient, with eight good values.\n"
    "Keep every row, with NaN in the gap; `impute` will fill it.",
    0.4,
)
def drops_incomplete_rows(csv_path: str) -> Any:
    return pd.read_csv(csv_path, na_values="?").drop(columns="Code_number").dropna()


@read.mistake(
    "rows that repeat another are gone. Two biopsies can get the very same grades, so keep both.",
    0.5,
)
def drops_repeated_rows(csv_path: str) -> Any:
    return pd.read_csv(csv_path, na_values="?").drop(columns="Code_number").drop_duplicates()


@read.mistake(
    "each `?` has become a number, so nothing shows any more where the gaps were.\n"
    "Leave them as NaN: they are filled after the split.",
    0.4,
)
def fills_the_gaps(csv_path: str) -> Any:
    return pd.read_csv(csv_path, na_values="?").drop(columns="Code_number").fillna(0)


@read.mistake(
    "`Bare_Nuclei` holds text, not numbers. One `?` makes pandas read a whole column as text,\n"
    "and replacing the `?` later does not undo that. Is `?` the marker in your `na_values`?",
    0.5,
)
def left_as_text(csv_path: str) -> Any:
    return pd.read_csv(csv_path).drop(columns="Code_number").replace("?", np.nan)


@read.mistake(
    "`Bare_Nuclei` is right, but a `?` in any other column leaves that column as text.\n"
    "Treat every column alike.",
    0.8,
)
def mends_one_column(csv_path: str) -> Any:
    data = pd.read_csv(csv_path).drop(columns="Code_number")
    data["Bare_Nuclei"] = pd.to_numeric(data["Bare_Nuclei"], errors="coerce")
    return data


@read.mistake(
    "`Code_number` is still in the table. If you did drop it: `drop` gives back a new table\n"
    "and leaves the old one as it was. Which of the two do you return?",
    0.6,
)
def keeps_the_id(csv_path: str) -> Any:
    data = pd.read_csv(csv_path, na_values="?")
    data.drop(columns="Code_number")
    return data


@read.mistake("`Class` is gone. It is the label that the neuron learns from, so keep it.", 0.5)
def loses_the_class(csv_path: str) -> Any:
    return pd.read_csv(csv_path, na_values="?").iloc[:, 1:10]


@read.mistake("one of the nine features is gone. The only column to remove is `Code_number`.", 0.4)
def loses_a_feature(csv_path: str) -> Any:
    return pd.read_csv(csv_path, na_values="?").drop(columns=["Code_number", "Bare_Nuclei"])


@read.mistake(
    "the header has become the first row of data, and the columns have numbers for names.\n"
    "pandas takes the names from the first line, unless you tell it not to.",
    0.3,
)
def header_read_as_a_row(csv_path: str) -> Any:
    return pd.read_csv(csv_path, header=None, na_values="?")


@read.mistake(
    "it looks for a file that is really called csv_path. Without quotes, `csv_path` is the path.",
    0.3,
    sign=r"FileNotFoundError.*'csv_path'",
)
def argument_in_quotes(csv_path: str) -> Any:
    return pd.read_csv("csv_path", na_values="?").drop(columns="Code_number")


@read.mistake(
    "it uses a name that NumPy has removed, though older tutorials still show it.\n"
    "Today it is `np.nan`, in small letters, and plain `int` and `float`.",
    0.6,
    sign=r"was removed in the NumPy|'numpy' has no attribute '(NaN|NAN|int|float)'",
)
def removed_numpy_name(csv_path: str) -> Any:
    data = pd.read_csv(csv_path).drop(columns="Code_number")
    return data.replace("?", np.NaN).astype(float)  # type: ignore[attr-defined]


@read.mistake(
    "`drop(name, 1)` is an old form that pandas now refuses. Say `columns=` before the name.",
    0.6,
    sign=r"drop\(\) takes from 1 to 2 positional",
)
def positional_axis(csv_path: str) -> Any:
    return pd.read_csv(csv_path, na_values="?").drop("Code_number", 1)


@read.mistake(
    "`drop` did not find `Code_number`. It looks among the rows unless you say `columns=`,\n"
    "and it can remove a column only once. (And a path needs no `StringIO`: that is for text.)",
    0.4,
    sign=r"\['Code_number'\] not found in axis",
)
def drops_along_the_rows(csv_path: str) -> Any:
    return pd.read_csv(csv_path, na_values="?").drop("Code_number")


@read.mistake(
    "a column of whole numbers cannot hold NaN. Let the columns with gaps be floats.",
    0.5,
    sign=r"IntCastingNaNError|cannot convert float NaN to integer|Integer column has NA",
)
def gap_as_an_integer(csv_path: str) -> Any:
    return pd.read_csv(csv_path, na_values="?").drop(columns="Code_number").astype(int)


@read.mistake(
    "it tries to turn the text `?` into a number. Make each `?` a gap first.\n"
    "(`data[name].replace(..., inplace=True)` does not: it changes only a copy of the column.)",
    0.4,
    sign=r"ValueError.*(convert|literal|parse).*['\"]\?['\"]",
)
def converts_the_marker(csv_path: str) -> Any:
    return pd.read_csv(csv_path).drop(columns="Code_number").astype(float)
