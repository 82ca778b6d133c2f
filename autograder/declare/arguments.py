"""Check the arguments of a declaration, so that a slip stops at its line and changes no mark."""

import math
import re
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

from autograder.declare.loading import SuiteError


def require(is_right: bool, name: str, value: Any, fix: str) -> None:
    if not is_right:
        raise SuiteError(f"{name} is {value!r:.60}. {fix}")


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def is_list(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | Mapping)


def check_credit(credit: Any) -> None:
    fix = "Write the share of the points, from 0 to 1: 0.5 is half of them."
    require(is_number(credit) and 0 <= credit <= 1, "the credit", credit, fix)


def check_tolerance(tolerance: Any) -> None:
    is_right = tolerance is None or (is_number(tolerance) and tolerance >= 0)
    fix = "Write how far a result may be off, as a number: `tolerance=0.01`."
    require(is_right, "`tolerance`", tolerance, fix)


def check_text(name: str, text: Any) -> None:
    require(isinstance(text, str), name, text, "Write it as one text, in quotes.")


def check_function(name: str, function: Any) -> None:
    fix = "Give a function by its name, with no quotes and no `()`."
    require(callable(function), name, function, fix)


def check_pattern(name: str, pattern: Any) -> None:
    check_text(name, pattern)
    try:
        re.compile(pattern)
    except re.error as error:
        fix = "Put a backslash before each bracket or sign that stands for itself."
        raise SuiteError(f"{name} is not a regular expression: {error}. {fix}") from None


def check_texts_by_text(name: str, texts: Any, example: str) -> None:
    is_right = isinstance(texts, Mapping) and all(
        isinstance(each, str) for each in [*texts, *texts.values()]
    )
    require(is_right, name, texts, f"Write a dictionary of texts: `{example}`.")
