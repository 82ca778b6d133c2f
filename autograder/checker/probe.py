"""Call a student's function and note what happened. Nothing here knows the right answer."""

import dis
import io
import linecache
import random
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from .causes import Cause, as_cause, outside_cause
from .figures import Panel, read_panels, recording
from .libraries import Libraries
from .serialization import File, deserialize, serialize
from .source import global_reads, nested_code


@dataclass(frozen=True)
class Crash:
    kind: str  # the exception's class
    message: str
    function: str = ""  # the innermost function of the student's own, and where it stood
    line: int = 0
    text: str = ""
    cause: Cause = ""

    @classmethod
    def unpacked(
        cls, kind: Any, message: Any, function: Any, line: Any, text: Any, cause: Any = ""
    ) -> "Crash":
        return cls(str(kind), str(message), str(function), int(line), str(text), as_cause(cause))


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    panels: list[Panel] = field(default_factory=list)
    crash: Crash | None = None
    warned: str = ""
    stopped: str = ""  # why the grader had to end the process
    grader_failed: bool = False  # whether that was a failure of the grader's own code

    @classmethod
    def unpacked(cls, data: dict[str, Any]) -> "Outcome":
        crash = data.get("crash")
        return cls(
            deserialize(data.get("value")),
            [Panel(**panel) for panel in deserialize(data.get("panels", []))],
            Crash.unpacked(*crash) if crash else None,
            str(data.get("warned", "")),
        )


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def probe(
    function: Callable[..., Any], packed_args: list[Any], libraries: Libraries | None = None
) -> dict[str, Any]:
    """The packed `Outcome` of one call, made on fresh copies of the arguments.

    Only an error of the function is a crash. Any other is the probe's own, and is raised.
    """
    with ExitStack() as stack:
        args = [_on_disk(arg, stack) for arg in deserialize(packed_args)]
        stack.enter_context(redirect_stdout(_Discard()))
        stack.enter_context(redirect_stderr(_Discard()))
        stack.enter_context(_seeded())
        stack.enter_context(np.errstate(all="warn", under="ignore"))  # NumPy's defaults
        _as_at_grading(stack)
        caught = stack.enter_context(warnings.catch_warnings(record=True, action="default"))
        figures = stack.enter_context(recording())
        namespace = getattr(function, "__globals__", {})
        stack.callback(namespace.update, {n: namespace[n] for n in _functions_assigned(function)})
        try:
            with ExitStack() as after_call:
                if libraries:
                    after_call.callback(libraries.restore)
                value = function(*args)
        except (Exception, SystemExit) as error:
            outcome = {"crash": _crash(error)}
        else:
            panels = [vars(panel) for panel in read_panels(figures)]
            outcome = {"value": serialize(value), "panels": serialize(panels)}
        said = [f"{warning.category.__name__}: {warning.message}"[:300] for warning in caught or []]
        return outcome | {"warned": "\n".join(said[:5])}


def name_use(function: Callable[..., Any]) -> dict[str, list[str]]:
    """What it takes from the notebook or overwrites there, and the arguments that it ignores."""
    if not hasattr(function, "__code__"):
        return {"outside": [], "ignored": [], "overwritten": []}
    code, namespace = function.__code__, function.__globals__
    data = np.ndarray | pd.DataFrame | pd.Series | dict
    used: set[str] = set()
    for part in nested_code(code):
        for step in dis.get_instructions(part):
            if "LOAD_FAST" in step.opname or "LOAD_DEREF" in step.opname:
                used.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    ignored = [name for name in code.co_varnames[: code.co_argcount] if name not in used]
    # With an argument ignored, even a number or a path from outside is likely to stand in for it.
    suspect = data | str | int | float | list if ignored else data
    outside = [name for name in global_reads(code) if isinstance(namespace.get(name), suspect)]
    return {
        "outside": sorted(outside),
        "ignored": ignored,
        "overwritten": _functions_assigned(function),
    }


def _functions_assigned(function: Callable[..., Any]) -> list[str]:
    """The notebook's functions that this one declares `global` and assigns to."""
    if not hasattr(function, "__code__"):
        return []
    return [n for n in _global_writes(function.__code__) if callable(function.__globals__.get(n))]


@lru_cache(maxsize=512)
def _global_writes(code: CodeType) -> list[str]:
    steps = (step for part in nested_code(code) for step in dis.get_instructions(part))
    return sorted({step.argval for step in steps if step.opname == "STORE_GLOBAL"})


def _on_disk(arg: Any, stack: ExitStack) -> Any:
    if not isinstance(arg, File):
        return arg
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), arg.name)
    path.write_bytes(arg.text.encode())
    return str(path)


def _as_at_grading(stack: ExitStack) -> None:
    """Older libraries accept idioms that the grader's refuse. The check must not pass those."""
    if int(pd.__version__.split(".")[0]) < 3:
        stack.enter_context(pd.option_context("mode.copy_on_write", True))
    if "NaN" in vars(np):
        stack.callback(setattr, np, "NaN", vars(np).pop("NaN"))


@contextmanager
def _seeded() -> Iterator[None]:
    """Make an unseeded shuffle repeatable, and leave the notebook's own draws as they were."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def _crash(error: BaseException) -> list[Any]:
    function, line, text = "", 0, ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__":
            function, line = frame.f_code.co_qualname.split(".")[0], number
            text = linecache.getline(frame.f_code.co_filename, number).strip()
    return [
        type(error).__name__,
        str(error)[:300],
        function,
        line,
        text[:200],
        outside_cause(error),
    ]
