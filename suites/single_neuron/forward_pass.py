"""Notebook 3: `sigmoid` and `forward`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .example import INPUTS, WEIGHTS, WIDEST, WORKED, large_weights, widest

sigmoid = solved("sigmoid")

squash = Exercise(
    "sigmoid",
    rule=rules.same_curve,
    hints=[
        "Write the formula as you would for one number. NumPy applies each step to every entry, "
        "so there is no need for a loop.",
        "The power of e is `np.exp(...)`, and all of -0.005 times x goes inside it. "
        "The whole of the fraction's lower half needs brackets.",
        "`return 1 / (1 + np.exp(____))`",
    ],
    explanation="`np.exp` and the arithmetic work entry by entry, so one line serves an array of "
    "any shape.",
)


@squash.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case(WORKED, INPUTS @ WEIGHTS)
    yield Case("a column of whole numbers", rng.integers(-600, 600, (7 if hidden else 3, 1)))
    yield Case("a table of large sums", rng.uniform(-600, 600, (4, 5) if hidden else (2, 3)))
    if not hidden:
        sums = rng.permutation(np.linspace(-4000, 4000, 48)).reshape(8, 6).round(1)
        yield Case("sums in the thousands", sums)


@squash.right
def by_tanh(x: Array) -> Any:
    return (1 + np.tanh(x / 400)) / 2


@squash.right
def as_a_power(x: Array) -> Any:
    import math

    return (1 + math.e ** (-x / 200)) ** -1


@squash.right
def entry_by_entry(x: Array) -> Any:
    import math

    return np.vectorize(lambda value: 1 / (1 + math.exp(-0.005 * value)))(x)


@squash.mistake("this is the textbook sigmoid, which is far steeper. Where does 0.005 go?", 0.5)
def slope_left_out(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


@squash.mistake("the curve is ten times too steep. Count the zeros in 0.005.", 0.7)
def slope_too_large(x: Array) -> Any:
    return 1 / (1 + np.exp(-0.05 * x))


@squash.mistake("the curve is ten times too flat. Count the zeros in 0.005.", 0.7)
def slope_too_small(x: Array) -> Any:
    return 1 / (1 + np.exp(-0.0005 * x))


@squash.mistake(
    "the curve runs backwards: a large sum gives an output near 0. Check the exponent's sign.", 0.5
)
def wrong_sign(x: Array) -> Any:
    return 1 / (1 + np.exp(0.005 * x))


@squash.mistake(
    "every output is above 1. Python divides before it adds, so `1 / 1 + b` is `1 + b`.\n"
    "Which part needs brackets?",
    0.5,
)
def brackets_missing(x: Array) -> Any:
    return 1 / 1 + np.exp(-0.005 * x)


@squash.mistake("0.005 multiplies the power of e. It belongs inside the exponent, with x.", 0.5)
def slope_outside(x: Array) -> Any:
    return 1 / (1 + 0.005 * np.exp(-x))


@squash.mistake("x multiplies the power of e. It belongs inside the exponent, with -0.005.", 0.5)
def x_outside(x: Array) -> Any:
    return 1 / (1 + np.exp(-0.005) * x)


@squash.mistake("the lower half of the fraction subtracts the power of e. It should add it.", 0.5)
def subtracts(x: Array) -> Any:
    return 1 / (1 - np.exp(-0.005 * x))


@squash.mistake(
    "it treats `x` as one number, but `x` is an array. `math.exp` takes a single number;\n"
    "NumPy has a function of the same name for arrays.",
    0.5,
    sign=r"arrays can be converted to Python scalars",
)
def one_number_only(x: Any) -> Any:
    import math

    return 1 / (1 + math.exp(-0.005 * x))


@squash.mistake(
    "in Python, `^` does not raise to a power. Use `np.exp(...)`, or `**`.",
    0.4,
    sign=r"bitwise_xor|operand type\(s\) for \^",
)
def caret_for_power(x: Any) -> Any:
    return 1 / (1 + np.exp(1) ^ (-0.005 * x))


@squash.mistake(
    "it is very nearly right, but something is rounded. Did you type the digits of e?\n"
    "`np.exp(...)` uses them all. Leave the result unrounded, too.",
    0.9,
)
def rounded(x: Array) -> Any:
    return 1 / (1 + 2.718 ** (-0.005 * x))


@squash.mistake(
    "Python does not know `e` or `exp` by itself. For e to a power, NumPy has `np.exp(...)`.",
    0.5,
    sign=r"NameError: name '(e|exp)' is not defined",
)
def bare_e(x: Array) -> Any:
    return 1 / (1 + e ** (-0.005 * x))  # type: ignore[name-defined]  # noqa: F821


feed = Exercise(
    "forward",
    hints=[
        "Two steps, as in the diagram: the weighted sum of each sample, then your `sigmoid`.",
        "One matrix product gives all the sums: (n, d) with (d, 1) makes (n, 1). "
        "It is the shopping bill above, with inputs for baskets and weights for prices.",
        "`sums = ____ @ ____`, then `return sigmoid(____)`.",
    ],
    explanation="The matrix product takes the dot product of every row with the weights, so all "
    "samples pass through the neuron at once, and the result is already a column.",
)


@feed.cases
def _(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        yield Case(WORKED, INPUTS, WEIGHTS)
    yield Case("large weights", *large_weights(rng, *((13, 9) if hidden else (5, 2))))
    inputs, weights = large_weights(rng, 8, 6 if hidden else 4)
    yield Case("a single sample", inputs[:1], weights)
    if not hidden:
        yield Case(WIDEST, *widest(rng))


@feed.right
def by_dot(inputs: Array, weights: Array) -> Any:
    return sigmoid(np.dot(weights.T, inputs.T)).T


@feed.right
def by_sum(inputs: Array, weights: Array) -> Any:
    return sigmoid((inputs * weights.ravel()).sum(axis=1, keepdims=True))


@feed.right
def by_loops(inputs: Array, weights: Array) -> Any:
    sums = [sum(x * w[0] for x, w in zip(row, weights, strict=True)) for row in inputs]
    return sigmoid(np.array([[total] for total in sums]))


@feed.mistake("these are the weighted sums. They still have to pass through `sigmoid`.", 0.4)
def no_activation(inputs: Array, weights: Array) -> Any:
    return inputs @ weights


@feed.mistake("`sigmoid` is applied to the inputs. Sum first, and squash the sums.", 0.3)
def squashes_the_inputs(inputs: Array, weights: Array) -> Any:
    return sigmoid(inputs) @ weights


@feed.mistake("`sigmoid` is applied to the weights. Sum first, and squash the sums.", 0.3)
def squashes_the_weights(inputs: Array, weights: Array) -> Any:
    return inputs @ sigmoid(weights)


@feed.mistake("the sums pass through `sigmoid` twice. Once is enough.", 0.5)
def squashes_twice(inputs: Array, weights: Array) -> Any:
    return sigmoid(sigmoid(inputs @ weights))


@feed.mistake("it uses a sigmoid without the 0.005. Call the `sigmoid` that you wrote.", 0.5)
def textbook_sigmoid(inputs: Array, weights: Array) -> Any:
    return 1 / (1 + np.exp(-inputs @ weights))


@feed.mistake("0.005 is applied twice. `sigmoid` has it already, so hand it the plain sums.", 0.6)
def slope_applied_twice(inputs: Array, weights: Array) -> Any:
    return sigmoid(0.005 * inputs @ weights)


@feed.mistake(
    "the values are right, but they are flat, (n,), and not a column, (n, 1).\n"
    "Subtracted from a column of labels, they would make an n by n table. See `reshape` above.",
    0.7,
)
def flat_outputs(inputs: Array, weights: Array) -> Any:
    return sigmoid(inputs @ weights).ravel()


@feed.mistake("the values are right, but they lie in a row, (1, n). Return a column.", 0.7)
def outputs_in_a_row(inputs: Array, weights: Array) -> Any:
    return sigmoid(weights.T @ inputs.T)


@feed.mistake(
    "each input is multiplied by its weight, but the products of a sample are never added up.\n"
    "Which operator multiplies and adds?",
    0.3,
)
def products_not_added(inputs: Array, weights: Array) -> Any:
    return sigmoid(inputs * weights.T)


@feed.mistake("it adds all the samples into one number. Each needs a sum of its own.", 0.3)
def one_sum_for_all(inputs: Array, weights: Array) -> Any:
    return sigmoid(np.sum(inputs @ weights))


@feed.mistake("it rounds the outputs to 0 or 1. Learning needs the values in between.", 0.5)
def rounds_the_outputs(inputs: Array, weights: Array) -> Any:
    return sigmoid(inputs @ weights).round()


@feed.mistake(
    "it pairs two arrays entry by entry, as `*` does, and their shapes do not match.\n"
    "Weighted sums need the matrix product.",
    0.25,
    sign=r"could not be broadcast",
)
def elementwise_product(inputs: Array, weights: Array) -> Any:
    return sigmoid(inputs * weights)


@feed.mistake(
    "the shapes in the matrix product do not fit: the left one's columns must match the right\n"
    "one's rows. `inputs` is (n, d) and `weights` is (d, 1). Which goes first?",
    0.25,
    sign=r"not aligned|mismatch in its core dimension",
)
def product_the_wrong_way(inputs: Array, weights: Array) -> Any:
    return sigmoid(weights @ inputs)
