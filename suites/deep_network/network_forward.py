"""The whole network, forwards: `forward_propagation` and `predict`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .common import Arrays, forward_propagation, networks

forward, sigmoid = solved("forward"), solved("sigmoid")

forward_pass = Exercise(
    "forward_propagation",
    rule=rules.output_and_caches,
    hints=[
        "Keep one variable for the current activation. It starts as `X`, and each layer replaces "
        "it. Only the last layer is special.",
        "`parameters` has two entries for each of the L layers. Layers 1 to L - 1 use ReLU and "
        "layer L the sigmoid. Append each cache to a list as you get it.",
        "With `L = len(parameters) // ____`, loop `for k in range(1, ____):` and call\n"
        '`A, cache = forward(____, parameters[f"W{k}"], ____, "relu")`.\n'
        "One more call after the loop makes `AL`.",
    ],
    explanation="One loop serves every layer, and only the activation's name changes for the "
    "last. Because `A` is overwritten each time, every layer gets the output of the one before. "
    "A network with no hidden layer needs no special case.",
)


@forward_pass.cases
def forward_pass_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    for network in networks(rng, hidden):
        yield Case(network.title, network.X, network.parameters)


@forward_pass.right
def output_layer_after_loop(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], int(len(parameters) / 2)
    for i in range(1, L):
        A, cache = forward(A, parameters["W" + str(i)], parameters["b" + str(i)], "relu")
        caches.append(cache)
    AL, cache = forward(A, parameters["W" + str(L)], parameters["b" + str(L)], "sigmoid")
    return AL, (*caches, cache)


@forward_pass.right
def until_keys_run_out(X: Array, parameters: Arrays) -> Any:
    caches, i = [], 1
    while f"W{i}" in parameters:
        kind = "relu" if f"W{i + 1}" in parameters else "sigmoid"
        X, cache = forward(X, parameters[f"W{i}"], parameters[f"b{i}"], activation=kind)
        caches += [cache]
        i += 1
    return X, caches


says = (
    "it asks for a layer that the network does not have.\n"
    "`parameters` holds two entries for each layer. How do you count the layers, and where does "
    "your loop stop?"
)
forward_pass.edit("layer_count_not_halved", {" // 2": ""}, says)

says = (
    "it handles exactly two layers.\n"
    "Count the layers in `parameters`, and loop, so that any depth works."
)
forward_pass.edit("always_two_layers", {"len(parameters) // 2": "2"}, says, 0.35)

says = "the hidden layers use the sigmoid.\nOnly the output layer does. The others use ReLU."
forward_pass.edit("sigmoid_in_hidden_layers", {'"relu"': '"sigmoid"'}, says)
says = (
    "the output layer uses ReLU too.\nIt needs the sigmoid. Does your code single that layer out?"
)
forward_pass.edit("relu_in_output_layer", {'"sigmoid"': '"relu"'}, says)

says = "the output layer's cache is not in the list.\nThe way back starts with that one."
forward_pass.edit("last_cache_missing", {"return A, caches": "return A, caches[:-1]"}, says, 0.7)
forward_pass.edit(
    "layer_pair_not_unpacked",
    {"A, cache =": "A =", "append(cache)": "append(A)"},
    "what `forward` returns is used as if it were the activation alone.\n"
    "It returns two things: the activation for the next layer, and a cache for the list.",
    credit=0.5,
)


prediction = Exercise(
    "predict",
    hints=[
        "To predict is to go forwards, with no learning afterwards.",
        "One of your functions already returns these probabilities, with something else that "
        "only training needs.",
        "`AL, _ = ____(X, parameters)`, and return it as it is.",
    ],
    explanation="The caches serve only the way back, so they are dropped. Returning probabilities "
    "leaves the threshold to whoever knows what each kind of error costs.",
)


@prediction.cases
def prediction_cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    for network in networks(rng, hidden)[:-1]:
        yield Case(network.title, network.X, network.parameters)


@prediction.right
def indexed(X: Array, parameters: Arrays) -> Any:
    return forward_propagation(X, parameters)[0].reshape(1, -1)


@prediction.right
def written_out(X: Array, parameters: Arrays) -> Any:
    for i in range(1, len(parameters) // 2 + 1):
        Z = parameters[f"W{i}"] @ X + parameters[f"b{i}"]
        X = np.maximum(Z, 0)
    return sigmoid(Z)[0]


says = (
    "the sigmoid is applied once more, so every result is above 0.5.\n"
    "The output layer has made probabilities already."
)
prediction.edit("sigmoid_once_more", {"return AL": "return sigmoid(AL)[0]"}, says, 0.5)
prediction.edit(
    "standardises_again",
    {"propagation(X,": "propagation(standardize(X, X)[0],"},
    "it standardises `X` by that batch's own statistics.\n"
    "`X` comes scaled already, so use it as it is.",
    credit=0.5,
)
