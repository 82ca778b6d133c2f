"""A result as a tree: tuples and dictionaries hold the leaves, which are arrays and the like."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..compare import Wrong, agrees, numbers
from ..serialization import Observations

ValuePath = tuple[Any, ...]
Form = Literal["same", "transposed", "flat", "reshaped", "negated"]
CLOSE: dict[str, Any] = {"rtol": 1e-4, "atol": 1e-7}
MAX_LEAVES = 200


def is_container(value: Any) -> bool:
    """A list of numbers is a leaf, and so is a dictionary of them, such as a tally."""
    if isinstance(value, tuple | Observations):
        return bool(value)
    if not isinstance(value, list | dict):
        return False
    items = value.values() if isinstance(value, dict) else value
    if isinstance(value, list) and all(np.size(x) == 1 for x in items if isinstance(x, np.ndarray)):
        return any(isinstance(x, pd.DataFrame) or _holds_arrays(x) for x in items)
    return any(isinstance(x, np.ndarray | pd.DataFrame) or _holds_arrays(x) for x in items)


def children(value: Any) -> list[tuple[Any, Any]]:
    return list(value.items() if isinstance(value, dict) else enumerate(value))


def leaves(value: Any, path: ValuePath = ()) -> Iterator[tuple[ValuePath, Any]]:
    if not is_container(value):
        yield path, value
        return
    for step, child in children(value):
        yield from leaves(child, (*path, step))


def at(value: Any, path: ValuePath) -> Any:
    for step in path:
        value = value[step]
    return value


def with_leaves(value: Any, leaf: Callable[[ValuePath, Any], Any], path: ValuePath = ()) -> Any:
    """The same tree, with `leaf(path, old)` at each leaf."""
    if not is_container(value):
        return leaf(path, value)
    new = {step: with_leaves(child, leaf, (*path, step)) for step, child in children(value)}
    return type(value)(new if isinstance(value, dict) else new.values())


def as_array(value: Any) -> np.ndarray | None:
    try:
        return numbers(value)
    except (Wrong, TypeError, OverflowError):
        return None


def same(got: Any, expected: Any) -> bool:
    if _is_decimal_array(got) and _is_decimal_array(expected):  # by far the commonest, so quickly
        limit = CLOSE["atol"] + CLOSE["rtol"] * np.abs(expected)
        return got.shape == expected.shape and bool((np.abs(got - expected) <= limit).all())
    try:
        return agrees(got, expected, **CLOSE)
    except (TypeError, ValueError, OverflowError):
        return False


def forms(got: Any, expected: Any) -> Iterator[tuple[Form, Any]]:
    """Each way to put a leaf into the expected one's shape."""
    ours, theirs = as_array(got), as_array(expected)
    if ours is None or theirs is None or ours.shape == theirs.shape:
        yield "same", got
    if ours is None or theirs is None or ours.size != theirs.size:
        return
    if ours.ndim == 2 and ours.T.shape == theirs.shape and ours.size > 1:
        yield "transposed", ours.T
    elif ours.shape != theirs.shape:
        if theirs.ndim == 0:
            yield "same", got
        else:
            yield "flat" if ours.ndim < theirs.ndim else "reshaped", ours.reshape(theirs.shape)


def is_echo(leaf: Any, args: list[Any]) -> bool:
    """Whether a leaf takes no work: it is one of the arguments, or all zeros."""
    array = as_array(leaf)
    if array is not None and array.size > 1 and not array.any():
        return True
    return any(type(given) is type(leaf) and same(given, leaf) for _, given in leaves(tuple(args)))


def _is_decimal_array(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) and value.dtype == float and value.ndim > 0
    return is_array and bool(np.isfinite(value).all())


def _holds_arrays(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list | tuple):
        return False
    return any(isinstance(x, np.ndarray) and x.ndim > 0 or _holds_arrays(x) for x in value)


def has_fractions(value: Any) -> bool:
    arrays = (as_array(leaf) for _, leaf in leaves(value))
    return any(each is not None and (each != each.round()).any() for each in arrays)
