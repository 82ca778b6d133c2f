"""`update_parameters`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Case, Exercise, Rng, solved

from . import rules
from .common import Arrays, networks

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


says = (
    "the step goes uphill, so the cost would grow.\n"
    "The first assignment added its tuning. A gradient is subtracted."
)
exercise.edit("uphill", {"] - ": "] + "}, says)
exercise.edit(
    "update_not_stored",
    {"= {}": "= dict(parameters)", "updated[name] =": "value ="},
    "the parameters are returned unchanged.\n"
    "Is each new value stored under its key, in the dictionary that you return?",
    credit=0.4,
)
exercise.edit(
    "only_first_layer_updated",
    {"= {}": "= dict(parameters)", "in parameters": 'in ["W1", "b1"]'},
    "only layer 1 is updated.\nIs `return` indented inside the loop, or is there no loop?",
    credit=0.5,
)
exercise.edit(
    "biases_without_rate",
    {"learning_rate *": '(learning_rate if "W" in name else 1) *'},
    "the biases step by their whole gradient.\nThe learning rate applies to them too.",
    credit=0.7,
)

says = (
    "the step is the same whatever `learning_rate` is.\n"
    "Is the rate left out, or typed in as a number?"
)
exercise.edit("rate_not_used", {"learning_rate *": "0.1 *"}, says)

says = (
    "each parameter is replaced by its step, so all that was learned is lost.\n"
    "Start from the old value. (`=-` is not `-=`.)"
)
exercise.edit("step_replaces_value", {"parameters[name] - ": "-"}, says, 0.45)
exercise.edit(
    "update_count_not_halved",
    {"in parameters": 'in [f"W{n + 1}" for n in range(len(parameters))]'},
    "it asks for a layer that the network does not have.\n"
    "`parameters` holds two entries for each layer. How do you count the layers?",
)

says = (
    "it looks up a key in a dictionary that does not hold it.\n"
    '`parameters` has "W1" and "b1"; `grads` has "dW1" and "db1"; a new dictionary has none yet.'
)
exercise.edit("gradient_key_wrong", {'"d" + ': ""}, says)


# As an edit, this would also be named for the biases of an answer that updates nothing.
@exercise.mistake(
    "the weights move, but the biases stay as they were.\nThey learn by the same rule.", credit=0.5
)
def biases_not_updated(parameters: Arrays, grads: Arrays, learning_rate: float) -> Any:
    return {k: v - learning_rate * grads[f"d{k}"] if "W" in k else v for k, v in parameters.items()}
