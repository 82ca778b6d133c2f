"""The result of running one cell, validated from a child's untrusted reply."""

import base64
import builtins
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from autograder.checker.causes import Cause, as_cause
from autograder.sandbox.protocol import CellReply

MAX_SAVED, MAX_SAVED_TEXT = 12, 10_000  # outputs of a cell, and characters of each
COMMAND_REFUSED = "[A command in this cell is missing or not allowed in the grader.]\n"
NOT_DRAWN = "A figure could not be drawn: "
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
    wrote_stderr: bool = False  # whether the test itself wrote to stderr
    stopped: str = ""  # why its process was stopped, if it was
    timed_out: bool = False
    grader_failed: bool = False  # whether it was stopped by a failure of the grader's own code
    patched: bool = False  # whether the student's code replaced a function of a library
    tricked: bool = False  # in a strict run, whether the student's code tried to trick this test

    @property
    def draws(self) -> bool:
        return any(kind == "png" for kind, _ in self.outputs)

    @property
    def drawing_error(self) -> str:
        """Why matplotlib could not render a figure of this cell, if it could not."""
        texts = (text for kind, text in self.outputs if kind == "text")
        return next((t.removeprefix(NOT_DRAWN) for t in texts if t.startswith(NOT_DRAWN)), "")

    @classmethod
    def from_reply(cls, reply: CellReply) -> "CellRun":
        """Raises if the reply is malformed: the student's code could have written it."""
        outputs = [(str(kind), _text(content)) for kind, content in reply["outputs"]]
        outputs = [(kind, text) for kind, text in outputs if kind != "png" or PNG.fullmatch(text)]
        error = None
        if raised := reply["error"]:
            error = CellError(
                kind=_brief(raised["kind"]),
                message=_brief(raised["message"]),
                line=int(raised["line"]),
                frames=[_brief(frame) for frame in raised["frames"][:9]],
                cause=as_cause(raised["cause"]),
            )
        return cls(
            outputs,
            error,
            value=_brief(reply["value"]),
            wrote_stderr=bool(reply["wrote_stderr"]),
            patched=bool(reply["patched"]),
            tricked=bool(reply["tricked"]),
        )


def saved_run(outputs: Any) -> CellRun:
    """From the outputs of a cell in a submitted notebook, which may be anything."""
    found: list[tuple[str, str]] = []
    with suppress(TypeError, KeyError, AttributeError):
        for output in outputs[:MAX_SAVED]:
            if output["output_type"] == "stream":
                found.append(("stdout", _text("".join(output["text"]))[:MAX_SAVED_TEXT]))
            elif data := {kind: "".join(each) for kind, each in output.get("data", {}).items()}:
                png, text = png_in(data), _text(data.get("text/plain", ""))[:MAX_SAVED_TEXT]
                found.append(("png", png) if png and PNG.fullmatch(png) else ("text", text))
    return CellRun(found)


def png_in(data: Mapping[str, Any]) -> str:
    """The picture in a display's data, in base64: its own, or the first one in its HTML."""
    if png := data.get("image/png"):
        return "".join(png.split()) if isinstance(png, str) else base64.b64encode(png).decode()
    match = re.search(r'<img [^>]*?src="data:image/png;base64,([^"]+)"', data.get("text/html", ""))
    return match[1] if match else ""


def _text(value: Any) -> str:
    return str(value).encode(errors="replace").decode()


def _brief(value: Any) -> str:
    return _text(value)[:1000]


def builtin_error(kind: Any) -> str:
    """The class's name if it is one of Python's own. Any other name is the student's own text."""
    found = getattr(builtins, str(kind), None)
    return kind if isinstance(found, type) and issubclass(found, BaseException) else "an error"
