"""The rules for the neuron's exercises that need more than "the same values"."""

from typing import Any

import numpy as np

from autograder.checker.compare import Wrong, agrees, expect, numbers, parts
from autograder.checker.key import Trial

THREE_PLACES, FOUR_PLACES = 5.1e-4, 5.1e-5
COURSE_ITERATIONS = 2500


def same_change(trial: Trial) -> None:
    """A step is tiny beside the weights, so a wrong one would hide in the new weights' digits."""
    _expect_change(trial.got, trial.expected, trial.args[-1])


def same_classes(trial: Trial) -> None:
    expect(trial.got, trial.expected, flat=True)


def same_fraction(trial: Trial) -> None:
    expect(trial.got, trial.expected, atol=THREE_PLACES)


def trains(trial: Trial) -> None:
    """The second call starts from other weights. A third, if any, trains on the real data."""
    start, iterations = trial.args[-2:]
    facts = trial.facts
    weights, losses, accuracies = parts(trial.got, 3)
    if _is_one_of(accuracies, [facts["weights"]]):
        raise Wrong(mistake="results_in_another_order")
    weights = numbers(weights, "`weights`")
    expect(np.zeros_like(weights), np.zeros_like(start), "`weights`")
    losses, accuracies = numbers(losses, "`losses`"), numbers(accuracies, "`accuracies`")
    if losses.shape[:2] == (iterations, len(trial.args[0])):
        raise Wrong(mistake="loss_of_every_sample")

    right_losses = _is_one_of(losses, facts["losses"], FOUR_PLACES)
    if losses.size == 1 and _is_one_of(losses, [form[:1] for form in facts["losses"]]):
        raise Wrong(mistake="returns_inside_the_loop")
    if losses.size == 1 and _same_change(weights, facts["weights"], start):
        raise Wrong(mistake="keeps_the_last_entry")
    if losses.size == COURSE_ITERATIONS:
        raise Wrong(mistake="iterations_typed_in")
    if abs(losses.size - iterations) == 1 and _starts_right(losses, facts["losses"]):
        raise Wrong(mistake="one_iteration_off")
    for name, series in (("losses", losses), ("accuracies", accuracies)):
        if series.size != iterations:
            raise Wrong(f"`{name}` has {series.size} entries after {iterations} iterations.")

    if not _same_change(weights, facts["weights"], start):
        _name_the_weights(trial, weights, right_losses)
    if not right_losses and _is_one_of(accuracies, facts["losses"], FOUR_PLACES):
        raise Wrong(mistake="results_in_another_order")
    if not right_losses:
        _name_the_series(losses, facts["wrong_losses"], FOUR_PLACES, "another_loss")
    if not _is_one_of(accuracies, facts["accuracies"], THREE_PLACES):
        _name_the_series(accuracies, facts["wrong_accuracies"], THREE_PLACES, "another_accuracy")

    for call in trial.also[1:]:
        reached = numbers(parts(call.got, 3)[2], "`accuracies`").ravel()[-1:]
        if not (reached >= facts["baseline"]).any():
            raise Wrong(f"on the biopsies, its test accuracy ends below {facts['baseline']:.0%}.")
    for call in trial.also:
        _expect_change(parts(call.got, 3)[0], call.expected[0], call.args[-2])


def _name_the_weights(trial: Trial, weights: np.ndarray, right_losses: bool) -> None:
    start = trial.args[-2]
    if agrees(parts(trial.also[0].got, 3)[0], weights) and np.isfinite(weights).all():
        raise Wrong(mistake="own_starting_weights")
    if np.array_equal(weights, start):
        raise Wrong(mistake="returns_the_starting_weights" if right_losses else "never_updates")
    for mistake, wrong in trial.facts["wrong_weights"].items():
        if _same_change(weights, wrong, start):
            raise Wrong(mistake=mistake)
    step, right_step = (weights - start).ravel(), (trial.facts["weights"] - start).ravel()
    # Nearly the right direction means that it does learn, only not by the lesson's steps.
    if np.inf > step @ right_step > 0.9 * np.linalg.norm(step) * np.linalg.norm(right_step):
        raise Wrong(mistake="other_steps")
    _expect_change(weights, trial.facts["weights"], start)


def _name_the_series(got: np.ndarray, known: dict[str, Any], atol: float, otherwise: str) -> None:
    matches = (mistake for mistake, forms in known.items() if _is_one_of(got, forms, atol))
    raise Wrong(mistake=next(matches, otherwise))


def _is_one_of(got: Any, forms: list[np.ndarray], atol: float = 1e-9) -> bool:
    return any(agrees(got, form, atol=atol, flat=True) for form in forms)


def _starts_right(got: np.ndarray, forms: list[np.ndarray]) -> bool:
    return _is_one_of(got.ravel()[:2], [form[:2] for form in forms], FOUR_PLACES)


def _same_change(got: np.ndarray, expected: np.ndarray, start: np.ndarray) -> bool:
    try:
        _expect_change(got, expected, start)
    except Wrong:
        return False
    return True


def _expect_change(got: Any, expected: Any, start: np.ndarray) -> None:
    got, expected = numbers(got), numbers(expected)
    if got.shape == expected.shape == start.shape:
        change = expected - start
        slack = 1e-6 * np.abs(change).max()
        expect(got - start, change, "the change in the weights", atol=slack)
    else:
        expect(got, expected)
