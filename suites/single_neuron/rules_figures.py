"""The rules for the heatmap and the curves, which judge what a figure shows."""

import numpy as np

from autograder.checker.compare import Wrong
from autograder.checker.key import Trial
from autograder.checker.toolkit.curves import Curve, curves_of
from autograder.checker.toolkit.gathering import Mistakes, gathering
from autograder.checker.toolkit.heatmaps import heatmaps_of


@gathering
def shows_correlations(trial: Trial) -> Mistakes:
    right, heatmaps = trial.facts["right"], heatmaps_of(trial.panels)
    if not heatmaps:
        raise Wrong("it draws no heatmap. Show the table of correlations as a grid of colours.")
    if any(heatmap.shows(right) for heatmap in heatmaps):
        return
    for heatmap in heatmaps:
        if heatmap.has_values(right.to_numpy()):
            raise Wrong(mistake="labels_misplaced" if heatmap.has_names() else "unlabelled")
    first = heatmaps[0]
    for mistake, matrices in trial.facts["wrong"].items():
        if any(map(first.has_values, matrices)):
            yield from [mistake] if first.has_names() else [mistake, "unlabelled"]
            return
    if first.values.shape != right.shape:
        raise Wrong(f"the heatmap has shape {first.values.shape}, but it should be 9 by 9.")
    if first.is_unrelated(right.to_numpy()):
        raise Wrong(mistake="other_numbers")
    raise Wrong("the heatmap is 9 by 9, but it does not show the correlations of `train`.")


@gathering
def shows_history(trial: Trial) -> Mistakes:
    losses, accuracies = (np.asarray(series, float) for series in trial.args)
    forms = {"loss": [losses, np.abs(losses)], "acc": [accuracies, 100 * accuracies]}
    found: dict[str, Curve] = {}
    counted_along: dict[str, str] = {}  # the axis that should hold the iterations
    for curve in curves_of(trial.panels):
        for kind, series in forms.items():
            for axis, other in ("yx", "xy"):
                if kind not in found and curve.runs_through(axis, *series):
                    found[kind], counted_along[kind] = curve, other
    if not found:
        raise Wrong("it draws no line through the values of `losses` or of `accuracies`.")
    if found.get("loss") is found.get("acc"):
        raise Wrong(mistake="one_against_the_other")
    if len(found) == 1:
        yield "no_accuracy" if "loss" in found else "no_loss"
    if "y" in counted_along.values():
        yield "axes_swapped"
    steps = np.arange(len(losses))
    if not all(found[k].runs_through(axis, steps, steps + 1) for k, axis in counted_along.items()):
        yield "not_against_iteration"
    yield from _faults_of_the_names(found)
    if not any(panel.xlabel.strip() for panel in trial.panels):
        yield "iteration_unnamed"


def _faults_of_the_names(found: dict[str, Curve]) -> Mistakes:
    other = {"loss": "acc", "acc": "loss"}
    names = {kind: curve.name(found.get(other[kind], curve)) for kind, curve in found.items()}
    if any(other[kind] in name and kind not in name for kind, name in names.items()):
        yield "names_swapped"
    elif not all(names.values()):
        shared = len(found) == 2 and found["loss"].panel is found["acc"].panel
        yield "no_legend" if shared else "curves_unnamed"
