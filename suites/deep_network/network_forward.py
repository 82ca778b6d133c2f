"""`forward_propagation`: its cases and right answers."""

from collections.abc import Iterator
from typing import Any

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .common import Arrays, networks

forward = solved("forward")

exercise = Exercise(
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


@exercise.cases
def cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    for network in networks(rng, hidden):
        yield Case(network.title, network.X, network.parameters)


@exercise.right
def output_layer_after_loop(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], int(len(parameters) / 2)
    for i in range(1, L):
        A, cache = forward(A, parameters["W" + str(i)], parameters["b" + str(i)], "relu")
        caches.append(cache)
    AL, cache = forward(A, parameters["W" + str(L)], parameters["b" + str(L)], "sigmoid")
    return AL, (*caches, cache)


@exercise.right
def until_keys_run_out(X: Array, parameters: Arrays) -> Any:
    caches, i = [], 1
    while f"W{i}" in parameters:
        kind = "relu" if f"W{i + 1}" in parameters else "sigmoid"
        X, cache = forward(X, parameters[f"W{i}"], parameters[f"b{i}"], activation=kind)
        caches += [cache]
        i += 1
    return X, caches
