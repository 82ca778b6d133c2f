"""Call a student's function and note what happened. Nothing here knows the right answer."""

import hashlib
import io
import linecache
import pickle
import random
import re
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

from .causes import outside_cause
from .compare import brief, describe
from .crash import Crash
from .drivers import YIELDED, built, drive, driver_in, failing_step
from .figures import Panel, read_panels, recording
from .given_axes import note_given_axes
from .libraries import Libraries
from .serialization import File, deserialize, serialize
from .source import names_in, nested_code

COPY_FILE = "<edited copy>"
MAX_VALUES = 4


class EndlessLoop(BaseException):
    """An edited copy has used up its steps. No `except Exception` of the student's catches it."""


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    panels: list[Panel] = field(default_factory=list)
    crash: Crash | None = None
    warned: str = ""
    steps: int = 0  # the lines that an edited copy ran
    before_crash: Any = None  # what a suite's steps had yielded by then
    stopped: str = ""  # why the grader had to end the process
    timed_out: bool = False
    grader_failed: bool = False  # whether that was a failure of the grader's own code
    # Of all that a rule sees. Empty if the outcome was made up, also by `replace`.
    digest: bytes = field(default=b"", init=False, compare=False, repr=False)

    @classmethod
    def deserialized(cls, data: Mapping[str, Any]) -> "Outcome":
        crash, value, panels = data.get("crash"), data.get("value"), data.get("panels", [])
        outcome = cls(
            deserialize(value),
            [Panel(**panel) for panel in deserialize(panels)],
            Crash.deserialized(crash) if crash else None,
            str(data.get("warned", "")),
            int(data.get("steps", 0)),
            deserialize(data["before_crash"]) if "before_crash" in data else None,
        )
        vars(outcome)["digest"] = hashlib.sha256(pickle.dumps((value, panels))).digest()
        return outcome


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def probe(
    function: Any,
    serialized_args: list[Any],
    libraries: Libraries | None = None,
    around: Callable[[Callable[[Any], Any]], Any] | None = None,
) -> dict[str, Any]:
    """The serialized `Outcome` of one call, made on fresh copies of the arguments.

    Only an error of the function is a crash. Any other is the probe's own, and is raised.
    `around` is given the call to make, and supplies the function itself.
    """
    with ExitStack() as stack:
        args = [_on_disk(arg, stack) for arg in deserialize(serialized_args)]
        stack.enter_context(redirect_stdout(_Discard()))
        stack.enter_context(redirect_stderr(_Discard()))
        stack.enter_context(_seeded())
        stack.enter_context(np.errstate(all="warn", under="ignore"))  # NumPy's defaults
        _as_at_grading(stack)
        caught = stack.enter_context(warnings.catch_warnings(record=True, action="default"))
        figures = stack.enter_context(recording())
        namespace = function.__globals__ if isinstance(function, FunctionType) else {}
        stack.callback(namespace.update, {n: namespace[n] for n in functions_assigned(function)})
        is_driven, args = bool(driver_in(args)), built(args)
        if figures:
            note_given_axes(args)

        def use(answer: Any) -> Any:
            return drive(args[-1], answer, args[:-1]) if is_driven else answer(*args)

        try:
            with ExitStack() as after_call:
                if libraries:
                    after_call.callback(libraries.restore)
                value = around(use) if around else use(function)
        except (Exception, SystemExit, EndlessLoop) as error:
            outcome: dict[str, Any] = {"crash": vars(_crash(error))}
            if yielded := vars(error).get(YIELDED):
                outcome["before_crash"] = serialize(yielded)
        else:
            panels = [vars(panel) for panel in read_panels(figures)]
            outcome = {"value": serialize(value), "panels": serialize(panels)}
        said = [f"{warning.category.__name__}: {warning.message}"[:300] for warning in caught or []]
        return outcome | {"warned": "\n".join(said[:5])}


def functions_assigned(function: Callable[..., Any]) -> list[str]:
    """The notebook's functions that this one declares `global` and assigns to."""
    if not isinstance(function, FunctionType):
        return []
    return [n for n in _global_writes(function.__code__) if callable(function.__globals__.get(n))]


@lru_cache(maxsize=512)
def _global_writes(code: CodeType) -> list[str]:
    return sorted({name for part in nested_code(code) for name in names_in(part, "STORE_GLOBAL")})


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


def _crash(error: BaseException) -> Crash:
    crash = Crash(type(error).__name__, str(error)[:300], cause=outside_cause(error))
    if step := failing_step(error):
        crash = replace(crash, step=step[:200])
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == "__main__"
    ]
    if not frames:
        return crash
    frame, line = frames[-1]
    code = frame.f_code
    text = linecache.getline(code.co_filename, line).strip()[:200]
    return replace(
        crash,
        function=code.co_qualname.split(".")[0],
        line=line,
        text=text,
        values=_values_on(text, frame.f_locals),
        in_copy=code.co_filename == COPY_FILE,
    )


def _values_on(line: str, variables: dict[str, Any]) -> str:
    read = re.sub(r"^[\w, ]+=(?!=)", "", line.partition("#")[0])
    names = dict.fromkeys(re.findall(r"(?<![\w.\"'])[^\W\d]\w*", read))
    values = [
        f"`{name}` is {_in_short(variables[name])}"
        for name in names
        if name in variables and name != "self"
    ]
    return f"On that line, {'; '.join(values[:MAX_VALUES])}." if values else ""


def _in_short(value: Any) -> str:
    if isinstance(value, np.ndarray | pd.DataFrame | pd.Series | tuple):
        return describe(value)
    if isinstance(value, dict):
        return f"a dictionary with the keys {brief(list(value)[:8])}"
    return brief(deserialize(serialize(value)), 40)
