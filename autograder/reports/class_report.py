"""The class report: one page that tells an instructor whom to see and what to teach again."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_file
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.final_grade import FinalGrade, GradeReader
from autograder.gradebook.marks import StudentMarks
from autograder.reports import class_statistics
from autograder.reports.feedback import anchor
from autograder.reports.feedback_folder import feedback_is_current, page_path, write_feedback
from autograder.reports.student_entry import StudentEntry
from autograder.reports.templating import render
from autograder.reports.thumbnails import Picture, thumbnail
from autograder.result import Result

if TYPE_CHECKING:
    from autograder.similarity.compare_class import Findings

REPORTS = "reports"
SIMILAR = f"{REPORTS}/similar"
FIGURES_PER_ITEM = 3  # the rest are in the student's feedback
THREADS = 4  # unpacking figures is most of the work, and Pillow lets other threads run meanwhile


Unsettled = Mapping[str, Sequence[str]]  # by student: the open conflicts from marking by a team


def report_path(course: Course, assignment: str) -> Path:
    return course.root / REPORTS / f"{assignment}.html"


def write_report(course: Course, assignment: str, unsettled: Unsettled | None = None) -> Path:
    loaded = load_assignment(course, assignment)
    path = report_path(course, loaded.name)
    entries = _with_conflicts(_entries(course, loaded), unsettled or {})
    similar = private_findings(course, loaded)
    write_file(path, report_page(loaded.name, entries, datetime.now(), similar))
    return path


def private_findings(course: Course, assignment: Assignment) -> "Findings":
    """The leads on copying. Git ignores their pages, even in a course that `init` did not make."""
    from autograder.similarity.compare_class import compare_class  # it loads SciPy, which is slow

    path = course.root / REPORTS / ".gitignore"
    lines = path.read_bytes().splitlines() if path.exists() else []
    private = b"/.gitignore", b"/*.html", b"/similar/"
    if missing := [line for line in private if line not in lines]:
        write_file(path, b"\n".join([*lines, *missing, b""]))
    return compare_class(course, assignment, course.root / SIMILAR)


def update_marks(
    course: Course, assignment: str, entries: Sequence[StudentEntry], unsettled: Unsettled
) -> None:
    """Write the report anew, but keep its two slow sections: the figures and the leads."""
    path = report_path(course, assignment)
    sections = r'(?s)<section id="(figures|similar)">(.*?)</section>'
    kept = dict(re.findall(sections, path.read_text("utf-8", "replace")))
    page = report_page(assignment, _with_conflicts(entries, unsettled), datetime.now(), kept=kept)
    write_file(path, page)


def _with_conflicts(entries: Sequence[StudentEntry], unsettled: Unsettled) -> list[StudentEntry]:
    return [replace(e, unsettled=unsettled.get(e.grade.marks.student, ())) for e in entries]


def report_page(
    assignment: str,
    entries: Sequence[StudentEntry],
    now: datetime,
    similar: "Findings | None" = None,
    kept: Mapping[str, str] | None = None,
) -> bytes:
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
        similar=similar,
        kept=kept or {},
        names={entry.grade.marks.student: entry.name for entry in entries},
    )


def _entries(course: Course, assignment: Assignment) -> list[StudentEntry]:
    name = assignment.name
    students = {*course.students("submitted", name), *course.students("autograded", name)}
    if not students:
        raise UserError(
            f"There are no submissions in {course.folder('submitted', name, '*')}. "
            f"Run `autograder collect`, then `autograder grade {name}`."
        )
    everyone = GradeReader(course, name, assignment)
    marks = [own for student, own in everyone.marks.items() if student not in course.excluded]
    with ExitStack() as stack:
        try:
            stack.enter_context(course.locked())
            may_write = True
        except UserError:  # a grader is running, and it will write the feedback
            may_write = False
        read = partial(_entry, course, name, everyone, may_write, lru_cache(maxsize=64)(thumbnail))
        return list(stack.enter_context(ThreadPoolExecutor(THREADS)).map(read, marks))


def _entry(
    course: Course,
    assignment: str,
    everyone: GradeReader,
    may_write: bool,
    shrink: Callable[[str], Picture | None],
    marks: StudentMarks,
) -> StudentEntry:
    """Only thumbnails are kept, so the class's figures are never all in memory."""
    result = read_result(course, assignment, marks.student)
    grade = everyone.of(marks, result)
    if not result or grade.state == "missing" or not marks.cells:
        return plain_entry(course, assignment, result, grade)
    if may_write:  # marks may have been given since the page was written
        write_feedback(course, result, grade)
    entry = plain_entry(course, assignment, result, grade)
    thumbnails = {}
    for key, item in result.by_key.items():
        pictures = [shrink(figure) for figure in item.figures[:FIGURES_PER_ITEM]]
        thumbnails[key] = [picture for picture in dict.fromkeys(pictures) if picture]
    is_current = may_write or feedback_is_current(course, result, grade)
    return replace(entry, link=entry.link if is_current else "", thumbnails=thumbnails)


def plain_entry(
    course: Course, assignment: str, result: Result | None, grade: FinalGrade
) -> StudentEntry:
    """Without figures, for a student whose feedback is up to date."""
    if grade.state == "missing" or not grade.marks.cells:
        return StudentEntry(grade)
    if not result:
        return StudentEntry(grade, Result(assignment, grade.marks.student))
    link = Path(os.path.relpath(page_path(course, result), course.root / REPORTS)).as_posix()
    items = [
        replace(item, figures=[], output="") if item.figures or item.output else item
        for item in result.items
    ]
    return StudentEntry(grade, replace(result, items=items), quote(os.fsencode(link)))
