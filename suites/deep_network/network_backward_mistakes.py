"""`backward_propagation`: its known mistakes."""

from typing import Any

from autograder.declare import Array, solved

from .network_backward import exercise, linear_activation_backward

linear_backward_function = solved("linear_backward_function")


@exercise.mistake(
    "every hidden layer is given the gradient that left the output layer. That is right only "
    "for the layer just below it.\n"
    "Each round of the loop must hand its `dA_prev` to the next.",
    credit=0.5,
)
def top_gradient_reused(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, 0, -1):
        _, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the hidden layers are visited from the first upwards.\n"
    "A layer needs the gradient from the one above it, so count down.",
    credit=0.4,
)
def hidden_layers_upwards(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(1, L):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the caches are read in the wrong order: the output layer gets the first one.\n"
    "The list begins with layer 1, so the way back begins at its end.",
    credit=0.3,
)
def caches_in_wrong_order(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[0][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[L - i], "relu")
    return g


@exercise.mistake(
    "each hidden layer gets the cache of the layer above it.\n"
    "Layers count from 1 and a list from 0. Where in the list is layer 1?",
    credit=0.4,
)
def cache_of_layer_above(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i], "relu")
    return g


@exercise.mistake(
    "layer 1 gets no gradients.\nA `range` leaves its stop out, also when it counts down.",
    credit=0.5,
)
def first_layer_left_out(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, 1, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the gradients are right, but numbered from 0.\n"
    "They must match the parameters, which start at `W1`.",
    credit=0.6,
)
def keys_from_zero(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L - 1}"], g[f"db{L - 1}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i - 1}"], g[f"db{i - 1}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the gradients are right, but stored under the parameters' own names.\n"
    'The gradient of "W1" goes under "dW1".',
    credit=0.7,
)
def keys_without_d(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"W{L}"], g[f"b{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"W{i}"], g[f"b{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "it counts half of the layers.\n"
    "`parameters` has two entries for each layer, but `caches` has one.",
    credit=0.4,
)
def layer_count_halved(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches) // 2, {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the hidden layers go back through the sigmoid.\nOn the way forward they used ReLU.", credit=0.5
)
def sigmoid_slope_in_hidden_layers(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "sigmoid")
    return g


@exercise.mistake(
    "the output layer goes back through ReLU.\nOn the way forward it used the sigmoid.", credit=0.5
)
def relu_slope_in_output_layer(AL: Array, Y: Array, caches: Any) -> Any:
    g, dA = {}, (1 - Y) / (1 - AL) - Y / AL
    for i in range(len(caches), 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "every gradient has the opposite sign.\n"
    "The first assignment took labels minus outputs and added. Here the gradient points uphill, "
    "and the update subtracts it.",
    credit=0.6,
)
def downhill_gradient(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(Y - AL, caches[-1][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the shortcut is sent back through the sigmoid, so that slope counts twice.\n"
    "Output minus label is `dZ` already. It goes straight to the linear step.",
    credit=0.5,
)
def shortcut_through_sigmoid(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_activation_backward(AL - Y, caches[-1], "sigmoid")
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the first gradient has the wrong sign for benign samples.\n"
    "Compare the sign between its two fractions with the lesson's.",
    credit=0.5,
)
def sign_slip_in_first_gradient(AL: Array, Y: Array, caches: Any) -> Any:
    g, dA = {}, -(Y / AL + (1 - Y) / (1 - AL))
    for i in range(len(caches), 0, -1):
        kind = "sigmoid" if i == len(caches) else "relu"
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], kind)
    return g


@exercise.mistake(
    "every gradient is m times too small, where m is the number of samples.\n"
    "`linear_backward_function` averages already, so do not divide here.",
    credit=0.6,
)
def averaged_again(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function((AL - Y) / Y.size, caches[-1][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "it reads past the end of `caches`.\n"
    "Layers count from 1 and a list from 0, so the last layer's cache is not `caches[L]`.",
    credit=0.3,
    sign="IndexError: list index out of range",
)
def cache_past_the_end(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[L][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "two things arrived where three were expected.\n"
    "A layer's cache is a pair, and `linear_backward_function` wants only its first part.",
    credit=0.5,
    sign=r"not enough values to unpack \(expected 3, got 2\)",
)
def shortcut_with_whole_cache(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "only the output layer gets gradients.\n"
    "Does your loop run at all? To count down, `range` needs a step of -1.",
    credit=0.4,
)
def loop_never_runs(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, 0):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the loop visits the output layer again.\nThat one is done already, so begin one layer lower.",
    credit=0.5,
)
def output_layer_visited_twice(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the loop goes on to a layer 0, and Python reads `caches[-1]` as the last cache.\n"
    "Stop after layer 1.",
    credit=0.5,
)
def goes_below_layer_one(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, g[f"dW{L}"], g[f"db{L}"] = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, -1, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g


@exercise.mistake(
    "the output layer's own gradients are not in the dictionary.\n"
    "Store them before the loop begins.",
    credit=0.6,
)
def output_layer_not_stored(AL: Array, Y: Array, caches: Any) -> Any:
    L, g = len(caches), {}
    dA, _, _ = linear_backward_function(AL - Y, caches[-1][0])
    for i in range(L - 1, 0, -1):
        dA, g[f"dW{i}"], g[f"db{i}"] = linear_activation_backward(dA, caches[i - 1], "relu")
    return g
