"""Right numbers in another layout: their order, their nesting, their keys or their shapes."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..compare import describe
from ..serialization import Observations
from .finding import Finding, listing
from .parts import part_of
from .results import Results, Sample
from .structure import MAX_LEAVES, Form, ValuePath, forms, is_container, leaves, same, with_leaves

CREDIT = 0.78


@dataclass(frozen=True)
class Place:
    """Where the student's result has a leaf of the expected one."""

    path: ValuePath
    form: Form
    value: Any  # in the expected shape
    is_right: bool


def places(got: Any, expected: Any) -> dict[ValuePath, Place]:
    """Match leaves by their values, and what is left by their paths and shapes."""
    free, wanted = dict(leaves(got)), dict(leaves(expected))
    found: dict[ValuePath, Place] = {}
    if len(free) > MAX_LEAVES or len(wanted) > MAX_LEAVES:
        return found

    def match(by_value: bool, likeness: int) -> None:
        for path in [path for path in wanted if path not in found]:
            if (
                path in free
                and path
                and isinstance(path[-1], str)
                and not by_value
                and likeness < 2
            ):
                continue  # the key is there, so a shape alone does not show that it has moved
            options = (
                Place(other, form, value, by_value)
                for other in free
                if _likeness(path, other) >= likeness
                if not isinstance(expected, Observations) or path[:1] == other[:1]
                for form, value in forms(free[other], wanted[path])
                if (same(value, wanted[path]) if by_value else _fits(value, wanted[path], likeness))
            )
            if place := next(options, None):
                found[path] = place
                del free[place.path]

    for likeness in (2, 1, 0):
        match(True, likeness)
    for likeness in (2, 1, 0):
        match(False, likeness)
    for path in (wanted.keys() & free.keys()) - found.keys():  # in its place, but the wrong size
        found[path] = Place(path, "same", free[path], False)
    return found


def restored(got: Any, expected: Any) -> Any:
    """The student's leaves in the expected layout, with None for those that are missing."""
    found = places(got, expected)
    return with_leaves(expected, lambda path, _: found[path].value if path in found else None)


def layout_findings(results: Results, names: list[str]) -> list[Finding]:
    """What is different about the layout, by the case that has the most in it."""
    sample = richest(results)
    if sample is None or sample.got is None:
        return []
    got, expected = sample.got, sample.expected
    found, findings = places(got, expected), []
    moved = {path: place for path, place in found.items() if place.path != path}
    if moved or _is_another_container(got, expected):
        findings.append(_rearranged(sample, found, moved, names))
    elif isinstance(got, tuple) and len(dict(leaves(got))) > len(found) == len([*leaves(expected)]):
        says = f"it returns {len(got)} things, which is more than the exercise asks for."
        findings.append(Finding("extra_results", says, CREDIT))
    for form, words in SHAPES.items():
        paths = [path for path, place in found.items() if place.form == form]
        if paths and (is_container(expected) or found[paths[0]].is_right):
            parts = list(dict.fromkeys(part_of(expected, path, names) for path in paths))
            findings.append(Finding(f"{form}_result", f"{listing(parts)} {words}", CREDIT))
    return findings


def richest(results: Results) -> Sample | None:
    """Small cases fit any layout, so take one with many leaves, of many different sizes."""

    def richness(sample: Sample) -> tuple[int, int]:
        shapes = [getattr(leaf, "shape", ()) for _, leaf in leaves(sample.expected)]
        return len(set(shapes)), sum(len(set(shape) - {1}) for shape in shapes)

    return max(results.samples, key=richness, default=None)


SHAPES: dict[Form, str] = {
    "transposed": "has its rows and columns swapped. Compare its shape with the one asked for.",
    "flat": "has lost a dimension: it is flat, but should keep both its rows and its columns.",
    "reshaped": "has the right number of entries, but not the shape that the exercise asks for.",
}


