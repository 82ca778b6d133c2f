"""`sigmoid_backward` and `relu_backward`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .common import WHOLE_ARRAY_TESTED, WIDEST, scores, slopes, widest

sigmoid, relu = solved("sigmoid"), solved("relu")


def activation_cases(name: str, rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case("the lesson's example", np.array([[0.5]]), np.array([[0.5]]))
    for title, shape in {"a table": (5, 4 + 2 * hidden), "one unit": (1, 8 + hidden)}.items():
        Z = scores(rng, shape, largest=6)
        # Gradients of both signs meet scores of both signs.
        dA = np.abs(scores(rng, shape))
        dA.flat[np.argsort(Z, axis=None)[::2]] *= -1
        yield Case(f"{title}, compared with nudging", dA, Z, expected=_measured(name, dA, Z))
    if not hidden:
        yield Case(WIDEST, widest(rng, (6, 10), 20), widest(rng, (6, 10), 8))


def _measured(name: str, dA: Array, Z: Array) -> Array:
    activate = {"sigmoid": sigmoid, "relu": relu}[name]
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


@squash.cases
def sigmoid_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    return activation_cases("sigmoid", rng, hidden)


@squash.right
def from_exponentials(dA: Array, Z: Array) -> Any:
    return dA * np.exp(-Z) / (1 + np.exp(-Z)) ** 2


@squash.right
def in_place(dA: Array, Z: Array) -> Any:
    dA *= sigmoid(Z)[0] * sigmoid(-Z)[0]
    return dA


@squash.mistake(
    "it puts `Z` itself into s(1 - s).\n"
    "The first assignment's derivative was given the output. This one is given the scores, so "
    "the sigmoid comes first.",
    credit=0.4,
)
def z_taken_as_activated(dA: Array, Z: Array) -> Any:
    return dA * Z * (1 - Z)


@squash.mistake(
    "this is the slope of the curve alone.\n"
    "The chain rule multiplies it by the gradient that arrives, `dA`.",
    credit=0.5,
)
def sigmoid_slope_alone(dA: Array, Z: Array) -> Any:
    s, _ = sigmoid(Z)
    return s * (1 - s)


@squash.mistake(
    "the first assignment's 0.005 is still in it.\n"
    "This sigmoid has no such factor, and nor has its slope.",
    credit=0.6,
)
def old_slope_factor(dA: Array, Z: Array) -> Any:
    s, _ = sigmoid(Z)
    return 0.005 * dA * s * (1 - s)


@squash.mistake("the sigmoid is applied twice.\nOne application turns `Z` into s.", credit=0.4)
def sigmoid_applied_twice(dA: Array, Z: Array) -> Any:
    s, _ = sigmoid(sigmoid(Z)[0])
    return dA * s * (1 - s)


@squash.mistake(
    "it multiplies by the sigmoid's value, not by its slope.\nA factor is missing.", credit=0.3
)
def value_for_slope(dA: Array, Z: Array) -> Any:
    s, _ = sigmoid(Z)
    return dA * s


@squash.mistake(
    "`dA` and `Z` have changed places.\n"
    "The slope is taken at the scores, and multiplies the gradient.",
    credit=0.4,
)
def slope_taken_at_gradient(dA: Array, Z: Array) -> Any:
    s, _ = sigmoid(dA)
    return Z * s * (1 - s)


@squash.mistake(
    "it multiplies by 1 and subtracts s afterwards.\n1 - s is one factor, so it needs brackets.",
    credit=0.5,
)
def slope_without_brackets(dA: Array, Z: Array) -> Any:
    s, _ = sigmoid(Z)
    return dA * s * 1 - s


@squash.mistake(
    "it does arithmetic with a tuple.\n"
    "Your `sigmoid` returns two things, and only the first is the activation.",
    credit=0.5,
    sign=r"TypeError: .*(operand.*'tuple'|multiply sequence)",
)
def sigmoid_pair_not_unpacked(dA: Array, Z: Array) -> Any:
    s = sigmoid(Z)
    return dA * s * (1 - s)


@squash.mistake(
    "it works for one number, and fails on the shapes of a table.\n"
    "Each gradient meets only its own slope, so this is no matrix product.",
    credit=0.4,
)
def matrix_product_with_slope(dA: Array, Z: Array) -> Any:
    s, _ = sigmoid(Z)
    return dA @ (s * (1 - s))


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


@rectify.cases
def relu_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    return activation_cases("relu", rng, hidden)


@rectify.right
def slope_one_at_zero(dA: Array, Z: Array) -> Any:
    return np.where(Z >= 0, dA, 0)


@rectify.right
def zeroed_in_place(dA: Array, Z: Array) -> Any:
    dA[Z <= 0] = 0
    return dA


@rectify.mistake(
    "it blocks negative gradients.\n"
    "The gate is opened by the score `Z`. Where it is open, a gradient of either sign passes.",
    credit=0.4,
)
def gate_on_gradient(dA: Array, Z: Array) -> Any:
    return dA * (dA > 0)


@rectify.mistake(
    "it multiplies by ReLU's value, not by its slope.\n"
    "However large a positive score is, the slope there is the same.",
    credit=0.4,
)
def times_activation(dA: Array, Z: Array) -> Any:
    return dA * relu(Z)[0]


@rectify.mistake(
    "this is the slope alone, 1 or 0.\n"
    "The chain rule multiplies it by the gradient that arrives, `dA`.",
    credit=0.5,
)
def relu_slope_alone(dA: Array, Z: Array) -> Any:
    return 1.0 * (Z > 0)


@rectify.mistake(
    "the gradient passes where the score was negative, and stops where it was positive.\n"
    "Turn the comparison round.",
    credit=0.5,
)
def gate_inverted(dA: Array, Z: Array) -> Any:
    return dA * (Z < 0)


@rectify.mistake(
    "the gradient passes everywhere.\n"
    "Where the score was negative the unit was silent, and nothing should pass.",
    credit=0.1,
)
def gate_always_open(dA: Array, Z: Array) -> Any:
    return dA.copy()


@rectify.mistake(
    "where the gate is open it passes `Z`, as on the way forward.\n"
    "On the way back it is `dA` that passes."
)
def passes_scores_back(dA: Array, Z: Array) -> Any:
    return Z * (Z > 0)


@rectify.mistake(
    "an `if` decides once, and every entry has a gate of its own.\n"
    "Compare the whole array at once, and use the array of True and False that you get.",
    sign=WHOLE_ARRAY_TESTED,
)
def one_gate_for_all(dA: Array, Z: Array) -> Any:
    return dA if Z > 0 else 0


@rectify.mistake(
    "the result is True or False, because Python multiplies before it compares.\n"
    "Put brackets round the comparison.",
    credit=0.5,
)
def comparison_without_brackets(dA: Array, Z: Array) -> Any:
    return dA * Z > 0
