"""A student's folder in `autograded/`: the notebooks for the formgrader, and the result."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_file, write_folder
from autograder.result import Result
from autograder.submissions.submission_files import Submission, nbgraders_files

RESULT_FILE = ".result.json"
OTHER_WORK = "other"  # replaces the digest of earlier work when we know only that it differs


def write_autograded(course: Course, result: Result, files: Mapping[str, bytes] | None) -> None:
    """Without `files`, update only the submission's timestamp."""
    where = result.assignment, result.student
    folder = course.folder("autograded", *where)
    stamps = nbgraders_files(course.folder("submitted", *where))
    if files is not None:
        write_folder(folder, {**files, **stamps, RESULT_FILE: result.to_json().encode()})
    for name, data in stamps.items() - nbgraders_files(folder).items():
        write_file(folder / name, data)


def write_result(course: Course, result: Result) -> None:
    folder = course.folder("autograded", result.assignment, result.student)
    write_file(folder / RESULT_FILE, result.to_json().encode())


def read_result(course: Course, assignment: str, student: str) -> Result | None:
    path = course.folder("autograded", assignment, student) / RESULT_FILE
    try:  # the folders give the student and the assignment, since they may have been renamed
        return replace(Result.from_json(path.read_bytes()), student=student, assignment=assignment)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} cannot be read: {error}. Delete it and grade again.") from None


def earlier_result(course: Course, assignment: str, submission: Submission) -> Result:
    """The result that any manual marks were given for.

    If none is stored, this has no items, and its digest says only whether the work is the same.
    The digest is empty if even that is unknown.
    """
    student = submission.student
    if result := read_result(course, assignment, student):
        return result
    same = same_as_autograded(course, assignment, student)
    if same is None:
        return Result(assignment, student)
    digest = submission.digest if same else OTHER_WORK
    return Result(assignment, student, submission_digest=digest)


def same_as_autograded(course: Course, assignment: str, student: str) -> bool | None:
    """Whether the notebooks that nbgrader's own grader left hold the work now in `submitted/`."""
    submitted = course.folder("submitted", assignment, student)
    graded = course.folder("autograded", assignment, student)
    if not any(graded.glob("*.ipynb")):
        return None
    for master in course.folder("source", assignment).glob("*.ipynb"):
        was, now = _cells(graded / master.name), _cells(submitted / master.name)
        is_locked = was | now
        if not all(is_locked[text] for text in was.keys() ^ now.keys()):
            return False
    return True


def _cells(path: Path) -> dict[str, bool]:
    """Each cell's text, and whether it is locked, so that nbgrader would restore it."""
    try:
        cells = [] if path.is_symlink() else json.loads(path.read_bytes())["cells"]
        found = [("".join(c["source"]), c["metadata"].get("nbgrader", {})) for c in cells]
        return {text: bool(role) and not role.get("solution") for text, role in found}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
