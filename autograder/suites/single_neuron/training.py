"""Notebook 4: `train_model`, its right answers, and the mistakes in its loop."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Case, Exercise, Rng, solved

from . import rules
from .training_cases import biopsy_case

forward, backward = solved("forward"), solved("backward")
predict, accuracy = solved("predict"), solved("accuracy")

training = Exercise(
    "train_model",
    rule=rules.trains,
    hints=[
        "You have written every part already. Start two empty lists, then loop: `forward`, "
        "`backward`, and one new entry for each list. Return after the loop.",
        "`forward` and `backward` get the training rows; `predict` and `accuracy` get the test "
        "rows. Store what `backward` returns in `weights`, so that the next round starts from it.",
        "Inside `for _ in range(iterations):` put `outputs = forward(____, weights)`, "
        "`weights = backward(____, ____, outputs, weights)`, `losses.append(np.mean(____))` and "
        "`accuracies.append(accuracy(predict(____, weights), ____))`.",
    ],
    explanation="Only the training rows reach `backward`; the test rows are looked at and never "
    "learned from. The loss reuses the outputs that the update needed, which saves a forward pass.",
)


@training.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    yield biopsy_case(rng, hidden)


@training.right
def absolute_loss_before_the_update(
    x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int
) -> Any:
    losses, accuracies = np.zeros(count), np.zeros(count)
    for n in range(count):
        outputs = forward(x, w)
        losses[n] = np.abs(y - outputs).mean()
        accuracies[n] = accuracy(predict(test_x, w), test_y)
        w = backward(x, y, outputs, w)
    return [w, losses, accuracies]


@training.right
def all_in_one_after_the_update(
    x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int
) -> Any:
    losses: list[Any] = []
    accuracies = []
    while len(losses) < count:
        a = 1 / (1 + np.exp(-0.005 * x.dot(w)))
        w += x.T.dot((y - a) * 0.005 * a * (1 - a))
        losses.append((y - forward(x, w)).sum(axis=0) / len(y))
        accuracies.append(float(np.mean((test_x.dot(w) > 0) == test_y)))
    return w, losses, accuracies


@training.mistake("it always runs 2,500 iterations. Run as many as `iterations` says.", 0.7)
def iterations_typed_in(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(2500):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the history is one entry short, or one too long. `range(n)` counts exactly n times;\n"
    "add one entry to each list in every round, and none outside the loop.",
    0.7,
)
def one_iteration_off(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(1, count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "it stops after the first iteration. Is `return` indented so far that it is inside the loop?",
    0.5,
)
def returns_inside_the_loop(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
        return w, losses, accuracies


@training.mistake(
    "the weights are right, but the history has a single entry.\n"
    "Make the lists before the loop, and append to them inside it.",
    0.6,
)
def keeps_the_last_entry(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses[-1:], accuracies[-1:]


@training.mistake(
    "the three results are in another order. Return `weights, losses, accuracies`.", 0.7
)
def results_in_another_order(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, accuracies, losses


@training.mistake(
    "the weights never change. `backward` returns the new ones: store them in `weights`.", 0.25
)
def never_updates(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        backward(x, y, outputs, w.copy())
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "it trains, but returns the weights that it started from. Return the last ones.", 0.7
)
def returns_the_starting_weights(
    x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int
) -> Any:
    start = w.copy()
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return start, losses, accuracies


@training.mistake(
    "every iteration starts again from the first weights, so only one step is ever taken.\n"
    "The next round must use what `backward` returned.",
    0.4,
)
def restarts_every_iteration(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        new = backward(x, y, outputs, w.copy())
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return new, losses, accuracies


@training.mistake(
    "the outputs are computed only once. New weights give new outputs,\n"
    "so `forward` belongs inside the loop.",
    0.4,
)
def outputs_never_renewed(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    outputs = forward(x, w)
    losses, accuracies = [], []
    for _ in range(count):
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "it starts from weights of its own. Start from the `weights` that it is given.", 0.6
)
def own_starting_weights(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    w = 2 * np.random.random((x.shape[1], 1)) - 1
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the neuron learns from the test rows. `backward` must see only the training rows.", 0.25
)
def trains_on_the_test_rows(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    x, y = test_x, test_y
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the neuron learns from the test rows as well as the training rows, so its test is not fair.",
    0.25,
)
def trains_on_all_rows(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    x, y = np.vstack([x, test_x]), np.vstack([y, test_y])
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, w)
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies


@training.mistake(
    "the weights move about the right way, but not by the right amount.\n"
    "Each iteration should call `backward` exactly once, and keep its result as it is.",
    0.4,
)
def other_steps(x: Any, y: Any, test_x: Any, test_y: Any, w: Any, count: int) -> Any:
    losses, accuracies = [], []
    for _ in range(count):
        outputs = forward(x, w)
        w = backward(x, y, outputs, backward(x, y, outputs, w))
        losses.append(np.mean(y - outputs))
        accuracies.append(accuracy(predict(test_x, w), test_y))
    return w, losses, accuracies
