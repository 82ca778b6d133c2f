"""The class report: one page that tells an instructor whom to see and what to teach again."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import quote

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_file
from autograder.publish import overview
from autograder.publish.entry import Entry
from autograder.publish.feedback import anchor, page_path
from autograder.publish.pages import render
from autograder.publish.pictures import Picture, thumbnail
from autograder.read.submission import read_submission
from autograder.record.folders import outdated, read_result
from autograder.record.marks import Marks
from autograder.record.standing import Standing, standings
from autograder.result import Result

REPORTS = "reports"
FIGURES_AN_ITEM = 3  # the rest are in the student's feedback
THREADS = 4  # unpacking figures is most of the work, and Pillow lets other threads run meanwhile


def write_report(course: Course, assignment: str) -> Path:
    loaded = load_assignment(course, assignment)
    path = course.root / REPORTS / f"{loaded.name}.html"
    write_file(path, report_page(loaded.name, _entries(course, loaded), datetime.now()).encode())
    return path


def report_page(assignment: str, entries: Sequence[Entry], now: datetime) -> str:
    entries = sorted(entries, key=lambda entry: entry.name.casefold())
    exercises = overview.exercises(entries)
    return render(
        "report.html",
        assignment=assignment,
        now=now,
        entries=entries,
        concerns=overview.concerns(entries),
        distribution=overview.distribution(entries),
        exercises=exercises,
        mistakes=overview.failures(exercises, named=True),
        unnamed=overview.failures(exercises, named=False),
        anchor=anchor,
    )


def _entries(course: Course, assignment: Assignment) -> list[Entry]:
    name = assignment.name
    students = {*course.students("submitted", name), *course.students("autograded", name)}
    if not students:
        raise UserError(
            f"There are no hand-ins in {course.folder('submitted', name, '*')}. "
            f"Run `autograder collect`, then `autograder grade {name}`."
        )
    everyone = {student: Standing(Marks(student), None) for student in sorted(students)}
    everyone |= standings(course, name)
    for student in course.excluded:
        everyone.pop(student, None)
    read = partial(_entry, course, assignment, lru_cache(maxsize=64)(thumbnail))
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(read, everyone.values()))


def _entry(
    course: Course,
    assignment: Assignment,
    shrink: Callable[[str], Picture | None],
    standing: Standing,
) -> Entry:
    """Only thumbnails are kept, so the class's figures are never all in memory."""
    student = standing.marks.student
    result = read_result(course, assignment.name, student)
    if not result and standing.marks.cells:
        why = "Another grader marked it, so its mistakes and figures are not known."
        return Entry(standing, Result(assignment.name, student), True, why)
    if not result:
        folder = course.folder("submitted", assignment.name, student)
        handed_in = not read_submission(student, folder).is_empty
        return Entry(standing, None, handed_in, "Not graded yet." if handed_in else "")
    page = page_path(course, result)
    link = Path(os.path.relpath(page, course.root / REPORTS)).as_posix() if page.is_file() else ""
    thumbnails = {
        (item.notebook, item.id): list(
            dict.fromkeys(filter(None, map(shrink, item.figures[:FIGURES_AN_ITEM])))
        )
        for item in result.items
        if item.figures
    }
    return Entry(
        standing,
        replace(result, items=[replace(item, figures=[], output="") for item in result.items]),
        result.state != "missing",
        outdated(course, result, assignment),
        quote(os.fsencode(link)),
        thumbnails,
    )
