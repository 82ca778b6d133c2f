"""The time in a submission's `timestamp.txt`, which is not part of the submission's digest."""

from dataclasses import replace
from datetime import datetime

from nbgrader.utils import parse_utc

from autograder.course import Course
from autograder.submissions.submission_files import Submission, nbgraders_files, submitted_work

NO_TIME = "Its `timestamp.txt` holds no time. Write one like 2027-01-31 23:59:00 UTC there."


def submitted_time(course: Course, assignment: str, student: str) -> datetime | None:
    """None if there is no time, or it cannot be read."""
    try:
        return _read_time(course, assignment, student)
    except (ValueError, OverflowError):
        return None


def work_to_grade(course: Course, assignment: str, student: str) -> Submission:
    """The submission, held for review if its time cannot be read."""
    submission = submitted_work(course, assignment, student)
    try:
        _read_time(course, assignment, student)
    except (ValueError, OverflowError):
        return replace(submission, held=NO_TIME)
    return submission


def _read_time(course: Course, assignment: str, student: str) -> datetime | None:
    stamps = nbgraders_files(course.folder("submitted", assignment, student))
    return parse_utc(stamps.get("timestamp.txt", b"").decode("utf-8-sig").strip() or None)
