"""The command that writes the class report."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.course import Course


def report(
    assignment: Annotated[str, typer.Argument(help="Its folder's name in source/.")],
) -> None:
    """Write one page on the class: who needs a person, the marks, and what to teach again."""
    from autograder.reports.class_report import write_report

    path = write_report(Course.open(Path.cwd()), assignment)
    print(f"Open the class report in a browser: {path}")
