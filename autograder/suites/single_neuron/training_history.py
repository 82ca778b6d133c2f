"""Notebook 4: the mistakes in what `train_model` records."""

from typing import Any

import numpy as np

from .training import accuracy, backward, forward, predict, training


@training.mistake(
    "each entry of `losses` is a whole column. Record one number an iteration: its mean.", 0.6
)
def loss_of_every_sample(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(y - outputs)
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the training is right, but each loss is the sum over the samples. Record the mean.", 0.7
)
def loss_summed(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.sum(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the training is right, but each loss has the opposite sign. It is labels minus outputs.", 0.8
)
def loss_upside_down(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(outputs - y))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the training is right, but the loss is measured on the test rows. Use the training rows.", 0.6
)
def loss_of_the_test_rows(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(test_y - forward(test_x, w)))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the training is right, but the loss is squared. Record its mean, or the mean of its size.", 0.8
)
def loss_squared(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean((y - outputs) ** 2))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the weights are right, but `losses` is not the mean of training labels minus outputs.\n"
    "Does it use this iteration's outputs, before they are turned into 0 and 1?",
    0.6,
)
def another_loss(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - predict(x, w)))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the accuracy is measured on the training rows, which the neuron has seen. Use the test rows.",
    0.5,
)
def accuracy_of_the_training_rows(
    x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int
) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(x, w), y))
    return w, losses, accuracies


@training.mistake(
    "the accuracies are percentages. Record fractions; a plot may turn them into percent.", 0.8
)
def accuracy_in_percent(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(100 * accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "every prediction is compared with every label: flat predictions, (n,), met the column of\n"
    "labels, (n, 1). Does your `predict` return a column? `reshape(-1, 1)` makes one.",
    0.7,
)
def flat_meets_column(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(np.ravel(predict(test_x, w)), test_y))
    return w, losses, accuracies


@training.mistake(
    "every accuracy is 0. An output such as 0.93 never equals a label: score the predictions.", 0.6
)
def accuracy_of_the_outputs(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(forward(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the weights are right, but `accuracies` is not the test accuracy at each iteration.\n"
    "Do you predict anew in every round, with that round's weights?",
    0.6,
)
def another_accuracy(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    predictions = predict(test_x, w)
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predictions, test_y))
    return w, losses, accuracies


@training.mistake(
    "two arrays that should pair up have different shapes. Are training and test rows mixed\n"
    "in one call, or are a call's arguments in another order than in its `def` line?",
    0.3,
    sign=r"could not be broadcast|not aligned|mismatch in its core dimension",
)
def arrays_do_not_pair_up(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), y))
    return w, losses, accuracies


@training.mistake(
    "it gives a function's name, such as `accuracy`, to a variable, and so hides the function.\n"
    "Call the variable something else.",
    0.5,
    sign=r"UnboundLocalError.*'(accuracy|predict|forward|backward)'",
)
def hides_a_function(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        accuracy: Any = accuracy(predict(test_x, w), test_y)  # noqa: F823
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy)
    return w, losses, accuracies
