"""Judge a random result by its distribution.

The driver calls the function many times, and measures each result in several ways. The rule then
compares each measure's distribution with the solution's, by tests that assume nothing about its
shape. Together they reject a right answer less than once in a hundred million times.
"""

import copy
import itertools
import math
import random
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from .compare import Wrong, brief
from .describe_function import namespace_of
from .drivers import drive
from .key import Trial
from .random_contents import COUNT_OF, Contents, text_measures, unmeasured

QUANTILES = 200  # that stand for a measure's values; the number of calls is a multiple of this
MOST_CALLS, NUMBERS_IN_ALL = 4000, 400_000
CALLS_TRACED = 5  # the lines of an edited copy are counted only in these
# Minus the logarithm of the chance that a right answer fails one test, over all measures.
SURPRISE, SURPRISE_IN_A_TAIL = 27, 35
# The solution's range is taken from this many times more calls. A right answer then leaves it
# `STRAYS` times with a chance of 5**-14.
TIMES_FOR_A_RANGE, STRAYS = 4, 14
# A solution has a closed set of values if each is seen often, and none is far rarer than the rest.
MOST_VALUES, ENTRIES_TALLIED, FEWEST_SEEN, RAREST = 1000, 50, 10, 1 / 12
Draw = list[np.ndarray]
PartShapes = list[Any] | None  # of each part of a result; None for a single array


def sampling(
    steps: Callable[..., Any] | None, calls: int, layout: PartShapes | str = "own"
) -> Callable[..., Any]:
    """A driver that repeats `steps`, or a plain call. `layout` is that of the solution's result."""

    def driver(answer: Any, *args: Any) -> dict[str, Any]:
        results, contents = [], []
        with ExitStack() as stack:
            _make_repeatable(stack, namespace_of(answer))
            for number in range(calls):
                if number == CALLS_TRACED:
                    stack.callback(sys.settrace, sys.gettrace())
                    sys.settrace(None)
                fresh = [each if _is_shared(each) else copy.deepcopy(each) for each in args]
                value = drive(steps, answer, fresh) if steps else answer(*fresh)
                if value is None:
                    return {}
                results.append(list(_arrays(value, layout)))
                contents.append(Contents().add(value))
        return _summary(results, contents)

    return driver


