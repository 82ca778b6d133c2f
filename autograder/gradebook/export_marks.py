"""The marks that may be exported: final, and for the latest submission and assignment."""

from dataclasses import dataclass, replace

from autograder.assignment.model import Assignment
from autograder.course import SETTINGS_FILE, Course
from autograder.errors import UserError
from autograder.gradebook.final_grade import FinalGrade, GradeReader
from autograder.gradebook.late_table import table_name
from autograder.gradebook.receipt import Receipt, read_receipt


@dataclass(frozen=True)
class ExportedGrade:
    grade: FinalGrade
    receipt: Receipt | None


def final_marks(
    course: Course, name: str, assignment: Assignment | None
) -> dict[str, ExportedGrade]:
    """For everyone in the gradebook or in `submitted/`. `assignment` is None if it was deleted."""
    everyone = GradeReader(course, name, assignment)
    policy = everyone.policy
    unknown = policy.unknown_students(everyone.marks.values()) if policy else []
    if unknown:
        raise UserError(
            f"{course.root / SETTINGS_FILE}, {table_name(name)}: no student has the id or email "
            f"address {', '.join(unknown)}. Fix it, or someone may lose their extension."
        )
    finals = {}
    for student, grade in everyone.read().items():
        if grade.outdated:  # export no mark, not even that of a single cell
            grade = replace(grade, marks=replace(grade.marks, cells=[]))
        finals[student] = ExportedGrade(
            grade, read_receipt(course.folder("submitted", name, student))
        )
    return finals
