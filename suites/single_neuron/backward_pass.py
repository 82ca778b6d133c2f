"""Notebook 3: `backward`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .example import INPUTS, LABELS, WEIGHTS, WIDEST, WORKED, large_weights, some_labels, widest

sigmoid, forward = solved("sigmoid"), solved("forward")
sigmoid_derivative = solved("sigmoid_derivative")

step = Exercise(
    "backward",
    rule=rules.same_change,
    hints=[
        "Follow the three formulas in order, a line for each: the loss, the tuning, "
        "the new weights. Print each one, and compare it with the worked example.",
        "`loss` and `tuning` are (n, 1), made entry by entry. The change must be (d, 1), like the "
        "weights: that takes a matrix product of a (d, n) array with `tuning`.",
        "`loss = ____ - ____`, `tuning = loss * sigmoid_derivative(____)`, "
        "`return weights + ____ @ tuning`.",
    ],
    explanation="Each row of the transposed inputs is one feature across all samples, so the "
    "product adds up what every sample asks of that feature's weight. `weights + ...` makes a new "
    "array, which leaves the caller's starting weights as they were.",
)


@step.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case(WORKED, INPUTS, LABELS, forward(INPUTS, WEIGHTS), WEIGHTS)
    sizes = {"large weights": (14, 9) if hidden else (5, 2)}
    sizes["more features than samples"] = (4, 7) if hidden else (3, 6)
    for title, (samples, features) in sizes.items():
        inputs, weights = large_weights(rng, samples, features)
        yield Case(title, inputs, some_labels(rng, samples), forward(inputs, weights), weights)
    if not hidden:
        inputs, weights = widest(rng)
        yield Case(WIDEST, inputs, some_labels(rng, len(inputs)), forward(inputs, weights), weights)


@step.right
def in_place(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    weights -= np.dot(inputs.T, (outputs - labels) * 0.005 * outputs * (1 - outputs))
    return weights


@step.right
def by_loops(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    slopes, new = sigmoid_derivative(outputs), weights.tolist()
    for i, row in enumerate(inputs):
        for j, value in enumerate(row):
            new[j][0] += value * (labels[i, 0] - outputs[i, 0]) * slopes[i][0]
    return np.array(new)


@step.right
def recomputes_the_outputs(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    outputs = forward(inputs, weights)
    return weights + (((labels - outputs) * sigmoid_derivative(outputs)).T @ inputs).T


@step.mistake(
    "the weights move by the right amount in the wrong direction, so the neuron would get worse.\n"
    "Check the order in the loss's subtraction, and that the change is added.",
    0.5,
)
def wrong_sign(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ ((outputs - labels) * sigmoid_derivative(outputs))


@step.mistake("this is the change alone. Add it to the old weights, and return the sum.", 0.6)
def returns_the_change(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return inputs.T @ ((labels - outputs) * sigmoid_derivative(outputs))


@step.mistake("the weights come back unchanged. Do you return the new ones?", 0)
def returns_the_old_weights(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights


@step.mistake("the loss is used as it is. The tuning is the loss times the sigmoid's slope.", 0.4)
def no_derivative(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ (labels - outputs)


@step.mistake("the tuning is the slope alone, so the labels play no part. Use the loss.", 0.25)
def no_loss(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ sigmoid_derivative(outputs)


@step.mistake("the change is divided by the number of samples. Our rule adds them up.", 0.7)
def averages_the_change(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ ((labels - outputs) * sigmoid_derivative(outputs)) / len(inputs)


@step.mistake("every change is 200 times too large. Call your `sigmoid_derivative`.", 0.5)
def slope_left_out(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ ((labels - outputs) * outputs * (1 - outputs))


@step.mistake("every change is 200 times too small. The derivative has the 0.005 already.", 0.6)
def slope_applied_twice(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + 0.005 * inputs.T @ ((labels - outputs) * sigmoid_derivative(outputs))


@step.mistake("`outputs` goes through the sigmoid again before its slope is taken.", 0.5)
def sigmoid_applied_twice(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ ((labels - outputs) * sigmoid_derivative(sigmoid(outputs)))


@step.mistake("the loss is multiplied by `sigmoid`, not by its derivative.", 0.4)
def sigmoid_for_its_slope(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ ((labels - outputs) * sigmoid(outputs))


@step.mistake("`sigmoid_derivative` is given the loss. It needs the outputs.", 0.4)
def slope_of_the_loss(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ ((labels - outputs) * sigmoid_derivative(labels - outputs))


@step.mistake("`sigmoid_derivative` is given the weighted sums. It needs the outputs.", 0.4)
def slope_of_the_sums(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ ((labels - outputs) * sigmoid_derivative(inputs @ weights))


@step.mistake("the loss has lost its sign, which says whether to go up or down. Keep it.", 0.4)
def absolute_loss(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ (np.abs(labels - outputs) * sigmoid_derivative(outputs))


@step.mistake("all samples share one mean loss. Each sample needs its own here.", 0.4)
def mean_loss(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ (np.mean(labels - outputs) * sigmoid_derivative(outputs))


@step.mistake("only `outputs` is multiplied by the slope. The loss needs brackets.", 0.5)
def brackets_missing(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ (labels - outputs * sigmoid_derivative(outputs))


@step.mistake(
    "the result has a column for each sample. A flat array, (n,), met a column, (n, 1),\n"
    "and NumPy made an n by n table of them. Keep `labels` and `outputs` as columns.",
    0.5,
)
def flat_meets_column(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T @ ((labels.ravel() - outputs) * sigmoid_derivative(outputs))


@step.mistake(
    "the result is a square table. The change is flat or a row, and NumPy spread it over the\n"
    "column of weights. Give the change the shape (d, 1) before you add it.",
    0.6,
)
def change_in_a_row(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + ((labels - outputs) * sigmoid_derivative(outputs)).T @ inputs


@step.mistake("the values are right, but they are flat, (d,). Return a column, (d, 1).", 0.7)
def flat_weights(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return (weights + inputs.T @ ((labels - outputs) * sigmoid_derivative(outputs))).ravel()


@step.mistake(
    "the shapes in a matrix product do not fit. Only the last step has one, and it needs a\n"
    "(d, n) array on the left of the (n, 1) tuning. Is the transpose missing?",
    0.4,
    sign=r"not aligned|mismatch in its core dimension",
)
def missing_transpose(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs @ ((labels - outputs) * sigmoid_derivative(outputs))


@step.mistake(
    "two arrays of different shapes meet in a `*`, `+` or `-`. Work out the tuning, (n, 1), on a\n"
    "line of its own. Only then does a matrix product turn it into a change of shape (d, 1).",
    0.3,
    sign=r"could not be broadcast|non-broadcastable output",
)
def elementwise_product(inputs: Array, labels: Array, outputs: Array, weights: Array) -> Any:
    return weights + inputs.T * ((labels - outputs) * sigmoid_derivative(outputs))
