"""A student's folder in `autograded/`: the notebooks for the formgrader, and the result."""

from collections.abc import Mapping

from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_file, write_folder
from autograder.read.submission import nbgraders_files, read_submission
from autograder.result import Result

RESULT_FILE = ".result.json"


def write_autograded(course: Course, result: Result, files: Mapping[str, bytes] | None) -> None:
    """Without `files`, only bring the time of the hand-in up to date."""
    where = result.assignment, result.student
    folder, stamps = (
        course.folder("autograded", *where),
        nbgraders_files(course.folder("submitted", *where)),
    )
    if files is not None:
        write_folder(folder, {**files, **stamps, RESULT_FILE: result.to_json().encode()})
    for name, data in stamps.items() - nbgraders_files(folder).items():
        write_file(folder / name, data)


def read_result(course: Course, assignment: str, student: str) -> Result | None:
    path = course.folder("autograded", assignment, student) / RESULT_FILE
    try:
        return Result.from_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} cannot be read: {error}. Delete it and grade again.") from None


def outdated(course: Course, result: Result, assignment: Assignment | None) -> str:
    """What has changed since this result was made; empty if it still stands."""
    folder = course.folder("submitted", result.assignment, result.student)
    submission = read_submission(result.student, folder)
    if submission.is_empty:
        return f"The hand-in that was graded is gone. Put it back in {folder}."
    if submission.digest != result.submission_digest:
        return "The hand-in has changed since it was graded."
    # A grading that broke off has no digest, and says itself why a person is needed.
    if assignment and result.assignment_digest not in ("", assignment.digest):
        return "The assignment has changed since it was graded."
    return ""
