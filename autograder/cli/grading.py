"""The commands that grade."""

import contextlib
import dataclasses
import enum
import json
import logging
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.follow_rubrics import follow_rubrics
from autograder.course import CORES, Course
from autograder.log import LOGGER

if TYPE_CHECKING:
    from autograder.grading.grade_class import ClassRun, Options
    from autograder.sandbox.forkserver_client import ForkServer

AssignmentName = Annotated[str, typer.Argument(help="The name of its folder in source/.")]


def grade(
    assignment: AssignmentName,
    jobs: Annotated[
        int, typer.Option(min=1, help="Submissions to grade at the same time.")
    ] = CORES,
    student: Annotated[
        list[str] | None, typer.Option(help="Grade only this student. Can be repeated.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Regrade unchanged submissions too.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the marks, but write nothing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    scheduler: Annotated[
        str, typer.Option(help="Grade on the Dask scheduler at this address.")
    ] = "",
    renamed: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="OLD NEW", help="Move a student's marks to their folder's new name."),
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Log what the grader does for each student to stderr.")
    ] = False,
) -> None:
    """Grade the submissions in submitted/, and write marks and feedback."""
    from autograder.sandbox.forkserver_client import ForkServer

    # In the usual layout, the fork server can import its libraries while we import nbgrader.
    modules = [] if scheduler else _modules_in(Path("source", assignment))
    with contextlib.ExitStack() as stack:
        stack.enter_context(_exit_on_interrupt())
        if verbose:
            stack.enter_context(_log_to_stderr())
        server = stack.enter_context(ForkServer(modules)) if not scheduler else None
        from autograder.grading.grade_class import Options

        course = Course.open(Path.cwd())
        if not dry_run:
            follow_rubrics(course, assignment)
        options = Options(jobs, student or (), force, dry_run, scheduler, renamed)
        run = grade_with_progress(course, assignment, options, server)
    if as_json:
        students = [dataclasses.asdict(row) for row in run.rows]
        print(json.dumps({"students": students, "notes": run.notes}, indent=1))
        return
    name = course.require(assignment)
    print_run(name, run)
    where = course.folder("feedback", name, "STUDENT")
    print("A dry run: nothing was written." if dry_run else f"Feedback is in {where}")


def _modules_in(folder: Path) -> list[str]:
    """A first guess. A file that cannot be read is reported when the assignment is loaded."""
    from autograder.sandbox.preload import modules_named

    code = []
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        code += [path.read_text("utf-8") for path in folder.glob("*.py") if path.stem != "checker"]
        for path in folder.glob("*.ipynb"):
            cells = json.loads(path.read_bytes())["cells"]
            code += ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return modules_named(code)


@contextlib.contextmanager
def _log_to_stderr() -> Iterator[None]:
    handler, level = logging.StreamHandler(sys.stderr), LOGGER.level
    LOGGER.addHandler(handler)
    LOGGER.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        LOGGER.setLevel(level)
        LOGGER.removeHandler(handler)


@contextlib.contextmanager
def _exit_on_interrupt() -> Iterator[None]:
    """On Ctrl-C, exit immediately. A run can stop at any point, and the fork server cleans up."""
    from autograder.sandbox.forkserver_client import CAN_FORK

    def leave(*signalled: object) -> None:
        if os.isatty(2):
            os.write(2, b"\x1b[?25h")  # show the cursor, which the progress bar has hidden
        os.write(2, b"\nStopped. Run the same command again to continue.\n")
        os._exit(130)

    usual = signal.signal(signal.SIGINT, leave if CAN_FORK else signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def grade_with_progress(
    course: Course, assignment: str, options: "Options", server: "ForkServer | None" = None
) -> "ClassRun":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from autograder.grading.grade_class import grade_class

    console = Console(file=sys.stderr)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns,
        console=console,
        transient=True,
        auto_refresh=False,  # with a second thread, the workers could not be forked
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not console.is_terminal or LOGGER.isEnabledFor(logging.DEBUG),
    ) as bar:
        task = bar.add_task("Grading", total=None)
        return grade_class(
            course,
            assignment,
            options,
            lambda total, done: bar.update(task, total=total, advance=1, refresh=True),
            server,
        )


def print_run(assignment: str, run: "ClassRun", tally: bool = True) -> None:
    from rich.console import Console

    from autograder.reports.terminal import print_rows, print_tally

    console = Console(highlight=False, width=None if sys.stdout.isatty() else 120)
    print_rows(run.rows, console)
    if tally:
        print_tally(assignment, run.rows, console)
    for note in run.notes:
        print(note)


class Visibility(enum.StrEnum):
    visible = "visible"
    after_due_date = "after_due_date"
    after_published = "after_published"
    hidden = "hidden"


def gradescope(
    assignment: AssignmentName,
    output: Annotated[
        Path | None, typer.Option(help="The file to write. [default: NAME-autograder.zip]")
    ] = None,
    visibility: Annotated[
        Visibility, typer.Option(help="When students see their marks.")
    ] = Visibility.after_published,
    memory: Annotated[
        int, typer.Option(min=768, help="The container's memory in MB, as set in Gradescope.")
    ] = 768,
) -> None:
    """Write the assignment's autograder zip for Gradescope."""
    from autograder.files import write_file
    from autograder.grading.prepare import load_for_grading, prepare
    from autograder.lms.gradescope import autograder_zip

    found = load_for_grading(Course.open(Path.cwd()), assignment)
    prepare(found)
    output = output or Path(f"{found.name}-autograder.zip")
    write_file(output, autograder_zip(found, visibility.value, memory))
    print(f"Wrote {output}. It holds the solutions: upload it to Gradescope, and nowhere else.")
