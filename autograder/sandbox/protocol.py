"""The messages between the grader and a child: the process in which a student's notebook runs.

The grader sends `Start`, and then one request at a time. Once a student's code has run, a reply
may hold anything, so the grader validates it before use. Requests with no reply type get None.
"""

from dataclasses import dataclass, field
from typing import Any, Final, Literal, NotRequired, TypedDict, get_args

from autograder.checker.causes import Cause
from autograder.checker.work.extract import Extract
from autograder.course import Limits
from autograder.sandbox.separate_user import SeparateUser

OutputKind = Literal["stdout", "stderr", "text", "png"]
FAILURE: Final = "failure"
RESUMED: Final = "resumed"


@dataclass(frozen=True)
class Start:
    """The first message to a new child. The reply is a `StartReply`."""

    folder: str
    limits: Limits
    readable: list[str] | None  # None if the code runs without a sandbox
    private: list[str]
    environment: dict[str, str]
    forked: bool  # whether the child was forked from the fork server
    user: SeparateUser | None = None  # in place of Landlock


@dataclass(frozen=True)
class Prepare:
    supplied: list[str]  # the instructor's files in the scratch folder
    exercises: list[str]  # empty for an assignment without a suite
    earlier: list[Extract]  # the student's earlier notebooks, for `use_earlier_work`
    watch_libraries: bool  # whether the student's code may overwrite parts of them
    strict: bool  # see `grading/scoring/tricks.py`


@dataclass(frozen=True)
class RunCell:
    """The reply is a `CellReply`."""

    source: str
    draw: bool  # whether its figures are wanted
    own: bool  # whether the student wrote it
    hidden_names: dict[str, str] = field(default_factory=dict)  # see `checker/work/hidden_names.py`


@dataclass(frozen=True)
class RunStatement:
    """One statement of a cell that failed as a whole."""

    source: str
    number: int


@dataclass(frozen=True)
class Describe:
    """The reply is a `DescribeReply`, or None if there is no such function or variable."""

    name: str
    is_variable: bool = False


@dataclass(frozen=True)
class LoadSolutions:
    sources: dict[str, str]  # of exercises that have been judged already, in order


@dataclass(frozen=True)
class Call:
    """The reply is a `CallReply`."""

    name: str
    args: list[Any]  # serialized; the last may be a driver (`checker/drivers.py`)
    correct: list[str]  # the earlier exercises to replace with their solutions
    edited: tuple[str, int] | None = None  # the source and the steps of a copy to call instead


@dataclass(frozen=True)
class Checkpoint:
    """Fork a sleeping copy of the process, which can take over if this one is stopped.

    The reply is a `CheckpointReply`.
    """


@dataclass(frozen=True)
class Resume:
    """The first request to such a copy. The reply is `RESUMED`."""


Request = Prepare | RunCell | RunStatement | Describe | LoadSolutions | Call | Checkpoint | Resume
_TYPES = {kind.__name__: kind for kind in get_args(Request)}


class StartReply(TypedDict):
    pid: int
    error: str  # empty if the child is ready


class ErrorReply(TypedDict):
    kind: str
    message: str
    line: int  # of the cell itself
    frames: list[str]
    cause: Cause


class CellReply(TypedDict):
    """`cell_run.CellRun` is the validated form, and describes the fields."""

    outputs: list[tuple[OutputKind, str]]
    error: ErrorReply | None
    value: str
    wrote_stderr: bool
    patched: bool
    tricked: bool


class SourceReply(TypedDict):
    name: str
    text: str
    first_line: int


class DescribeReply(TypedDict):
    """`checker.subject.Description` is the validated form, and describes the fields."""

    calls: list[str]
    functions: list[str]
    outside: list[str]
    ignored: list[str]
    overwritten: list[str]
    sources: list[SourceReply]


class CrashReply(TypedDict):
    """`checker.crash.Crash` is the validated form, and describes the fields."""

    kind: str
    message: str
    function: str
    line: int
    text: str
    cause: Cause
    values: str
    in_copy: bool
    step: str


class CallReply(TypedDict):
    """`checker.probe.Outcome` is the validated form. It has a crash, or a value and panels."""

    value: NotRequired[Any]  # serialized
    panels: NotRequired[Any]  # serialized
    crash: NotRequired[CrashReply]
    warned: NotRequired[str]
    steps: NotRequired[int]  # for an edited copy


class FailureReply(TypedDict):
    """The reply to any request during which the grader's own code failed."""

    failure: str  # the class of the exception


# The process id of the copy, or 0 if none was made. The copy itself replies when it takes over.
CheckpointReply = int | Literal["resumed"]


def encode_start(start: Start) -> dict[str, Any]:
    return vars(start) | {"limits": vars(start.limits)}


def decode_start(fields: dict[str, Any]) -> Start:
    limits = Limits(**fields.pop("limits"))
    user = fields.pop("user")
    return Start(limits=limits, user=user and SeparateUser(*user), **fields)


def encode(request: Request) -> list[Any]:
    return [type(request).__name__, vars(request)]


def decode(message: list[Any]) -> Request:
    name, fields = message
    return _TYPES[name](**fields)
