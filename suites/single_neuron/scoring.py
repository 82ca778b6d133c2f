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
    gaps = rng.permutation([-9, -4, -2, -1, 0, 1, 2, 3, 8] if hidden else [-2, -1, 0, 1, 3, 8])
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


@decide.mistake("an output of exactly 0.5 is predicted as 1. Only those above 0.5 should be.", 0.8)
def half_is_malignant(inputs: Array, weights: Array) -> Any:
    return (forward(inputs, weights) >= 0.5).astype(int)


@decide.mistake("an output of exactly 0.5 stays 0.5. It is not above 0.5, so make it 0.", 0.8)
def half_is_left(inputs: Array, weights: Array) -> Any:
    outputs = forward(inputs, weights)
    outputs[outputs > 0.5] = 1
    outputs[outputs < 0.5] = 0
    return outputs


@decide.mistake("these are the outputs. Turn each into a decision, 0 or 1.", 0.25)
def returns_the_outputs(inputs: Array, weights: Array) -> Any:
    return forward(inputs, weights)


@decide.mistake("the classes are the wrong way round. A high output means 1, malignant.", 0.5)
def classes_swapped(inputs: Array, weights: Array) -> Any:
    return (forward(inputs, weights) <= 0.5).astype(int)


@decide.mistake("it says 1 for the outputs below 0.5. Turn the comparison round.", 0.5)
def compares_the_wrong_way(inputs: Array, weights: Array) -> Any:
    return (forward(inputs, weights) < 0.5).astype(int)


@decide.mistake("it compares the weighted sums with 0.5. Compare the outputs of `forward`.", 0.5)
def threshold_on_the_sums(inputs: Array, weights: Array) -> Any:
    return (inputs @ weights > 0.5).astype(int)


@decide.mistake(
    "every prediction is 0. Turning 0.9 into an integer cuts it down to 0, so compare first.", 0
)
def always_benign(inputs: Array, weights: Array) -> Any:
    return forward(inputs, weights).astype(int)


@decide.mistake("every prediction is 1. Every output is above 0; which are above 0.5?", 0)
def always_malignant(inputs: Array, weights: Array) -> Any:
    return (forward(inputs, weights) > 0).astype(int)


@decide.mistake(
    "it turns `inputs` into integers, which cuts off their fractions. A filled gap may hold 3.5.\n"
    "Give `forward` the inputs as they are, and turn only the decisions into integers.",
    0.6,
)
def inputs_cut_to_integers(inputs: Array, weights: Array) -> Any:
    return (forward(inputs.astype(int), weights) > 0.5).astype(int)


@decide.mistake(
    "`if` wants one True or False, but it gets a whole array of them.\n"
    "The comparison alone already answers for every sample.",
    0.3,
    sign=r"truth value of an array",
)
def if_on_an_array(inputs: Array, weights: Array) -> Any:
    return 1 if forward(inputs, weights) > 0.5 else 0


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


@score.mistake("this is a percentage. Return the fraction, from 0 to 1.", 0.8)
def percentage(predictions: Array, labels: Array) -> Any:
    return 100 * np.mean(predictions == labels)


@score.mistake("the fraction is rounded to two places. Return it whole; round only to print.", 0.8)
def rounded_off(predictions: Array, labels: Array) -> Any:
    return round(np.mean(predictions == labels), 2)


@score.mistake("this is the number of right predictions. What share of all is that?", 0.5)
def count_only(predictions: Array, labels: Array) -> Any:
    return np.sum(predictions == labels)


@score.mistake("this says of each prediction whether it is right. Return one fraction.", 0.3)
def not_summed_up(predictions: Array, labels: Array) -> Any:
    return predictions == labels


@score.mistake("this is the share that is wrong. Accuracy is the share that is right.", 0.5)
def error_rate(predictions: Array, labels: Array) -> Any:
    return np.mean(predictions != labels)


@score.mistake("it counts only the right 1s. A 0 that is rightly predicted counts too.", 0.4)
def true_positives_only(predictions: Array, labels: Array) -> Any:
    return np.mean((predictions == 1) & (labels == 1))


@score.mistake("the result is always 1. `len` counts False as well as True: add them up.", 0.25)
def counts_every_comparison(predictions: Array, labels: Array) -> Any:
    return len(predictions == labels) / len(labels)


@score.mistake("it divides by 140, the size of our test set. Count the labels it is given.", 0.6)
def count_typed_in(predictions: Array, labels: Array) -> Any:
    return np.sum(predictions == labels) / 140


@score.mistake("it divides by one less than the number of samples.", 0.6)
def count_one_short(predictions: Array, labels: Array) -> Any:
    return np.sum(predictions == labels) / (len(labels) - 1)


@score.mistake("it divides by the number of 1s among the labels. Divide by all samples.", 0.4)
def divides_by_the_positives(predictions: Array, labels: Array) -> Any:
    return np.sum(predictions == labels) / np.sum(labels)


@score.mistake("it divides by twice the number of samples. Each pair counts once.", 0.5)
def divides_by_both(predictions: Array, labels: Array) -> Any:
    return np.sum(predictions == labels) / (len(predictions) + len(labels))


@score.mistake(
    "it compares every prediction with every label. A flat array, (n,), met a column, (n, 1),\n"
    "and NumPy made an n by n table of them. Both arrive as columns: leave them so.",
    0.5,
)
def flat_meets_column(predictions: Array, labels: Array) -> Any:
    return np.mean(predictions.ravel() == labels)


@score.mistake("the result is always 0. Do you divide with `//`, which cuts off the fraction?", 0)
def floor_division(predictions: Array, labels: Array) -> Any:
    return np.sum(predictions == labels) // len(labels)
