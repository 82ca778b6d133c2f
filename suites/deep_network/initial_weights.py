"""The known mistakes in the random part of `initialize_parameters`."""

from typing import Any

import numpy as np

from autograder.declare import Rng

from .common import BY_RULE
from .initialize import exercise


@exercise.mistake(
    "all the weights of a layer are equal.\nIts units would then compute the same thing, and "
    "learn the same thing, for ever. Only the biases start at zero.",
    credit=0.1,
    sign=BY_RULE,
)
def equal_weights(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = np.zeros((units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "the weights are spread evenly over a range: they are uniform, not normal.\nWhich method "
    "of `rng` draws from a bell curve?",
    credit=0.5,
    sign=BY_RULE,
)
def uniform_weights(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.random((units, inputs)) * np.sqrt(2 / inputs)
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "the weights have a spread of 0.01 in every layer.\nMany tutorials do that, and notebook 3"
    " shows how it stalls a deep network. Here the spread depends on the layer's inputs.",
    credit=0.5,
    sign=BY_RULE,
)
def spread_of_a_hundredth(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, 0.01, (units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "the weights have a spread of 1 in every layer, as they come from the generator.\nScale "
    "them: the more inputs a unit adds up, the smaller each weight must be.",
    credit=0.4,
    sign=BY_RULE,
)
def spread_of_one(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.standard_normal((units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "the spread is 2 / inputs, without the square root.\n`rng.normal` wants the standard "
    "deviation, and 2 / inputs is its square.",
    credit=0.6,
    sign=BY_RULE,
)
def no_square_root(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, 2 / inputs, (units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "the spread is worked out from the layer's units, not its inputs.\nWhich entry of "
    "`layer_dims` says how many numbers each unit adds up?",
    credit=0.6,
    sign=BY_RULE,
)
def spread_from_units(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / units), (units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "every layer has the spread that suits the first.\nA later layer's inputs are the units of"
    " the layer before it, not the features.",
    credit=0.6,
    sign=BY_RULE,
)
def spread_from_features(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(2 / layer_dims[0]), (units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "the spread is the square root of 1 / inputs.\nReLU silences about half of what it gets. "
    "What in the formula makes up for that?",
    credit=0.7,
    sign=BY_RULE,
)
def one_in_place_of_two(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.normal(0, np.sqrt(1 / inputs), (units, inputs))
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "the weights do not come from `rng`, so the caller cannot repeat or vary a run.\nDraw from"
    " the generator that you are given: not from `np.random`, nor from a new one.",
    credit=0.7,
    sign=BY_RULE,
)
def own_random_numbers(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = np.random.randn(units, inputs) * np.sqrt(2 / inputs)
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters


@exercise.mistake(
    "`randn` and `rand` belong to NumPy's older random module, and `rng` has neither.\nTry "
    "`rng.normal?` in a new cell to see what it takes.",
    credit=0.5,
    sign=r"Generator' object has no attribute 'randn?'",
)
def older_spelling(layer_dims: list[int], rng: Rng) -> Any:
    parameters = {}
    for i in range(1, len(layer_dims)):
        inputs, units = layer_dims[i - 1], layer_dims[i]
        parameters[f"W{i}"] = rng.randn(units, inputs) * np.sqrt(2 / inputs)  # type: ignore[attr-defined]
        parameters[f"b{i}"] = np.zeros((units, 1))
    return parameters
