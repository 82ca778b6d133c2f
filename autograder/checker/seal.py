"""Tell whether a variable holds the right value, without holding that value.

A seal is a hash of the value's numbers, rounded on a grid that has the right ones at the middle of
its cells. So a result passes if it is within the tolerance, however it was worked out.
"""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from . import dates
from .compare import ATOL, RTOL, Wrong, brief, describe, expect, numbers
from .key import Trial
from .labels import Labelled, aligned, in_label_order, label_as_text, with_groups_as_labels
from .serialization import Opaque

Piece = np.ndarray | list[str]
Seal = dict[str, Any]
MOST_GUESSES, FEWEST_ENTRIES = 1000, 8
LARGEST_EXACT = 2**53  # of the integers that a float holds
LARGEST_RESIDUE = 1e-12
LONGEST_MIXED = 20  # numbers that may be of different kinds, such as a statistic and its p-value


def same_variable(trial: Trial) -> None:
    """The default rule for a variable, where the right value is known."""
    tolerance, labelled = trial.facts.get("tolerance"), trial.facts.get("labelled", ())
    if not opens(seal(trial.expected, tolerance, labelled), trial.got):
        got = aligned(with_groups_as_labels(trial.got, labelled), trial.expected, labelled)
        expect(got, trial.expected, "the value", atol=tolerance or ATOL)
        raise Wrong("its values or labels are not right.")


def same_as_sealed(trial: Trial) -> None:
    """The same rule in a release, which has seals of the right value and of each mistake."""
    right = trial.facts["right"]
    if opens(right, trial.got):
        return
    for name, wrong in trial.facts["mistakes"].items():
        if opens(wrong, trial.got):
            raise Wrong(mistake=name)
    if has_other_form(right, trial.got):
        raise Wrong(f"it is {form_of(trial.got)}, but it should be {right['form']}.")
    raise Wrong(f"it is {brief(trial.got)}, which is not right.")


def seal(value: Any, tolerance: float | None, labelled: Sequence[Labelled] = ()) -> Seal:
    form, value = form_of(value), in_label_order(value, labelled)
    grids = [_grid(each, tolerance) for each in _pieces(value)]
    sealed = {"shapes": _shapes(value), "form": form, "grids": grids, "labelled": list(labelled)}
    digits = "" if tolerance else _digits(value)
    return sealed | {"hash": _hash(value, grids), "digits": digits}


def opens(sealed: Seal, value: Any) -> bool:
    value = in_label_order(value, sealed["labelled"])
    if sealed["digits"] and _digits(value) not in ("", sealed["digits"]):
        return False
    return _shapes(value) == sealed["shapes"] and _hash(value, sealed["grids"]) == sealed["hash"]


def has_other_form(sealed: Seal, value: Any) -> bool:
    shapes = _shapes(in_label_order(value, sealed["labelled"]))
    return bool(form_of(value) != sealed["form"] and shapes != sealed["shapes"])


def is_out_of_order(value: Any, right: Any, labelled: Sequence[Labelled]) -> bool:
    """Whether the order of its labelled rows is all that is wrong."""
    unordered = [(path, (), groups) for path, _, groups in labelled]
    is_right = opens(seal(right, None, labelled), value)
    return not is_right and opens(seal(right, None, unordered), value)


def is_guessable(value: Any, tolerance: float | None) -> bool:
    """Whether a few tries of the check would find it: a word, say, or a small count."""
    pieces = list(_pieces(value))
    for piece in (each for each in pieces if isinstance(each, np.ndarray)):
        finite = piece[np.isfinite(piece)]
        is_round = np.allclose(finite, finite.round(2), rtol=1e-9, atol=0)
        gap = max(np.max(_grid(piece, tolerance)[0]), 1 if is_round else 0)
        if (np.abs(finite) / gap > MOST_GUESSES).any():
            return False
    return sum(np.size(each) for each in pieces) < FEWEST_ENTRIES


