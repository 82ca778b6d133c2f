"""`forward`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .common import (
    NEITHER_BRANCH,
    TUPLE_FOR_ARRAY,
    layer,
    widest_layer,
)

sigmoid, relu, linear_activation = map(solved, ["sigmoid", "relu", "linear_activation"])


exercise = Exercise(
    "forward",
    rule=rules.activation_and_cache,
    hints=[
        "There is no new mathematics here. Call your linear step, and hand its scores to the "
        "activation that was asked for.",
        "Each of your functions returns two things, so catch both: `first, second = f(...)`. "
        'Choose the activation with `if activation == "relu":`.',
        "`Z, linear_cache = linear_activation(____, W, b)`, then in each branch "
        "`A, Z = ____(Z)`, and last `return A, (____, ____)`.",
    ],
    explanation="The linear step is the same for both activations, so it comes once, before the "
    "`if`. The cache pairs what each of the two steps will need on the way back.",
)


@exercise.cases
def cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    for activation in ("relu", "sigmoid"):
        sizes = (5, 4, 7) if hidden else (3, 2, 4)
        yield Case(f"a {activation} layer", *layer(rng, *sizes), activation)
        yield Case(f"one {activation} unit", *layer(rng, 1, 3, 6 if hidden else 5), activation)
        if not hidden:
            yield Case(f"a wide {activation} layer", *widest_layer(rng), activation)


@exercise.right
def looked_up(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return {"relu": relu, "sigmoid": sigmoid}[activation](Z)[0], (linear_cache, Z)


@exercise.right
def written_out(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z = W.dot(A_prev) + b
    return (Z.clip(0) if activation == "relu" else 1 / (1 + np.exp(-Z))), [[A_prev, W, b], Z]


@exercise.mistake(
    'it applies ReLU even when `activation` is "sigmoid".\nLook at your `if`.', credit=0.4
)
def always_relu(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return relu(Z)[0], (linear_cache, Z)


@exercise.mistake(
    'it applies the sigmoid even when `activation` is "relu".\n'
    "Look at your `if`: the name comes as text, in lower case.",
    credit=0.4,
)
def always_sigmoid(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return sigmoid(Z)[0], (linear_cache, Z)


@exercise.mistake("each name gets the other activation.\nSwap the two branches.", credit=0.5)
def branches_swapped(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (sigmoid if activation == "relu" else relu)(Z)[0], (linear_cache, Z)


@exercise.mistake(
    "`A` is right, but the cache is in the wrong order.\nThe linear cache comes first, then `Z`.",
    credit=0.7,
)
def cache_reversed(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(Z)[0], (Z, linear_cache)


@exercise.mistake(
    "the cache holds the activation where the scores `Z` belong.\n"
    "The way back needs the slope at `Z`, from before the activation.",
    credit=0.6,
)
def caches_activation(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    A, _ = (relu if activation == "relu" else sigmoid)(Z)
    return A, (linear_cache, A)


@exercise.mistake("the cache is only the linear one.\nPair it with the scores `Z`.", credit=0.6)
def linear_cache_alone(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(Z)[0], linear_cache


@exercise.mistake(
    "your `A` is a pair, not an array.\n`relu` and `sigmoid` return two things: catch both.",
    credit=0.6,
)
def pair_not_unpacked(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(Z), (linear_cache, Z)


@exercise.mistake(
    "the activation is applied to the layer's input.\nIt belongs after the linear step, on `Z`."
)
def activates_input(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(A_prev)[0], (linear_cache, Z)


@exercise.mistake(
    "a variable is used before any line has set it.\n"
    "Did you write `A` for the input, which is `A_prev` here? Or did neither branch of your `if` "
    'run? Compare `activation` with "relu" or "sigmoid", in quotes, using `==`.',
    sign=NEITHER_BRANCH,
)
def no_branch_taken(A_prev: Array, W: Array, b: Array, activation: Any) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    if activation == relu:
        A, Z = relu(Z)
    elif activation == sigmoid:
        A, Z = sigmoid(Z)
    return A, (linear_cache, Z)


@exercise.mistake(
    "text is called as if it were a function.\n"
    "`activation` is only a name. Use it in an `if` to choose which function to call.",
    sign=r"'str' object is not callable",
)
def calls_the_name(A_prev: Array, W: Array, b: Array, activation: Any) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return activation(Z)[0], (linear_cache, Z)


@exercise.mistake(
    "a tuple arrived where the array `Z` belongs.\n"
    "`linear_activation` returns two things: catch both, and activate only the first.",
    credit=0.4,
    sign=TUPLE_FOR_ARRAY,
)
def linear_pair_not_unpacked(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(Z)


@exercise.mistake(
    "it returns three things, and should return two.\nBrackets make one cache of the last two.",
    credit=0.7,
)
def cache_not_a_pair(A_prev: Array, W: Array, b: Array, activation: str) -> Any:
    Z, linear_cache = linear_activation(A_prev, W, b)
    return (relu if activation == "relu" else sigmoid)(Z)[0], linear_cache, Z
