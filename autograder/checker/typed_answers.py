"""When two typed answers to a question are the same."""

import ast
import math
import re
import unicodedata
from contextlib import suppress
from typing import Any

import numpy as np

SHARE_OF_A_FRACTION = 0.01  # the default tolerance, since such a number is typed rounded
NUMBER = r"[-+]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:e[-+]?\d{1,2})?"
# One comma alone, as in "1,234", may be a decimal comma.
WITH_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}((,\d{3}){2,20}|(,\d{3}){1,20}\.\d+)")
TYPESET = str.maketrans("−–‘’“”₀₁₂₃₄₅₆₇₈₉⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", "--''\"\"" + "0123456789" * 2 + "+-")
EXPONENT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻]+")


def normalized(value: Any, is_exact: bool = False) -> Any:
    """A number, text in small letters without punctuation around it, or a list of those."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.item() if value.size == 1 else value.tolist()
    if isinstance(value, set | list | tuple):
        items = [normalized(each, is_exact) for each in value]
        return sorted(items, key=str) if isinstance(value, set) else type(value)(items)
    if isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str):
        return value if isinstance(value, int | float) else None
    value = unicodedata.normalize("NFC", value)  # an accent may be a character of its own
    if is_exact:
        return value.strip()
    value = EXPONENT.sub(r"^\g<0>", value)  # 10² is 10^2, and not 102
    text = " ".join(value.casefold().translate(TYPESET).split()).rstrip(". ")
    letter = re.fullmatch(r"\(?([a-z]|[iv]{2,4})\)|(\d)\)", text)
    return letter[1] or letter[2] if letter else text


def same_answer(answer: Any, other: Any, tolerance: float | None, is_exact: bool = False) -> bool:
    """Both are normalized. The author's `other` decides whether text or numbers are compared."""
    if isinstance(other, str):
        if (percent := _percent(other)) is not None and not is_exact:
            own = _percent(answer) if _percent(answer) is not None else as_value(answer)
            is_share = _percent(answer) is None and _is_near(own, percent / 100, tolerance, 100)
            return is_share or _is_near(own, percent, tolerance)
        return str(answer) == other if is_exact else _squeezed(str(answer)) == _squeezed(other)
    if isinstance(other, list | tuple):
        items = as_value(answer)
        is_as_long = isinstance(items, list | tuple) and len(items) == len(other)
        pairs = zip(items, other, strict=True) if is_as_long else ()
        return is_as_long and all(same_answer(*pair, tolerance, is_exact) for pair in pairs)
    if other is not None and abs(other) > 1 and _is_near(_percent(answer), other, tolerance):
        return True  # the question asks for a percentage
    return _is_near(as_value(answer), other, tolerance)


def as_value(answer: Any) -> Any:
    """What a text stands for, if it is a number, a percentage, a fraction or a list."""
    if not isinstance(answer, str):
        return answer
    if (percent := _percent(answer)) is not None:
        return percent / 100
    if (parts := re.fullmatch(rf"({NUMBER}) ?/ ?({NUMBER})", answer)) and float(parts[2]):
        return float(parts[1]) / float(parts[2])
    text = answer.replace(",", "") if WITH_THOUSANDS.fullmatch(answer) else answer
    if len(text) <= 200:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError):
            return normalized(ast.literal_eval(text))
    return answer


def _percent(text: Any) -> float | None:
    found = isinstance(text, str) and re.fullmatch(rf"({NUMBER}) ?(%|per ?cent)", text)
    return float(found[1]) if found else None


def _is_near(number: Any, other: Any, tolerance: float | None, scale: int = 1) -> bool:
    if not (isinstance(number, int | float) and isinstance(other, int | float)):
        return False
    if tolerance is None and isinstance(other, int):
        return number == other or (isinstance(number, float) and abs(number - other) < 1e-9)
    allowed = SHARE_OF_A_FRACTION * abs(other) if tolerance is None else tolerance / scale
    return number == other or math.isclose(number, other, abs_tol=allowed * (1 + 1e-9))


def _squeezed(text: str) -> str:
    """A space counts only between two digits. Both kinds of quote are the same."""
    return re.sub(r"(?<!\d) | (?!\d)", "", text).replace('"', "'")
