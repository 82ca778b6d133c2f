"""Notebook 3: `sigmoid_derivative`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

from .example import INPUTS, WEIGHTS, WORKED

sigmoid = solved("sigmoid")

derivative = Exercise(
    "sigmoid_derivative",
    hints=[
        "The argument is the formula's a: it has been through the sigmoid already.",
        "Multiply three things, entry by entry: the constant, the output, and what the output "
        "lacks to reach 1. Python needs a `*` for each product.",
        "`return 0.005 * ____ * (1 - ____)`",
    ],
    explanation="The sigmoid's slope can be written with its own output, so the forward pass has "
    "done the costly part already. Calling `sigmoid` here would squash the value a second time.",
)


@derivative.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    yield Case("outputs far from one half", rng.uniform(0.02, 0.98, (8 if hidden else 3, 1)))
    if hidden:
        yield Case("outputs close to the ends", sigmoid(rng.uniform(-1500, 1500, (5, 1))))
    else:
        yield Case(WORKED, sigmoid(INPUTS @ WEIGHTS))
        yield Case("outputs from end to end", sigmoid(np.linspace(-1600, 1600, 9).reshape(9, 1)))


@derivative.right
def multiplied_out(outputs: Array) -> Any:
    return (outputs - outputs**2) / 200


@derivative.right
def in_a_loop(outputs: Array) -> Any:
    return np.array([[0.005 * a * (1 - a) for a in row] for row in outputs])


@derivative.mistake(
    "it puts `outputs` through the sigmoid again, so the slope is nearly the same everywhere.\n"
    "They have been through it already: use them as they are.",
    0.4,
)
def sigmoid_applied_twice(outputs: Array) -> Any:
    return 0.005 * sigmoid(outputs) * (1 - sigmoid(outputs))


@derivative.mistake(
    "this is the textbook formula, for a sum that has not been squashed yet. Ours differs twice:\n"
    "`outputs` has been through the sigmoid already, and there is a factor 0.005.",
    0.25,
)
def textbook_formula(outputs: Array) -> Any:
    return sigmoid(outputs) * (1 - sigmoid(outputs))


@derivative.mistake("every slope is 200 times too large. The factor 0.005 is missing.", 0.5)
def slope_left_out(outputs: Array) -> Any:
    return outputs * (1 - outputs)


@derivative.mistake("every slope is ten times too large. Count the zeros in 0.005.", 0.7)
def slope_too_large(outputs: Array) -> Any:
    return 0.05 * outputs * (1 - outputs)


@derivative.mistake("every slope is negative, but the sigmoid only rises. Check the signs.", 0.5)
def wrong_sign(outputs: Array) -> Any:
    return 0.005 * outputs * (outputs - 1)


@derivative.mistake("it has 1 + a where the formula has 1 - a.", 0.5)
def adds_the_output(outputs: Array) -> Any:
    return 0.005 * outputs * (1 + outputs)


@derivative.mistake("Python multiplies before it subtracts, so 1 - a needs brackets.", 0.5)
def brackets_missing(outputs: Array) -> Any:
    return 0.005 * outputs * 1 - outputs


@derivative.mistake("the factor a is missing. The formula multiplies three things.", 0.4)
def factor_missing(outputs: Array) -> Any:
    return 0.005 * (1 - outputs)


@derivative.mistake(
    "Python reads `a(1 - a)` as a call of a function. Write `*` for each product.",
    0.5,
    sign=r"'(numpy\.ndarray|float)' object is not callable",
)
def times_sign_missing(outputs: Any) -> Any:
    return 0.005 * outputs(1 - outputs)


@derivative.mistake(
    "it uses a matrix product. Each sample has a slope of its own, so multiply entry by entry.",
    0.4,
    sign=r"not aligned|mismatch in its core dimension",
)
def matrix_product(outputs: Array) -> Any:
    return 0.005 * outputs @ (1 - outputs)
