"""The lines and dots of a figure, and what the figure calls each of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import CSS4_COLORS, to_rgb

from ..compare import agrees
from ..figures import Panel

TWO_PLACES = 0.0051  # a figure may show rounded values
STYLES = {"solid": "-", "dashed": "--", "dotted": ":"}
LOOKS = {*CSS4_COLORS, *STYLES}  # words that tell two lines apart


@dataclass(frozen=True)
class Curve:
    panel: Panel
    drawn: dict[str, Any]  # one of the panel's curves

    def runs_through(self, axis: str, *forms: np.ndarray) -> bool:
        """Whether its values along "x" or "y" are those of any of these series."""
        return any(agrees(self.drawn[axis], form, rtol=0, atol=TWO_PLACES) for form in forms)

    def name(self, other: "Curve") -> str:
        """All that tells a reader what this curve is, and that it is not the other one."""
        panel = self.panel
        heading = f"{panel.ylabel}, {panel.title}".lower()
        if self.drawn.get("entry"):
            words = [self.drawn["entry"]]
        else:  # `legend(["a", "b"])` names the curves in the order of their drawing
            entries = zip(panel.legend, panel.curves, strict=False)
            words = [text for text, drawn in entries if drawn is self.drawn]
        if self is other or panel is not other.panel:
            words.append(heading)
        elif not panel.legend:  # a word beside a line, or a key in the title, does as well
            words += [text for _, _, text in panel.texts] + self._phrases(heading, other)
        return " ".join(words).strip(", ").lower()

    def _phrases(self, heading: str, other: "Curve") -> list[str]:
        """Of a heading such as "loss (red) and accuracy (blue)", the part about this curve."""
        if len(LOOKS.intersection(re.findall(r"\w+", heading))) < 2:
            return []
        phrases = re.split(r"[,;/&|\n]|\b(?:and|vs|versus)\b", heading)
        looks = [LOOKS.intersection(re.findall(r"\w+", phrase)) for phrase in phrases]
        if sum(map(bool, looks)) < 2 or not all("color" in c.drawn for c in (self, other)):
            return [heading]
        return [
            phrase
            for phrase, words in zip(phrases, looks, strict=True)
            if self._distance(words) < other._distance(words)
        ]

    def _distance(self, looks: Iterable[str]) -> float:
        """How unlike these words the curve looks. Matplotlib's own blue is not pure blue."""
        return sum(
            float(STYLES[look] != self.drawn["style"])
            if look in STYLES
            else float(np.linalg.norm(np.subtract(to_rgb(look), self.drawn["color"])))
            for look in looks
        )


def curves_of(panels: Iterable[Panel]) -> list[Curve]:
    """Points that were drawn one at a time on a panel also count as one curve."""
    found = []
    for panel in panels:
        found += [Curve(panel, drawn) for drawn in panel.curves]
        if points := [drawn for drawn in panel.curves if len(drawn["x"]) == 1]:
            joined = {axis: np.concatenate([point[axis] for point in points]) for axis in "xy"}
            found.append(Curve(panel, points[0] | joined))
    return found


def shows_points(panel: Panel, x: np.ndarray, y: np.ndarray) -> bool:
    """Whether the panel's curves have just these points. The order of drawing does not show."""
    drawn = [np.concatenate([curve[axis] for curve in panel.curves]) for axis in "xy"]
    return agrees(_in_order(*drawn), _in_order(x, y))


def _in_order(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.column_stack([x, y])[np.lexsort([y, x])]
