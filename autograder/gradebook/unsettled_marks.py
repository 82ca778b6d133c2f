"""Markers' marks that wait for the instructor. An import notes them, and every route reads them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import msgspec
import sqlalchemy as sql
from nbgrader import api

from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.marks import CellMark, same_score

MARKING = "marking"
WATCHED_FILE = "watched.json"


class WatchedMark(msgspec.Struct, frozen=True):
    """One on which markers disagree, or one for a test, which a regrade may overtake."""

    submission: str  # nbgrader's id of it, which survives any rename
    question: str  # a grade_id, after its notebook's name if two notebooks have that id
    score: float | None  # in the gradebook. Another, from the formgrader, settles it.
    is_disputed: bool


def read_watched(folder: Path) -> list[WatchedMark]:
    path = folder / WATCHED_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[WatchedMark])
    except FileNotFoundError:
        return []
    except msgspec.DecodeError as error:
        raise UserError(
            f"{path} cannot be read: {error}. Delete it, and run "
            f"`autograder import-marks {folder.name}` to write it again."
        ) from None


def watched_by_student(course: Course, assignment: str) -> dict[str, list[WatchedMark]]:
    """From every folder, since that of a renamed assignment may still have its old name."""
    paths = (course.root / MARKING).glob(f"*/{WATCHED_FILE}")
    found = defaultdict(list)
    if watched := [each for path in paths for each in read_watched(path.parent)]:
        students = submission_owners(course, assignment)
        for each in watched:
            if each.submission in students:
                found[students[each.submission]].append(each)
    return found


def submission_owners(course: Course, assignment: str) -> dict[str, str]:
    """The student of each submission, by nbgrader's id of it."""
    query = sql.select(api.SubmittedAssignment.id, api.SubmittedAssignment.student_id)
    query = query.join(api.Assignment).where(api.Assignment.name == assignment)
    with open_gradebook(course) as gradebook:
        return dict(gradebook.db.execute(query).all())


def held_if_unsettled(
    cell: CellMark, watched: Collection[WatchedMark], assignment: str
) -> CellMark:
    for each in watched:
        if cell.earlier_work or each.question not in (cell.id, f"{cell.notebook}/{cell.id}"):
            continue
        is_same = same_score(cell.manual, each.score)
        if each.is_disputed and (is_same or cell.manual is None):
            reason = (
                f"The markers disagree on {cell.id}. "
                f"Run `autograder import-marks {assignment}` to settle it."
            )
        elif is_same and cell.stale and (cell.auto or 0) > (cell.manual or 0):
            reason = (
                f"{cell.id} now earns more automatically than its marker gave. Change the mark "
                f"in the formgrader, or run `autograder marking {assignment}` to ask the marker."
            )
        else:
            continue
        return replace(cell, manual=None, unsettled=reason)
    return cell
