"""`initialize_parameters`, judged by its properties."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np

from autograder.declare import Case, Exercise, Rng

from . import rules
from .common import BY_RULE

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
    yield Case("one layer", one, *rng.spawn(1))
    yield Case("four layers of unequal widths", four, *rng.spawn(1))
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


@exercise.mistake(
    "each `W` is the wrong way round.\nWith samples as columns, `W` has a row for each unit "
    "and a column for each input.",
    credit=0.4,
    sign=BY_RULE,
)
def weights_transposed(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / inputs), (inputs, units))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "each `b` should be a column, of shape (units, 1).\nWith any other shape NumPy would add "
    "it along the samples, or refuse.",
    credit=0.6,
    sign=BY_RULE,
)
def bias_not_a_column(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        parameters[f"b{i}"] = np.zeros(units)
    return parameters


@exercise.mistake(
    "the biases do not start at zero.\nThe random weights already make the units differ, so "
    "the biases need not.",
    credit=0.6,
    sign=BY_RULE,
)
def biases_not_zero(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        parameters[f"b{i}"] = rng.normal(size=(units, 1))
    return parameters


@exercise.mistake(
    "there is a key `W0`, but layers are numbered from 1.\nEntry 0 of `layer_dims` is the "
    "input, which has no weights.",
    credit=0.5,
    sign=BY_RULE,
)
def numbered_from_zero(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i - 1}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        parameters[f"b{i - 1}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "the last layer is missing.\nWhere does your loop stop? `range(a, b)` leaves `b` out.",
    credit=0.4,
    sign=BY_RULE,
)
def no_output_layer(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims) - 1):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "only the first layer is there.\nIs `return` indented inside the loop? It then ends the "
    "function on the first round.",
    credit=0.3,
    sign=BY_RULE,
)
def returns_inside_loop(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
        return parameters


@exercise.mistake(
    "the loop runs past the end of `layer_dims`.\nA list of 3 numbers describes 2 layers, "
    "since the first number is the input.",
    credit=0.3,
    sign="IndexError: list index out of range",
)
def one_layer_too_many(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims) + 1):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "a shape is given as two arguments, and NumPy took the second for a data type.\nA shape is"
    " one tuple, so it needs brackets of its own.",
    credit=0.5,
    sign=r"Cannot interpret '\d+' as a data type",
)
def shape_not_a_tuple(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        parameters[f"b{i}"] = np.zeros(units, 1)  # type: ignore[call-overload]
    return parameters


@exercise.mistake(
    "the dictionary comes back empty.\nStore each array in it, under its key, inside the loop.",
    credit=0,
    sign=BY_RULE,
)
def nothing_stored(layer_dims: list[int], rng: Rng) -> Any:
    for i in range(1, len(layer_dims)):
        rng.normal(size=(layer_dims[i], layer_dims[i - 1]))
    return {}


@exercise.mistake(
    "the weights' keys have a small w.\n"
    'The other functions will look for "W1", with a capital, and "b1", without.',
    credit=0.6,
    sign=BY_RULE,
)
def lower_case_keys(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"w{i}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "there is a bias for each input.\nA bias belongs to a unit, so `b` has as many rows as `W`.",
    credit=0.5,
    sign=BY_RULE,
)
def bias_for_each_input(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        parameters[f"b{i}"] = np.zeros((inputs, 1))
    return parameters
