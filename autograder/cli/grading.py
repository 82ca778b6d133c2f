"""The commands that grade."""

import contextlib
import dataclasses
import enum
import json
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.course import Course

if TYPE_CHECKING:
    from autograder.grading.grade_class import Options, Run
    from autograder.sandbox.forkserver_client import ForkServer

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grade(
    assignment: str,
    jobs: Annotated[int, typer.Option(min=1, help="How many to grade at once.")] = CORES,
    student: Annotated[list[str] | None, typer.Option(help="Grade only this student.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Regrade unchanged work too.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show, but write nothing.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    scheduler: Annotated[str, typer.Option(help="A Dask scheduler's address.")] = "",
    renamed: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="OLD NEW", help="Move a student's marks to their folder's new name."),
    ] = None,
) -> None:
    """Grade the hand-ins in submitted/, and write marks and feedback."""
    from autograder.sandbox.forkserver_client import ForkServer, modules_named

    # In the usual layout, the warm parent can import its libraries while we import nbgrader.
    masters = [] if scheduler else list(Path("source", assignment).glob("*.ipynb"))
    modules = modules_named(path.read_text("utf-8", "replace") for path in masters)
    with _ends_at_once(), ForkServer(modules) if masters else contextlib.nullcontext() as parent:
        from autograder.grading.grade_class import Options

        course = Course.open(Path.cwd())
        options = Options(jobs, student or (), force, dry_run, scheduler, renamed)
        run = grade_with_progress(course, assignment, options, parent)
    if as_json:
        students = [dataclasses.asdict(row) for row in run.rows]
        print(json.dumps({"students": students, "notes": run.notes}, indent=1))
        return
    print_run(run)
    where = course.folder("feedback", course.require(assignment), "STUDENT")
    print("A dry run: nothing was written." if dry_run else f"Feedback is in {where}")


@contextlib.contextmanager
def _ends_at_once() -> Iterator[None]:
    """On Ctrl-C, just leave: a run may be killed anywhere, and the warm parent tidies up."""
    from autograder.sandbox.forkserver_client import CAN_FORK

    def leave(*signalled: object) -> None:
        cursor = b"\x1b[?25h" * os.isatty(2)  # the progress bar has hidden it
        os.write(2, cursor + b"\nStopped. Run the same command again to go on from here.\n")
        os._exit(130)

    usual = signal.signal(signal.SIGINT, leave if CAN_FORK else signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def grade_with_progress(
    course: Course, assignment: str, options: "Options", parent: "ForkServer | None" = None
) -> "Run":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from autograder.grading.grade_class import grade_class

    console = Console(file=sys.stderr)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    quiet = {"redirect_stdout": False, "redirect_stderr": False, "disable": not console.is_terminal}
    with Progress(*columns, console=console, transient=True, **quiet) as bar:  # type: ignore[arg-type]
        task = bar.add_task("Grading", total=None)
        return grade_class(
            course,
            assignment,
            options,
            lambda total: bar.update(task, total=total, advance=1),
            parent,
        )


def print_run(run: "Run", tally: bool = True) -> None:
    from rich.console import Console

    from autograder.reports.terminal import print_rows, print_tally

    console = Console(highlight=False, width=None if sys.stdout.isatty() else 120)
    print_rows(run.rows, console)
    if tally:
        print_tally(run.rows, console)
    for note in run.notes:
        print(note)


class Visibility(enum.StrEnum):
    visible = "visible"
    after_due_date = "after_due_date"
    after_published = "after_published"
    hidden = "hidden"


def gradescope(
    assignment: str,
    output: Annotated[Path | None, typer.Option(help="[default: NAME-autograder.zip]")] = None,
    visibility: Annotated[
        Visibility, typer.Option(help="When students see their marks.")
    ] = Visibility.after_published,
) -> None:
    """Write the assignment's autograder zip for Gradescope."""
    from autograder.files import write_file
    from autograder.grading.workers import load_for_grading, prepare
    from autograder.lms.gradescope import autograder_zip

    found = load_for_grading(Course.open(Path.cwd()), assignment)
    prepare(found)
    output = output or Path(f"{found.name}-autograder.zip")
    write_file(output, autograder_zip(found, visibility.value))
    print(f"Wrote {output}. It holds the solutions: upload it to Gradescope, and nowhere else.")
