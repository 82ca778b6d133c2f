"""Every rule that a case names. Students receive the rules, so they hold no solution."""

from typing import Any

import numpy as np

from autograder.checker.compare import Wrong, agrees, expect, numbers, parts
from autograder.checker.key import Trial
from autograder.checker.toolkit.gathering import Mistakes, gathering
from autograder.checker.toolkit.values import expect_change, same_direction, same_step, starts_like

from .rules_figures import shows_correlations as shows_correlations
from .rules_figures import shows_history as shows_history
from .rules_gaps import fills_gaps as fills_gaps
from .rules_tables import holds_the_file as holds_the_file
from .rules_tables import parts_the_rows as parts_the_rows

THREE_PLACES, FOUR_PLACES = 5.1e-4, 5.1e-5
COURSE_ITERATIONS = 2500
NEARLY = 0.9  # the cosine between two steps that go about the same way


def same_curve(trial: Trial) -> None:
    """An e that is typed in, to however many places, gives nearly the right curve."""
    is_near = agrees(trial.got, trial.expected, atol=THREE_PLACES)
    if is_near and not agrees(trial.got, trial.expected):
        raise Wrong(mistake="rounded")
    expect(trial.got, trial.expected)


def same_change(trial: Trial) -> None:
    expect_change(trial.got, trial.expected, trial.args[-1], "the weights")


def same_classes(trial: Trial) -> None:
    expect(trial.got, trial.expected, flat=True)


def same_fraction(trial: Trial) -> None:
    expect(trial.got, trial.expected, atol=THREE_PLACES)


@gathering
def trains(trial: Trial) -> Mistakes:
    """More calls follow: from other weights, with other labels, and on other data."""
    facts, (start, iterations) = trial.facts, trial.args[-2:]
    order = _order(parts(trial.got, 3), facts)
    (weights, losses, accuracies), *others = (_run(call, order) for call in (trial, *trial.also))
    is_trained = same_step(weights, facts["weights"], start)
    faults = [] if order == [0, 1, 2] else ["results_in_another_order"]
    if losses.shape[:2] == (accuracies.size, len(trial.args[0])):
        faults.append("loss_of_every_sample")
        losses = losses.mean(axis=1)
    if not losses.size == accuracies.size == iterations:
        faults.append(_name_the_count(trial, weights, losses, accuracies))
    elif not is_trained:
        faults.append(_name_the_weights(trial, weights, losses, others[0][0], others[1][0]))

    # Other weights give another history, of which only the first entry can still be judged.
    count = iterations if is_trained else 1
    for kind, got, atol in (("loss", losses, FOUR_PLACES), ("accuracy", accuracies, THREE_PLACES)):
        if not starts_like(got, facts[kind], count, atol):
            known = facts[f"wrong_{kind}"].items()
            names = [name for name, forms in known if starts_like(got, forms, count, atol)]
            faults += names[:1] or ([f"another_{kind}"] if is_trained else [])
    if "trains_on_the_test_rows" in faults:  # then the loss comes from those rows too
        faults = [name for name in faults if name != "loss_of_the_test_rows"]
    yield from faults
    if not faults:
        if facts["baseline"] and not (others[-1][2].ravel()[-1:] >= facts["baseline"]).any():
            raise Wrong(f"on the biopsies, its test accuracy ends below {facts['baseline']:.0%}.")
        for call, run in zip(trial.also, others, strict=True):
            expect_change(run[0], call.expected[0], call.args[-2], "the weights")


def _order(results: list[Any], facts: dict[str, Any]) -> list[int]:
    """The places of the weights, the losses and the accuracies among the results."""
    place = next((n for n, each in enumerate(results) if agrees(each, facts["weights"])), 0)
    first, second = (n for n in range(3) if n != place)
    is_swapped = any(agrees(results[second], f, atol=FOUR_PLACES, flat=True) for f in facts["loss"])
    return [place, second, first] if is_swapped else [place, first, second]


def _run(call: Trial, order: list[int]) -> list[np.ndarray]:
    got, names = parts(call.got, 3), ("`weights`", "`losses`", "`accuracies`")
    results = [numbers(got[place], name) for place, name in zip(order, names, strict=True)]
    expect(np.zeros_like(results[0]), np.zeros_like(call.args[-2]), names[0])
    return results


def _name_the_count(trial: Trial, weights: Any, losses: Any, accuracies: Any) -> str:
    series = ("loss", losses), ("accuracy", accuracies)
    if any(starts_like(got, trial.facts[kind], 4, FOUR_PLACES) for kind, got in series):
        first = trial.facts["wrong_weights"]["restarts_every_iteration"]
        if losses.size == 1 and same_step(weights, first, trial.args[-2]):
            return "returns_inside_the_loop"
        if accuracies.size == COURSE_ITERATIONS:
            return "iterations_typed_in"
    raise Wrong(
        f"after {trial.args[-1]} iterations, `losses` holds {losses.size} numbers and `accuracies` "
        f"holds {accuracies.size}.\nEach should get one number an iteration."
    )


def _name_the_weights(
    trial: Trial, weights: Any, losses: Any, from_other_start: Any, for_other_labels: Any
) -> str:
    start, facts = trial.args[-2], trial.facts
    # It learns if its loss moves, and other labels pull its weights nearly the right way.
    pull = trial.also[1].expected[0] - facts["weights"]
    learns = np.ptp(losses) > 0 and same_direction(for_other_labels - weights, pull, NEARLY)
    if learns and agrees(from_other_start, weights):
        return "own_starting_weights"
    if np.array_equal(weights, start):
        if starts_like(losses, facts["loss"], losses.size, FOUR_PLACES):
            return "returns_the_starting_weights"
        if starts_like(losses, facts["loss"], 1, FOUR_PLACES):
            return "never_updates"
        raise Wrong(
            "the weights come back as they went in. Do you return the trained ones?\n"
            "And does `backward` get the outputs of `forward`? From predictions it learns nothing."
        )
    for mistake, wrong in facts["wrong_weights"].items():
        if same_step(weights, wrong, start):
            return mistake
    if not (learns and same_direction(weights - start, facts["weights"] - start, NEARLY)):
        expect_change(weights, facts["weights"], start, "the weights")
    return "other_steps"
