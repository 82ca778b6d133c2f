"""The rules for the heatmap and the curves, which judge what a figure shows."""

import re
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import CSS4_COLORS

from autograder.checker.compare import Wrong
from autograder.checker.figures import Panel
from autograder.checker.key import Trial

TWO_PLACES = 0.0051
LOOKS = {*CSS4_COLORS, "solid", "dashed", "dotted"}  # words that tell two lines apart
Drawn = dict[str, Any]  # a grid or a curve of a panel


def shows_correlations(trial: Trial) -> None:
    right: pd.DataFrame = trial.facts["right"]
    grids = [(panel, grid) for panel in trial.panels for grid in panel.grids]
    if not grids:
        raise Wrong("it draws no heatmap. Show the table of correlations as a grid of colours.")
    objections = []
    for panel, grid in grids:
        values = _overlaid(panel, grid)
        rows = _order(panel.yticks, grid["y"], right.columns)
        columns = _order(panel.xticks, grid["x"], right.columns)
        if rows and columns and _shows(values, right.to_numpy(), rows, columns):
            return
        if _shows_somehow(values, right.to_numpy()):
            named = [any(_letters(text) for _, text in t) for t in (panel.xticks, panel.yticks)]
            objections.append("labels_misplaced" if all(named) else "unlabelled")
    if objections:
        raise Wrong(mistake=objections[0])

    values = np.asarray(grids[0][1]["values"], float)
    for mistake, matrices in trial.facts["wrong"].items():
        if any(_shows_somehow(values, matrix) for matrix in matrices):
            raise Wrong(mistake=mistake)
    if values.shape != right.shape:
        raise Wrong(f"the heatmap has shape {values.shape}, but nine features make it (9, 9).")
    raise Wrong("the heatmap is 9 by 9, but it does not show the correlations of `train`.")


def _overlaid(panel: Panel, grid: Drawn) -> np.ndarray:
    """The grid's values, with its blank cells taken from the other images on its axes."""
    values = np.asarray(grid["values"], float)
    for other in panel.grids:
        if other["values"].shape == values.shape:
            values = np.where(np.isnan(values), other["values"], values)
    return values


def _shows(values: np.ndarray, matrix: np.ndarray, rows: Any, columns: Any) -> bool:
    """Whether the cells hold these rows and columns of the matrix. One triangle is enough."""
    if values.shape != (len(rows), len(columns)):
        return False
    shown = np.full(matrix.shape, np.nan)
    shown[np.ix_(rows, columns)] = values
    blank = np.isnan(shown)
    if blank.any() and (len(rows) != len(columns) or np.triu(blank & blank.T, 1).any()):
        return False
    return not (np.abs(shown - matrix) > TWO_PLACES).any()


def _shows_somehow(values: np.ndarray, matrix: np.ndarray) -> bool:
    rows, columns = (list(range(size)) for size in matrix.shape)
    return any(_shows(values, matrix, rows[::a], columns[::b]) for a in (1, -1) for b in (1, -1))


def _order(ticks: list[tuple[float, str]], centres: np.ndarray, features: Any) -> list[int]:
    """The feature that labels each cell along an axis; empty if the labels do not say."""
    names = [_letters(feature) for feature in features]
    ticks = sorted((place, _letters(text)) for place, text in ticks if _letters(text))
    if not len(ticks) == len(centres) == len(names):
        return []
    if centres[0] > centres[-1]:
        ticks.reverse()
    half = abs(centres[1] - centres[0]) / 2 + 1e-9  # pcolor's own ticks lie on the cells' edges
    if np.abs(np.array([place for place, _ in ticks]) - centres).max() > half:
        return []
    labels = [label for _, label in ticks]
    if sorted(labels) == sorted(names):
        return [names.index(label) for label in labels]
    forwards = list(range(len(names)))
    for order in (forwards, forwards[::-1]):
        if all(_stands_for(label, names[n]) for label, n in zip(labels, order, strict=True)):
            return order
    return []


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]", "", text.lower())


def _stands_for(label: str, name: str) -> bool:
    """Whether the label is the name shortened, or slightly misspelt."""
    return bool(re.search(".*".join(label), name)) or SequenceMatcher(a=label, b=name).ratio() > 0.7


def shows_history(trial: Trial) -> None:
    losses, accuracies = (np.asarray(series, float) for series in trial.args)
    forms = {"loss": [losses, np.abs(losses)], "acc": [accuracies, 100 * accuracies]}
    curves = [(panel, curve) for panel in trial.panels for curve in _curves(panel)]

    def along(axis: str, kind: str) -> list[tuple[Panel, Drawn]]:
        return [(p, c) for p, c in curves if any(_same(c[axis], form) for form in forms[kind])]

    found = {kind: along("y", kind) for kind in forms}
    if any(along("x", kind) for kind in forms):
        raise Wrong(mistake="one_against_the_other" if any(found.values()) else "axes_swapped")
    if not any(found.values()):
        raise Wrong("it draws no line through the values of `losses` or of `accuracies`.")
    if not all(found.values()):
        raise Wrong(mistake="no_accuracy" if found["loss"] else "no_loss")

    (loss_panel, loss), (accuracy_panel, accuracy) = found["loss"][0], found["acc"][0]
    steps = np.arange(len(losses))
    if not all(_same(c["x"], steps) or _same(c["x"], steps + 1) for c in (loss, accuracy)):
        raise Wrong(mistake="not_against_iteration")
    shared = loss_panel is accuracy_panel
    said = [_names(loss_panel, loss, shared), _names(accuracy_panel, accuracy, shared)]
    if _calls_it(said[0], "acc", "loss") or _calls_it(said[1], "loss", "acc"):
        raise Wrong(mistake="names_swapped")
    if not all(said):
        raise Wrong(mistake="no_legend" if shared else "curves_unnamed")
    if not any(panel.xlabel.strip() for panel in trial.panels):
        raise Wrong(mistake="iteration_unnamed")


def _curves(panel: Panel) -> list[Drawn]:
    """The panel's curves, and as one more, the points that were drawn one at a time."""
    points = [curve for curve in panel.curves if len(curve["x"]) == 1]
    if not points:
        return panel.curves
    joined = {axis: np.concatenate([point[axis] for point in points]) for axis in "xy"}
    return [*panel.curves, joined | {"label": points[0]["label"]}]


def _same(drawn: np.ndarray, series: np.ndarray) -> bool:
    return drawn.shape == series.shape and np.allclose(drawn, series, rtol=0, atol=TWO_PLACES)


def _names(panel: Panel, curve: Drawn, shared: bool) -> str:
    """All that the panel says about what this curve is."""
    heading = f"{panel.ylabel} {panel.title}".lower()
    tells_apart = len(LOOKS.intersection(re.findall(r"\w+", heading))) > 1
    words = [heading] if not shared or (tells_apart and not panel.legend) else []
    if curve["label"] in panel.legend:
        words.append(curve["label"])
    else:  # `legend(["a", "b"])` names the curves in the order of their drawing
        words += [t for t, c in zip(panel.legend, panel.curves, strict=False) if c is curve]
    if shared:  # a word written beside a line names it as well as a legend does
        words += [text for _, _, text in panel.texts if not panel.legend]
    return " ".join(words).strip().lower()


def _calls_it(words: str, wrong: str, right: str) -> bool:
    return wrong in words and right not in words
