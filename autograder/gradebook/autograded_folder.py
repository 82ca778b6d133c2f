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
OTHER_WORK = "other"  # in place of the digest of work that is known only to differ


def write_autograded(course: Course, result: Result, files: Mapping[str, bytes] | None) -> None:
    """Without `files`, only bring the time of the submission up to date."""
    where = result.assignment, result.student
    folder, stamps = (
        course.folder("autograded", *where),
        nbgraders_files(course.folder("submitted", *where)),
    )
    if files is not None:
        write_folder(folder, {**files, **stamps, RESULT_FILE: result.to_json().encode()})
    for name, data in stamps.items() - nbgraders_files(folder).items():
        write_file(folder / name, data)


def write_result(course: Course, result: Result) -> None:
    folder = course.folder("autograded", result.assignment, result.student)
    write_file(folder / RESULT_FILE, result.to_json().encode())


def read_result(course: Course, assignment: str, student: str) -> Result | None:
    path = course.folder("autograded", assignment, student) / RESULT_FILE
    try:  # the folder says whose it is, since it may have been renamed
        return replace(Result.from_json(path.read_bytes()), student=student)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{path} cannot be read: {error}. Delete it and grade again.") from None


def earlier_result(course: Course, assignment: str, submission: Submission) -> Result:
    """What any manual marks were given for. With no stored result, it has no items, and its
    digest says only whether the work is the same; it is empty if even that is not known."""
    student = submission.student
    if result := read_result(course, assignment, student):
        return result
    same = same_as_autograded(course, assignment, student)
    digest = "" if same is None else submission.digest if same else OTHER_WORK
    return Result(assignment, student, submission_digest=digest)


def same_as_autograded(course: Course, assignment: str, student: str) -> bool | None:
    """Whether the notebooks that nbgrader's own grader left hold the work now in `submitted/`."""
    submitted = course.folder("submitted", assignment, student)
    graded = course.folder("autograded", assignment, student)
    if not any(graded.glob("*.ipynb")):
        return None
    for master in course.folder("source", assignment).glob("*.ipynb"):
        was, now = _cells(graded / master.name), _cells(submitted / master.name)
        if not all(
            locked for text, locked in (was | now).items() if (text in was) != (text in now)
        ):
            return False
    return True


def _cells(path: Path) -> dict[str, bool]:
    """Each cell's text, and whether it is one that nbgrader would put back."""
    try:
        cells = [] if path.is_symlink() else json.loads(path.read_bytes())["cells"]
        found = [("".join(c["source"]), c["metadata"].get("nbgrader", {})) for c in cells]
        return {text: bool(role) and not role.get("solution") for text, role in found}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
