"""How the primers' results are judged, where equal numbers are not the whole story."""

import re

import numpy as np

from autograder.checker.compare import Wrong, expect
from autograder.checker.key import Trial
from autograder.checker.toolkit.curves import curves_of, shows_points
from autograder.checker.toolkit.gathering import Mistakes, gathering
from autograder.checker.toolkit.tables import expect_table


def same_table(trial: Trial) -> None:
    expect_table(trial.got, trial.expected)


def same_counts(trial: Trial) -> None:
    got = list(trial.got.values()) if isinstance(trial.got, dict) else trial.got
    expect(got, trial.expected, flat=True)


@gathering
def labelled_dots(trial: Trial) -> Mistakes:
    panel = next((panel for panel in trial.panels if panel.curves), None)
    if not panel:
        raise Wrong("it draws no dots. `plt.scatter` does that.")
    temperatures, ices = trial.args
    in_turn = [c for c in curves_of([panel]) if c.runs_through("x", np.arange(len(ices)))]
    if shows_points(panel, ices, temperatures):
        yield "axes_swapped"
    elif any(curve.runs_through("y", temperatures, ices) for curve in in_turn):
        yield "against_position"
    elif not shows_points(panel, temperatures, ices):
        raise Wrong("its dots are not the days: each should be at (temperature, ices).")
    if not any(curve["dots"] for curve in panel.curves):
        yield "line_for_dots"
    if not (panel.xlabel.strip() and panel.ylabel.strip()):
        yield "unlabelled"
    are_swapped = _names(panel.xlabel) == {"ices"} and _names(panel.ylabel) == {"temperature"}
    if are_swapped and not shows_points(panel, ices, temperatures):  # or they match the dots
        yield "labels_swapped"


def _names(label: str) -> set[str]:
    words = {"ices": r"\bices?\b|sold|sales", "temperature": r"temp|°|degree"}
    return {name for name, pattern in words.items() if re.search(pattern, label.lower())}
