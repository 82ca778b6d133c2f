"""What came of running one cell, as read from a child's untrusted reply."""

import builtins
import re
from dataclasses import dataclass, field
from typing import Any

from autograder.checker.causes import Cause, as_cause

PNG = re.compile(r"(iVBORw0KGgo[A-Za-z0-9+/]{1,3000000}={0,2})?")  # empty where it was not drawn


@dataclass(frozen=True)
class CellError:
    kind: str
    message: str
    line: int  # of the cell itself
    frames: list[str]
    cause: Cause = ""


@dataclass(frozen=True)
class CellRun:
    outputs: list[tuple[str, str]] = field(default_factory=list)  # stdout, stderr, text or png
    error: CellError | None = None
    value: str = ""  # its last expression, as text
    complained: bool = False  # whether the test itself wrote to stderr
    stopped: str = ""
    timed_out: bool = False
    grader_failed: bool = False  # whether it was stopped by a failure of the grader's own code
    patched: bool = False  # whether the student's code replaced a function of a library
    tricked: bool = False  # in a strict run, whether the cell was being fooled

    @property
    def draws(self) -> bool:
        return any(kind == "png" for kind, _ in self.outputs)

    @classmethod
    def checked(cls, reply: Any) -> "CellRun":
        """From a child's reply, which may be anything."""
        outputs = [(str(kind), _text(content)) for kind, content in reply["outputs"]]
        outputs = [(kind, text) for kind, text in outputs if kind != "png" or PNG.fullmatch(text)]
        error = None
        if reply["error"]:
            kind, message, line, frames, cause = reply["error"]
            frames = [_brief(frame) for frame in frames[:9]]
            error = CellError(_brief(kind), _brief(message), int(line), frames, as_cause(cause))
        flags: dict[str, Any] = {
            name: bool(reply[name]) for name in ("complained", "patched", "tricked")
        }
        return cls(outputs, error, _brief(reply["value"]), **flags)


def _text(value: Any) -> str:
    return str(value).encode(errors="replace").decode()


def _brief(value: Any) -> str:
    return _text(value)[:1000]


def builtin_error(kind: Any) -> str:
    """The class's name if it is one of Python's own. Any other name is the student's own text."""
    found = getattr(builtins, str(kind), None)
    return kind if isinstance(found, type) and issubclass(found, BaseException) else "an error"
