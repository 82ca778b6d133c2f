"""Run a suite's own code beside the student's: function arguments, and drivers.

A driver is the last argument of a call. It is given the student's answer and the other arguments,
and uses them in any way. What it returns or yields is plain data, and is judged like any result.
"""

import ast
import inspect
import io
import itertools
import linecache
import re
import traceback
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from functools import lru_cache
from types import CodeType, GeneratorType
from typing import Any

from .given_axes import noting_given_axes
from .serialization import Observations, ShippedCode, deserialize, serialize
from .step_paths import NO_ERROR

PACKAGE = __name__.rpartition(".")[0]  # `checker`, once shipped
FILE_PREFIX = "<steps "
MAX_ITEMS = 200  # of a generator, which may be endless
MAX_STEPS = 2000
YIELDED = "yielded_by_the_steps"  # the attribute of an error that holds the results before it


def built(value: Any) -> Any:
    """The value, with each `ShippedCode` in it run. Never use this on what a student sent."""
    if isinstance(value, ShippedCode):
        namespace = {"__name__": "suite", **built(value.uses)}
        exec(_compiled(value.source), namespace)
        return namespace[value.name]() if value.role == "made" else namespace[value.name]
    if isinstance(value, list | tuple):
        return type(value)(map(built, value))
    if isinstance(value, dict):
        return {key: built(each) for key, each in value.items()}
    return value


def driver_in(args: list[Any]) -> ShippedCode | None:
    last = args[-1] if args else None
    return last if isinstance(last, ShippedCode) and last.role == "driver" else None


def built_in(driver: Callable[..., Any]) -> ShippedCode:
    """For a driver of the checker's own."""
    name = driver.__name__
    return ShippedCode(name, f"from {driver.__module__} import {name}", {}, "driver")


def drive(driver: Callable[..., Any], answer: Any, args: list[Any]) -> Any:
    """Each yielded value is copied at once, and named by its line and its number."""
    steps = driver(noting_given_axes(answer, driver), *args, **_earlier_answers(driver, answer))
    if not (isinstance(steps, GeneratorType) and steps.gi_code is driver.__code__):
        return steps
    seen = Observations()
    try:
        for number, value in enumerate(itertools.islice(steps, MAX_STEPS), 1):
            line = linecache.getline(
                steps.gi_code.co_filename, steps.gi_frame.f_lineno if steps.gi_frame else 0
            )
            seen[f"`{as_shown(line)}` at step {number}"] = _copied(value)
    except Exception as error:
        vars(error)[YIELDED] = seen
        raise
    return seen


def exercises_used(steps: ShippedCode) -> list[str]:
    """Steps take earlier exercises as parameters after `*`."""
    match ast.parse(steps.source).body[-1]:
        case ast.FunctionDef(args=ast.arguments(kwonlyargs=names, kw_defaults=defaults)):
            return [name.arg for name, value in zip(names, defaults, strict=True) if not value]
    return []


def _earlier_answers(driver: Callable[..., Any], answer: Any) -> dict[str, Any]:
    code = getattr(driver, "__code__", None)
    if not (code and code.co_kwonlyargcount):
        return {}
    from .describe_function import namespace_of  # which imports this module

    notebook = namespace_of(inspect.unwrap(answer))
    names = code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]
    wanted = [name for name in names if name not in (driver.__kwdefaults__ or {})]
    if missing := [name for name in wanted if name not in notebook]:
        raise NameError(f"name {missing[0]!r} is not defined")
    return {name: notebook[name] for name in wanted}


def as_shown(line: str) -> str:
    text = re.sub(r"^yield (from )?", "", line.strip())
    return text[1:-1] if re.fullmatch(r"\([^()]*\)", text) else text


def failing_step(error: BaseException) -> str:
    """The line of a suite's steps that was running, if any."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if frame.f_globals.get("__name__") == "__main__":
            break
        if file.startswith(FILE_PREFIX):
            return as_shown(linecache.getline(file, line))
    return ""


def value_of(answer: Any) -> Any:
    """The driver for a variable."""
    return answer


def printed(function: Callable[..., Any], *args: Any) -> str:
    """What the function prints when it is called with these arguments."""
    with redirect_stdout(io.StringIO()) as output:
        function(*args)
    return output.getvalue()


def raised(function: Callable[..., Any], *args: Any) -> str:
    """The name of the error that the call raises. A class of one's own counts as its base."""
    try:
        function(*args)
    except (NotImplementedError, NameError):  # a blank or a misspelling, not a refusal
        raise
    except Exception as error:
        return next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")
    return NO_ERROR


def first_items(function: Callable[..., Any], *args: Any) -> Any:
    """The driver for a generator. A list of the same items is as good."""
    return _items(function(*args), lambda item: item)


def copies_of_first_items(function: Callable[..., Any], *args: Any) -> Any:
    """For a generator that may go on to change what it has yielded."""
    return _items(function(*args), _copied)


def _items(items: Any, keep: Callable[[Any], Any]) -> Any:
    if not isinstance(items, Iterable) or isinstance(items, str | dict):
        return items
    return [keep(item) for item in itertools.islice(items, MAX_ITEMS)]


def _copied(value: Any) -> Any:
    return deserialize(serialize(value))


def _compiled(source: str) -> CodeType:
    file = f"{FILE_PREFIX}{hash(source):x}>"
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)
    return _code(source, file)


@lru_cache(maxsize=256)
def _code(source: str, file: str) -> CodeType:
    return compile(re.sub(r"\bautograder\.checker\b", PACKAGE, source), file, "exec")
