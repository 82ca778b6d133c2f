"""`forward_propagation`: its known mistakes."""

from typing import Any

from autograder.declare import Array

from .common import (
    FLOAT_COUNT,
    LAYER_ZERO,
    MISSPELT_KEY,
    TUPLE_FOR_ARRAY,
    Arrays,
)
from .network_forward import exercise, forward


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
    "every hidden layer is given `X`.\n"
    "Only the first one is. Each round of the loop must hand its activation to the next.",
    credit=0.3,
)
def features_into_hidden_layers(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(1, L):
        A, cache = forward(X, parameters[f"W{i}"], parameters[f"b{i}"], "relu")
        caches.append(cache)
    A, cache = forward(A, parameters[f"W{L}"], parameters[f"b{L}"], "sigmoid")
    return A, [*caches, cache]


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


@exercise.mistake(
    "`AL` is right, but the list has two entries for each layer.\n"
    "`+=` and `extend` take a cache apart. `append` adds it whole.",
    credit=0.7,
)
def caches_taken_apart(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(1, L + 1):
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.extend(cache)
    return A, caches


@exercise.mistake(
    "it stops before the output layer.\n`range(a, b)` leaves `b` out. Where is layer L applied?",
    credit=0.4,
)
def stops_before_output_layer(X: Array, parameters: Arrays) -> Any:
    A, caches, L = X, [], len(parameters) // 2
    for i in range(1, L):
        kind = "sigmoid" if i == L else "relu"
        A, cache = forward(A, parameters[f"W{i}"], parameters[f"b{i}"], kind)
        caches.append(cache)
    return A, caches
