"""`linear_activation_backward`."""

from collections.abc import Iterator
from typing import Any

from autograder.declare import Array, Case, Exercise, Rng, solved

from . import rules
from .common import NEITHER_BRANCH, TUPLE_FOR_ARRAY, layer, scores, widest, widest_layer

forward, linear_backward_function = solved("forward"), solved("linear_backward_function")
sigmoid_backward, relu_backward = solved("sigmoid_backward"), solved("relu_backward")

exercise = Exercise(
    "linear_activation_backward",
    rule=rules.three_gradients,
    hints=[
        "Undo `forward` in the opposite order: back through the activation first, then back "
        "through the linear step.",
        "The cache is a pair. Its `Z` goes to the activation's backward function, which gives "
        "`dZ`. Its linear cache goes, with that `dZ`, to `linear_backward_function`.",
        "`linear_cache, Z = cache`, then in each branch of an `if`, `dZ = ____(dA, Z)`, and last "
        "`return linear_backward_function(____, ____)`.",
    ],
    explanation="It mirrors `forward`: the branch comes first and the shared linear step last. "
    "`linear_backward_function` already returns the three gradients in the right order.",
)


@exercise.cases
def cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    sizes = {"a {} layer": (5, 4, 7) if hidden else (3, 2, 4), "one {} unit": (1, 3, 5 + hidden)}
    for activation in ("relu", "sigmoid"):
        for title, size in sizes.items():
            A, cache = forward(*layer(rng, *size), activation)
            yield Case(title.format(activation), scores(rng, A.shape), cache, activation)
        if not hidden:
            A, cache = forward(*widest_layer(rng), activation)
            yield Case(f"a wide {activation} layer", widest(rng, A.shape, 6), cache, activation)


@exercise.right
def looked_up(dA: Array, cache: Any, activation: str) -> Any:
    back = {"relu": relu_backward, "sigmoid": sigmoid_backward}[activation]
    return linear_backward_function(back(dA, cache[1]), cache[0])


@exercise.right
def written_out(dA: Array, cache: Any, activation: str) -> Any:
    (A, W, _), Z = cache
    dZ = dA * (Z >= 0) if activation == "relu" else sigmoid_backward(dA, Z)
    return W.T @ dZ, dZ @ A.T / A.shape[1], dZ.mean(axis=1, keepdims=True)


@exercise.mistake(
    'it goes back through ReLU even when `activation` is "sigmoid".\nLook at your `if`.', credit=0.4
)
def always_relu_backward(dA: Array, cache: Any, activation: str) -> Any:
    return linear_backward_function(relu_backward(dA, cache[1]), cache[0])


@exercise.mistake(
    'it goes back through the sigmoid even when `activation` is "relu".\n'
    "Look at your `if`: the name comes as text, in lower case.",
    credit=0.4,
)
def always_sigmoid_backward(dA: Array, cache: Any, activation: str) -> Any:
    return linear_backward_function(sigmoid_backward(dA, cache[1]), cache[0])


@exercise.mistake(
    "each name gets the other activation's slope.\nSwap the two branches.", credit=0.5
)
def backward_branches_swapped(dA: Array, cache: Any, activation: str) -> Any:
    linear_cache, Z = cache
    back = relu_backward if activation == "sigmoid" else sigmoid_backward
    return linear_backward_function(back(dA, Z), linear_cache)


@exercise.mistake(
    "the linear step is given `dA`, so the activation's slope is left out.\nHand it `dZ`.",
    credit=0.3,
)
def activation_skipped(dA: Array, cache: Any, activation: str) -> Any:
    return linear_backward_function(dA, cache[0])


@exercise.mistake(
    "the activation's backward function gets its arguments the wrong way round.\n"
    "The gradient comes first, then the scores.",
    credit=0.5,
)
def arguments_swapped(dA: Array, cache: Any, activation: str) -> Any:
    linear_cache, Z = cache
    back = relu_backward if activation == "relu" else sigmoid_backward
    return linear_backward_function(back(Z, dA), linear_cache)


@exercise.mistake(
    "it returns `dZ`, which is only half way.\nGo on through the linear step.", credit=0.4
)
def stops_at_dz(dA: Array, cache: Any, activation: str) -> Any:
    back = relu_backward if activation == "relu" else sigmoid_backward
    return back(dA, cache[1])


@exercise.mistake(
    "two things arrived where three were expected.\n"
    "The cache is a pair, and the linear step wants only its first part, `(A_prev, W, b)`.",
    credit=0.5,
    sign=r"not enough values to unpack \(expected 3, got 2\)",
)
def whole_cache_passed_on(dA: Array, cache: Any, activation: str) -> Any:
    _, Z = cache
    back = relu_backward if activation == "relu" else sigmoid_backward
    return linear_backward_function(back(dA, Z), cache)


@exercise.mistake(
    "a tuple arrived where the array `Z` belongs.\n"
    "The cache is a pair: the linear cache first, and `Z` second.",
    credit=0.4,
    sign=TUPLE_FOR_ARRAY,
)
def tuple_in_place_of_z(dA: Array, cache: Any, activation: str) -> Any:
    Z, linear_cache = cache
    back = relu_backward if activation == "relu" else sigmoid_backward
    return linear_backward_function(back(dA, Z), linear_cache)


@exercise.mistake(
    "a variable is used that no line has set. Did neither branch of your `if` run?\n"
    'The names are exactly "relu" and "sigmoid", in lower case.',
    sign=NEITHER_BRANCH,
)
def no_backward_branch_taken(dA: Array, cache: Any, activation: str) -> Any:
    if activation == "ReLU":
        dZ = relu_backward(dA, cache[1])
    elif activation == "Sigmoid":
        dZ = sigmoid_backward(dA, cache[1])
    return linear_backward_function(dZ, cache[0])
