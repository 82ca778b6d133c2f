"""Notebook 4: `predict` and `accuracy`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .example import INPUTS, WEIGHTS, WIDEST, WORKED, large_weights, some_labels, widest

forward = solved("forward")

decide = Exercise(
    "predict",
    rule=rules.same_classes,
    hints=[
        "Your `forward` gives the outputs. Then ask of each one whether it is above one half.",
        "Comparing an array with a number gives True or False for every entry, with no `if`. "
        "`astype(int)` turns those into 1 and 0.",
        "`outputs = forward(____, ____)`, then `return (outputs > ____).astype(int)`.",
    ],
    explanation="The comparison works on the whole column and keeps its shape, so predictions "
    "line up with labels. It is strict: an output of exactly 0.5 is not above 0.5.",
)


@decide.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    yield Case("large weights", *large_weights(rng, *((19, 9) if hidden else (5, 2))))
    # Eighths are exact in binary, so the sum that should be zero is zero in any order of adding.
    close = [0, 1 / 64, 4, 4 + 1 / 64]  # sums at and just above 0 and 0.5 show where the line is
    gaps = rng.permutation(close + ([-9, -4, -2, -1, 1, 2, 3, 8] if hidden else [-2, -1, 1, 8]))
    base = rng.integers(10, 20, len(gaps)) + 0.5
    inputs, weights = np.column_stack([base + gaps / 4, base]), np.array([[0.5], [-0.5]])
    yield Case("outputs at and close to one half", inputs, weights)
    if not hidden:
        yield Case(WORKED, INPUTS, WEIGHTS)
        yield Case(WIDEST, *widest(rng))


@decide.right
def booleans(inputs: Array, weights: Array) -> Any:
    return forward(inputs, weights) > 0.5


@decide.right
def rounded(inputs: Array, weights: Array) -> Any:
    return np.round(forward(inputs, weights))


@decide.right
def in_a_loop(inputs: Array, weights: Array) -> Any:
    return np.array([[1 if output > 0.5 else 0] for output in forward(inputs, weights)])


@decide.right
def by_the_sign_of_the_sum(inputs: Array, weights: Array) -> Any:
    return np.where(inputs @ weights > 0, 1, 0)


says = "these are the outputs. Turn each into a decision, 0 or 1."
decide.edit("returns_the_outputs", {"(outputs > 0.5).astype(int)": "outputs"}, says, 0.3)

says = "it compares the weighted sums with 0.5. Compare the outputs of `forward`."
decide.edit("threshold_on_the_sums", {"forward(inputs, weights)": "inputs @ weights"}, says, 0.55)

says = "every prediction is 0. Turning 0.9 into an integer cuts it down to 0, so compare first."
decide.edit("always_benign", {" > 0.5": ""}, says, 0.35)

says = "every prediction is 1. Every output is above 0; which are above 0.5?"
decide.edit("always_malignant", {"0.5": "0"}, says, 0.4)

says = (
    "it turns `inputs` into integers, which cuts off their fractions. A filled gap may hold 3.5.\n"
    "Give `forward` the inputs as they are, and turn only the decisions into integers."
)
decide.edit("inputs_cut_to_integers", {"forward(inputs": "forward(inputs.astype(int)"}, says, 0.8)


score = Exercise(
    "accuracy",
    rule=rules.same_fraction,
    hints=[
        "Count the places where the prediction equals the label, and divide by how many there are.",
        "`==` compares two columns entry by entry. True counts as 1 and False as 0, "
        "so what is the mean of the result?",
        "`return np.mean(____ == ____)`",
    ],
    explanation="The mean of a column of True and False is the share that is True, so no count "
    "needs dividing, and no length can be wrong.",
)


@score.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case("the lesson's example", np.c_[[1, 0, 0, 1]], np.c_[[1, 1, 0, 0]])
    for title, count in {
        "mostly right": 43 if hidden else 47,
        "mostly wrong": 17 if hidden else 7,
    }.items():
        labels = some_labels(rng, count)
        wrong = np.arange(count)[:, None] < count * (0.25 if title == "mostly right" else 0.6)
        yield Case(f"predictions that are {title}", np.where(wrong, 1 - labels, labels), labels)


@score.right
def counted(predictions: Array, labels: Array) -> Any:
    right = 0
    for prediction, label in zip(predictions, labels, strict=True):
        if prediction == label:
            right += 1
    return right / len(labels)


@score.right
def by_builtin_sum(predictions: Array, labels: Array) -> Any:
    return sum(predictions == labels) / len(labels)


@score.right
def one_minus_the_errors(predictions: Array, labels: Array) -> Any:
    return round(float(1 - np.abs(predictions - labels).mean()), 4)


says = "it counts only the right 1s. A 0 that is rightly predicted counts too."
score.edit("true_positives_only", {"==": "*"}, says, 0.4)

says = "it looks only at the samples whose label is 1. Accuracy counts every sample."
score.edit("positives_only", {"== labels)": "== labels, where=labels == 1)"}, says, 0.35)

says = "the result is always 1. `len` counts False as well as True: add them up."
counts_all = {"np.mean": "len", "== labels)": "== labels) / len(labels)"}
score.edit("counts_every_comparison", counts_all, says, 0.35)

says = "it divides by the number of 1s among the labels. Divide by all samples."
score.edit(
    "divides_by_the_positives",
    {"np.mean": "np.sum", "== labels)": "== labels) / np.sum(labels)"},
    says,
    0.5,
)

says = (
    "it compares every prediction with every label. A flat array, (n,), met a column, (n, 1),\n"
    "and NumPy made an n by n table of them. Both arrive as columns: leave them so."
)
score.edit("flat_meets_column", {" ==": ".ravel() =="}, says, 0.6)
