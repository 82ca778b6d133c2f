"""What came of running one cell, as read from a child's untrusted reply."""

import re
from dataclasses import dataclass, field
from typing import Any

PNG = re.compile(r"(iVBORw0KGgo[A-Za-z0-9+/]{1,3000000}={0,2})?")  # empty where it was not drawn


@dataclass(frozen=True)
class CellError:
    kind: str
    message: str
    line: int  # of the cell itself
    frames: list[str]


@dataclass(frozen=True)
class CellRun:
    outputs: list[tuple[str, str]] = field(default_factory=list)  # stdout, stderr, text or png
    error: CellError | None = None
    value: str = ""  # its last expression, as text
    complained: bool = False  # whether the test itself wrote to stderr
    stopped: str = ""
    timed_out: bool = False

    @classmethod
    def checked(cls, reply: Any) -> "CellRun":
        """From a child's reply, which may be anything."""
        outputs = [(str(kind), _text(content)) for kind, content in reply["outputs"]]
        outputs = [(kind, text) for kind, text in outputs if kind != "png" or PNG.fullmatch(text)]
        error = None
        if reply["error"]:
            kind, message, line, frames = reply["error"]
            error = CellError(_brief(kind), _brief(message), int(line), [*map(_brief, frames[:9])])
        return cls(outputs, error, _brief(reply["value"]), bool(reply["complained"]))


def _text(value: Any) -> str:
    return str(value).encode(errors="replace").decode()


def _brief(value: Any) -> str:
    return _text(value)[:1000]
