"""What the inputs of the failing cases share, and no passing case has."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from .finding import Finding
from .results import Results, crash_in

Test = Callable[..., Any]
FEWEST_PASSING = 2
CREDIT = 0.72
EMPTY = "fails_on_empty_input"
OF_VALUES = ("negative_input", "large_input", "decimal_input")
OF_SIZE = (EMPTY, *(f"fails_on_single_{each}" for each in ("item", "column", "row")))
# Among so many traits, one easily sets apart a few cases that pass by luck.
OF_CONTENT = [f"fails_on_{each}" for each in (*OF_VALUES, "repeated_items", "item_present")]
FEWEST_FOR_CONTENT = 3


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | str | dict)


def _may_hold(sequence: Any, item: Any) -> bool:
    is_letter = isinstance(item, str) and len(item) == 1
    return isinstance(item, int | float | str) and (is_letter or not isinstance(sequence, str))


def _numbers(value: Any) -> np.ndarray:
    return np.asarray(value, dtype=float)


def _may_overflow(value: Any) -> Any:
    return not isinstance(value, int) and (abs(_numbers(value)) > 400).any()


# In the order in which they are believed, where several fit.
OF_ONE: list[tuple[str, Test, str]] = [
    ("empty_input", lambda x: len(x) == 0, "is empty"),
    ("zero_input", lambda x: isinstance(x, int | float) and x == 0, "is 0"),
    ("single_item", lambda x: _is_sequence(x) and len(x) == 1, "has just one item"),
    ("empty_or_single_item", lambda x: _is_sequence(x) and len(x) < 2, "has one item or none"),
    ("single_column", lambda x: x.shape[1] == 1, "has just one column"),
    ("single_row", lambda x: x.shape[0] == 1, "has just one row"),
    ("capital_letters", lambda x: x != x.lower(), "has capital letters"),
    ("small_letters", lambda x: x != x.upper(), "has small letters"),
    ("negative_input", lambda x: x and (_numbers(x) < 0).all(), "has only negative numbers"),
    (
        "repeated_items",
        lambda x: isinstance(x, list) and any(x.count(y) > 1 for y in x),
        "has the same item twice",
    ),
    ("negative_input", lambda x: (_numbers(x) < 0).any(), "has a negative number"),
    ("large_input", _may_overflow, "has very large numbers"),
    (
        "decimal_input",
        lambda x: len(x) and (_numbers(x) % 1).any(),
        "has numbers that are not whole",
    ),
    ("even_length", lambda x: _is_sequence(x) and len(x) % 2 == 0, "has an even length"),
    ("several_rows", lambda x: x.shape[0] > 1, "has more than one row"),
    ("several_columns", lambda x: x.shape[1] > 1, "has more than one column"),
    ("not_square", lambda x: x.shape[0] != x.shape[1], "has unequal numbers of rows and columns"),
]
OF_TWO: list[tuple[str, Test, str]] = [
    ("item_absent", lambda x, seq: _may_hold(seq, x) and x not in seq, "is not in"),
    (
        "above_all_items",
        lambda x, seq: np.isscalar(x) and all(x > y for y in seq),
        "is larger than everything in",
    ),
    (
        "below_all_items",
        lambda x, seq: np.isscalar(x) and seq and all(x < y for y in seq),
        "is smaller than everything in",
    ),
    (
        "item_present",
        lambda x, seq: _may_hold(seq, x) and x in seq,
        "equals an item of",
    ),
    ("longer_than_input", lambda x, seq: x > len(seq), "is more than the length of"),
    ("equal_inputs", lambda x, y: isinstance(x, int | float) and x == y, "equals"),
]


def shared_by_failures(
    results: Results, parameters: Sequence[str], words: str = "it fails only"
) -> Finding | None:
    failing = [number in results.objections for number in range(len(results.cases))]
    says = f"{words} when {{}}. Follow your code by hand for that case."
    return _shared(results, failing, parameters, says)


def shared_by_crashes(results: Results, parameters: Sequence[str]) -> Finding | None:
    """For a function that is wrong in other cases too."""
    crashing = [bool(crash_in(got)) for got in results.outcomes]
    says = "it crashes when {}. Other inputs give a wrong result, for another reason."
    return _shared(results, crashing, parameters, says)


def _shared(
    results: Results, chosen: list[bool], parameters: Sequence[str], says: str
) -> Finding | None:
    """A single case has many traits, so one counts only if it is its size, or has no rival."""
    if chosen.count(False) < FEWEST_PASSING or not any(chosen):
        return None
    cases = [case.args[0] for case in results.cases]
    crashes = (crash_in(got) for got, each in zip(results.outcomes, chosen, strict=True) if each)
    is_of_shapes = any(
        each and re.search("shape|dimension|index", each.message) for each in crashes
    )
    fitting = [
        Finding(f"fails_on_{name}", says.format(words), CREDIT)
        for name, test, places, words in _conditions(cases, parameters)
        if not (is_of_shapes and name in OF_VALUES)
        and [_holds(test, [args[place] for place in places]) for args in cases] == chosen
    ]
    is_clear = len({each.name for each in fitting}) == 1 or sum(chosen) > 1
    if not fitting or fitting[0].name in OF_SIZE:
        return next(iter(fitting), None)
    may_be_luck = fitting[0].name in OF_CONTENT and chosen.count(False) < FEWEST_FOR_CONTENT
    return fitting[0] if is_clear and not may_be_luck else None


def _conditions(
    cases: list[list[Any]], parameters: Sequence[str]
) -> Iterator[tuple[str, Test, tuple[int, ...], str]]:
    names = list(enumerate(parameters[: min(map(len, cases))]))
    for place, parameter in names:  # an option, such as the name of an activation
        options = [args[place] for args in cases]
        if all(isinstance(each, str | bool) for each in options) and 2 * len({*options}) <= len(
            cases
        ):
            for option in dict.fromkeys(options):
                yield "one_option", option.__eq__, (place,), f"`{parameter}` is {option!r}"
    for rank, (name, test, words) in enumerate(OF_ONE):
        for place, parameter in names:
            yield name, test, (place,), f"`{parameter}` {words}"
        if rank == 3:  # how two arguments stand to each other says more than what follows
            for name, test, words in OF_TWO:
                for (one, first), (other, second) in permutations(names, 2):
                    yield name, test, (one, other), f"`{first}` {words} `{second}`"


def _holds(test: Test, values: list[Any]) -> bool:
    try:
        return bool(test(*values))
    except (TypeError, ValueError, AttributeError, IndexError):
        return False
