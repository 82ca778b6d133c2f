"""Compare a result with the expected one: type, then shape, then finiteness, then values."""

import re
from typing import Any

import numpy as np
import pandas as pd

from . import dates
from .serialization import Observations, Opaque, ShippedCode
from .step_paths import path_fault

RTOL, ATOL = 1e-6, 1e-10
WHOLE_RTOL, WHOLE_ATOL = 1e-13, 1e-3  # for a float where the solution has an integer


class Wrong(Exception):
    """A rule's objection. `mistake` names a declared mistake, whose sentence is then shown."""

    def __init__(self, message: str = "", *, mistake: str | None = None) -> None:
        super().__init__(message)
        self.message, self.mistake = message, mistake


def expect(
    got: Any,
    expected: Any,
    name: str = "the result",
    *,
    rtol: float = RTOL,
    atol: float = ATOL,
    flat: bool = False,
    exact: bool = False,
) -> None:
    """Raise `Wrong` at the first difference that matters.

    Containers do not matter (a list for an array, a NumPy scalar for a float, booleans for 0 and
    1), nor do extra keys. With `flat`, shapes (n,), (n, 1) and (1, n) are all the same.
    With `exact`, the tolerances do not apply where the expected numbers are integers.
    """
    options: dict[str, Any] = {"rtol": rtol, "atol": atol, "flat": flat, "exact": exact}
    is_driven = isinstance(expected, Observations) and isinstance(got, Observations)
    if is_driven and (fault := path_fault(got, expected)):
        raise Wrong(fault)
    if isinstance(expected, dict):
        if not isinstance(got, dict):
            raise Wrong(f"{name} is {describe(got)}, but it should be a dictionary.")
        if any(isinstance(key, dates.KINDS) for key in expected):
            got, expected = ({_worded(k): v for k, v in each.items()} for each in (got, expected))
        for key, value in expected.items():
            if key not in got:
                raise Wrong(f"{name} has no key {key!r}. Its keys are {brief(list(got))}.")
            is_word = not isinstance(key, str) or (key.isalpha() and key.islower())
            expect(got[key], value, f"the value for {key!r}" if is_word else key, **options)
    elif isinstance(expected, list) and not expected:
        if got.size if isinstance(got, np.ndarray) else not isinstance(got, tuple | list) or got:
            raise Wrong(f"{name} is {brief(got)}, but it should be an empty list.")
    elif isinstance(expected, tuple | list) and not _is_number_list(expected):
        if isinstance(got, np.ndarray | pd.Series) and _holds_text(got):
            got = _as_list(got)
        elif isinstance(got, np.ndarray | pd.Series) and got.ndim:
            got = list(got) if got.ndim > 1 else got.tolist()
        for place, part in enumerate(parts(got, len(expected), name)):
            expect(part, expected[place], f"item {place} of {name}", **options)
    elif isinstance(expected, pd.DataFrame):
        if list(table(got, name).columns) != list(expected.columns):
            raise Wrong(f"{name} should have the columns {brief(list(expected.columns), 200)}.")
        if not _holds_text(expected):
            _expect_numbers(numbers(got, name), numbers(expected), name, rtol, atol, flat)
            if not exact:
                return
        if len(got) != len(expected):
            raise Wrong(f"{name} is {describe(got)}, but it should be {describe(expected)}.")
        for (label, ours), (_, theirs) in zip(got.items(), expected.items(), strict=True):
            expect(ours, theirs, f"the column {label!r} of {name}", **options)
    elif isinstance(expected, pd.Series | np.ndarray) and _holds_text(expected):
        items = _as_list(got) if isinstance(got, pd.Series | np.ndarray) else got
        expect(items, _as_list(expected), name, **options)
    elif isinstance(expected, set):
        if not (isinstance(got, set) and _same_set(got, expected, options)):
            found = sorted(got, key=repr) if isinstance(got, set) else got
            wanted = brief(sorted(expected, key=repr))
            raise Wrong(f"{name} is {brief(found)}, but it should be the set of {wanted}.")
    elif isinstance(expected, dates.KINDS):
        if not isinstance(got, dates.KINDS) or _worded(got) != _worded(expected):
            raise Wrong(f"{name} is {brief(got)}, but it should be {brief(expected)}.")
    elif expected is None or isinstance(expected, str):
        if type(got) is not type(expected) or got != expected:
            raise Wrong(f"{name} is {brief(got)}, but it should be {expected!r}.")
    elif isinstance(expected, bool) and isinstance(got, bool) and got != expected:
        raise Wrong(f"{name} is {got}, but it should be {expected}.")
    elif _is_short_list(got) and _is_short_list(expected) and len(got) != len(expected):
        raise Wrong(f"{name} is {brief(got)}, but it should be {brief(expected)}.")
    elif isinstance(expected, np.ndarray) and isinstance(got, tuple) and _holds_tables(got):
        raise Wrong(f"{name} is {describe(got)}, but it should be one array.")
    else:
        right = numbers(expected)
        _expect_numbers(numbers(got, name), right, name, rtol, atol, flat)
        if exact and (np.abs(right) * rtol > WHOLE_ATOL).any():
            _expect_integers(got, expected, name)


