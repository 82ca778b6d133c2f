"""Marks follow an assignment whose folders are renamed.

The evidence is that the old name has left `source/`, and that most of its students have the very
files that were graded under it. Equal cells alone do not prove it, so then grading stops.
"""

from typing import Any

from nbgrader import api

from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.autograded_folder import RESULT_FILE
from autograder.gradebook.database import marks_in
from autograder.gradebook.removed_marks import relabel_removed
from autograder.gradebook.renamed_students import fingerprints_path
from autograder.result import Result
from autograder.submissions.submission_files import submitted_work


def follow_assignment(course: Course, gradebook: Any, assignment: Assignment) -> list[str]:
    """Acts only before the assignment is first graded. Returns notes for the instructor."""
    name = assignment.name
    graded = gradebook.db.query(api.Assignment).filter(api.Assignment.submissions.any()).all()
    if any(row.name == name for row in graded):
        return []
    cells = {cell.id for master in assignment.masters for cell in master.cells}
    gone = [row for row in graded if row.name not in course.assignments() and _cells(row) & cells]
    same = [row for row in gone if _has_the_same_work(course, row, name)]
    if len(same) == 1:
        old = same[0].name
        _move(course, gradebook, same[0], name)
        return [f"The assignment {old} is now {name}. Its marks follow it."]
    students = course.students("submitted", name)
    for row in same or [row for row in gone if _cells(row) <= cells]:
        marks = marks_in(gradebook, row.name, students).values()
        moved = not course.students("submitted", row.name)
        if moved and any(each.has_manual_work for each in marks):
            raise UserError(
                f"{row.name} has manual marks or comments and its folders are gone, while {name} "
                "is new and has the same cells. Nothing was graded. If you renamed it, give the "
                f"folders their old name, run `autograder grade {row.name}`, and rename them "
                f"again. If not, put {course.folder('source', row.name)} back until {name} has "
                "been graded once."
            )
    return []


def _cells(row: Any) -> set[str]:
    notebooks = row.notebooks
    return {cell.name for each in notebooks for cell in (*each.grade_cells, *each.task_cells)}


def _has_the_same_work(course: Course, row: Any, name: str) -> bool:
    present = set(course.students("submitted", name))
    students = [each.student_id for each in row.submissions if each.student_id in present]
    same = [
        student
        for student in students
        if _graded_digest(course, row.name, name, student)
        == submitted_work(course, name, student).digest
    ]
    return 2 * len(same) > len(students)


def _graded_digest(course: Course, old: str, new: str, student: str) -> str | None:
    """The folder in `autograded/` may have been renamed too."""
    for name in (old, new):
        path = course.folder("autograded", name, student) / RESULT_FILE
        try:
            result = Result.from_json(path.read_bytes())
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            continue
        if name == old or result.assignment != new:
            return result.submission_digest
    return None


def _move(course: Course, gradebook: Any, row: Any, new: str) -> None:
    """Move the files first. If the run stops before the commit, the next run tries again."""
    old = row.name
    paths = [(fingerprints_path(course, old), fingerprints_path(course, new))]
    for student in (each.student_id for each in row.submissions):
        for step in ("autograded", "feedback"):
            paths.append((course.folder(step, old, student), course.folder(step, new, student)))
    for was, now in paths:
        if was.exists() and not now.exists():
            now.parent.mkdir(parents=True, exist_ok=True)
            was.rename(now)
    relabel_removed(course, {"assignment": old}, {"assignment": new})
    if empty := gradebook.db.query(api.Assignment).filter_by(name=new).first():
        row.duedate = empty.duedate or row.duedate
        gradebook.remove_assignment(new)  # `nbgrader generate_assignment` has added it
    row.name = new
    gradebook.db.commit()
