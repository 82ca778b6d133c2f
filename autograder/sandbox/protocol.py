"""What the grader may ask of the process in which a student's notebook runs."""

from dataclasses import dataclass
from typing import Any, get_args

FAILURE = "failure"  # the key of a reply which says that the grader's own code failed


@dataclass(frozen=True)
class Prepare:
    supplied: list[str]  # the instructor's files in the scratch folder
    exercises: list[str]  # empty for an assignment without a suite
    earlier: Any  # the student's earlier notebooks, for `use_earlier_work`
    watch_libraries: bool  # whether the student's code may overwrite parts of them
    strict: bool  # see `judge/tricks.py`


@dataclass(frozen=True)
class RunCell:
    source: str
    draw: bool  # whether its figures are wanted
    own: bool  # whether the student wrote it


@dataclass(frozen=True)
class RunStatement:
    """One statement of a cell that failed as a whole."""

    source: str
    number: int


@dataclass(frozen=True)
class Describe:
    """Which exercises and variables a function reads."""

    name: str


@dataclass(frozen=True)
class LoadSolutions:
    sources: dict[str, str]  # of exercises that have been judged already, in order


@dataclass(frozen=True)
class Call:
    name: str
    args: list[Any]  # serialized
    correct: list[str]  # the earlier exercises to replace with their solutions


@dataclass(frozen=True)
class Checkpoint:
    """Fork a sleeping copy of the process, which can take over if this one is stopped."""


@dataclass(frozen=True)
class Resume:
    """The first request to such a copy."""


Request = Prepare | RunCell | RunStatement | Describe | LoadSolutions | Call | Checkpoint | Resume
_TYPES = {kind.__name__: kind for kind in get_args(Request)}


def encode(request: Request) -> list[Any]:
    return [type(request).__name__, vars(request)]


def decode(message: list[Any]) -> Request:
    name, fields = message
    return _TYPES[name](**fields)
