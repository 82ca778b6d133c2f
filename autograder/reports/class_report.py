"""The class report: one page that tells an instructor whom to see and what to teach again."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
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
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.final_grade import Standings
from autograder.gradebook.marks import StudentMarks
from autograder.reports import class_statistics
from autograder.reports.feedback import anchor, feedback_is_current, page_path, write_feedback
from autograder.reports.student_entry import Entry
from autograder.reports.templating import render
from autograder.reports.thumbnails import Picture, thumbnail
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
    exercises = class_statistics.exercises(entries)
    return render(
        "report.html",
        assignment=assignment,
        now=now,
        entries=entries,
        concerns=class_statistics.concerns(entries),
        distribution=class_statistics.distribution(entries),
        exercises=exercises,
        mistakes=class_statistics.failures(exercises, named=True),
        unnamed=class_statistics.failures(exercises, named=False),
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
    everyone = Standings(course, name, assignment)
    marks = [own for student, own in everyone.marks.items() if student not in course.excluded]
    with ExitStack() as stack:
        try:
            stack.enter_context(course.locked())
            may_write = True
        except UserError:  # a grader is at work, and the feedback is its to write
            may_write = False
        read = partial(_entry, course, name, everyone, may_write, lru_cache(maxsize=64)(thumbnail))
        return list(stack.enter_context(ThreadPoolExecutor(THREADS)).map(read, marks))


def _entry(
    course: Course,
    assignment: str,
    everyone: Standings,
    may_write: bool,
    shrink: Callable[[str], Picture | None],
    marks: StudentMarks,
) -> Entry:
    """Only thumbnails are kept, so the class's figures are never all in memory."""
    result = read_result(course, assignment, marks.student)
    standing = everyone.of(marks, result)
    if standing.state == "missing" or not marks.cells:
        return Entry(standing)
    if not result:
        return Entry(standing, Result(assignment, marks.student))
    link = ""
    if may_write:  # marks may have been given since the page was written
        write_feedback(course, result, standing)
    if may_write or feedback_is_current(course, result, standing):
        link = Path(os.path.relpath(page_path(course, result), course.root / REPORTS)).as_posix()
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
        quote(os.fsencode(link)),
        thumbnails,
    )
