"""`standardize`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.checker.toolkit.arrays import spanning
from autograder.declare import Array, Case, Exercise, Rng

from . import rules
from .common import WIDEST

exercise = Exercise(
    "standardize",
    rule=rules.both_sets,
    hints=[
        "Measure once, on the training set: a mean and a spread for each feature. Then put both "
        "sets through the same two steps with those same numbers.",
        "A feature is a row, so average along each row. The means should have shape "
        "(features, 1), which NumPy can subtract from a set with any number of samples.",
        "`mean = X_train.mean(axis=____, keepdims=True)`, and the same with `.std`. Each result "
        "is `(____ - mean) / ____`.",
    ],
    explanation="Both statistics are taken before anything is scaled, and from the training set "
    "alone. `keepdims=True` leaves them as columns, which NumPy stretches across the samples of "
    "either set.",
)


@exercise.cases
def cases(rng: Rng, hidden: bool) -> Iterator[Case]:
    if not hidden:
        X_train, X_test = np.array([[1.0, 3.0], [100.0, 300.0]]), np.array([[4.0], [200.0]])
        yield Case("the lesson's example", X_train, X_test)
    sizes = {
        "features of very different sizes": (5, 12, 7) if hidden else (3, 6, 4),
        "a larger training set": (3, 40, 2) if hidden else (2, 15, 3),
        "as many features as samples": (5, 5, 5) if hidden else (4, 4, 4),
    }
    for title, (features, train, test) in sizes.items():
        scale = np.geomspace(0.5, 300, features)[:, None]
        X_train, X_test = (rng.uniform(1, 5, (features, m)) * scale for m in (train, test))
        yield Case(title, X_train.round(3), (X_test + scale).round(3))
    if not hidden:
        scale = np.geomspace(0.5, 600, 6)[:, None]
        yield Case(WIDEST, spanning(rng, (6, 42), 5) * scale, spanning(rng, (6, 8), 90) * scale)


@exercise.right
def with_scikit_learn(X_train: Array, X_test: Array) -> Any:
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler().fit(X_train.T)
    return scaler.transform(X_train.T).T, scaler.transform(X_test.T).T


@exercise.right
def sample_spread_padded(X_train: Array, X_test: Array) -> Any:
    mean, spread = X_train.mean(axis=1), X_train.std(axis=1, ddof=1) + 1e-8
    return [((X.T - mean) / spread).T for X in (X_train, X_test)]


@exercise.right
def row_by_row_in_place(X_train: Array, X_test: Array) -> Any:
    for i in range(len(X_train)):
        mean, spread = np.mean(X_train[i]), np.std(X_train[i])
        X_train[i], X_test[i] = (X_train[i] - mean) / spread, (X_test[i] - mean) / spread
    return X_train, X_test


exercise.edit(
    "test_set_by_its_own_statistics",
    {"(X_test - mean) / spread": "((X_test.T - X_test.mean(1)) / X_test.std(1)).T"},
    "the test set is scaled by its own mean and spread.\n"
    "The same measurement would then mean one thing in training and another in testing. Use the "
    "training set's numbers for both.",
    credit=0.5,
)

says = (
    "the mean and spread come from both sets together.\n"
    "That lets the test set leak into training. Measure the training set alone."
)
exercise.edit("fitted_on_both_sets", {"X_train.": "np.hstack([X_train, X_test])."}, says, 0.5)

says = (
    "both sets are scaled by the test set's mean and spread.\n"
    "Nothing may be learned from the test set: measure the training set."
)
exercise.edit("fitted_on_test_set", {"X_train.": "X_test."}, says, 0.45)


says = (
    "one mean and one spread serve all features, so large ones still drown small ones.\n"
    "Give them an `axis`, so that each feature has its own."
)
exercise.edit("one_mean_for_everything", {"axis=1, keepdims=True": ""}, says, 0.5)

says = "only the mean is divided by the spread. Subtract first: that needs brackets."
exercise.edit("divides_first", {" - mean)": " * spread - mean)"}, says)

says = "it divides by the variance (`var`), which is the square of the spread."
exercise.edit("variance_for_spread", {".std(": ".var("}, says)

says = "the features are centred, but keep their different spreads.\nDivide by the spread too."
exercise.edit("centred_only", {" / spread": ""}, says, 0.45)

says = (
    "the test set is returned unscaled.\n"
    "Did you leave it out, or measure `X_train` after scaling it, when you get 0 and 1?"
)
exercise.edit("test_set_unscaled", {"(X_test - mean) / spread": "X_test"}, says, 0.5)

says = (
    "it squeezes each feature between 0 and 1.\n"
    "That is another kind of scaling. This one gives a mean of 0 and a spread of 1."
)
exercise.edit("scaled_to_range", {".mean(": ".min(", "X_train.std(": "np.ptp(X_train, "}, says, 0.4)
