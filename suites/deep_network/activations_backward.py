"""`sigmoid_backward` and `relu_backward`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from autograder.checker.toolkit.arrays import both_signs, slopes, spanning
from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .common import NEAR_ZERO, WIDEST

sigmoid, relu = solved("sigmoid"), solved("relu")


def activation_cases(activate: Any, rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case("the lesson's example", np.array([[0.5]]), np.array([[0.5]]))
    for title, shape in {"a table": (5, 4 + 2 * hidden), "one unit": (1, 8 + hidden)}.items():
        Z = both_signs(rng, shape, largest=6)
        # Gradients of both signs meet scores of both signs.
        dA = np.abs(both_signs(rng, shape))
        dA.flat[np.argsort(Z, axis=None)[::2]] *= -1
        yield Case(f"{title}, compared with nudging", dA, Z, expected=_measured(activate, dA, Z))
    if not hidden:
        yield Case(WIDEST, spanning(rng, (6, 10), 20), spanning(rng, (6, 10), 8))
        yield Case("scores close to zero", both_signs(rng, NEAR_ZERO.shape), NEAR_ZERO)


def _measured(activate: Any, dA: Array, Z: Array) -> Array:
    return slopes(lambda: np.sum(dA * activate(Z)[0]), Z)


squash = Exercise(
    "sigmoid_backward",
    rule=rules.one_gradient,
    hints=[
        "The chain rule multiplies: the gradient that arrives, times the curve's slope at `Z`.",
        "The slope is s(1 - s), where s is the sigmoid of `Z`. You are given `Z`, not s, so work "
        "s out first. Every product is entry by entry.",
        "`s, _ = sigmoid(____)` keeps the first of its two results. Then return "
        "`____ * s * (____)`.",
    ],
    explanation="The cache holds `Z`, so the activation is worked out again. Writing the slope "
    "with the activation needs no further exponential, and cannot overflow.",
)
squash.cases(partial(activation_cases, sigmoid))


@squash.right
def from_exponentials(dA: Array, Z: Array) -> Any:
    return dA * np.exp(-Z) / (1 + np.exp(-Z)) ** 2


@squash.right
def in_place(dA: Array, Z: Array) -> Any:
    dA *= sigmoid(Z)[0] * sigmoid(-Z)[0]
    return dA


says = (
    "it puts `Z` itself into s(1 - s).\n"
    "The first assignment's derivative got the output. This one gets scores: apply the sigmoid."
)
squash.edit("z_taken_as_activated", {"s, _ = sigmoid(Z)": "s = Z"}, says, 0.45)

says = (
    "this is the slope of the curve alone.\n"
    "The chain rule multiplies it by the gradient that arrives, `dA`."
)
squash.edit("sigmoid_slope_alone", {"dA * ": ""}, says, 0.5)

says = "the sigmoid is applied twice.\nOne application turns `Z` into s."
squash.edit("sigmoid_applied_twice", {"sigmoid(Z)": "sigmoid(sigmoid(Z)[0])"}, says)

says = "it multiplies by the sigmoid's value, not by its slope.\nA factor is missing."
squash.edit("value_for_slope", {" * (1 - s)": ""}, says, 0.45)

says = (
    "`dA` and `Z` have changed places.\n"
    "The slope is taken at the scores, and multiplies the gradient."
)
squash.edit("slope_taken_at_gradient", {"sigmoid(Z)": "sigmoid(dA)", "dA *": "Z *"}, says, 0.5)


rectify = Exercise(
    "relu_backward",
    rule=rules.one_gradient,
    hints=[
        "ReLU is a gate. Where it let the score through, it lets the gradient back; elsewhere "
        "nothing passes.",
        "Comparing an array with a number gives an array of True and False, and in arithmetic "
        "these count as 1 and 0. That is ReLU's slope.",
        "`return ____ * (____ > 0)`",
    ],
    explanation="The comparison is the slope itself, True (1) or False (0), so the chain rule is "
    "one product. It makes a new array and leaves `dA` as it was.",
    harmless={r"Z >= 0": "ReLU has no one slope at zero, and both 0 and 1 are accepted"},
)
rectify.cases(partial(activation_cases, relu))


@rectify.right
def slope_one_at_zero(dA: Array, Z: Array) -> Any:
    return np.where(Z >= 0, dA, 0)


@rectify.right
def zeroed_in_place(dA: Array, Z: Array) -> Any:
    dA[Z <= 0] = 0
    return dA


says = (
    "it multiplies by ReLU's value, not by its slope.\n"
    "However large a positive score is, the slope there is the same."
)
rectify.edit("times_activation", {"(Z > 0)": "relu(Z)[0]"}, says, 0.4)
says = "it applies ReLU to the gradient `dA`.\nThe sign of the score `Z` decides what passes."
rectify.edit("gate_on_the_gradient", {"(Z > 0)": "(dA > 0)"}, says, 0.35)

says = (
    "this is the slope alone, 1 or 0.\n"
    "The chain rule multiplies it by the gradient that arrives, `dA`."
)
rectify.edit("relu_slope_alone", {"dA * (Z > 0)": "(Z > 0).astype(float)"}, says, 0.5)


says = (
    "the result is True or False, because Python multiplies before it compares.\n"
    "Put brackets around the comparison."
)
rectify.edit("comparison_without_brackets", {"(Z > 0)": "Z > 0"}, says, 0.65)
