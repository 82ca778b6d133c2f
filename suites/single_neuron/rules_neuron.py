"""The rules for the neuron's exercises that need more than "the same values"."""

from typing import Any

import numpy as np

from autograder.checker.compare import Wrong, agrees, expect, numbers, parts
from autograder.checker.key import Trial

THREE_PLACES, FOUR_PLACES = 5.1e-4, 5.1e-5
COURSE_ITERATIONS = 2500


def same_curve(trial: Trial) -> None:
    """An e that is typed in, to however many places, gives nearly the right curve."""
    if not agrees(trial.got, trial.expected) and agrees(
        trial.got, trial.expected, atol=THREE_PLACES
    ):
        raise Wrong(mistake="rounded")
    expect(trial.got, trial.expected)


def same_change(trial: Trial) -> None:
    """A step is tiny beside the weights, so a wrong one would hide in the new weights' digits."""
    _expect_change(trial.got, trial.expected, trial.args[-1])


def same_classes(trial: Trial) -> None:
    expect(trial.got, trial.expected, flat=True)


def same_fraction(trial: Trial) -> None:
    is_percent = agrees(trial.got, 100 * trial.expected, atol=100 * THREE_PLACES)
    if is_percent and not agrees(trial.got, trial.expected, atol=THREE_PLACES):
        raise Wrong(mistake="percentage")
    expect(trial.got, trial.expected, atol=THREE_PLACES)


def trains(trial: Trial) -> None:
    """More calls follow: from other weights, with other labels, and on other data."""
    facts = trial.facts
    if _is_one_of(parts(trial.got, 3)[2], [facts["weights"]]):
        raise Wrong(mistake="results_in_another_order")
    weights, losses, accuracies = _results(trial)
    _expect_an_entry_an_iteration(trial, weights, losses, accuracies)

    if not _same_change(weights, facts["weights"], trial.args[-2]):
        _name_the_weights(trial, weights, losses)
    if _is_one_of(accuracies, facts["losses"], FOUR_PLACES):
        raise Wrong(mistake="results_in_another_order")
    if not _is_one_of(losses, facts["losses"], FOUR_PLACES):
        _name_the_series(losses, facts["wrong_losses"], FOUR_PLACES, "another_loss")
    if not _is_one_of(accuracies, facts["accuracies"], THREE_PLACES):
        _name_the_series(accuracies, facts["wrong_accuracies"], THREE_PLACES, "another_accuracy")

    reached = _results(trial.also[-1])[2].ravel()[-1:]
    if facts["baseline"] and not (reached >= facts["baseline"]).any():
        raise Wrong(f"on the biopsies, its test accuracy ends below {facts['baseline']:.0%}.")
    for call in trial.also:
        _expect_change(_results(call)[0], call.expected[0], call.args[-2])


def _results(call: Trial) -> list[np.ndarray]:
    names = ("`weights`", "`losses`", "`accuracies`")
    results = [numbers(*each) for each in zip(parts(call.got, 3), names, strict=True)]
    expect(np.zeros_like(results[0]), np.zeros_like(call.args[-2]), names[0])
    return results


def _expect_an_entry_an_iteration(
    trial: Trial, weights: np.ndarray, losses: np.ndarray, accuracies: np.ndarray
) -> None:
    facts, (start, iterations) = trial.facts, trial.args[-2:]
    if losses.size == accuracies.size == iterations:
        return
    is_trained = _same_change(weights, facts["weights"], start)
    if is_trained and losses.shape[:2] == (iterations, len(trial.args[0])):
        raise Wrong(mistake="loss_of_every_sample")
    if _starts_right(losses, facts["losses"]) or _starts_right(accuracies, facts["accuracies"]):
        if losses.size == 1 and not is_trained:
            raise Wrong(mistake="returns_inside_the_loop")
        if accuracies.size == COURSE_ITERATIONS:
            raise Wrong(mistake="iterations_typed_in")
    raise Wrong(
        f"after {iterations} iterations, `losses` holds {losses.size} numbers and `accuracies` "
        f"holds {accuracies.size}.\nEach should get one number an iteration."
    )


def _name_the_weights(trial: Trial, weights: np.ndarray, losses: np.ndarray) -> None:
    start, right_losses = trial.args[-2], trial.facts["losses"]
    other_start, other_labels = (_results(call)[0] for call in trial.also[:2])
    if agrees(other_start, weights) and not agrees(other_labels, weights):
        raise Wrong(mistake="own_starting_weights")
    if np.array_equal(weights, start):
        if _is_one_of(losses, right_losses, FOUR_PLACES):
            raise Wrong(mistake="returns_the_starting_weights")
        if _starts_right(losses.ravel()[:1], right_losses):
            raise Wrong(mistake="never_updates")
        raise Wrong(
            "the weights come back as they went in. Do you return the trained ones?\n"
            "And does `backward` get the outputs of `forward`? From predictions it learns nothing."
        )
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
    start = got.ravel()[:4]
    return start.size > 0 and _is_one_of(start, [f[: start.size] for f in forms], FOUR_PLACES)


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
