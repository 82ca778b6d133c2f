"""An error in a student's code, as plain data."""

from dataclasses import dataclass
from typing import Any

from .causes import Cause, as_cause


@dataclass(frozen=True)
class Crash:
    kind: str  # the exception's class
    message: str
    function: str = ""  # the innermost function of the student's own, and where it stood
    line: int = 0
    text: str = ""
    cause: Cause = ""
    values: str = ""  # what the variables on that line held
    in_copy: bool = False  # whether the line is one of an edited copy
    step: str = ""  # the line of the suite's driver that was running

    @classmethod
    def deserialized(cls, data: dict[str, Any]) -> "Crash":
        """From a student's process, which may send anything."""
        texts = ("kind", "message", "function", "text", "values", "step")
        kind, message, function, text, values, step = (str(data.get(name, "")) for name in texts)
        line, cause = int(data.get("line", 0)), as_cause(data.get("cause"))
        return cls(
            kind, message, function, line, text, cause, values, bool(data.get("in_copy")), step
        )
