"""`forward_propagation`."""

from collections.abc import Iterator
from typing import Any

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .common import FLOAT_COUNT, LAYER_ZERO, MISSPELT_KEY, TUPLE_FOR_ARRAY, Arrays, networks

forward = solved("forward")

exercise = Exercise(
    "forward_propagation",
    rule=rules.output_and_caches,
    hints=[
        "Keep one variable for the current activation. It starts as `X`, and each layer replaces "
        "it. Only the last layer is special.",
        "`parameters` has two entries for each of the L layers. Layers 1 to L - 1 use ReLU and "
        "layer L the sigmoid. Append each cache to a list as you get it.",
        "With `L = len(parameters) // ____`, loop `for l in range(1, ____):` and call\n"
        '`A, cache = forward(____, parameters[f"W{l}"], ____, "relu")`.\n'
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


@exercise.mistake(
    "it asks for a layer that the network does not have.\n"
    "`parameters` holds two entries for each layer. How do you count the layers, and where does "
    "your loop stop?",
    credit=0.3,
)
def layer_count_not_halved(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters)
    for i in range(1, L + 1):
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "it asks for layer 0, but layers are numbered from 1.\n"
    "`range(n)` starts at 0 unless you give it a start.",
    credit=0.3,
    sign=LAYER_ZERO,
)
def starts_at_layer_zero(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(L):
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "a float is used where Python needs a whole number.\n"
    "`/` always gives a float. `//` divides to a whole number.",
    credit=0.4,
    sign=FLOAT_COUNT,
)
def layer_count_is_a_float(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) / 2
    for i in range(1, L + 1):  # type: ignore[call-overload]
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "it asks for a key that `parameters` does not have.\n"
    'The keys are "W1", "b1", "W2" and so on. To put a number in one, write an `f` before the '
    "quotes.",
    credit=0.3,
    sign=MISSPELT_KEY,
)
def key_misspelt(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(1, L + 1):
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters["W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "the last hidden layer is skipped.\n"
    "`range(a, b)` already leaves `b` out. Which layers does your loop visit?",
    credit=0.4,
)
def skips_last_hidden_layer(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in [*range(1, L - 1), L]:
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "the output layer is applied twice: inside the loop with ReLU, and again after it.\n"
    "Stop the loop one layer sooner.",
    credit=0.4,
)
def output_layer_twice(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i, kind in [*((i, "relu") for i in range(1, L + 1)), (L, "sigmoid")]:
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "the hidden layers use the sigmoid.\nOnly the output layer does. The others use ReLU.",
    credit=0.5,
)
def sigmoid_in_hidden_layers(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(1, L + 1):
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], "sigmoid")
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "the output layer uses ReLU, so `AL` is not a probability.\n"
    "The last layer, and only that one, uses the sigmoid.",
    credit=0.5,
)
def relu_in_output_layer(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(1, L + 1):
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], "relu")
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "every layer is given `X`.\n"
    "Only the first one is. Each later layer takes the output of the layer before it.",
    credit=0.3,
)
def features_into_every_layer(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(1, L + 1):
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(X, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "`AL` is right, but the output layer's cache is not in the list.\n"
    "The way back starts with that one.",
    credit=0.6,
)
def last_cache_missing(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(1, L + 1):
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches[:-1]


@exercise.mistake(
    "`AL` is right, but the caches are in the wrong order.\n"
    "Layer 1 comes first, and the output layer last.",
    credit=0.6,
)
def caches_reversed(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(1, L + 1):
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches[::-1]


@exercise.mistake(
    "it returns `AL` alone.\nCollect each layer's cache in a list, and return that too.", credit=0.5
)
def no_caches(X: Array, parameters: Arrays) -> Any:
    A, L = X, len(parameters) // 2
    for i in range(1, L + 1):
        kind = "sigmoid" if i == L else "relu"
        A, _ = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
    return A


@exercise.mistake(
    "it handles exactly two layers.\n"
    "Count the layers in `parameters`, and loop, so that any depth works.",
    credit=0.4,
)
def always_two_layers(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], 2
    for i in range(1, L + 1):
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches


@exercise.mistake(
    "a layer is given a tuple as its input.\n"
    "`forward` returns two things: the activation for the next layer, and a cache for the list.",
    credit=0.3,
    sign=TUPLE_FOR_ARRAY,
)
def layer_pair_not_unpacked(X: Array, parameters: Arrays) -> Any:
    A, L = X, len(parameters) // 2
    for i in range(1, L + 1):
        A = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], "sigmoid" if i == L else "relu")
    return A
