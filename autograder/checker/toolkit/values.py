"""Comparisons of results that have named parts, or several right forms."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..compare import agrees, expect, numbers, parts
from ..key import Trial


def as_solution(trial: Trial) -> bool:
    """Whether every call of the case gives what the solution gives."""
    return all(agrees(call.got, call.expected) for call in (trial, *trial.also))


def expect_items(got: Any, expected: Any, names: Sequence[Any], **options: Any) -> None:
    """Compare a tuple, calling its items by name. An inner tuple's name is (name, names)."""
    if agrees(got, expected, **options):  # a mistake's result need not be such a tuple
        return
    for name, ours, theirs in zip(names, parts(got, len(names)), expected, strict=True):
        if isinstance(name, str):
            expect(ours, theirs, name, **options)
        else:
            expect_items(parts(ours, len(name[1]), name[0]), theirs, name[1], **options)


def expect_change(got: Any, expected: Any, start: np.ndarray, name: str) -> None:
    """Compare the steps from `start`. A small wrong step would hide in the result's last digits."""
    got, expected = numbers(got), numbers(expected)
    if got.shape == expected.shape == start.shape:
        change = expected - start
        expect(got - start, change, f"the change in {name}", atol=1e-6 * np.abs(change).max())
    else:
        expect(got, expected)


def same_step(got: Any, expected: np.ndarray, start: np.ndarray) -> bool:
    """Whether `expect_change` would be content."""
    return agrees(got, expected, rtol=0, atol=2e-6 * np.abs(expected - start).max())


def same_direction(step: Any, right: Any, cosine: float) -> bool:
    """Whether two steps point the same way, whatever their lengths. A cosine of 1 is exactly so."""
    step, right = np.ravel(step), np.ravel(right)
    return bool(np.inf > step @ right > cosine * np.linalg.norm(step) * np.linalg.norm(right))


def steps_along(got: Any, expected: dict[str, Any], start: dict[str, Any]) -> bool:
    """Whether a dictionary of arrays took the expected step from `start`, but for its length."""
    if not agrees(got, start, atol=np.finfo(float).max):
        return False
    step, right = (
        np.concatenate([np.ravel(numbers(end[key]) - start[key]) for key in start])
        for end in (got, expected)
    )
    return same_direction(step, right, 1 - 1e-9)


def starts_like(got: Any, forms: Iterable[np.ndarray], count: int, atol: float) -> bool:
    """Whether a series begins as one of these does, in up to `count` entries."""
    start = numbers(got).ravel()[:count]
    return start.size > 0 and any(agrees(start, form[: start.size], atol=atol) for form in forms)
