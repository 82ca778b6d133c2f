"""A few numbers that stand for a case's results, so that a key can hold many pairs of mistakes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..probe import Outcome
from .structure import as_array, leaves

Fingerprint = list[Any]  # the shapes as text, then a weighted sum. Empty if there is none


def fingerprint(outcomes: Sequence[Outcome]) -> Fingerprint:
    first, shapes, total = outcomes[0], [], 0.0
    if first.crash or first.panels:
        return []
    for number, (path, leaf) in enumerate(sorted(leaves(first.value), key=lambda x: str(x[0])), 1):
        array = as_array(leaf)
        if array is None:
            return []
        if not (is_finite := np.isfinite(array)).all():
            if not array[is_finite].any() and not total:  # many mistakes leave nothing but NaN
                return []
            shapes.append(f"!{np.count_nonzero(~is_finite)}")
            array = np.where(is_finite, array, 0)
        shapes.append(f"{path}{array.shape if array.size > 1 else ''}".replace(" ", ""))
        total += float(array.ravel() @ (1.5 + np.cos(np.arange(array.size) + number)))
    return ["".join(shapes), float(f"{total:.9g}")]


def matches(ours: Fingerprint, theirs: Fingerprint) -> bool:
    if not (ours and theirs and ours[0] == theirs[0]):
        return False
    return math.isclose(ours[1], theirs[1], rel_tol=1e-6, abs_tol=1e-12)
