"""A record of a change to many files, so that an interrupted command can finish it.

The record is written before the first file changes, and deleted after the last. While it exists,
the course is half changed, and only the command that wrote it may open the course.
"""

import json
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.files import write_file

UNFINISHED_FILE = ".autograder-unfinished"


def begin_change(root: Path, command: str, steps: Any) -> None:
    write_file(root / UNFINISHED_FILE, json.dumps([command, steps]).encode())


def end_change(root: Path) -> None:
    (root / UNFINISHED_FILE).unlink()


def unfinished_steps(root: Path, command: str) -> Any:
    """The steps of this command's interrupted run, or None. Another command's is an error."""
    path = root / UNFINISHED_FILE
    if not path.exists():
        return None
    try:
        interrupted, steps = json.loads(path.read_bytes())
    except (ValueError, TypeError):
        raise UserError(f"{path} is damaged. Delete it, and repeat your last command.") from None
    if interrupted != command:
        raise UserError(
            f"`autograder {interrupted}` has not finished in {root}. Nothing is lost. "
            "If it is not still running, run it again."
        )
    return steps
