"""Notebook 2: `plot_correlation`."""

from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder.declare import Case, Exercise, Rng

from . import rules
from .biopsies import FEATURES, RAW

TABLE = 'train.drop(columns="Class").corr()'  # the step that most mistakes change

heatmap = Exercise(
    "plot_correlation",
    rule=rules.shows_correlations,
    hints=[
        "Three steps: leave the label out, compute the table of correlations, and draw that table "
        "as the timetable above was drawn.",
        "`corr()` turns a table of nine columns into a 9 by 9 table. Its `columns` are the names "
        "for both axes, and the ticks go at places 0 to 8.",
        "`table = train.drop(columns=____).corr()`, then `ax.imshow(____)`, then "
        "`ax.set_xticks(range(len(table)), labels=____, rotation=90)`, and the same for y.",
    ],
    explanation="The names come from the table that is drawn, so they cannot fall out of step "
    "with its rows. `Class` is left out because the question is how features relate to each other.",
    harmless={"rotation=": "the angle of a label does not change what it says"},
)


def _whole_file() -> list[Any]:
    """The correlations of the course's file, with NaN where they depend on how it was imputed."""
    rows = RAW.replace("?", np.nan).astype(float)
    tables = [rows.corr(), rows.dropna().corr()]
    for table in tables:
        table.loc["Bare_Nuclei"] = table["Bare_Nuclei"] = np.nan
    choices = (FEATURES, [*FEATURES, "Class"], ["Code_number", *FEATURES], RAW.columns)
    return [table.loc[names, names] for table in tables for names in choices]


@heatmap.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    # Invented grades, since any part of the real file has nearly the correlations of the whole.
    # They are whole numbers, like the real ones, so that casting them to `int` does no harm.
    count = 37 if hidden else 38
    severity = rng.normal(size=(count, 1))
    pulls = rng.permutation(np.linspace(-2.5, 3, 9))
    grades = np.clip(5.5 + severity * pulls + rng.normal(0, 1.5, (count, 9)), 1, 10).round()
    train = pd.DataFrame(grades, rng.permutation(count), FEATURES)
    train["Class"] = (severity > np.median(severity)).astype(int)
    features, everything = train[FEATURES], train.corr()
    right = features.corr()
    wrong = {
        "class_included": [everything],
        "class_for_a_feature": [everything.drop(index=f, columns=f) for f in FEATURES],
        "feature_lost": [right.drop(index=f, columns=f) for f in FEATURES],
        "whole_data_set": _whole_file(),
        "draws_the_data": [features, train],
        "correlates_the_rows": [features.T.corr(), train.T.corr()],
        "covariance": [features.cov(), features.cov(ddof=0)],
        "signs_dropped": [right.abs()],
        "rank_correlation": [features.corr("spearman")],
        "correlated_twice": [right.corr()],
    }
    matrices = {name: [np.asarray(form, float) for form in forms] for name, forms in wrong.items()}
    yield Case("a table with rising and falling features", train, right=right, wrong=matrices)


@heatmap.right
def matshow_rounded(train: Any) -> Any:
    table = train.iloc[:, :9].corr().round(2)
    plt.figure()
    plt.matshow(table)
    plt.xticks(range(9), table.columns)
    plt.yticks(range(9), table.columns)
    plt.show()


@heatmap.right
def pcolor_from_the_bottom(train: Any) -> Any:
    table = train.drop(columns="Class").corr()
    plt.pcolor(table)
    plt.xticks(np.arange(9) + 0.5, table.columns)
    plt.yticks(np.arange(9) + 0.5, [name.replace("_", " ") for name in table.columns])
    return plt.gca()


@heatmap.right
def pcolormesh_of_one_triangle(train: Any) -> Any:
    table = train.drop(columns="Class").corr()
    figure, ax = plt.subplots()
    ax.pcolormesh(table.columns, table.columns, table.where(np.tri(9, dtype=bool)))
    return figure


