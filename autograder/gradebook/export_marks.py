"""The marks that may leave the course: final, and from what was last handed in and set."""

from dataclasses import dataclass, replace

from autograder.assignment.model import Assignment
from autograder.course import SETTINGS_FILE, Course
from autograder.errors import UserError
from autograder.gradebook.final_grade import FinalGrade, Standings
from autograder.gradebook.late_policy import table_name
from autograder.gradebook.receipt import Receipt, read_receipt


@dataclass(frozen=True)
class Final:
    standing: FinalGrade
    receipt: Receipt | None

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.standing.warnings


def final_marks(course: Course, name: str, assignment: Assignment | None) -> dict[str, Final]:
    """For everyone in the gradebook or in `submitted/`. An assignment may have left `source/`."""
    everyone = Standings(course, name, assignment)
    if strangers := everyone.policy and everyone.policy.strangers(everyone.marks.values()):
        raise UserError(
            f"{course.root / SETTINGS_FILE}, {table_name(name)}: no student has the id or email "
            f"address {', '.join(strangers)}. Fix it, or someone may lose their extension."
        )
    finals = {}
    for student, standing in everyone.read().items():
        if standing.outdated:  # not even a single cell's mark goes out
            standing = replace(standing, marks=replace(standing.marks, cells=[]))
        finals[student] = Final(standing, read_receipt(course.folder("submitted", name, student)))
    return finals
