"""Look at a student's function without calling it: its source, and the names that it uses."""

import ast
import dis
import inspect
import linecache
from collections.abc import Sequence
from contextlib import suppress
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from .probe import functions_assigned
from .source import global_reads, nested_code, reachable, statements
from .subject import Description, Source

MAX_HELPERS = 4


def describe_function(function: Any, name: str, exercises: Sequence[str]) -> Description:
    """`function` may be a class."""
    if not functions_in(function):
        return Description()
    namespace = namespace_of(function)
    own = {
        key: value
        for key, value in namespace.items()
        if isinstance(value, FunctionType | type) and value.__module__ == "__main__"
    } | {name: function}
    reads = {key: names_used(value) for key, value in own.items()}
    reached = reachable([name], reads) - {name}
    of_helpers = {key: names for key, names in reads.items() if key == name or key not in exercises}
    helpers = sorted((reachable([name], of_helpers) & of_helpers.keys()) - {name})[:MAX_HELPERS]
    sources = [_source(key, own[key]) for key in (name, *helpers)]
    ignored = _ignored_arguments(function) if isinstance(function, FunctionType) else []
    # With an argument ignored, even a number or a path from outside is likely to stand in for it.
    data: Any = np.ndarray | pd.DataFrame | pd.Series
    suspect = data | dict | str | int | float | list if ignored else data
    earlier = exercises[: exercises.index(name)] if name in exercises else exercises
    return Description(
        calls=[other for other in exercises if other in reached],
        functions=[other for other in earlier if other in namespace or other in reached],
        outside=sorted(key for key in reads[name] if isinstance(namespace.get(key), suspect)),
        ignored=ignored,
        overwritten=functions_assigned(function),
        sources=[each for each in sources if each] if sources[0] else [],
    )


def functions_in(answer: Any) -> list[FunctionType]:
    """The function itself, or the methods that a class defines."""
    if not isinstance(answer, type):
        return [answer] if isinstance(answer, FunctionType) else []
    members = (each.fget if isinstance(each, property) else each for each in vars(answer).values())
    unwrapped = (
        each.__func__ if isinstance(each, staticmethod | classmethod) else each for each in members
    )
    functions = (each for each in unwrapped if isinstance(each, FunctionType))
    return [each for each in functions if each.__globals__.get("__name__") == answer.__module__]


def namespace_of(answer: Any) -> dict[str, Any]:
    return next((each.__globals__ for each in functions_in(answer)), {})


def names_used(answer: Any) -> frozenset[str]:
    """The global names that it reads, and the classes that it inherits from."""
    bases = [each.__name__ for each in answer.__mro__[1:]] if isinstance(answer, type) else []
    return frozenset(bases).union(*(global_reads(each.__code__) for each in functions_in(answer)))


def class_source(name: str, answer: type) -> Source | None:
    """`inspect` does not find a class that a cell defines, so its methods lead to the cell."""
    for code in (each.__code__ for each in functions_in(answer)):
        lines = linecache.getlines(code.co_filename)
        for node in (each.node for each in statements("".join(lines))):
            if isinstance(node, ast.ClassDef) and node.name == name:
                first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                if first <= code.co_firstlineno <= (node.end_lineno or 0):
                    return Source(name, "".join(lines[first - 1 : node.end_lineno]), first)
    return None


def _source(name: str, function: Any) -> Source | None:
    """None for a lambda, a closure, or a function that was defined under another name."""
    if isinstance(function, type):
        return class_source(name, function)
    if function.__name__ == name and not function.__closure__:
        with suppress(OSError, TypeError, SyntaxError, IndexError):
            lines, first = inspect.getsourcelines(function)
            return Source(name, "".join(lines), first)
    return None


def _ignored_arguments(function: FunctionType) -> list[str]:
    code, used = function.__code__, set[str]()
    for part in nested_code(code):
        for step in dis.get_instructions(part):
            if "LOAD_FAST" in step.opname or "LOAD_DEREF" in step.opname:
                used.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    required = code.co_argcount - len(function.__defaults__ or ())
    return [name for name in code.co_varnames[:required] if name not in used]
