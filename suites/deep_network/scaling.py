"""`standardize`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.declare import Array, Case, Exercise, Rng

from . import rules
from .common import WIDEST, widest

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
        yield Case(WIDEST, widest(rng, (6, 42), 5) * scale, widest(rng, (6, 8), 90) * scale)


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


@exercise.mistake(
    "the test set is scaled by its own mean and spread.\n"
    "The same measurement would then mean one thing in training and another in testing. Use the "
    "training set's numbers for both.",
    credit=0.4,
)
def test_set_by_its_own_statistics(X_train: Array, X_test: Array) -> Any:
    return [(X - X.mean(1)[:, None]) / X.std(1)[:, None] for X in (X_train, X_test)]


@exercise.mistake(
    "the mean and spread come from both sets together.\n"
    "That lets the test set leak into training. Measure the training set alone.",
    credit=0.4,
)
def fitted_on_both_sets(X_train: Array, X_test: Array) -> Any:
    both = np.hstack([X_train, X_test])
    mean, spread = both.mean(axis=1, keepdims=True), both.std(axis=1, keepdims=True)
    return (X_train - mean) / spread, (X_test - mean) / spread


@exercise.mistake(
    "both sets are scaled by the test set's mean and spread.\n"
    "Nothing may be learned from the test set: measure the training set.",
    credit=0.3,
)
def fitted_on_test_set(X_train: Array, X_test: Array) -> Any:
    mean, spread = X_test.mean(axis=1, keepdims=True), X_test.std(axis=1, keepdims=True)
    return (X_train - mean) / spread, (X_test - mean) / spread


@exercise.mistake(
    "it averages down the columns, across different features.\n"
    "Features are rows here, so try the other axis.",
    credit=0.4,
)
def statistics_of_each_sample(X_train: Array, X_test: Array) -> Any:
    mean, spread = X_train.mean(axis=0, keepdims=True), X_train.std(axis=0, keepdims=True)
    return (X_train - mean) / spread, (X_test - mean) / spread


@exercise.mistake(
    "one mean and one spread serve all features, so large ones still drown small ones.\n"
    "Give them an `axis`, so that each feature has its own.",
    credit=0.4,
)
def one_mean_for_everything(X_train: Array, X_test: Array) -> Any:
    mean, spread = X_train.mean(), X_train.std()
    return (X_train - mean) / spread, (X_test - mean) / spread


@exercise.mistake(
    "the means and spreads have shape (features,), and NumPy lines that up with the samples.\n"
    "Keep them as columns: look up `keepdims`.",
    credit=0.5,
)
def statistics_not_columns(X_train: Array, X_test: Array) -> Any:
    mean, spread = X_train.mean(axis=1), X_train.std(axis=1)
    return (X_train - mean) / spread, (X_test - mean) / spread


@exercise.mistake(
    "it divides by the variance.\nThe spread is its square root, the standard deviation.",
    credit=0.6,
)
def divided_by_variance(X_train: Array, X_test: Array) -> Any:
    mean, spread = X_train.mean(axis=1, keepdims=True), X_train.var(axis=1, keepdims=True)
    return (X_train - mean) / spread, (X_test - mean) / spread


@exercise.mistake(
    "the features are centred, but keep their different spreads.\nDivide by the spread too.",
    credit=0.4,
)
def centred_only(X_train: Array, X_test: Array) -> Any:
    mean = X_train.mean(axis=1, keepdims=True)
    return X_train - mean, X_test - mean


@exercise.mistake(
    "only the mean is divided by the spread, because Python divides before it subtracts.\n"
    "Add brackets.",
    credit=0.5,
)
def only_mean_divided(X_train: Array, X_test: Array) -> Any:
    mean, spread = X_train.mean(axis=1, keepdims=True), X_train.std(axis=1, keepdims=True)
    return X_train - mean / spread, X_test - mean / spread


@exercise.mistake(
    "the test set comes back unscaled.\n"
    "Did you leave it out, or take the statistics after `X_train` was scaled, when they are 0 "
    "and 1?",
    credit=0.5,
)
def test_set_unscaled(X_train: Array, X_test: Array) -> Any:
    mean, spread = X_train.mean(axis=1, keepdims=True), X_train.std(axis=1, keepdims=True)
    return (X_train - mean) / spread, X_test


@exercise.mistake(
    "it squeezes each feature between 0 and 1.\n"
    "That is another kind of scaling. This one gives a mean of 0 and a spread of 1.",
    credit=0.4,
)
def scaled_to_range(X_train: Array, X_test: Array) -> Any:
    low, width = X_train.min(axis=1)[:, None], np.ptp(X_train, axis=1)[:, None]
    return (X_train - low) / width, (X_test - low) / width


@exercise.mistake(
    "the two sets are right, but in the wrong order.\nThe training set comes first.", credit=0.7
)
def sets_swapped(X_train: Array, X_test: Array) -> Any:
    mean, spread = X_train.mean(axis=1, keepdims=True), X_train.std(axis=1, keepdims=True)
    return (X_test - mean) / spread, (X_train - mean) / spread
