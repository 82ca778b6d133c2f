"""Notebook 2: overfitting."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.checker.toolkit.arrays import spanning
from autograder.declare import Array, Case, Exercise, MultipleChoice, Rng

from . import rules
from .own_arrays import OVERWRITES, arrays_kept

MultipleChoice(
    "validation_curve",
    {
        "a": "To get its training cost to zero, it must learn 20 wrong labels. Will that help it "
        "with other biopsies?",
        "b": "That would be so if memorising did no harm. What happens to a new biopsy that looks "
        "like a wrongly labelled one?",
        "c": "Most labels are right, and the network starts out knowing nothing. What does it "
        "learn first?",
    },
    explanation="It learns the pattern first, and the noise afterwards. You will now record both.",
)


def halfway(weights: Any, data: Any) -> Any:
    return (weights + data) / 2


def slowly(weights: Any, data: Any) -> Any:
    return weights + (data - weights) / 40


def distance(weights: Any, data: Any) -> Any:
    return np.sum(np.abs(weights - data))


curves = Exercise(
    "learning_curves",
    hints=[
        "Start with two empty lists. Each epoch replaces the weights, and adds to both lists.",
        "`step` only ever gets `training`. `cost` is called twice, with the new weights.",
        "In `for epoch in range(epochs):` write `weights = step(____, ____)`, then\n"
        "`training_costs.append(cost(____, ____))`, and the same for the validation set.",
    ],
    explanation="The validation set reaches `cost` and never `step`: it is measured, not learned. "
    "Both costs belong to the same weights, so the gap between them has a meaning.",
    examples=[Case("the lesson's example", halfway, distance, 0.0, 8.0, 6.0, 3)],
)


def counting(
    learning_curves: Any,
    step: Any,
    cost: Any,
    weights: Any,
    training: Any,
    validation: Any,
    epochs: int,
) -> Iterator[bool]:
    """It has the exercise's own parameters, because messages about every case use their names."""
    calls = 0

    def counted(weights: Any, data: Any) -> Any:
        nonlocal calls
        calls += 1
        return step(weights, data)

    learning_curves(counted, cost, weights, training, validation, epochs)
    no_extra_steps_are_taken = calls <= epochs
    yield no_extra_steps_are_taken


@curves.cases
def runs(rng: Rng, hidden: bool) -> Iterator[Case]:
    arrays = [spanning(rng, (4,), 2) if hidden else spanning(rng, (6,), 9) for _ in range(3)]
    yield Case("several weights", halfway, distance, *arrays, 5 if hidden else 12)
    yield Case("a single epoch", halfway, distance, *arrays, 1)
    data = (5.0, 2.0, 105) if hidden else (9.0, 4.0, 120)
    yield Case("a long run that overfits", slowly, distance, 0.0, *data)
    data = (8.0, 6.0, 4 if hidden else 7)
    yield Case("one step in each epoch", halfway, distance, 0.0, *data, steps=counting)


@curves.right
def as_arrays(step: Any, cost: Any, weights: Any, training: Any, validation: Any, n: int) -> Any:
    costs = np.zeros((2, n))
    for epoch in range(n):
        weights = step(weights, training)
        costs[:, epoch] = cost(weights, training), cost(weights, validation)
    return weights, costs[0], costs[1]


@curves.right
def afterwards(step: Any, cost: Any, weights: Any, training: Any, validation: Any, n: int) -> Any:
    every = [weights := step(weights, training) for _ in range(n)]
    return weights, *([cost(each, data) for each in every] for data in (training, validation))


curves.edit(
    "learns_from_validation",
    {"step(weights, training)": "step(step(weights, training), validation)"},
    "it also takes a step on the validation set, which is then no longer unseen.\n"
    "Learn from the training set only.",
    credit=0.4,
)
curves.edit(
    "repeats_the_step",
    {"weights = step(": "step(weights, training)\n        weights = step("},
    "it calls `step` more often than once in each epoch. That is slower, and with dropout each "
    "call gives other weights.\nCall it once, store the result, and measure both costs on that.",
    credit=0.8,
)
curves.edit(
    "measures_first",
    {
        "        weights = step(weights, training)\n": "",
        "    return": "        weights = step(weights, training)\n    return",
    },
    "the costs are measured before each step, so they are one epoch late.\n"
    "Take the step first, and then measure.",
    credit=0.75,
)

penalty = Exercise(
    "l2_penalty",
    hints=[
        "There are two results: one number for the whole matrix, and a slope for each entry.",
        "Square each entry, and then add them all up. The gradient needs no sum.",
        "`penalty = strength / 2 * np.sum(____)` and `gradient = strength * ____`",
    ],
    explanation="The slope of a square is twice the number. The half in the penalty is there only "
    "to cancel that 2.",
    examples=[Case("the lesson's example", np.array([[3.0, -4.0]]), 0.1)],
)


