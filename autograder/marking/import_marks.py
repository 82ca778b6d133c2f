"""`autograder import-marks`: merge, bring the feedback up to date, and say what happened."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.marking.marked_class import MarkedClass
from autograder.marking.marker_file import read_marker_files
from autograder.marking.merge import Merge
from autograder.marking.messages import conflicts, progress, reminder, summary
from autograder.marking.refresh import refresh_feedback, refresh_small_report
from autograder.submissions.archive import printable


def import_marks(
    course: Course,
    name: str,
    paths: Sequence[Path] = (),
    take: Collection[str] = (),
    drop: Collection[str] = (),
) -> list[str]:
    """Returns the lines to print. With no files, the marks only follow the rubrics."""
    assignment = load_assignment(course, name)
    with course.locked():
        work = MarkedClass(course, assignment)
        if work.is_new:
            raise UserError(
                f"{work.folder} has no record of any marker's page. Import the files in the "
                f"course folder where `autograder marking {assignment.name}` was run."
            )
        unsettled = work.record.unsettled
        outcome = Merge(work, take, drop).run(
            read_marker_files(paths, assignment.name, work.record)
        )
        changed = work.save()
        is_news = bool(changed) or unsettled != work.record.unsettled
        lines = [*summary(outcome), *refresh_feedback(work, changed, with_report=is_news)]
    if is_news:
        refresh_small_report(work)
    lines = [*(lines or ["No mark has changed."]), *progress(work), *conflicts(work, outcome)]
    return [printable(line) for line in lines]


def move_with_rubrics(course: Course, name: str) -> list[str]:
    """Follow the rubrics, and import nothing. Returns the lines to print."""
    with ExitStack() as stack:
        try:
            assignment = load_assignment(course, name)
            stack.enter_context(course.locked())
        except UserError:  # it has left `source/`, or a running grader has done this already
            return []
        work = MarkedClass(course, assignment)
        if work.is_new:
            return []
        outcome = Merge(work).run()
        refresh_feedback(work, work.save())
    return [printable(line) for line in [*summary(outcome), *reminder(work, outcome)]]