def agrees(got: Any, expected: Any, **options: Any) -> bool:
    """Whether `expect` would be content."""
    try:
        expect(got, expected, **options)
    except Wrong:
        return False
    return True


def parts(value: Any, count: int, name: str = "the result") -> list[Any]:
    """The items of a tuple or list that must have `count` of them."""
    if not isinstance(value, tuple | list) or len(value) != count:
        items = f"{count} item{'s' * (count != 1)}"
        raise Wrong(f"{name} is {describe(value)}, but it should hold {items}.")
    return list(value)


def table(value: Any, name: str = "the result") -> pd.DataFrame:
    if not isinstance(value, pd.DataFrame):
        raise Wrong(f"{name} is {describe(value)}, but it should be a DataFrame.")
    return value


def numbers(value: Any, name: str = "the result") -> np.ndarray:
    """The value as an array of floats. Text is refused, even text that spells a number."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise Wrong(f"the items of {name} do not all have the same shape.") from None
    if array.dtype.kind in "biuf" or all(isinstance(x, int | float) for x in array.flat):
        return array.astype(float)
    if array.ndim:
        raise Wrong(f"{name} should hold only numbers, but it holds other things too.")
    raise Wrong(f"{name} is {describe(value)}, but it should be a number or an array of numbers.")


def describe(value: Any) -> str:
    match value:
        case None:
            return "None"
        case Opaque(kind):
            return f"{'an' if kind.lower().startswith(tuple('aeio')) else 'a'} {kind}"
        case ShippedCode(role=role):
            return "an object" if role == "made" else "a function"
        case np.ndarray():
            return f"an array of shape {value.shape}"
        case pd.DataFrame():
            return f"a DataFrame of {value.shape[0]} rows and {value.shape[1]} columns"
        case pd.Series() | tuple() | list() | dict() | set():
            return f"a {type(value).__name__} of {len(value)} item{'s' * (len(value) != 1)}"
        case np.random.Generator():
            return "a random generator"
    if isinstance(value, dates.KINDS):
        return "a duration" if isinstance(value, dates.DURATIONS) else f"a {type(value).__name__}"
    return "text" if isinstance(value, str) else "a single number"


def brief(value: Any, width: int = 70) -> str:
    """The value on one line, or a description where it would not fit."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.size <= 24:
        text = np.array2string(value, separator=", ", formatter={"all": "{:.5g}".format})
    elif isinstance(value, ShippedCode) and "\n" not in value.source:
        text = value.name if " import " in value.source else value.source.partition(" = ")[2]
        text = text.removeprefix("lambda: ") if value.role == "made" else text
    elif isinstance(value, dates.KINDS):
        text = dates.as_words(value)
    elif isinstance(value, float):
        text = f"{value:.7g}"
    elif isinstance(value, int | str) or _is_nested_list(value):
        text = re.sub(r"np\.float64\((.*?)\)", r"\1", repr(value))
    else:
        return describe(value)
    text = " ".join(text.split())
    return text if len(text) <= width else describe(value)


def _same_set(got: set[Any], expected: set[Any], options: dict[str, Any]) -> bool:
    are_numbers = _is_number_list([*got, *expected])
    return got == expected or (are_numbers and agrees(sorted(got), sorted(expected), **options))


def _holds_tables(items: tuple[Any, ...]) -> bool:
    return any(isinstance(each, np.ndarray) and each.ndim > 1 for each in items)


