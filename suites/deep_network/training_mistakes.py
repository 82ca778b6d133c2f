"""`NN_model`: its known mistakes. Rules name them, so the order of random draws cannot matter."""

from typing import Any

import numpy as np

from autograder.declare import Array, Rng

from .common import BY_RULE, TUPLE_FOR_ARRAY, forward_propagation
from .training import (
    backward_propagation,
    cost_function,
    exercise,
    initialize_parameters,
    update_parameters,
)


@exercise.mistake(
    "every iteration starts from new random weights, so nothing that is learned is kept.\n"
    "Initialise once, before the loop.",
    credit=0.3,
    sign=BY_RULE,
)
def starts_afresh_each_time(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    costs = []
    for _ in range(n):
        parameters = initialize_parameters(dims, rng)
        AL, caches = forward_propagation(X, parameters)
        costs.append(cost_function(AL, Y))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters, costs


@exercise.mistake(
    "the cost never changes, because the next iteration does not use updated parameters.\n"
    "`update_parameters` returns the new ones. Do you call it in the loop, and keep what it "
    "returns?",
    credit=0.4,
    sign=BY_RULE,
)
def update_thrown_away(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims, rng), []
    for _ in range(n):
        AL, caches = forward_propagation(X, parameters)
        costs.append(cost_function(AL, Y))
        update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters, costs


@exercise.mistake(
    "the parameters move, but the cost never changes.\n"
    "After each step the old outputs are out of date. Are the forward pass and the update both "
    "inside the loop?",
    credit=0.35,
    sign=BY_RULE,
)
def forward_outside_loop(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims, rng), []
    AL, caches = forward_propagation(X, parameters)
    for _ in range(n):
        costs.append(cost_function(AL, Y))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters, costs


@exercise.mistake(
    "it learns at the same pace whatever `learning_rate` is.\n"
    "Is a number typed in where that argument belongs?",
    credit=0.7,
    sign=BY_RULE,
)
def typed_rate(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims, rng), []
    for _ in range(n):
        AL, caches = forward_propagation(X, parameters)
        costs.append(cost_function(AL, Y))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), 0.005)
    return parameters, costs


@exercise.mistake(
    "there are far more costs than `num_iterations` asks for.\n"
    "Is a number typed in where that argument belongs?",
    credit=0.7,
    sign=BY_RULE,
)
def typed_iterations(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims, rng), []
    for _ in range(300):
        AL, caches = forward_propagation(X, parameters)
        costs.append(cost_function(AL, Y))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters, costs


@exercise.mistake(
    "the number of costs is one off `num_iterations`.\n"
    "Look at where your `range` starts and stops, and record one cost in each round.",
    credit=0.7,
    sign=BY_RULE,
)
def iterations_off_by_one(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims, rng), []
    for _ in range(1, n):
        AL, caches = forward_propagation(X, parameters)
        costs.append(cost_function(AL, Y))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters, costs


@exercise.mistake(
    "there should be one cost for each iteration, and there are fewer.\n"
    "Append in every round, not only now and then. And is `return` outside the loop?",
    credit=0.5,
    sign=BY_RULE,
)
def too_few_costs(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims, rng), []
    for i in range(n):
        AL, caches = forward_propagation(X, parameters)
        if i % 100 == 0:
            costs.append(cost_function(AL, Y))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters, costs


@exercise.mistake(
    "the training is right, but `costs` does not hold its costs.\n"
    "Record what `cost_function` gives for that iteration's outputs, and mind the order of its "
    "arguments.",
    credit=0.6,
    sign=BY_RULE,
)
def records_another_number(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims, rng), []
    for _ in range(n):
        AL, caches = forward_propagation(X, parameters)
        costs.append(cost_function(Y, AL))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters, costs


@exercise.mistake(
    "the two results are the wrong way round.\nThe parameters come first, then the costs.",
    credit=0.7,
    sign=BY_RULE,
)
def costs_returned_first(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims, rng), []
    for _ in range(n):
        AL, caches = forward_propagation(X, parameters)
        costs.append(cost_function(AL, Y))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return costs, parameters


@exercise.mistake(
    "the first weights are the same whichever `rng` is given.\n"
    "Hand that argument on, and do not make a generator of your own.",
    credit=0.7,
    sign=BY_RULE,
)
def own_generator(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims, np.random.default_rng(1)), []
    for _ in range(n):
        AL, caches = forward_propagation(X, parameters)
        costs.append(cost_function(AL, Y))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters, costs


@exercise.mistake(
    "one of your functions is called with an argument missing.\n"
    "The error below names it. `NN_model` is given everything that its helpers need.",
    credit=0.3,
    sign=r"TypeError: \w+\(\) missing \d required positional",
)
def argument_left_out(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters, costs = initialize_parameters(dims), []
    for _ in range(n):
        AL, caches = forward_propagation(X, parameters)
        costs.append(cost_function(AL, Y))
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters, costs


@exercise.mistake(
    "an array of whole numbers is updated in place, and cannot hold the result.\n"
    "Do your biases start as integers? `np.zeros` makes floats.",
    credit=0.7,
    sign="Cannot cast ufunc",
)
def whole_number_biases(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters = initialize_parameters(dims, rng)
    parameters["b1"] = np.array([[0]] * dims[1])
    AL, caches = forward_propagation(X, parameters)
    parameters["b1"] -= rate * backward_propagation(AL, Y, caches)["db1"]


@exercise.mistake(
    "the update looks for a parameter to go with one of your `dA` gradients, and there is none.\n"
    "Let it loop over the keys of `parameters`, not those of `grads`.",
    credit=0.7,
    sign=r"KeyError: 'A\d+'",
)
def update_trips_on_da(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters = initialize_parameters(dims, rng)
    AL, caches = forward_propagation(X, parameters)
    grads = {"dA1": AL - Y, **backward_propagation(AL, Y, caches)}
    return {key[1:]: parameters[key[1:]] - rate * grads[key] for key in grads}


@exercise.mistake(
    "it returns the parameters alone.\nKeep a list of the costs, and return that too.",
    credit=0.5,
    sign=BY_RULE,
)
def no_costs(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters = initialize_parameters(dims, rng)
    for _ in range(n):
        AL, caches = forward_propagation(X, parameters)
        parameters = update_parameters(parameters, backward_propagation(AL, Y, caches), rate)
    return parameters


@exercise.mistake(
    "a tuple arrived where the outputs `AL` belong.\n"
    "`forward_propagation` returns two things: catch both.",
    credit=0.3,
    sign=TUPLE_FOR_ARRAY,
)
def outputs_not_unpacked(X: Array, Y: Array, dims: Any, rate: float, n: int, rng: Rng) -> Any:
    parameters = initialize_parameters(dims, rng)
    return parameters, [cost_function(forward_propagation(X, parameters), Y)]
