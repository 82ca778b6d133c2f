"""A wrong result that is a multiple of the right one, or the right one shifted."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..key import KeyCase
from ..probe import Outcome
from .finding import Finding
from .results import Sample
from .structure import as_array

NumericArray = np.ndarray[Any, Any]
Pair = tuple[NumericArray, NumericArray]  # got, expected
FEWEST_IN_A_PATTERN = 3


def close(one: Any, other: Any) -> bool:
    return np.shape(one) == np.shape(other) and np.allclose(one, other, rtol=1e-5, atol=1e-9)


def is_a_multiple(outcome: Outcome, case: KeyCase) -> bool:
    """Whether a result, or its change to an argument, is right but for a factor."""
    got, right = as_array(outcome.value), as_array(case.solved[0].value)
    if got is None or right is None or got.shape != right.shape or not right.any():
        return False
    if right.size < FEWEST_IN_A_PATTERN:
        return any(close(got, factor * right) for factor in (-1, 2, 0.5, -2, -0.5))
    starts = [x for x in case.args[0] if _is_like(x, right)]
    with np.errstate(all="ignore"):
        return any(_is_in_proportion(got - x, right - x) for x in (0, *starts))


def _is_like(value: Any, other: NumericArray) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == float and value.shape == other.shape


def _is_in_proportion(got: NumericArray, right: NumericArray) -> bool:
    largest = abs(right).argmax()
    pattern = right / right.flat[largest]
    return np.ptp(pattern) > 0.01 and close(got / got.flat[largest], pattern)


def scaled(
    subject: str, pairs: list[Pair], samples: Sequence[Sample], parameters: Sequence[str]
) -> list[Finding]:
    known = [(pair, each) for pair, each in zip(pairs, samples, strict=True) if pair[1].any()]
    if not known or any(g.shape != e.shape or (g.any() and not e.any()) for g, e in pairs):
        return []
    ratios = np.array([g.flat[abs(e).argmax()] / e.flat[abs(e).argmax()] for (g, e), _ in known])
    is_multiple = all(close(g, r * e) for ((g, e), _), r in zip(known, ratios, strict=True))
    if not (
        is_multiple and np.isfinite(ratios).all() and len(set(np.sign(ratios))) == 1 and ratios[0]
    ):
        return _shifted(subject, pairs)
    if np.allclose(ratios, 1, rtol=1e-2):
        return []
    sizes = _sizes([each for _, each in known], parameters)
    is_shown = any(np.count_nonzero(e) > 1 for (_, e), _ in known)  # by several entries at once
    if not (words := _factor(abs(ratios), sizes, is_shown)):
        return _shifted(subject, pairs)
    findings = [Finding("wrong_scale", f"{subject} {words}", 0.62)]
    if ratios[0] < 0:
        findings.append(Finding("sign_flipped", f"{subject} has the opposite sign.", 0.68))
    return findings


def _factor(ratios: NumericArray, sizes: Iterator[tuple[str, NumericArray]], is_shown: bool) -> str:
    if np.allclose(ratios, ratios[0], rtol=1e-4) and (len(ratios) > 1 or is_shown):
        factor, direction = (ratios[0], "large") if ratios[0] > 1 else (1 / ratios[0], "small")
        if np.isclose(factor, 100) and direction == "large":
            return "is 100 times too large. Is it a percentage, where a fraction is wanted?"
        if np.isclose(factor, round(factor), rtol=1e-4) and 1 < round(factor) <= 1000:
            return f"is always {round(factor)} times too {direction}. Look at its constant factors."
        return f"is always too {direction} by the same factor. Look at its constant factors."
    for words, size in sizes:
        if close(ratios, size):
            return f"is too large by a factor of {words}. Is a division missing?"
        if close(ratios, 1 / size):
            return f"is too small by a factor of {words}. Is there a division too many?"
        if any(close(ratios, size / (size + step)) for step in (1, -1)):
            return f"is divided by a count that is one off {words}."
    if is_shown:
        return "has the right pattern, but the wrong scale. What is it divided or multiplied by?"
    return ""


def _sizes(samples: list[Sample], parameters: Sequence[str]) -> Iterator[tuple[str, NumericArray]]:
    """What a factor that changes from case to case may be."""
    for place, name in enumerate(parameters[: min(len(each.args) for each in samples)]):
        values = [each.args[place] for each in samples]
        if all(
            isinstance(value, np.ndarray | pd.DataFrame) and value.ndim == 2 for value in values
        ):
            yield f"the number of rows of `{name}`", np.array([v.shape[0] for v in values], float)
            yield (
                f"the number of columns of `{name}`",
                np.array([v.shape[1] for v in values], float),
            )
        elif all(isinstance(v, list | str | pd.Series) or getattr(v, "ndim", 0) for v in values):
            yield f"the length of `{name}`", np.array([len(v) for v in values], float)


def _shifted(subject: str, pairs: list[Pair]) -> list[Finding]:
    shifts = np.concatenate([(got - right).ravel() for got, right in pairs])
    if shifts.size < 3 or not np.allclose(shifts, shifts[0]) or not np.isfinite(shifts[0]):
        return []
    direction = "high" if shifts[0] > 0 else "low"
    return [Finding("shifted", f"{subject} is always too {direction} by the same amount.", 0.6)]
