"""Rules for the exercises that have many right results."""

from typing import Any

import numpy as np

from autograder.checker.compare import Wrong, describe, expect, numbers, parts
from autograder.checker.key import Trial

BASELINE = 0.7


def fair_folds(trial: Trial) -> None:
    patients, k = trial.args
    folds = numbers(trial.got)
    if folds.shape != patients.shape:
        raise Wrong(
            f"the result is {describe(folds)}. It needs one fold for each of the "
            f"{len(patients)} rows, in a flat array."
        )
    if set(folds) != set(range(k)):
        if len(set(folds)) > 1 and np.array_equal(folds, patients % k):
            raise Wrong(mistake="fold_from_the_code_number")
        used = ", ".join(f"{fold:g}" for fold in np.unique(folds)[:10])
        raise Wrong(f"with k = {k}, it should use every fold from 0 to {k - 1}. It uses {used}.")
    if any(len(set(folds[patients == each])) > 1 for each in patients):
        raise Wrong(mistake="deals_rows")
    people = [len(set(patients[folds == fold])) for fold in range(k)]
    rows = [np.sum(folds == fold) for fold in range(k)]
    if np.ptp(people) > 1 and np.ptp(rows) > np.unique(patients, return_counts=True)[1].max():
        raise Wrong(mistake="uneven_folds")


def unchanged(trial: Trial) -> None:
    expect(trial.got, trial.expected, "with `training` false, the result")


def shuffled_batches(trial: Trial) -> None:
    """Every row of a case has a label of its own, so the labels show the order."""
    X, y, size = trial.args
    row_of = dict(zip(y, X, strict=True))
    wanted = [len(labels) for _, labels in _yielded(trial.expected, 3)[0]]
    orders = []
    *calls, is_repeatable = _yielded(trial.got, 3)
    for batches in calls:
        pairs = [parts(batch, 2, "a batch") for batch in batches]
        labels = [numbers(pair[1], "a y_batch") for pair in pairs]
        if any(each.ndim != 1 for each in labels):
            raise Wrong("each pair should be (X_batch, y_batch), and y_batch a flat array.")
        if (sizes := [len(each) for each in labels]) != wanted:
            if sizes == wanted[:-1]:
                raise Wrong(mistake="drops_the_rest")
            raise Wrong(
                f"{len(y)} rows with a size of {size} should give batches of {wanted} rows. "
                f"Yours have {sizes[:12]}."
            )
        orders.append(np.concatenate(labels).tolist())
        if sorted(orders[-1]) != sorted(y):
            raise Wrong(mistake="repeats_rows")
        for (rows, _), own in zip(pairs, labels, strict=True):
            right = np.array([row_of[label] for label in own])
            if numbers(rows, "an X_batch").shape != right.shape:
                raise Wrong(f"an X_batch is {describe(rows)}. It should have shape {right.shape}.")
            if not np.allclose(numbers(rows), right):
                raise Wrong(mistake="labels_left_behind")
    if len(y) > 20:  # fewer rows could fall into the same order by chance
        in_order = [set(each[:size]) == set(y[:size]) for each in orders]
        if size < len(y) and all(in_order) or orders[0] == y.tolist():
            raise Wrong(mistake="not_shuffled")
        if orders[0] == orders[1]:
            raise Wrong(mistake="same_order")
        if not is_repeatable:
            raise Wrong(mistake="ignores_rng")


def reads_digits(trial: Trial) -> None:
    (accuracy,) = _yielded(trial.got, 1)
    # A listed mistake is recognised by putting its result in `expected`, so a result must pass
    # against itself.
    if not accuracy >= min(BASELINE, *_yielded(trial.expected, 1)):
        raise Wrong(
            f"after five epochs the model reads {accuracy:.0%} of the digits rightly, "
            f"and it needs {BASELINE:.0%}."
        )


def _yielded(result: Any, count: int) -> list[Any]:
    if not (isinstance(result, dict) and len(result) == count):
        raise Wrong("the result is not what the exercise asks for.")
    return list(result.values())