def _rearranged(
    sample: Sample, found: dict[ValuePath, Place], moved: dict[ValuePath, Place], names: list[str]
) -> Finding:
    got, expected = sample.got, sample.expected
    renamed = [
        (path[-1], place.path[-1])
        for path, place in moved.items()
        if path and path[:-1] == place.path[:-1] and place.path and isinstance(path[-1], str)
    ]
    if renamed and len(renamed) == len(moved) and all(isinstance(own, str) for _, own in renamed):
        key, own = min(renamed)
        if re.sub(r"\d", "", key) == re.sub(r"\d", "", own):
            says = "its keys are numbered differently from the exercise's. Where should they start?"
            return Finding("key_numbering", says, CREDIT)
        how = "Capital letters matter." if key.lower() == own.lower() else "Spell them exactly."
        says = f"its keys are not spelled as the exercise asks: there is no {key!r}. {how}"
        return Finding("key_spelling", says, CREDIT)
    parts = list(dict.fromkeys(part_of(expected, path, names) for path in moved))
    if not is_container(expected):
        says = (
            f"it returns {describe(got).split(' of ')[0]}, but should return just one of its items."
        )
        return Finding("extra_results", says, CREDIT)
    if not is_container(got):
        lacking = [part_of(expected, p, names) for p, _ in leaves(expected) if p not in found]
        says = f"it returns {listing(parts)} alone, without {listing([*dict.fromkeys(lacking)])}."
        return Finding("missing_results", says, CREDIT - 0.23)
    if isinstance(got, tuple) and isinstance(expected, tuple) and len(got) != len(expected):
        says = (
            f"it returns {len(got)} things, and should return {len(expected)}. Brackets make one "
            "thing of several: which belong together?"
        )
        return Finding("result_nested_differently", says, CREDIT - 0.05)
    if {place.path for place in found.values()} == found.keys() or _is_reordered(moved):
        if len([*leaves(got)]) > len([*leaves(expected)]):  # which is why the right ones have moved
            says = "the result holds more items than it should."
            return Finding("extra_items", says, CREDIT - 0.23, is_loose=True)
        inside = len(parts) == 1
        which = f"the items of {parts[0]}" if inside else listing(parts)
        which = "its results" if not inside and "`" not in which else which
        return Finding("results_out_of_order", f"{which} are in the wrong order.", CREDIT)
    subject = parts[0] if len(parts) == 1 else "the result"
    says = (
        f"{subject} is not put together as the exercise describes: it uses other containers, "
        "or nests them differently."
    )
    return Finding("result_nested_differently", says, CREDIT - 0.05)


def _is_reordered(moved: dict[ValuePath, Place]) -> bool:
    """Whether each leaf has only another position in one and the same tuple."""
    depths = set[int]()
    for path, place in moved.items():
        if len(path) != len(place.path):
            return False
        for depth, (ours, theirs) in enumerate(zip(path, place.path, strict=True)):
            if ours != theirs:
                depths.add(depth if type(ours) is type(theirs) is int else -1)
    return len(depths) == 1 and -1 not in depths


def _is_another_container(got: Any, expected: Any) -> bool:
    return isinstance(got, dict) and is_container(got) and isinstance(expected, tuple | list)


def _likeness(path: ValuePath, other: ValuePath) -> int:
    """2 for the same path; 1 where its last key starts with the same letters."""
    if path == other:
        return 2
    ours, theirs = (re.sub(r"[^a-z]", "", "".join(map(str, p)).lower()) for p in (path, other))
    return int(bool(ours) and theirs.startswith(ours))


def _fits(value: Any, expected: Any, likeness: int) -> bool:
    """With other values, only a table or an array says enough by its shape to be moved."""
    if likeness == 2:
        return True
    shaped = np.ndarray | pd.DataFrame
    is_shaped = isinstance(value, shaped) and isinstance(expected, shaped)
    return is_shaped and value.shape == expected.shape