def _holds_text(value: pd.DataFrame | pd.Series | np.ndarray) -> bool:
    """Or dates, which are also compared one by one."""
    array, kinds = np.asarray(value), (str, *dates.KINDS)
    return array.dtype.kind in "OUMm" and any(isinstance(each, kinds) for each in array.flat)


def _worded(key: Any) -> Any:
    return dates.as_words(key) if isinstance(key, dates.KINDS) else key


def _as_list(value: pd.Series | np.ndarray) -> Any:
    """With None for a missing entry, however it was marked."""
    array = np.asarray(value)
    is_dates = array.dtype.kind in "Mm"  # which `astype` would turn into integers
    items = (
        np.fromiter(array.flat, object).reshape(array.shape) if is_dates else array.astype(object)
    )
    return np.where(pd.isna(value), np.array(None), items).tolist()


def _is_simple_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(x, int | float | str) for x in value)


def _is_nested_list(value: Any) -> bool:
    return isinstance(value, list) and all(
        _is_simple_list([*x] if isinstance(x, list | tuple) else [x]) for x in value
    )


def _is_short_list(value: Any) -> bool:
    return _is_simple_list(value) and len(repr(value)) < 60


def _is_number_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(x, int | float) for x in value)


def _expect_numbers(
    got: np.ndarray, expected: np.ndarray, name: str, rtol: float, atol: float, flat: bool
) -> None:
    if expected.ndim == 0 and got.size == 1:
        got = got.reshape(())
    if flat and got.size == expected.size and got.squeeze().ndim <= 1:
        got = got.reshape(expected.shape)
    if got.shape != expected.shape:
        found = f"has shape {got.shape}" if got.ndim else "is a single number"
        wanted = f"have shape {expected.shape}" if expected.ndim else "be a single number"
        raise Wrong(f"{name} {found}, but it should {wanted}.")
    with np.errstate(all="ignore"):  # the usual case, and quicker than `isclose`
        if (abs(got - expected) < atol + rtol * abs(expected)).all():
            return
    if (~np.isfinite(got) & np.isfinite(expected)).any():
        raise Wrong(f"{name} holds NaN or infinity where it should hold an ordinary number.")
    differs = ~np.isclose(got, expected, rtol=rtol, atol=atol, equal_nan=True)
    if not differs.any():
        return
    if got.size == 1:
        raise Wrong(f"{name} is {got.item():.8g}, but it should be {expected.item():.8g}.")
    place = tuple(int(index) for index in np.argwhere(differs)[0])
    pattern = _pattern(got, expected) or f"{differs.sum()} of its {got.size} entries are off"
    raise Wrong(
        f"{name} has the right shape, but {pattern}.\n"
        f"Entry {list(place)} is {got[place]:.8g}, and should be {expected[place]:.8g}."
    )


def _expect_integers(got: Any, expected: Any, name: str) -> None:
    """As Python's integers, since a float cannot hold every digit of a large one."""
    ours, theirs = (np.asarray(each, object).ravel().tolist() for each in (got, expected))
    if not all(isinstance(each, int) for each in theirs):
        return
    for own, right in zip(ours, theirs, strict=True):
        allowed = 0 if isinstance(own, int) else max(WHOLE_ATOL, WHOLE_RTOL * abs(right))
        if abs(own - right) > allowed:
            where = name if len(theirs) == 1 else f"an entry of {name}"
            raise Wrong(f"{where} is {own}, but it should be exactly {right}.")


def _pattern(got: np.ndarray, expected: np.ndarray) -> str:
    """Words for a result that is a multiple of the expected one."""
    if np.count_nonzero(expected) < 2:  # any one number is a multiple of any other
        return ""
    largest = np.abs(expected).argmax()
    with np.errstate(all="ignore"):
        ratio = got.flat[largest] / expected.flat[largest]
        if not (np.isfinite(ratio) and ratio and np.allclose(got, ratio * expected, atol=0)):
            return ""
    if np.isclose(ratio, -1):
        return "every entry has the opposite sign"
    if ratio < 0 or np.isclose(ratio, 1, rtol=1e-2):
        return ""
    size = f"{ratio:.4g} times too large" if ratio > 1 else f"{1 / ratio:.4g} times too small"
    return f"every entry is {size}"
