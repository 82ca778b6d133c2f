"""Look at a student's function without calling it: its source, and the names that it uses."""

import dis
import inspect
from collections.abc import Sequence
from contextlib import suppress
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from .probe import functions_assigned
from .source import global_reads, nested_code, reachable
from .subject import Description, Source

MAX_HELPERS = 4


def describe_function(function: Any, name: str, exercises: Sequence[str]) -> Description:
    if not isinstance(function, FunctionType):
        return Description()
    namespace = function.__globals__
    own = {
        key: value
        for key, value in namespace.items()
        if isinstance(value, FunctionType) and value.__module__ == "__main__"
    } | {name: function}
    reads = {key: global_reads(value.__code__) for key, value in own.items()}
    reached = reachable([name], reads) - {name}
    of_helpers = {key: names for key, names in reads.items() if key == name or key not in exercises}
    helpers = sorted((reachable([name], of_helpers) & of_helpers.keys()) - {name})[:MAX_HELPERS]
    sources = [_source(key, own[key]) for key in (name, *helpers)]
    ignored = _ignored_arguments(function)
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


def _source(name: str, function: FunctionType) -> Source | None:
    """None for a lambda, a closure, or a function that was defined under another name."""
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
