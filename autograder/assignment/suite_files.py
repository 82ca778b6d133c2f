"""Find a suite's files."""

import sys
from functools import cache
from pathlib import Path

from autograder.course import TEMPLATE
from autograder.errors import UserError


def folder_of(assignment: str) -> str:
    return f"suites/{assignment.replace('-', '_')}"


def suite_files(root: Path, assignment: str, quiet: bool = False) -> dict[str, bytes]:
    """The course's own suite. Only a course with no `suites/` at all may use the kit's."""
    own, kits = root / folder_of(assignment), TEMPLATE / folder_of(assignment)
    paths = sorted(own.glob("*.py"))
    if not paths and kits.is_dir() and not own.parent.exists():
        paths = sorted(kits.glob("*.py"))
        if not quiet:
            _say_once(f"{root} has no suites/, so {assignment} is marked by the kit's: {kits}")
    if not paths:
        fix = f"Restore it, or copy the kit's from {kits}" if kits.is_dir() else "Add it"
        raise UserError(f"{assignment} calls `marks`, but has no suite in {own}. {fix}.")
    return {path.name: path.read_bytes() for path in paths}


@cache
def _say_once(note: str) -> None:
    print(note, file=sys.stderr)
