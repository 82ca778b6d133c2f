"""The cases of `train_model`, with every history that is right and those that are known wrong."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Rng, solved

from .biopsies import COMPLETE, some
from .example import INPUTS, LABELS, WEIGHTS, WORKED

forward, backward = solved("forward"), solved("backward")

BASELINE, BASELINE_ITERATIONS = 0.8, 400  # the lesson states the first
Sets = list[Array]  # the training inputs and labels, then the test inputs and labels


def biopsy_case(rng: Rng, hidden: bool, baseline: bool = False) -> Case:
    """The sizes are different primes, so that no two kinds of accuracy agree by chance.

    The baseline is by far the longest run, so it is a visible case.
    """
    train_rows, test_rows, iterations = (53, 23, 17) if hidden else (29, 13, 8)
    while True:
        # Mostly malignant rows make the mean loss positive, so a flipped sign is not its size.
        odds = 1 + 2 * COMPLETE["Class"]
        rows = COMPLETE.sample(train_rows + test_rows, weights=odds, random_state=rng)
        sets = _sets(rows.to_numpy(float), train_rows)
        for inputs in sets[::2]:  # a filled gap need not be a whole number
            inputs += np.round(rng.uniform(-1, 1, inputs.shape), 1) * (0.5 if hidden else 2)
        start = rng.uniform(-1, 1, (9, 1))
        path = _path(sets[:2], start, iterations)[1:-1]
        accuracies = _accuracies(path, *sets[2:])
        fractions_count = (accuracies != _accuracies(path, sets[2].astype(int), sets[3])).any()
        if len(set(accuracies)) > 2 and sets[1].mean() > 0.56 and fractions_count:
            break
    last = _baseline_call(rng) if baseline else [INPUTS, LABELS, INPUTS, LABELS, WEIGHTS, 1]
    return Case(
        f"a few iterations on some biopsies, then {'the baseline' if baseline else WORKED}",
        *sets,
        start,
        iterations,
        also=[
            [*sets, -start, iterations],
            [sets[0], 1 - sets[1], *sets[2:], start, iterations],
            last,
        ],
        baseline=BASELINE if baseline else None,
        **_histories(sets, start, iterations),
    )


def _baseline_call(rng: Rng) -> list[Any]:
    """A split and weights, on which a right answer clears the baseline easily."""
    while True:
        sets = _sets(some(rng, len(COMPLETE)).to_numpy(float), int(0.8 * len(COMPLETE)))
        start = rng.permutation(np.linspace(-1, 1, 9)).reshape(9, 1)
        last = _path(sets[:2], start, BASELINE_ITERATIONS)[-2:]
        if _accuracies(last, *sets[2:]).min() > BASELINE + 0.02:
            return [*sets, start, BASELINE_ITERATIONS]


def _histories(sets: Sets, start: Array, iterations: int) -> dict[str, Any]:
    train, test = sets[:2], sets[2:]
    path = _path(train, start, iterations)

    def either(measure: Callable[[list[Array]], Array]) -> list[Array]:
        """A history, as measured before each update and after it."""
        return [measure(path[:-1]), measure(path[1:])]

    def errors(steps: list[Array], inputs: Array, labels: Array) -> Array:
        return np.array([(labels - forward(inputs, weights)).ravel() for weights in steps])

    def means(forms: list[Array]) -> list[Array]:
        return [form.mean(axis=1) for form in (*forms, *map(np.abs, forms))]

    def paired_with_all(steps: list[Array]) -> Array:
        return np.array([np.mean(test[1] == (test[0] @ weights > 0).T) for weights in steps])

    train_errors = either(lambda steps: errors(steps, *train))
    losses, accuracies = means(train_errors), either(lambda steps: _accuracies(steps, *test))
    spread = either(paired_with_all)
    both = [np.vstack(pair) for pair in zip(train, test, strict=True)]
    return {
        "weights": path[-1],
        "losses": [*losses, *map(np.abs, losses[:2])],
        "accuracies": accuracies,
        "wrong_weights": {
            "restarts_every_iteration": path[1],
            "outputs_never_renewed": start + iterations * (path[1] - start),
            "trains_on_the_test_rows": _path(test, start, iterations)[-1],
            "trains_on_all_rows": _path(both, start, iterations)[-1],
        },
        "wrong_losses": {
            "loss_summed": [loss * len(train[1]) for loss in losses],
            "loss_upside_down": [-loss for loss in losses[:2]],
            "loss_of_the_test_rows": means(either(lambda steps: errors(steps, *test))),
            "loss_squared": [(form**2).mean(axis=1) for form in train_errors],
        },
        "wrong_accuracies": {
            "accuracy_of_the_training_rows": either(lambda steps: _accuracies(steps, *train)),
            "accuracy_in_percent": [100 * form for form in accuracies],
            "flat_meets_column": [*spread, *(form * len(test[1]) for form in spread)],
            "accuracy_of_the_outputs": [np.zeros(iterations)],
        },
    }


def _sets(rows: Array, cut: int) -> Sets:
    return [rows[:cut, :9], rows[:cut, 9:], rows[cut:, :9], rows[cut:, 9:]]


def _path(rows: list[Array], start: Array, iterations: int) -> list[Array]:
    """The weights at the start, and after each update."""
    (inputs, labels), path = rows, [start]
    for _ in range(iterations):
        path.append(backward(inputs, labels, forward(inputs, path[-1]), path[-1].copy()))
    return path


def _accuracies(steps: list[Array], inputs: Array, labels: Array) -> Array:
    return np.array([np.mean((inputs @ weights > 0) == labels) for weights in steps])
