"""The `collect` and `export` commands: submissions from the LMS, and marks back to it."""

import stat
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from autograder.course import Course
from autograder.errors import UserError

CSV_SUFFIXES = (".csv", ".tsv", ".txt")


def collect(
    assignment: Annotated[str, typer.Argument(help="The assignment's name.")],
    download: Annotated[Path, typer.Argument(help="The zip from the LMS, or a folder.")],
    roster: Annotated[
        Path | None,
        typer.Option(help="The class sheet exported from the LMS. Required for Moodle."),
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="The LMS's time zone, if it differs from the due date's.")
    ] = None,
) -> None:
    """Sort a download from Canvas, Moodle or Blackboard, or a folder, into submitted/."""
    from autograder.gradebook.late_table import time_zone
    from autograder.lms import collect as downloads
    from autograder.lms.export_sheet import label
    from autograder.lms.sheets.read_roster import read_roster

    course = Course.open(Path.cwd())
    name, zone = course.require(assignment), time_zone(timezone) if timezone else None
    people = read_roster(roster) if roster else None
    with course.locked():
        done = downloads.collect(course, name, download, people, zone)
    who = {student: label(marks.name, student) for student, marks in done.students.items()}
    outcomes = Counter("replaced" if o == "undated" else o for o in done.outcomes.values())
    counts = ", ".join(f"{n} {outcome}" for outcome, n in outcomes.items())
    print(f"Collected {name} from {download} ({done.lms.name}): {counts}.")
    _section("Held for review", ((who[student], why) for student, why in done.held))
    _section("Files not placed", ((s.source, f"Because {s.reason}:") for s in done.unplaced))
    _section("No submission", ((who[student], "") for student in done.missing))
    _section("Notes", ((who[student], note) for student, note in done.notes))
    print(f"\nNext: autograder grade {name}")


def export(
    assignment: Annotated[str, typer.Argument(help="The assignment's name.")],
    into: Annotated[
        Path | None, typer.Option(help="The LMS's sheet to fill in. Default: write a plain CSV.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(help="The file to write. Default: reports/ASSIGNMENT-marks.csv (or .xls)."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The column to fill in. Default: the assignment's.")
    ] = None,
    scale: Annotated[
        bool | None, typer.Option(help="Whether to convert marks to the column's maximum.")
    ] = None,
    feedback: Annotated[bool, typer.Option(help="Also write a zip of feedback pages.")] = True,
) -> None:
    """Write the marks into the LMS's sheet, and zip the feedback pages."""
    from autograder.assignment.load import load_assignment
    from autograder.files import write_file
    from autograder.gradebook.export_marks import final_marks
    from autograder.lms import export_sheet as sheets
    from autograder.lms.sheets.column import find_column
    from autograder.lms.sheets.read_roster import read_roster

    course = Course.open(Path.cwd())
    loaded = load_assignment(course, assignment)
    name, where = loaded.name, ""
    roster = read_roster(into) if into else None
    # An LMS that names its tab-separated text .xls expects that suffix back.
    suffix = ".xls" if into and into.suffix.lower() == ".xls" else ".csv"
    output = output or course.root / "reports" / f"{name}-marks{suffix}"
    if output.is_dir() or (output != into and output.suffix.lower() not in (*CSV_SUFFIXES, suffix)):
        raise UserError(f"{output} is not a CSV file name. Give --output one like filled.csv.")
    if not into and (column or scale is not None):
        raise UserError("--column and --scale are for the LMS's sheet. Name it with --into.")
    if not into and output.exists() and b'"student_id"' not in output.read_bytes()[:20]:
        raise UserError(f"{output} is another sheet. Fill it with --into, or change --output.")
    finals = final_marks(course, name, loaded)
    if roster:
        target = find_column(roster, name, column)
        factor = sheets.scale_factor(roster, target, sheets.points(loaded), scale)
        sheet = sheets.filled_sheet(roster, target, factor, finals)
        where = f", column {target.title!r} (full marks are {sheets.points(loaded) * factor:g})"
    else:
        sheet = sheets.plain_sheet(loaded, finals)
    mode = _mode_like(into) if into else 0o666
    write_file(output, sheet.data, mode)
    noun = "mark" if len(sheet.marked) == 1 else "marks"
    print(f"Wrote {len(sheet.marked)} {noun} to {output}{where}.")
    marked = {student: finals[student] for student in sheet.marked}
    notes = [(student, note) for student, final in marked.items() for note in final.warnings]
    if feedback:
        from autograder.lms.export_feedback import pack_feedback

        packed = output.with_name(f"{name}-feedback.zip")
        notes += pack_feedback(course, name, finals, marked, packed, mode).items()
        print(f"Packed their feedback in {packed}." if marked else "There is no feedback to pack.")
    _section("No mark written", sheet.unmarked)
    named = [(sheets.label(finals[s].grade.marks.name, s), note) for s, note in notes]
    _section("Written, but check these", [*named, *sheet.notes])


def _mode_like(sheet: Path) -> int:
    """A file mode that keeps marks private from anyone who cannot read the sheet."""
    mode = sheet.stat().st_mode
    return 0o600 | (0o060 if mode & stat.S_IRGRP else 0) | (0o006 if mode & stat.S_IROTH else 0)


def _section(title: str, lines: Iterable[tuple[str, str]]) -> None:
    """Print each remark once, with all the students or files that it applies to."""
    groups = defaultdict(list)
    for subject, remark in lines:
        groups[remark].append(subject)
    if groups:
        print(f"\n{title} ({len({s for subjects in groups.values() for s in subjects})}):")
    for remark, subjects in groups.items():
        if not remark:
            print(*(f"  {subject}" for subject in subjects), sep="\n")
        else:
            print(f"  {remark}", *subjects, sep="\n    ")
