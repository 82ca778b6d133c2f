"""The `collect` and `export` commands: submissions from the LMS, and marks back to it."""

import stat
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.follow_rubrics import follow_rubrics
from autograder.cli.grading import AssignmentName
from autograder.course import Course
from autograder.errors import UserError
from autograder.reports.wording import count

CSV_SUFFIXES = (".csv", ".tsv", ".txt")


def collect(
    assignment: AssignmentName,
    download: Annotated[
        Path | None, typer.Argument(help="The zip from the LMS, or a folder.")
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(help="The class sheet exported from the LMS. Required for Moodle."),
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(help="A sheet that says which group each student is in.")
    ] = None,
    times: Annotated[
        Path | None, typer.Option(help="A sheet that says when each student handed in.")
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="Add the files to the students' submissions.")
    ] = False,
    timezone: Annotated[
        str | None, typer.Option(help="The LMS's time zone, if it differs from the due date's.")
    ] = None,
) -> None:
    """Sort a download from Canvas, Moodle or Blackboard, or a folder, into submitted/."""
    from autograder.gradebook.late_table import time_zone
    from autograder.lms import collect as downloads
    from autograder.lms.export_sheet import label
    from autograder.lms.sheets.groups import read_group_sheet
    from autograder.lms.sheets.read_roster import read_roster

    if not download and (groups or add or not times):
        raise UserError("Name the zip from the LMS, or a folder. Only --times works without one.")
    course = Course.open(Path.cwd())
    name, zone = course.require(assignment), time_zone(timezone) if timezone else None
    people = read_roster(roster) if roster else None
    teams = read_group_sheet(groups) if groups else None
    given = downloads.Sources(download, people, teams, times, zone, add)
    with course.locked():
        done = downloads.collect(course, name, given)

    def who(student: str) -> str:
        return label(done.students[student].name, student) if student in done.students else student

    if download:
        outcomes = Counter("replaced" if o == "undated" else o for o in done.outcomes.values())
        counts = ", ".join(f"{n} {outcome}" for outcome, n in outcomes.items())
        print(f"Collected {name} from {download} ({done.lms}): {counts}.")
    if done.groups:
        shared = count(len(set(done.groups.values())), "group")
        print(f"The work of {shared} went to {count(len(done.groups), 'member')}.")
    if times:
        print(f"Took {count(len(done.timed), 'submission time')} from {times}.")
    _section("Held for review", ((who(student), why) for student, why in done.held))
    _section("Files not placed", ((s.source, f"Because {s.reason}:") for s in done.unplaced))
    _section("Rows not used", ((s.source, f"Because {s.reason}:") for s in done.unused_rows))
    _section("No submission", ((who(student), "") for student in done.missing))
    _section("Notes", ((who(student), note) for student, note in dict.fromkeys(done.notes)))
    print(f"\nNext: autograder grade {name}")


def export(
    assignment: AssignmentName,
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
    from autograder.course.git_ignore import keep_out_of_git
    from autograder.files import write_file
    from autograder.gradebook.export_marks import final_marks
    from autograder.lms import export_sheet as sheets
    from autograder.lms.moved_work import with_own_receipts
    from autograder.lms.sheets.column import find_column
    from autograder.lms.sheets.read_roster import read_roster

    course = Course.open(Path.cwd())
    follow_rubrics(course, assignment)
    loaded = load_assignment(course, assignment)
    name, where = loaded.name, ""
    roster = read_roster(into) if into else None
    # An LMS that names its tab-separated text .xls expects that suffix back.
    suffix = ".xls" if into and into.suffix.lower() == ".xls" else ".csv"
    default = course.root / "reports" / f"{name}-marks{suffix}"
    output = output or default
    if output.is_dir() or (output != into and output.suffix.lower() not in (*CSV_SUFFIXES, suffix)):
        raise UserError(f"{output} is not a CSV file name. Give --output one like filled.csv.")
    if not into and (column or scale is not None):
        raise UserError("--column and --scale are for the LMS's sheet. Name it with --into.")
    if not into and output.exists() and b'"student_id"' not in output.read_bytes()[:20]:
        raise UserError(f"{output} is another sheet. Fill it with --into, or change --output.")
    finals = with_own_receipts(final_marks(course, name, loaded), roster)
    if roster:
        target = find_column(roster, name, column)
        factor = sheets.scale_factor(roster, target, sheets.points(loaded), scale)
        sheet = sheets.filled_sheet(roster, target, factor, finals)
        where = f", column {target.title!r} (full marks are {sheets.points(loaded) * factor:g})"
    else:
        sheet = sheets.plain_sheet(loaded, finals)
    mode = _mode_like(into) if into else 0o666
    in_place = into and output.exists() and output.samefile(into)
    if in_place and sheet.upload and default.resolve() == output.resolve():
        default = default.with_stem(f"{name}-upload")
    packed = output.with_name(f"{name}-feedback.zip")
    for path in [output, packed] if feedback else [output]:
        if added := keep_out_of_git(course, path):
            print(added)
    write_file(output, sheet.data if in_place else sheet.upload or sheet.data, mode)
    print(f"Wrote {count(len(sheet.marked), 'mark')} to {output}{where}.")
    if in_place and sheet.upload:
        write_file(default, sheet.upload, mode)
        print(f"Upload {default}, which has only these marks. The whole sheet may revert others.")
    marked = {student: finals[student] for student in sheet.marked}
    notes = [(student, note) for student, final in marked.items() for note in final.grade.warnings]
    if feedback:
        from autograder.lms.export_feedback import pack_feedback

        notes += pack_feedback(course, name, finals, marked, packed, mode, roster).items()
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