def calls_for(value: Any) -> int:
    """Fewer for a large result, each of which says more."""
    size = max(1, sum(each.size for each in _arrays(value)))
    return QUANTILES * max(2, min(MOST_CALLS, NUMBERS_IN_ALL // size) // QUANTILES)


def same_distribution(trial: Trial) -> None:
    got, expected = trial.got, trial.expected
    if not (isinstance(got, dict) and ("measures" in got) == bool(expected)):
        raise Wrong("it does not return a result. Is the `return` line missing?")
    if not expected:  # a listed mistake that returns nothing
        return
    if expected["shape"] != "varying" and got["shape"] != expected["shape"]:
        raise Wrong(
            f"its result has the shape {got['shape']}, and should have {expected['shape']}."
        )
    if got["is_constant"] and not expected["is_constant"]:
        raise Wrong("it gives the same result at every call. Does it set a seed each time?")
    if got["keys"] != expected["keys"]:
        found, wanted = brief(got["keys"]), brief(expected["keys"])
        raise Wrong(f"the keys of its result are {found}, but they should be {wanted}.")
    for measure, theirs in expected["measures"].items():
        missing = 0 if measure.startswith(COUNT_OF) else math.nan
        ours = got["measures"].get(measure, [missing] * QUANTILES)
        if _differ(np.array(ours, float), np.array(theirs, float), expected["calls"]):
            raise Wrong(
                f"over {expected['calls']} calls, {measure} is not spread as it should be.\n"
                f"It is {_spread(ours)}. It should be {_spread(theirs)}."
            )
    for measure, (lowest, highest) in expected.get("ranges", {}).items():
        low, high = got["ends"].get(measure, [lowest, highest] * 2)[2:]
        rounding = 1e-5 * max(abs(lowest), abs(highest))
        if low < lowest - rounding or high > highest + rounding:
            raise Wrong(
                f"{measure} is sometimes {low if low < lowest - rounding else high:.6g}, "
                f"but it should be from {lowest:.6g} to {highest:.6g}."
            )
    if impossible := _impossible(got["tally"], expected["tally"]):
        value = "text" if "the length of the text" in got["measures"] else f"{impossible[0]:.6g}"
        raise Wrong(f"it sometimes gives {value}, which should never happen.")


def _impossible(ours: list[list[float]], theirs: list[list[float]]) -> list[float]:
    """Our values outside their closed set, if they were drawn more than once in all."""
    if not (ours and theirs) or len(theirs[0]) > MOST_VALUES:
        return []
    (values, counts), (possible, seen) = np.array(ours), np.array(theirs)
    if len(seen) < 2 or seen.min() < max(FEWEST_SEEN, RAREST * seen.max()):
        return []
    is_stray = ~np.isclose(values[:, None], possible, 1e-5, 1e-9).any(axis=1)
    return values[is_stray].tolist() if counts[is_stray].sum() > 1 else []


def _tally(results: list[Draw]) -> list[list[float]]:
    """The different entries, and in how many calls each came. Nothing if there are very many."""
    calls: Counter[float] = Counter()
    for result in results:
        entries = (each for part in result for each in part.flat[:ENTRIES_TALLIED].tolist())
        calls.update({each for each in entries if not math.isnan(each)})
        if len(calls) > 2 * MOST_VALUES:
            return []
    return [[*calls], [*calls.values()]] if calls else []


def _differ(ours: np.ndarray, theirs: np.ndarray, calls: int) -> bool:
    """Kolmogorov and Smirnov's test, and Hoeffding's bound, which is tighter in the tails."""
    rounding = 1e-9 + 1e-5 * np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
    for one, other in ((ours, theirs), (theirs, ours)):
        below = np.searchsorted(one, one, "right") / QUANTILES
        at_most = (np.searchsorted(other, one + rounding, "right") + 1) / QUANTILES
        in_tail = np.maximum(np.minimum(below + at_most, 2 - below - at_most), 0) + 2 / QUANTILES
        allowed = np.sqrt(np.minimum(SURPRISE, 2 * SURPRISE_IN_A_TAIL * in_tail) / calls)
        if (below - at_most > allowed).any():
            return True
    return False


def _spread(values: list[float]) -> str:
    low, high = values[QUANTILES // 20], values[-QUANTILES // 20]
    return f"{np.mean(values):.3g} on average, and mostly from {low:.3g} to {high:.3g}"


def _summary(results: list[Draw], contents: list[Contents]) -> dict[str, Any]:
    by_shape: dict[tuple[Any, ...], list[Draw]] = defaultdict(list)
    for result in results:
        by_shape[tuple(each.shape for each in result)].append(result)
    found: dict[str, list[float]] = defaultdict(list, text_measures(contents))
    with np.errstate(all="ignore"):
        for group in by_shape.values():
            for measure, values in _measures([np.stack(part) for part in zip(*group, strict=True)]):
                found[measure] += values.tolist()
    every = len(results) // QUANTILES
    measures = {
        measure: [float(f"{x:.7g}") for x in np.sort(values)[every - 1 :: every]]
        for measure, values in found.items()
        if len(values) == len(results)
    }
    shape = " and ".join(map(str, next(iter(by_shape)))) if len(by_shape) == 1 else "varying"
    is_constant = all(values[0] == values[-1] for values in measures.values())
    return {
        "calls": len(results),
        "shape": shape,
        "keys": contents[0].keys,
        "is_constant": is_constant,
        "measures": measures,
        "ends": {
            each: np.sort(found[each])[[0, -1, STRAYS - 1, -STRAYS]].tolist() for each in measures
        },
        "tally": _tally(results),
        "unmeasured": unmeasured(contents) or ("" if measures else "results of varying form"),
    }


def _measures(parts: Draw) -> Iterator[tuple[str, np.ndarray]]:
    """Each part has a row for each call."""
    for place, part in enumerate(parts):
        name = f"item {place} of the result" if parts[1:] else "the result"
        if part.ndim == 1:
            yield name, part
            continue
        yield f"the size of {name}", np.full(len(part), part[0].size)
        flat = part.reshape(len(part), -1) if part.size else np.zeros((len(part), 1))
        yield f"the share of zeros in {name}", (flat == 0).mean(axis=1)
        yield f"the mean of {name}", flat.mean(axis=1)
        yield f"the standard deviation of {name}", flat.std(axis=1)
        yield f"the smallest entry of {name}", flat.min(axis=1)
        yield f"the largest entry of {name}", flat.max(axis=1)
        yield f"the first entry of {name}", flat[:, 0]
        yield f"the last entry of {name}", flat[:, -1]
        yield f"a weighted sum of {name}", flat @ np.cos(np.arange(flat.shape[1]))
        for axis, words in zip(range(1, part.ndim), ("rows", "columns"), strict=False):
            steps = np.abs(np.diff(part, axis=axis)).reshape(len(part), -1)
            between = words if part.ndim > 2 else "entries"
            yield f"the difference between neighbouring {between} of {name}", steps.sum(axis=1)
    for (first, one), (second, other) in itertools.combinations(enumerate(parts[:6]), 2):
        yield f"how items {first} and {second} of the result go together", _joint(one, other)


def _joint(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Such as the rows of a table and their labels, which a shuffle must keep together."""

    def along(part: np.ndarray, axis: int) -> np.ndarray:
        return np.moveaxis(part, axis, 1).reshape(len(part), part.shape[axis], -1).sum(axis=2)

    calls = len(one)
    if one.size and other.size and one.shape != other.shape and min(one.ndim, other.ndim) > 1:
        for axis in (axis for axis in (1, -1) if one.shape[axis] == other.shape[axis]):
            return (along(one, axis) * along(other, axis)).sum(axis=1)
    ours, theirs = one.reshape(calls, -1), other.reshape(calls, -1)
    return (ours * theirs).sum(1) if ours.shape == theirs.shape else ours.sum(1) * theirs.sum(1)


def layout_of(value: Any) -> PartShapes:
    if isinstance(value, dict):
        value = tuple(value[key] for key in sorted(value, key=str))
    if isinstance(value, list) and not all(map(np.isscalar, value)):
        is_flat = all(layout_of(each) is None for each in value)
        value = value if is_flat and len({np.shape(each) for each in value}) == 1 else tuple(value)
    return [layout_of(each) for each in value] if isinstance(value, tuple) else None


def _arrays(value: Any, layout: PartShapes | str = "own") -> Iterator[np.ndarray]:
    """In this layout if it fits, so that a list will do for a tuple. Text stands as a number."""
    if isinstance(value, dict):
        value = tuple(value[key] for key in sorted(value, key=str))
    is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)
    if not (isinstance(layout, list) and is_sequence and len(value) == len(layout)):
        layout = layout_of([*value] if layout is None and isinstance(value, tuple) else value)
    if layout is not None:
        for each, inner in zip(value, layout, strict=True):
            yield from _arrays(each, inner)
        return
    array = np.asarray(value.to_numpy() if isinstance(value, pd.DataFrame) else value)
    if array.dtype.kind not in "biuf":
        array = np.array([_as_number(each) for each in array.flat]).reshape(array.shape)
    yield array.astype(float)


def _as_number(value: Any) -> float:
    if isinstance(value, str):
        return zlib.crc32(value.encode(errors="replace")) % 9973
    is_number = isinstance(value, int | float | np.integer | np.floating | np.bool_)
    return float(value) if is_number else math.nan


def _is_shared(argument: Any) -> bool:
    return isinstance(argument, np.random.Generator | int | float | str)


def _make_repeatable(stack: ExitStack, notebook: dict[str, Any]) -> None:
    """`probe` seeds the global generators. This seeds new ones, and those of the notebook."""
    seeds = random.Random(0)
    stack.enter_context(patch.object(np.random.bit_generator, "randbits", seeds.getrandbits))
    for name in sorted(notebook):
        if isinstance(value := notebook[name], np.random.Generator):
            bits = value.bit_generator
            stack.callback(setattr, bits, "state", bits.state)
            bits.state = type(bits)(zlib.crc32(name.encode())).state
