"""`update_parameters`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Case, Exercise, Rng, solved

from . import rules
from .common import BY_RULE, FLOAT_COUNT, LAYER_ZERO, MISSPELT_KEY, Arrays, networks

backward_propagation = solved("backward_propagation")

exercise = Exercise(
    "update_parameters",
    rule=rules.one_step,
    hints=[
        "A gradient points uphill, so every weight and bias takes a small step the other way.",
        'The rule is the same for all of them, and the gradient of "W2" is under "dW2". So you '
        "can loop over the keys of `parameters`, and need not count layers.",
        "Inside `for name in parameters:` write\n"
        '`updated[name] = parameters[name] - ____ * grads["d" + ____]`',
    ],
    explanation="Looping over the names leaves no layer to miscount, and passes over any extra "
    "keys in `grads`. A new dictionary of new arrays leaves the old network whole, which helps "
    "when you compare before and after.",
)


@exercise.cases
def cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    def case(title: str, parameters: Arrays, grads: Arrays, rate: float) -> Case:
        return Case(title, parameters, grads, rate, also=[(parameters, grads, rate / 2)])

    if not hidden:
        parameters = {"W1": np.array([[3.0, 4.0]]), "b1": np.array([[5.0]])}
        grads = {"dW1": np.array([[3.5, 1.0]]), "db1": np.array([[1.5]])}
        yield case("the lesson's example", parameters, grads, 0.1)
    for network in networks(rng, hidden)[:-1]:
        grads = backward_propagation(network.AL, network.Y, network.caches)
        rate = round(rng.uniform(0.2, 0.8), 2) if hidden else 0.85
        yield case(network.title, network.parameters, grads, rate)


@exercise.right
def in_place(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    for i in range(len(parameters) // 2):
        parameters["W" + str(i + 1)] -= learning_rate * grads["dW" + str(i + 1)]
        parameters["b" + str(i + 1)] -= learning_rate * grads["db" + str(i + 1)]
    return parameters


@exercise.right
def by_gradient(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    return {key[1:]: parameters[key[1:]] - learning_rate * grads[key] for key in grads}


@exercise.right
def sorted_names(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    return {key: -grads[f"d{key}"] * learning_rate + parameters[key] for key in sorted(parameters)}


@exercise.mistake(
    "the step goes uphill, so the cost would grow.\n"
    "The first assignment added its tuning. A gradient is subtracted.",
    credit=0.5,
)
def uphill(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    return {k: v + learning_rate * grads[f"d{k}"] for k, v in parameters.items()}


@exercise.mistake(
    "the last layer is not updated.\nWhere does your loop stop? `range(a, b)` leaves `b` out.",
    credit=0.5,
)
def last_layer_not_updated(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    for i in range(1, len(parameters) // 2):
        parameters[f"W{i}"] -= learning_rate * grads[f"dW{i}"]
        parameters[f"b{i}"] -= learning_rate * grads[f"db{i}"]
    return parameters


@exercise.mistake(
    "the last layer is missing from the new dictionary.\nDoes your loop reach layer L itself?",
    credit=0.4,
)
def last_layer_dropped(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    names = [f"{kind}{i}" for i in range(1, len(parameters) // 2) for kind in "Wb"]
    return {k: parameters[k] - learning_rate * grads[f"d{k}"] for k in names}


@exercise.mistake(
    "only layer 1 is updated.\nIs `return` indented inside the loop, or is there no loop?",
    credit=0.4,
)
def only_first_layer_updated(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    for i in [1]:
        parameters[f"W{i}"] -= learning_rate * grads[f"dW{i}"]
        parameters[f"b{i}"] -= learning_rate * grads[f"db{i}"]
    return parameters


@exercise.mistake(
    "the weights move, but the biases stay as they were.\nThey learn by the same rule.", credit=0.5
)
def biases_not_updated(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    for i in range(1, len(parameters) // 2 + 1):
        parameters[f"W{i}"] -= learning_rate * grads[f"dW{i}"]
    return parameters


@exercise.mistake(
    "the biases step by their whole gradient.\nThe learning rate applies to them too.", credit=0.7
)
def biases_without_rate(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    for i in range(1, len(parameters) // 2 + 1):
        parameters[f"W{i}"] -= learning_rate * grads[f"dW{i}"]
        parameters[f"b{i}"] -= grads[f"db{i}"]
    return parameters


@exercise.mistake(
    "the step is the same whatever `learning_rate` is.\n"
    "Is the rate left out, or typed in as a number?",
    credit=0.6,
    sign=BY_RULE,
)
def rate_not_used(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    return {k: v - 0.1 * grads[f"d{k}"] for k, v in parameters.items()}


@exercise.mistake(
    "each parameter is replaced by its step, so all that was learned is lost.\n"
    "Start from the old value. (`=-` is not `-=`.)",
    credit=0.3,
)
def step_replaces_value(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    return {k: -learning_rate * grads[f"d{k}"] for k in parameters}


@exercise.mistake(
    "it asks for a layer that the network does not have.\n"
    "`parameters` holds two entries for each layer. How do you count the layers?",
    credit=0.3,
)
def update_count_not_halved(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    for i in range(1, len(parameters) + 1):
        parameters[f"W{i}"] -= learning_rate * grads[f"dW{i}"]
        parameters[f"b{i}"] -= learning_rate * grads[f"db{i}"]
    return parameters


@exercise.mistake(
    "it asks for layer 0, but layers are numbered from 1.\n"
    "Give `range` a start, or loop over the keys.",
    credit=0.3,
    sign=LAYER_ZERO,
)
def update_from_layer_zero(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    for i in range(len(parameters) // 2):
        parameters[f"W{i}"] -= learning_rate * grads[f"dW{i}"]
        parameters[f"b{i}"] -= learning_rate * grads[f"db{i}"]
    return parameters


@exercise.mistake(
    "a float is used where Python needs a whole number.\n"
    "`/` always gives a float, even 4 / 2. Use `//` to count layers.",
    credit=0.4,
    sign=FLOAT_COUNT,
)
def update_count_is_a_float(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    for i in range(1, len(parameters) / 2 + 1):  # type: ignore[call-overload]
        parameters[f"W{i}"] -= learning_rate * grads[f"dW{i}"]
        parameters[f"b{i}"] -= learning_rate * grads[f"db{i}"]
    return parameters


@exercise.mistake(
    "it looks up a key in a dictionary that does not hold it.\n"
    '`parameters` has "W1" and "b1"; `grads` has "dW1" and "db1"; a new dictionary has none '
    "yet.",
    credit=0.3,
    sign=f"KeyError: 'd?[Wb]1'|{MISSPELT_KEY}",
)
def gradient_key_wrong(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    return {k: v - learning_rate * grads[k] for k, v in parameters.items()}


@exercise.mistake(
    "the parameters come back unchanged.\n"
    "Is each new value stored under its key, in the dictionary that you return?",
    credit=0,
)
def step_not_stored(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    for name, values in parameters.items():
        values = values - learning_rate * grads[f"d{name}"]
    return parameters