def _pieces(value: Any) -> Iterator[Piece]:
    """The order of columns and keys does not matter. That of rows and items does."""
    if isinstance(value, pd.Series) and _has_text_labels(value) and value.index.is_unique:
        value = dict(value.items())
    if isinstance(value, pd.DataFrame):
        labels = {"": list(value.index)} if _has_text_labels(value) else {}
        value = {name: column.to_numpy() for name, column in value.items()} | labels
    if isinstance(value, set):
        value = sorted(value, key=_as_text)
    if isinstance(value, dict):
        yield sorted(map(label_as_text, value))
        for key in sorted(value, key=label_as_text):
            yield from _pieces(value[key])
        return
    try:
        array = numbers(value)
        yield array.reshape(()) if array.size == 1 else array
    except Wrong:
        if not isinstance(value, list | tuple | np.ndarray | pd.Series) or np.isscalar(value):
            yield [_as_text(value)]
        elif all(map(pd.api.types.is_scalar, _items(value))):
            yield ["" if pd.isna(each) else _as_text(each) for each in _items(value)]
        else:
            for each in _items(value):
                yield from _pieces(each)


def _as_text(value: Any) -> str:
    if isinstance(value, dates.KINDS):
        return dates.as_words(value)
    return f"a {value.kind}" if isinstance(value, Opaque) else str(value)


def _items(value: Any) -> list[Any]:
    return list(value.flat if isinstance(value, np.ndarray) else value)


def _has_text_labels(value: pd.Series | pd.DataFrame) -> bool:
    return len(value) > 0 and all(isinstance(each, str) for each in value.index)


def _shapes(value: Any) -> list[Any]:
    return [list(each.shape) if isinstance(each, np.ndarray) else "text" for each in _pieces(value)]


def form_of(value: Any) -> str:
    """What kind of value it is, without its contents."""
    if isinstance(value, pd.DataFrame):
        return f"a DataFrame of shape {value.shape} with {sorted(map(str, value))}"[:200]
    return describe(value)


def _grid(piece: Piece, tolerance: float | None) -> tuple[Any, Any]:
    """The width of a cell, and each number's distance from a multiple of it, in hundredths."""
    if not isinstance(piece, np.ndarray):
        return 0, None
    finite = np.where(np.isfinite(piece), piece, 0)
    size = 10.0 ** np.ceil(np.log10(np.abs(finite).max(initial=0) or 1))
    is_whole = not (finite % 1).any() and size < LARGEST_EXACT
    if not tolerance and size <= LARGEST_RESIDUE and all(map(_is_residue, finite.flat)):
        tolerance = ATOL
    width = 2 * (tolerance or min(RTOL * size, 0.25 if is_whole else np.inf))
    is_small = np.abs(finite) < size / 1000
    if not (tolerance or is_whole) and finite.size <= LONGEST_MIXED and is_small.any():
        least = max(ATOL * min(size, 1), LARGEST_RESIDUE * size)
        own = np.maximum(RTOL * 10.0 ** np.ceil(np.log10(np.abs(finite) + least)), least)
        width = np.where(is_small, 2 * own, width)
    cells = finite / width
    offsets = np.round(100 * (cells - np.round(cells)))
    return np.asarray(width).tolist(), np.asarray(offsets, np.int8)


def _is_residue(number: float) -> bool:
    """A sum or mean that should be 0 is a simple fraction of a power of 2. A true value is not."""
    mantissa = math.frexp(number)[0]
    return math.isclose(Fraction(mantissa).limit_denominator(10**6), mantissa, rel_tol=5e-16)


def _digits(value: Any) -> str:
    """A hash of the integers that are too large for the grid, if there are any."""
    items = _items(value) if isinstance(value, list | tuple | np.ndarray | pd.Series) else [value]
    large = [
        int(x)
        for x in items
        if isinstance(x, int | np.integer)
        and not isinstance(x, np.timedelta64)
        and abs(int(x)) > LARGEST_EXACT / 10
    ]
    return hashlib.sha256(str(large).encode()).hexdigest() if large else ""


def _hash(value: Any, grids: list[Any]) -> str:
    total = hashlib.sha256()
    for piece, (width, offsets) in zip(_pieces(value), grids, strict=True):
        if isinstance(piece, np.ndarray):
            with np.errstate(all="ignore"):
                cells = np.round(piece / width - offsets / 100) + 0.0  # which makes -0.0 into 0.0
            piece = np.ravel(cells).tolist()
        total.update(json.dumps(piece).encode())
    return total.hexdigest()
