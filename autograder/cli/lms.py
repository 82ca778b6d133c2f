"""The commands that take submissions from the LMS, and marks back to it."""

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
    assignment: str,
    download: Annotated[Path, typer.Argument(help="The LMS's zip, or a folder.")],
    roster: Annotated[
        Path | None, typer.Option(help="The sheet that the LMS exports. Moodle needs it.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(help="That of the LMS's clock, if not that of the due date.")
    ] = None,
) -> None:
    """Sort a download from Canvas, Moodle or Blackboard, or a folder, into submitted/."""
    from autograder.gradebook.late_policy import time_zone
    from autograder.lms import collect as downloads
    from autograder.lms.export_sheet import label
    from autograder.lms.sheets.roster import read_roster

    course = Course.open(Path.cwd())
    name, zone = course.require(assignment), time_zone(timezone) if timezone else None
    people = read_roster(roster) if roster else None
    with course.locked():
        done = downloads.collect(course, name, download, people, zone)
    who = {student: label(marks.name, student) for student, marks in done.students.items()}
    outcomes = Counter("replaced" if o == "undated" else o for o in done.outcomes.values())
    counts = ", ".join(f"{n} {outcome}" for outcome, n in outcomes.items())
    print(f"Collected {name} from {download} ({done.lms}): {counts}.")
    _section("Held for a person", ((who[student], why) for student, why in done.held))
    _section("Files not placed", ((s.source, f"Since {s.reason}:") for s in done.strays))
    _section("No hand-in", ((who[student], "") for student in done.missing))
    _section("Notes", ((who[student], note) for student, note in done.notes))
    print(f"\nNext: autograder grade {name}")


def export(
    assignment: str,
    into: Annotated[
        Path | None, typer.Option(help="The LMS's sheet to fill. Without it, a plain CSV.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(help="By default, reports/ASSIGNMENT-marks.csv (or .xls)."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The column to fill, if not named after the assignment.")
    ] = None,
    scale: Annotated[
        bool | None, typer.Option(help="Whether to convert marks to the column's maximum.")
    ] = None,
    feedback: Annotated[bool, typer.Option(help="Pack feedback beside the output.")] = True,
) -> None:
    """Write the marks into the LMS's sheet, and pack the feedback that it takes back."""
    from autograder.assignment.load import load_assignment
    from autograder.files import write_file
    from autograder.gradebook.export_marks import final_marks
    from autograder.lms import export_sheet as sheets
    from autograder.lms.sheets.column import find_column
    from autograder.lms.sheets.roster import read_roster

    course = Course.open(Path.cwd())
    loaded = load_assignment(course, assignment)
    name, where = loaded.name, ""
    roster = read_roster(into) if into else None
    # Blackboard names its tab-separated text .xls, and takes it back under that name.
    suffix = ".xls" if into and into.suffix.lower() == ".xls" else ".csv"
    output = output or course.root / "reports" / f"{name}-marks{suffix}"
    if output.is_dir() or (output != into and output.suffix.lower() not in (*CSV_SUFFIXES, suffix)):
        raise UserError(f"{output} is no name for a CSV file. Give --output one like filled.csv.")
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
    print(f"Wrote {len(sheet.marked)} mark{'s' * (len(sheet.marked) != 1)} to {output}{where}.")
    marked = {student: finals[student] for student in sheet.marked}
    notes = [(student, note) for student, final in marked.items() for note in final.warnings]
    if feedback:
        from autograder.lms.export_feedback import pack_feedback

        packed = output.with_name(f"{name}-feedback.zip")
        notes += pack_feedback(course, name, finals, marked, packed, mode).items()
        print(f"Packed their feedback in {packed}." if marked else "There is no feedback to pack.")
    _section("No mark written", sheet.left)
    named = [(sheets.label(finals[s].standing.marks.name, s), note) for s, note in notes]
    _section("Written, and worth a look", [*named, *sheet.notes])


def _mode_like(sheet: Path) -> int:
    """New files of marks are closed to those who cannot read the sheet."""
    mode = sheet.stat().st_mode
    return 0o600 | (0o060 if mode & stat.S_IRGRP else 0) | (0o006 if mode & stat.S_IROTH else 0)


def _section(title: str, lines: Iterable[tuple[str, str]]) -> None:
    """What is said of many is said once."""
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
