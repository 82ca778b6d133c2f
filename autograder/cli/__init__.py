"""The `autograder` command. Each command imports its modules when it runs, so `--help` is fast."""

import gc
import sys
from typing import Annotated

import typer

from autograder.cli import authoring, grading, lms, new_courses, report, study
from autograder.errors import UserError

app = typer.Typer(
    help="Build, collect, grade and export the assignments of the course in this folder.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    new_courses.demo,
    new_courses.init,
    study.study,
    authoring.build,
    authoring.audit,
    lms.collect,
    grading.grade,
    report.report,
    lms.export,
    grading.gradescope,
):
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"backprop-course {version('backprop-course')}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # A console may be unable to show some characters of a student's name.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    # jsonschema would spend most of a second building a grammar that notebooks do not need.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # the libraries make a million objects as they load, and keep them
    try:
        app(prog_name="autograder")
    except UserError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Check the path, its permissions and the disk, then run again.")
