"""`predict`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng, solved

from .common import Arrays, forward_propagation, networks

sigmoid, standardize = solved("sigmoid"), solved("standardize")

exercise = Exercise(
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


@exercise.cases
def cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    for network in networks(rng, hidden)[:-1]:
        yield Case(network.title, network.X, network.parameters)


@exercise.right
def indexed(X: Array, parameters: Arrays) -> Any:
    return forward_propagation(X, parameters)[0].reshape(1, -1)


@exercise.right
def written_out(X: Array, parameters: Arrays) -> Any:
    for i in range(1, len(parameters) // 2 + 1):
        Z = parameters[f"W{i}"] @ X + parameters[f"b{i}"]
        X = np.maximum(Z, 0)
    return sigmoid(Z)[0]


@exercise.mistake(
    "it returns classes, 0 or 1, as in the first assignment.\n"
    "This time return the probabilities: the threshold is chosen later.",
    credit=0.6,
)
def classes_for_probabilities(X: Array, parameters: Arrays) -> Any:
    return forward_propagation(X, parameters)[0] > 0.5


@exercise.mistake(
    "it returns the caches as well.\n"
    "`forward_propagation` gives two things, and only the first is wanted.",
    credit=0.6,
)
def caches_returned_too(X: Array, parameters: Arrays) -> Any:
    return forward_propagation(X, parameters)


@exercise.mistake(
    "the probabilities are right, but have shape (m,).\n"
    "Leave them as one row, of shape (1, m), like the labels.",
    credit=0.8,
)
def flat_probabilities(X: Array, parameters: Arrays) -> Any:
    return forward_propagation(X, parameters)[0][0]


@exercise.mistake(
    "the probabilities are right, but stand in a column.\n"
    "Samples are columns here, so the result is one row.",
    credit=0.7,
)
def column_of_probabilities(X: Array, parameters: Arrays) -> Any:
    return forward_propagation(X, parameters)[0].T


@exercise.mistake(
    "the sigmoid is applied once more, so every result is above 0.5.\n"
    "The output layer has made probabilities already.",
    credit=0.4,
)
def sigmoid_once_more(X: Array, parameters: Arrays) -> Any:
    return sigmoid(forward_propagation(X, parameters)[0])[0]


@exercise.mistake(
    "it standardises `X` by that batch's own statistics.\n"
    "`X` comes scaled already, so use it as it is.",
    credit=0.4,
)
def standardises_again(X: Array, parameters: Arrays) -> Any:
    return forward_propagation(standardize(X, X)[0], parameters)[0]