@penalty.cases
def matrices(rng: Rng, hidden: bool) -> Iterator[Case]:
    W = rng.uniform(-1, 1, (3, 4) if hidden else (5, 6)).round(2)
    yield Case("a matrix", W if hidden else 8 * W, 0.3 if hidden else 1.5)
    yield Case("no penalty", W, 0.0)
    yield arrays_kept(W, 0.5)


@penalty.right
def by_norm(W: Array, strength: float) -> Any:
    return 0.5 * strength * np.linalg.norm(W) ** 2, W * strength


@penalty.right
def by_loop(W: Array, strength: float) -> Any:
    return [sum(w * w for w in W.flat) * strength / 2, W * strength]


@penalty.mistake(OVERWRITES, credit=0.8)
def overwrites(W: Array, strength: float) -> Any:
    total = strength / 2 * np.sum(W**2)
    W *= strength
    return total, W


penalty.edit(
    "square_of_the_sum",
    {"np.sum(W**2)": "np.sum(W) ** 2"},
    "it adds the weights and then squares, so a positive and a negative weight cancel.\n"
    "Square each weight first.",
)
penalty.edit(
    "mean_of_squares",
    {"np.sum": "np.mean"},
    "the penalty is the mean of the squares. It needs their sum, to match its gradient.",
    credit=0.7,
)


def share_kept(dropout: Any, keep: float) -> Iterator[Any]:
    dropped = dropout(np.ones((300, 300)), keep, np.random.default_rng(3), True)
    kept = np.broadcast_to(np.not_equal(dropped, 0), (300, 300))
    share_that_is_kept = float(kept.mean())
    yield share_that_is_kept
    smallest_and_largest_kept_one = [np.min(dropped, where=kept, initial=np.inf), np.max(dropped)]
    yield smallest_and_largest_kept_one
    rows_and_columns_are_alike = [bool((kept == kept[0]).all()), bool((kept.T[0] == kept.T).all())]
    yield rows_and_columns_are_alike


GRID = np.linspace(-3, 9, 60).reshape(6, 10).round(1)
drop = Exercise(
    "dropout",
    hints=[
        "Deal with `training` being false first. Otherwise make a mask of the entries to keep.",
        "A random number from 0 to 1 is below `keep` with probability `keep`. You need one for "
        "every entry of `A`. Multiplying by False gives 0.",
        "`mask = rng.random(____) < keep`, and then `return A * ____ / ____`",
    ],
    explanation="An entry is A / keep with probability keep, and otherwise 0, so on average it is "
    "A. On the way back, the network multiplies the gradient by the same mask.",
    examples=[
        Case("while training", GRID, 0.8, np.random.default_rng(0), True),
        Case("not training", GRID, 0.6, np.random.default_rng(1), False, rule=rules.unchanged),
        Case("the share that is kept", 0.95, steps=share_kept, rule=rules.same_share),
    ],
    random=200,
)


def is_repeatable(dropout: Any, A: Array) -> Iterator[bool]:
    first, second = (dropout(A.copy(), 0.5, np.random.default_rng(4), True) for _ in range(2))
    the_same_seed_gives_the_same_result = np.array_equal(first, second)
    yield the_same_seed_gives_the_same_result


@drop.cases
def layers(rng: Rng, hidden: bool) -> Iterator[Case]:
    A = rng.uniform(1, 5, (5, 8)).round(1)
    yield Case("another value of keep", A, 0.7 if hidden else 0.3, np.random.default_rng(2), True)
    yield Case("keeping everything", A, 1.0, np.random.default_rng(2), True, rule=rules.unchanged)
    yield Case("the same seed twice", A, steps=is_repeatable, rule=rules.repeatable)
    yield arrays_kept(A, 0.5, np.random.default_rng(2), True, rule=rules.kept_at_random)


@drop.right
def by_coins(A: Array, keep: float, rng: Rng, training: bool) -> Any:
    return A * rng.binomial(1, keep, A.shape) / keep if training else A.copy()


@drop.right
def zeroes_in_a_copy(A: Array, keep: float, rng: Rng, training: bool) -> Any:
    if training:
        A = A.copy()
        A[1 - keep > rng.uniform(size=A.shape[::-1]).T] = 0
        A /= keep
    return A


