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
        "`drop` returns a new table, so keep or return what it gives.",
        "`data = pd.read_csv(____, na_values=____)`, then `return data.drop(columns=____)`.",
    ],
    explanation="Naming the marker while reading lets pandas make every column numeric at once, "
    "wherever the gaps are. The ID goes by name, which stays right if the columns move.",
)


def _file(rng: Rng, title: str, count: int, gappy: list[str]) -> Case:
    text = RAW[RAW["Bare_Nuclei"] != "?"].sample(count, random_state=rng).reset_index(drop=True)
    text.iloc[-2] = text.iloc[-3]  # the real file repeats lines too. End rows get lost by slicing
    for row, name in enumerate(gappy, 1):
        text.loc[row, name] = "?"
    table = text.iloc[:, 1:].replace("?", np.nan).astype(float)
    return Case(title, File("biopsies.csv", text.to_csv(index=False)), table=table)


@read.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    others = [str(name) for name in rng.permutation(FEATURES) if name != "Bare_Nuclei"]
    yield _file(rng, "a file with gaps in Bare_Nuclei", 41 if hidden else 7, ["Bare_Nuclei"] * 2)
    gappy = ["Bare_Nuclei", *others[:2]]
    yield _file(rng, "a file with gaps in other columns too", 23 if hidden else 42, gappy)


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


says = (
    "the rows with a `?` are gone. Each of them is a patient, with eight good values.\n"
    "Keep every row, with NaN in the gap; `impute` will fill it."
)
read.edit("drops_incomplete_rows", {"return data": "return data.dropna()"}, says, 0.5)

says = "repeated rows are gone. Two biopsies can get the very same grades, so keep both."
read.edit("drops_repeated_rows", {"return data": "return data.drop_duplicates()"}, says, 0.6)

says = (
    "each `?` has become a number, so nothing shows any more where the gaps were.\n"
    "Leave them as NaN: they are filled after the split."
)
read.edit("fills_the_gaps", {"return data": "return data.fillna(0)"}, says, 0.5)

says = (
    "`Bare_Nuclei` holds text, not numbers. One `?` makes pandas read a whole column as text,\n"
    "and replacing the `?` later does not undo that. Is `?` the marker in your `na_values`?"
)
read.edit("left_as_text", {', na_values="?"': ""}, says, 0.55)

says = "a `?` in a column other than `Bare_Nuclei` stays text. Treat all columns alike."
read.edit("mends_one_column", {'"?"': '{"Bare_Nuclei": "?"}'}, says, 0.7)

says = (
    "`Code_number` is still in the table. If you did drop it: `drop` returns a new table\n"
    "and leaves the old one as it was. Which of the two do you return?"
)
read.edit("keeps_the_id", {'.drop(columns="Code_number")': ""}, says, 0.6)

says = "`Class` is gone. It is the label that the neuron learns from, so keep it."
read.edit("loses_the_class", {'"Code_number"': '["Code_number", "Class"]'}, says, 0.6)

says = "one of the nine features is gone. The only column to remove is `Code_number`."
read.edit("loses_a_feature", {'"Code_number"': '["Code_number", "Mitoses"]'}, says, 0.55)

says = "`drop(name, 1)` is an old form that pandas now refuses. Say `columns=` before the name."
read.edit("positional_axis", {'columns="Code_number"': '"Code_number", 1'}, says, 0.75)

says = "a column of whole numbers cannot hold NaN. Let the columns with gaps be floats."
read.edit("gap_as_an_integer", {"return data": "return data.astype(int)"}, says, 0.65)

says = (
    "it tries to turn the text `?` into a number. Make each `?` a gap first.\n"
    "(`data[name].replace(..., inplace=True)` does not: it changes only a copy of the column.)"
)
sign = r"ValueError.*(convert|literal|parse).*['\"]\?['\"]"
read.edit("converts_the_marker", {', na_values="?")': ").astype(float)"}, says, 0.6, sign)
