"""What a heatmap shows, and whether its ticks say so."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd

from ..figures import Panel
from .curves import TWO_PLACES

RELATED = 0.5  # a correlation that chance does not reach in a table of 9 by 9


class Heatmap:
    """One grid of a panel. Its blank cells are taken from the other images on the same axes."""

    def __init__(self, panel: Panel, grid: dict[str, Any]) -> None:
        self.panel, self.grid = panel, grid
        self.values = np.asarray(grid["values"], float)
        for other in panel.grids:
            if other["values"].shape == self.values.shape:
                self.values = np.where(np.isnan(self.values), other["values"], self.values)

    def has_names(self) -> bool:
        """Whether both axes have words at their ticks."""
        both = self.panel.xticks, self.panel.yticks
        return all(any(_letters(text) for _, text in ticks) for ticks in both)

    def shows(self, table: pd.DataFrame) -> bool:
        """Whether each cell holds the table's value for the row and column that its ticks name."""
        rows = _order(self.panel.yticks, self.grid["y"], table.index)
        columns = _order(self.panel.xticks, self.grid["x"], table.columns)
        return bool(rows and columns) and self._holds(table.to_numpy(), rows, columns)

    def has_values(self, matrix: np.ndarray) -> bool:
        """Whatever the ticks say, and in whichever direction each axis runs."""
        rows, columns = (list(range(size)) for size in matrix.shape)
        return any(self._holds(matrix, rows[::a], columns[::b]) for a in (1, -1) for b in (1, -1))

    def is_unrelated(self, matrix: np.ndarray) -> bool:
        """Whether it is full of values with neither the symmetry nor the pattern of this matrix."""
        if self.values.shape != matrix.shape or not (np.abs(self.values) > 0).all():
            return False  # zeros or blanks may be left by a loop that went wrong
        return not any(
            np.allclose(view, view.T) or abs(np.corrcoef(view.flat, matrix.flat)[0, 1]) > RELATED
            for view in (self.values, self.values[::-1])
        )

    def _holds(self, matrix: np.ndarray, rows: list[int], columns: list[int]) -> bool:
        """One triangle of a square matrix is enough. A NaN in the matrix matches any value."""
        if self.values.shape != (len(rows), len(columns)):
            return False
        shown = np.full(matrix.shape, np.nan)
        shown[np.ix_(rows, columns)] = self.values
        blank = np.isnan(shown)
        if blank.any() and (len(rows) != len(columns) or np.triu(blank & blank.T, 1).any()):
            return False
        return not (np.abs(shown - matrix) > TWO_PLACES).any()


def heatmaps_of(panels: Iterable[Panel]) -> list[Heatmap]:
    return [Heatmap(panel, grid) for panel in panels for grid in panel.grids]


def _order(ticks: list[tuple[float, str]], centres: np.ndarray, wanted: Iterable[str]) -> list[int]:
    """Which of the wanted names labels each cell along an axis; empty if the labels do not say."""
    names = [_letters(name) for name in wanted]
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
