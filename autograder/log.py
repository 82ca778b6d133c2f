"""What the grader does for each student, for `--verbose`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LOGGER = logging.getLogger("autograder")
_student: ContextVar[str] = ContextVar("student", default="")


@contextmanager
def logging_for(student: str) -> Iterator[None]:
    """Several students are graded at once, so each line starts with its student's id."""
    token = _student.set(student)
    try:
        yield
    finally:
        _student.reset(token)


def log(message: str) -> None:
    if LOGGER.isEnabledFor(logging.DEBUG):
        line = f"{_student.get()}: {message}" if _student.get() else message
        # A student's text must not act on the terminal.
        LOGGER.debug("%s", "".join(c if c.isprintable() else " " for c in line))
