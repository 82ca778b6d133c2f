"""Rules for the exercises that have many right results."""

import re
from typing import Any

import numpy as np

from autograder.checker.compare import Wrong, describe, expect, numbers, parts
from autograder.checker.key import Trial
from autograder.checker.same_bars import expect_histograms
from autograder.checker.same_picture import same_picture, shown
from autograder.checker.toolkit.gathering import Mistakes, gathering

NOT_ASKED_FOR = "the result is not what the exercise asks for."
BASELINE = 0.7
SHARE_ERROR = 0.007  # six standard deviations of the difference between two right answers
LINES_ERROR = 7  # times as much, where whole rows or columns are dropped
FEWEST_DEALS = 20  # of the 30 that are possible; a fair shuffle shows about 29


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


def named_histograms(trial: Trial) -> None:
    """A legend that is given only a list of names hands them out in the order of drawing."""
    same_picture(trial)
    (panel,), (right,) = shown(trial.panels), shown(trial.expected_panels)
    names = [name.strip().casefold() for name in panel.legend]
    if len(set(names)) == 1 < len(set(right.legend)):
        raise Wrong("the legend gives both classes the same name.")
    if len(names) == len(panel.bars) and not any(bars["label"] for bars in panel.bars):
        named = [bars | {"label": name} for bars, name in zip(panel.bars, names, strict=True)]
        expect_histograms(named, right.bars)
    for_scores, for_counts = panel.xlabel, panel.ylabel
    if not all(bars["upright"] for bars in panel.bars):
        for_scores, for_counts = for_counts, for_scores
    if _measures(for_scores) == "count" and _measures(for_counts) == "score":
        raise Wrong(mistake="axis_labels_swapped")


def _measures(label: str) -> str:
    """What an axis label names, if that is plain. "Number of scores" is a count."""
    if re.search(r"count|number|frequency|how many|^(samples|biopsies|patients)$", label.lower()):
        return "count"
    return "score" if re.search(r"score|probability", label.lower()) else ""


def unchanged(trial: Trial) -> None:
    expect(trial.got, trial.expected, "nothing should be dropped here, but the result")


def kept(trial: Trial) -> None:
    _expect_unless_flagged(trial.got, trial.expected, "overwrites", "the result")


def kept_at_random(trial: Trial) -> None:
    """Other cases judge the values."""
    if isinstance(trial.got, str) or isinstance(trial.expected, str):
        kept(trial)
    elif numbers(trial.got).shape != trial.args[0].shape:
        raise Wrong(NOT_ASKED_FOR)


def apart(trial: Trial) -> None:
    (got,), (expected,) = _yielded(trial.got, 1), _yielded(trial.expected, 1)
    _expect_unless_flagged(got, expected, "shared", "`weights`")


def repeatable(trial: Trial) -> None:
    (got,), (expected,) = _yielded(trial.got, 1), _yielded(trial.expected, 1)
    if expected is True and got is not True:
        raise Wrong(mistake="ignores_rng")


@gathering
def same_share(trial: Trial) -> Mistakes:
    """Each fact shows its own mistake, whatever the others are."""
    (share, ends, alike), (right, right_ends, right_alike) = (
        _yielded(each, 3) for each in (trial.got, trial.expected)
    )
    keep, is_mixed = trial.args[0], 0 < _number(share) < 1
    if is_mixed and np.isclose(*ends) and not np.allclose(ends, right_ends, rtol=0.02):
        yield "not_scaled" if np.isclose(ends[0], 1) else "wrong_factor"
    if 0 < ends[0] < ends[1] / 2 and np.isclose(*right_ends):
        yield "mask_of_random_numbers"
    if is_mixed and any(alike) and alike != right_alike:
        yield "one_mask_for_all_samples" if alike[0] else "whole_samples_dropped"
    error = SHARE_ERROR * (LINES_ERROR if any(alike) else 1)
    if is_mixed and abs(share - (1 - keep)) < error < abs(share - right):
        yield "keeps_the_wrong_share"
    elif abs(share - right) > error:
        raise Wrong(f"with keep = {keep}, it keeps {share:.1%} of the entries of a large array.")


def well_mixed(trial: Trial) -> None:
    """An order that never changes is another mistake, which `shuffled_batches` names."""
    if 1 < _number(*_yielded(trial.got, 1)) < min(FEWEST_DEALS, *_yielded(trial.expected, 1)):
        raise Wrong(mistake="partly_shuffled")


def shuffled_batches(trial: Trial) -> None:
    """Every row of a case has a label of its own, so the labels show the order."""
    X, y, size = trial.args
    row_of = dict(zip(y, X, strict=True))
    wanted = [len(labels) for _, labels in _yielded(trial.expected, 4)[0]]
    orders = []
    *calls, is_repeatable, still_match = _yielded(trial.got, 4)
    for batches in calls:
        pairs = [parts(batch, 2, "a batch") for batch in batches]
        labels = [numbers(pair[1], "a y_batch") for pair in pairs]
        if any(each.ndim != 1 for each in labels):
            raise Wrong("each pair should be (X_batch, y_batch), and y_batch a flat array.")
        if (sizes := [len(each) for each in labels]) != wanted:
            if sizes == wanted[:-1]:
                raise Wrong(mistake="drops_the_rest")
            if sizes == [len(each) for each in np.array_split(y, len(wanted))]:
                raise Wrong(mistake="evened_out")
            raise Wrong(
                f"{len(y)} rows with a size of {size} should give batches of {wanted} rows. "
                f"Yours have {sizes[:12]}."
            )
        if any(np.asarray(pair[1]).dtype.kind == "f" for pair in pairs):
            raise Wrong(mistake="labels_become_floats")
        orders.append(np.concatenate(labels).tolist())
        if sorted(orders[-1]) != sorted(y):
            raise Wrong(mistake="repeats_rows")
        for (rows, _), own in zip(pairs, labels, strict=True):
            right = np.array([row_of[label] for label in own])
            if numbers(rows, "an X_batch").shape != right.shape:
                raise Wrong(f"an X_batch is {describe(rows)}. It should have shape {right.shape}.")
            if not np.allclose(numbers(rows), right):
                raise Wrong(mistake="labels_left_behind")
    if not still_match:
        raise Wrong(mistake="spoils_the_data")
    # Fewer rows could fall into the same order by chance, and the order in one batch has no effect.
    if len(y) > max(20, size):
        if all(set(each[:size]) == set(y[:size]) for each in orders):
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


def _expect_unless_flagged(got: Any, expected: Any, mistake: str, name: str) -> None:
    """For steps that give a mistake's name in place of the result when they see that mistake."""
    if isinstance(got, str) and got == mistake and not isinstance(expected, str):
        raise Wrong(mistake=mistake)
    expect(got, expected, name)


def _number(result: Any) -> float:
    if not isinstance(result, int | float):
        raise Wrong(NOT_ASKED_FOR)
    return result


def _yielded(result: Any, count: int) -> list[Any]:
    if not (isinstance(result, dict) and len(result) == count):
        raise Wrong(NOT_ASKED_FOR)
    return list(result.values())
