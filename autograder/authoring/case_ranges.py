"""Whether an exercise's visible cases span its hidden ones.

Where they do not, an answer with a limit in it, such as a clip, a cast or a fixed depth, can pass
the student's check and lose marks at grading. Each argument is measured, and so is the result,
which stands for the values that a function computes on its way.
"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from autograder.checker.distribution import same_distribution
from autograder.checker.key import Key, KeyCase
from autograder.checker.serialization import File

RESULT = "the result"
KINDS = {"b": "booleans", "i": "integers", "u": "integers", "f": "floats"}
AXES = ("rows", "columns")
Measure = tuple[str, float]  # a format string and an amount; a yes-or-no property has amount 1
LOWEST = "values down to {:.7g}"  # the only measure for which lower is more extreme


def range_gaps(*keys: Key) -> Iterator[str]:
    """What a hidden case of these keys, all of one exercise, has and no visible case has."""
    visible = _extremes(case for case in keys[0].cases if not case.hidden)
    hidden = _extremes(case for key in keys for case in key.cases if case.hidden)
    for (name, words), amount in hidden.items():
        seen, found = visible.get((name, words)), f"{name} has {words.format(amount)}"
        if seen is None:
            yield f"{found} only in hidden cases"
        elif not math.isclose(_more_extreme(words, seen, amount), seen, rel_tol=1e-6):
            yield f"{found} in hidden cases, but {seen:.7g} in visible ones"


def _extremes(cases: Iterable[KeyCase]) -> dict[tuple[str, str], float]:
    found: dict[tuple[str, str], float] = {}
    for case in cases:
        for args, outcome in zip(case.args, case.solved, strict=True):
            values = {f"`{name}`": arg for name, arg in zip(case.parameters, args, strict=False)}
            # With a generator, a right answer's result is a matter of chance.
            by_chance = any(isinstance(arg, np.random.Generator) for arg in args)
            if not (by_chance or case.rule is same_distribution):
                values[RESULT] = outcome.value
            for name, value in values.items():
                for words, amount in _measures(value):
                    found[name, words] = _more_extreme(
                        words, found.get((name, words), amount), amount
                    )
    return found


def _more_extreme(words: str, one: float, other: float) -> float:
    return min(one, other) if words == LOWEST else max(one, other)


def _measures(value: Any) -> Iterator[Measure]:
    match value:
        case dict():
            yield from _measures(list(value.values()))
        case list() | tuple():
            yield "up to {:g} items", len(value)
            for item in value:
                yield from _measures(item)
        case pd.DataFrame():
            yield from _shape(value.shape)
            for _, column in value.items():
                yield from _numbers(column.to_numpy())
        case np.ndarray() | pd.Series():
            yield from _shape(value.shape)
            yield from _numbers(np.asarray(value))
        case int() | float():
            yield from _numbers(np.asarray(value))
        case File():
            yield "up to {:g} lines", len(value.text.splitlines())


def _shape(shape: tuple[int, ...]) -> Iterator[Measure]:
    yield f"{len(shape)} dimensions", 1
    for axis, length in zip(AXES, shape, strict=False):
        yield f"up to {{:g}} {axis}", length
        if length < 2:
            yield f"a shape with {length} for its {axis}", 1
    if len(set(shape)) > 1:
        yield "a shape that is not square", 1


def _numbers(array: np.ndarray[Any, Any]) -> Iterator[Measure]:
    if array.dtype.kind not in KINDS:
        yield "text or other objects", 1
        return
    yield KINDS[array.dtype.kind], 1
    finite = array[np.isfinite(array)].astype(float)
    if finite.size < array.size:
        yield "NaN or infinity", 1
    if (finite % 1).any():
        yield "fractions", 1
    if finite.size:
        yield LOWEST, finite.min()
        yield "values up to {:.7g}", finite.max()