drop.edit(
    "not_scaled",
    {" / keep": ""},
    "the kept entries are not divided by `keep`.\n"
    "The next layer would get less in training than it does afterwards.",
)
drop.edit(
    "keeps_the_wrong_share",
    {"< keep": "> keep"},
    "it drops entries with probability `keep`. That is the probability of keeping one.",
)
drop.edit(
    "one_mask_for_all_samples",
    {"A.shape": "A.shape[1]"},
    "every sample loses the same units. Draw a random number for each entry of `A`.",
    credit=0.7,
)
drop.edit(
    "whole_samples_dropped",
    {"A.shape": "(len(A), 1)"},
    "each row is kept or dropped as a whole. Draw a random number for each entry of `A`.",
    credit=0.65,
)
drop.edit(
    "one_draw_for_everything",
    {"A.shape": ""},
    "one random number decides for the whole array. Draw one for each entry of `A`.",
    credit=0.55,
)
drop.edit(
    "draws_from_a_bell",
    {"rng.random": "rng.standard_normal"},
    "its random numbers come from a bell curve, so the share below `keep` is not `keep`.\n"
    "They need to be spread evenly from 0 to 1.",
    credit=0.65,
)
drop.edit(
    "mask_of_random_numbers",
    {"rng.random(A.shape) <": "(draws := rng.random(A.shape)) <", "A * mask": "A * mask * draws"},
    "each kept entry is multiplied by another random number.\n"
    "The mask should hold only True and False, and not the numbers that were drawn.",
    credit=0.55,
)
drop.edit(
    "wrong_factor",
    {" / keep": " * keep"},
    "the kept entries are scaled by the wrong factor.\n"
    "They have to make up for the dropped ones, so that the mean stays as it was.",
)
drop.edit(
    "always_drops",
    {"not training": "False"},
    "it drops entries even when `training` is false.\n"
    "The same patient would then get a different result each time.",
    credit=0.7,
)
drop.edit(
    "ignores_rng",
    {"rng.random": "np.random.random"},
    "its random numbers do not come from `rng`, so a run cannot be repeated.\n"
    "Draw them from the `rng` that you are given.",
    credit=0.8,
)
drop.edit("overwrites", {"    return A *": "    A *= mask\n    return A *"}, OVERWRITES, credit=0.8)

COSTS = [0.9, 0.6, 0.7, 0.4, 0.6, 0.5, 0.1]
stopping = Exercise(
    "early_stopping",
    hints=[
        "Go through the epochs in order, and remember only one thing: the best epoch so far.",
        "In each epoch, first update the best epoch. Then `epoch - best` is the wait so far.",
        "Start with `best = 0`. In the loop: `if costs[epoch] < costs[best]: best = ____`, then\n"
        "`if epoch - best >= ____: break`. After the loop, return both epochs.",
    ],
    explanation="A new record moves `best`, which restarts the wait with no counter to reset. "
    "The loop never looks ahead, so the same lines would work while a network trains.",
    examples=[
        *(Case("the lesson's example", COSTS, patience) for patience in (2, 1, 3)),
        Case("a cost that equals the best", [0.8, 0.5, 0.5, 0.6, 0.5, 0.2], 3),
        Case("the first epoch is the best", [1.5, 2.5, 1.8, 3.0], 2),
        Case("a single epoch", [0.7], 1),
        Case("the costs end during the wait", [*np.linspace(2, 0.05, 30).tolist(), 0.3, 0.4], 9),
    ],
)


@stopping.cases
def bumpy(rng: Rng, hidden: bool) -> Iterator[Case]:
    for patience in (2, 4, 6) if hidden else (5,):
        costs = 0.2 + np.abs(np.linspace(-0.5, 0.7, 24)) + rng.uniform(0, 0.2, 24)
        yield Case("a bumpy curve", costs.round(2).tolist(), patience)
    yield Case("large costs", (costs * (2000 if hidden else 9000)).round().tolist(), 3)
    yield Case("tiny improvements", (0.5 + costs / 1e7).tolist(), 3)
    valley = np.abs(np.linspace(-0.2, 0.9, 50 if hidden else 70)) + 0.1
    yield Case("a long patience", valley.round(2).tolist(), 32 if hidden else 45)


@stopping.right
def with_a_counter(costs: list[float], patience: int) -> Any:
    lowest, best, waited = float("inf"), 0, 0
    for epoch, cost in enumerate(costs):
        lowest, best, waited = (cost, epoch, 0) if cost < lowest else (lowest, best, waited + 1)
        if waited == patience:
            return best, epoch
    return best, len(costs) - 1


@stopping.right
def by_argmin(costs: list[float], patience: int) -> Any:
    pairs = [(np.argmin(costs[: epoch + 1]), epoch) for epoch in range(len(costs))]
    return next((pair for pair in pairs if pair[1] - pair[0] == patience), pairs[-1])


stopping.edit(
    "sees_the_future",
    {"return best,": "return np.argmin(costs),"},
    "its best epoch comes after training has stopped.\n"
    "Only the costs up to the stop are known. Keep the best epoch so far as you go.",
    credit=0.5,
)
stopping.edit(
    "compares_with_the_last",
    {"< costs[best]": "< costs[max(epoch - 1, 0)]"},
    "an epoch counts as the best when it beats the one just before it.\n"
    "It must beat the lowest cost so far.",
    credit=0.5,
)
stopping.edit(
    "stops_after_the_end",
    {"best, epoch": "best, best + patience"},
    "when the costs end during the wait, it stops at an epoch that does not exist.\n"
    "In that case, stop at the last epoch.",
    credit=0.75,
)
stopping.edit(
    "equal_is_better",
    {"< costs[best]": "<= costs[best]"},
    "a cost that only equals the best restarts the wait. A new best must be lower.",
    credit=0.8,
)
