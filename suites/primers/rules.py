"""How the primers' results are judged, where equal numbers are not the whole story."""

import numpy as np

from autograder.checker.compare import Wrong, agrees, expect, table
from autograder.checker.key import Trial


def same_table(trial: Trial) -> None:
    """The columns may come in either order."""
    got, wanted = table(trial.got), list(trial.expected.columns)
    if sorted(map(str, got.columns)) == sorted(map(str, wanted)):
        got = got[wanted]
    expect(got, trial.expected)


def same_counts(trial: Trial) -> None:
    got = list(trial.got.values()) if isinstance(trial.got, dict) else trial.got
    expect(got, trial.expected, flat=True)


def labelled_dots(trial: Trial) -> None:
    drawn = [panel for panel in trial.panels if panel.curves]
    if not drawn:
        raise Wrong("it draws no dots. `plt.scatter` does that.")
    panel, wanted = drawn[0], _points(trial.args[0], trial.args[1])
    x, y = (np.concatenate([curve[axis] for curve in panel.curves]) for axis in "xy")
    if not agrees(_points(x, y), wanted):
        if agrees(_points(y, x), wanted):
            raise Wrong(mistake="axes_swapped")
        if agrees(x, np.arange(len(wanted))):
            raise Wrong(mistake="against_position")
        raise Wrong("its dots are not the days: each should be at (temperature, ices).")
    if not any(curve["dots"] for curve in panel.curves):
        raise Wrong(mistake="line_for_dots")
    if not (panel.xlabel.strip() and panel.ylabel.strip()):
        raise Wrong(mistake="unlabelled")


def _points(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The points in a fixed order, since the order of drawing does not show."""
    return np.column_stack([x, y])[np.lexsort([y, x])]
