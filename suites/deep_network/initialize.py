"""`initialize_parameters`, judged by its properties."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from autograder.declare import Case, Exercise, Rng

from . import rules

exercise = Exercise(
    "initialize_parameters",
    rule=rules.fresh_parameters,
    hints=[
        "Each layer lies between two neighbours in `layer_dims`: the one before gives its inputs, "
        "and its own entry gives its units. So a list of 3 numbers makes 2 layers.",
        "For layer number `k`, from 1, there are `layer_dims[k]` units and `layer_dims[k - 1]` "
        "inputs. `W` has a row for each unit and a column for each input; `b` is one column.",
        "Inside `for k in range(1, len(layer_dims)):` write\n"
        '`parameters[f"W{k}"] = rng.normal(0, ____, size=(____, ____))`\n'
        "and make the bias with `np.zeros`, which takes its shape as one tuple.",
    ],
    explanation="The loop starts at 1 because entry 0 of `layer_dims` is the input, which has no "
    "weights. Naming `units` and `inputs` first makes both shapes read like the table in the "
    "lesson. The bias is a column so that NumPy adds it to every sample.",
)


@exercise.cases
def cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    first, second = rng.spawn(2)
    one, two, four = ([6, 1], [5, 3, 1], [4, 7, 3, 5, 1])
    if not hidden:
        one, two, four = ([3, 1], [2, 4, 1], [3, 5, 4, 2, 1])
    calls = [(two, deepcopy(first)), (two, second)]
    yield Case("two layers, from equal and from different generators", two, first, also=calls)
    yield Case("four layers of unequal widths", four, *rng.spawn(1))
    yield Case("one layer", one, *rng.spawn(1))
    wide = [130, 28, 80, 1] if hidden else [132, 30, 82, 1]
    yield Case("wide layers, to measure how the weights are spread", wide, *rng.spawn(1))


@exercise.right
def last_layer_first(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in reversed(range(len(layer_dims) - 1)):
        draws = rng.standard_normal((layer_dims[i], layer_dims[i + 1])).T
        parameters["b" + str(i + 1)] = np.zeros((layer_dims[i + 1], 1))
        parameters["W" + str(i + 1)] = draws * (2 / layer_dims[i]) ** 0.5
    return parameters


@exercise.right
def one_draw_at_a_time(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    rng.random()
    for i, (n, k) in enumerate(zip(layer_dims, layer_dims[1:], strict=False), 1):
        rows = [[rng.normal() / np.sqrt(n / 2) for _ in range(n)] for _ in range(k)]
        parameters.update({f"W{i}": np.array(rows), f"b{i}": np.array([[0.0]] * k)})
    return parameters


says = (
    "each `W` has its rows and columns swapped.\n"
    "With samples as columns, `W` has a row for each unit and a column for each input."
)
exercise.edit("weights_transposed", {"(units, inputs)": "(inputs, units)"}, says)

says = (
    "each `b` should be a column, of shape (units, 1).\n"
    "With any other shape NumPy would add it along the samples, or refuse."
)
exercise.edit("bias_not_a_column", {"(units, 1)": "units"}, says, 0.75)

says = "there is a bias for each input.\nA bias belongs to a unit, so `b` has as many rows as `W`."
exercise.edit("bias_for_each_input", {"(units, 1)": "(inputs, 1)"}, says)

says = (
    "it makes two layers, however long `layer_dims` is.\n"
    "Loop over the layers, and work out each shape and spread from `layer_dims`."
)
exercise.edit("always_two_layers", {"len(layer_dims)": "min(len(layer_dims), 3)"}, says, 0.3)

says = (
    "the biases do not start at zero.\n"
    "The random weights already make the units differ, so the biases need not."
)
exercise.edit("biases_not_zero", {"np.zeros": "np.ones"}, says)

says = (
    "all the weights of a layer are equal.\n"
    "Its units would then compute the same thing, and learn the same thing, for ever. Only the "
    "biases start at zero."
)
exercise.edit("equal_weights", {"np.sqrt(2 / inputs)": "0"}, says, 0.35)

says = (
    "the weights are spread evenly over a range: they are uniform, not normal.\n"
    "Which method of `rng` draws from a bell curve?"
)
exercise.edit("uniform_weights", {"normal(0,": "uniform(0,"}, says)

says = (
    "the weights have a spread of 0.01 in every layer.\n"
    "Many tutorials do that, and notebook 3 shows how it stalls a deep network. Here the spread "
    "depends on the layer's inputs."
)
exercise.edit("spread_of_a_hundredth", {"np.sqrt(2 / inputs)": "0.01"}, says)

says = (
    "the weights have a spread of 1 in every layer, as they come from the generator.\n"
    "Scale them: the more inputs a unit adds up, the smaller each weight must be."
)
exercise.edit("spread_of_one", {"np.sqrt(2 / inputs)": "1"}, says, 0.55)

says = (
    "the spread is 2 / inputs, without the square root.\n"
    "`rng.normal` wants the standard deviation, and 2 / inputs is its square."
)
exercise.edit("no_square_root", {"np.sqrt(2 / inputs)": "2 / inputs"}, says)

says = (
    "the spread is worked out from the layer's units, not its inputs.\n"
    "Which entry of `layer_dims` says how many numbers each unit adds up?"
)
exercise.edit("spread_from_units", {"/ inputs": "/ units"}, says)

says = (
    "every layer has the spread that suits the first.\n"
    "A later layer's inputs are the units of the layer before it, not the features."
)
exercise.edit("spread_from_features", {"/ inputs": "/ layer_dims[0]"}, says)

says = (
    "the spread is the square root of 1 / inputs.\n"
    "ReLU silences about half of what it gets. What in the formula makes up for that?"
)
exercise.edit("one_in_place_of_two", {"2 / inputs": "1 / inputs"}, says, 0.7)

says = (
    "the weights do not come from `rng`, so the caller cannot repeat or vary a run.\n"
    "Draw from the generator that you are given: not from `np.random`, nor from a new one."
)
exercise.edit("own_random_numbers", {"rng.": "np.random."}, says, 0.7)
exercise.edit(
    "older_spelling",
    {"rng.normal(0, spread, size=(units, inputs))": "rng.randn(units, inputs) * spread"},
    "`randn` and `rand` belong to NumPy's older random module, and `rng` has neither.\n"
    "Try `rng.normal?` in a new cell to see what it takes.",
    credit=0.7,
    sign=r"Generator' object has no attribute 'randn?'",
)