@heatmap.right
def two_images_rows_reversed(train: Any) -> Any:
    values = np.corrcoef(train.to_numpy()[:, :-1].T)[::-1]
    short = ["Clump", "Size", "Shape", "Adhesion", "Epithelial", "Bare", "Chromatin"]
    short += ["Nucleoli", "Mitoses"]
    ax = plt.subplots()[1]
    ax.imshow(values, origin="lower")
    ax.matshow(values, origin="lower")
    ax.set_xticks(range(9), short)
    ax.set_yticks(range(9), short[::-1])


says = (
    "it shows the correlations of the whole file, not of the table that it is given.\n"
    "The test rows must stay unseen: work from the argument `train`."
)
heatmap.edit(
    "whole_data_set",
    {TABLE: 'read_data("breast-cancer-wisconsin.csv").corr()'},
    says,
    0.5,
    sign=r"FileNotFoundError.*\.csv",
)

says = "`Class` is in the heatmap. It is the label; show the nine features only."
heatmap.edit("class_included", {TABLE: "train.corr()"}, says, 0.6)

says = (
    "the heatmap is 9 by 9, but `Class` is in it and a feature is missing.\n"
    "The ID is gone already, so the very first column is a feature. Choose columns by name."
)
heatmap.edit("class_for_a_feature", {TABLE: "train.iloc[:, 1:10].corr()"}, says, 0.55)

says = "the heatmap has only eight features. The one column to leave out is `Class`."
heatmap.edit("feature_lost", {TABLE: "train.iloc[:, 1:-1].corr()"}, says, 0.65)

says = "it draws the grades themselves, a row for each biopsy. Compute their correlations first."
heatmap.edit("draws_the_data", {"imshow(table)": "imshow(train)"}, says, 0.25)

says = (
    "it compares biopsies with each other. Compare the features, which are the columns.\n"
    "(`np.corrcoef` works on rows, and a DataFrame's `corr` on columns.)"
)
heatmap.edit("correlates_the_rows", {"imshow(table)": "imshow(np.corrcoef(train))"}, says, 0.5)

says = "the colours have nothing to do with the correlations of `train`. Compute those first."
heatmap.edit("other_numbers", {"w(table)": "w(np.random.default_rng(0).random((9, 9)))"}, says, 0)

says = "these are covariances, which depend on scale. Show correlations."
heatmap.edit("covariance", {".corr()": ".cov()"}, says, 0.6)

says = "negative correlations are shown as positive. Keep the sign: it gives the direction."
heatmap.edit("signs_dropped", {".corr()": ".corr().abs()"}, says, 0.7)

says = "these are correlations of ranks. Show Pearson's, which is the default."
heatmap.edit("rank_correlation", {".corr()": '.corr("spearman")'}, says, 0.8)

says = "it shows the correlations of the correlations. Once is enough."
heatmap.edit("correlated_twice", {"imshow(table)": "imshow(table.corr())"}, says, 0.65)

says = "a reader cannot tell which feature is which. Put the names on both axes' ticks."
heatmap.edit(
    "unlabelled",
    {", labels=table.columns, rotation=90": "", ", labels=table.columns": ""},
    says,
    0.65,
)

says = (
    "the colours are right, but the labels do not name the rows and columns that they stand by.\n"
    "Set nine tick places on each axis, with the names in the order of the table that you draw."
)
heatmap.edit("labels_misplaced", {"ticks(range(len(table)), labels=": "ticklabels("}, says, 0.7)

says = (
    "there are not as many names as ticks. Each axis needs nine places and nine names.\n"
    "Is a count left over from the timetable, or is `Class` among the names?"
)
heatmap.edit(
    "more_names_than_ticks",
    {"table.columns": "train.columns"},
    says,
    0.55,
    sign=r"number of FixedLocator locations",
)

says = "it tries to remove the ID, but `read_data` has done that already."
heatmap.edit("drops_the_id_again", {'"Class"': '["Code_number", "Class"]'}, says, 0.7)

says = "`drop` must be told that `Class` is a column: say `columns=` before the name."
sign = r"\['Class'\] not found in axis"
heatmap.edit("drops_along_the_rows", {'columns="Class"': '"Class", 1'}, says, 0.6, sign)
