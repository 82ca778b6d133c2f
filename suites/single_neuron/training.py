"""Notebook 4: `train_model` and its right answers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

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
    if not hidden:
        yield biopsy_case(rng, hidden, baseline=True)


@training.right
def absolute_loss_before_the_update(
    train_inputs: Array,
    train_labels: Array,
    test_inputs: Array,
    test_labels: Array,
    weights: Array,
    iterations: int,
) -> Any:
    losses, accuracies = np.zeros(iterations), np.zeros(iterations)
    for n in range(iterations):
        outputs = forward(train_inputs, weights)
        losses[n] = np.abs(train_labels - outputs).mean()
        accuracies[n] = np.mean(accuracy(predict(test_inputs, weights), test_labels))
        weights = backward(train_inputs, train_labels, outputs, weights)
    return [weights, losses, accuracies]


@training.right
def all_in_one_after_the_update(
    train_inputs: Array,
    train_labels: Array,
    test_inputs: Array,
    test_labels: Array,
    weights: Array,
    iterations: int,
) -> Any:
    losses: list[Any] = []
    accuracies = []
    while len(losses) < iterations:
        a = 1 / (1 + np.exp(-0.005 * train_inputs.dot(weights)))
        weights += train_inputs.T.dot((train_labels - a) * 0.005 * a * (1 - a))
        loss = train_labels - forward(train_inputs, weights)
        losses.append(loss.sum(axis=0) / len(loss))
        accuracies.append(float(np.mean((test_inputs.dot(weights) > 0) == test_labels)))
    return weights, losses, accuracies
