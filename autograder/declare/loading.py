"""The suite that is being imported: its solutions, the text of its files, and its errors."""

import ast
import inspect
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from types import FrameType
from typing import Any

from autograder.errors import UserError


class SuiteError(Exception):
    """An author's error. The message says how to fix it, and `located` adds the file and line."""


@dataclass(frozen=True)
class SuiteFile:
    label: str  # its path in the course
    text: bytes

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.text)


@dataclass(frozen=True)
class Loading:
    solutions: Mapping[str, Any]
    sources: Mapping[str, str]  # each solution as it is written in its cell
    files: Mapping[str, bytes]
    exercises: dict[str, Any] = field(default_factory=dict)


LOADING: ContextVar[Loading] = ContextVar("loading")
SUITE_FILES: dict[str, SuiteFile] = {}  # by the path from which each was imported


def solved(name: str) -> Any:
    """The master notebook's solution of an exercise. Call this at the top level of a suite."""
    solutions = LOADING.get().solutions
    if name not in solutions:
        raise SuiteError(f"no master marks `{name}`. Choose from: {', '.join(solutions)}.")
    return solutions[name]


def supplied(name: str) -> str:
    """The text of a file in the assignment's folder. Call this at the top level of a suite."""
    files = LOADING.get().files
    if name not in files:
        raise SuiteError(f"there is no {name} beside the masters. Put it there.")
    return files[name].decode()


def here() -> str:
    """The line of the suite that is running."""
    return place_in(reversed([*traceback.walk_stack(inspect.currentframe())]))


def place_in(frames: Iterable[tuple[FrameType, int]]) -> str:
    """The last of these lines that is in a suite, or nothing."""
    lines = [(SUITE_FILES.get(frame.f_code.co_filename), line) for frame, line in frames]
    return next((f"{file.label}, line {line}" for file, line in reversed(lines) if file), "")


@contextmanager
def located(declared_at: str) -> Iterator[None]:
    """Turn any error of a suite's code into a message that names its file and line."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        place = place_in(traceback.walk_tb(error.__traceback__)) or declared_at
        message = f"{type(error).__name__}: {error}. Fix that line."
        if isinstance(error, SyntaxError) and (file := SUITE_FILES.get(error.filename or "")):
            place, message = f"{file.label}, line {error.lineno}", f"{error.msg}. Fix that line."
        raise UserError(
            f"{place}: {error if isinstance(error, SuiteError) else message}"
        ) from error
