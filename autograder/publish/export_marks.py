"""The marks that may leave the course: final, and from what was last handed in and set."""

from dataclasses import dataclass, replace

from autograder.assignment.model import Assignment
from autograder.course import SETTINGS_FILE, Course
from autograder.errors import UserError
from autograder.record.folders import outdated, read_result
from autograder.record.late import read_policy, table_name
from autograder.record.marks import Marks
from autograder.record.receipt import Receipt, read_receipt
from autograder.record.standing import NOT_GRADED, Standing, standings
from autograder.result import Result


@dataclass(frozen=True)
class Final:
    standing: Standing
    receipt: Receipt | None
    warnings: tuple[str, ...] = ()  # about a mark that is exported all the same


def final_marks(course: Course, name: str, assignment: Assignment | None) -> dict[str, Final]:
    """For everyone in the gradebook or in `submitted/`. An assignment may have left `source/`."""
    found = standings(course, name)
    for student in course.students("submitted", name):
        found.setdefault(student, Standing(Marks(student), None, NOT_GRADED))
    policy = read_policy(course, name)
    if strangers := policy and policy.strangers(each.marks for each in found.values()):
        raise UserError(
            f"{course.root / SETTINGS_FILE}, {table_name(name)}: no student has the id or email "
            f"address {', '.join(strangers)}. Mend it, or someone may lose their extension."
        )
    finals = {}
    for student, standing in sorted(found.items()):
        receipt = read_receipt(course.folder("submitted", name, student))
        result, marks = read_result(course, name, student), standing.marks
        if why := marks.cells and _outdated(course, name, assignment, student, result, receipt):
            reason = f"{why} Run `autograder grade {name}`."
            standing = Standing(replace(marks, cells=[]), None, reason)
        elif result and marks.leave_open(result.problems):
            standing = Standing(marks, None, f"Needs a person: {' '.join(result.problems)}")
        finals[student] = Final(standing, receipt, _warnings(standing, result))
    return finals


def _outdated(
    course: Course,
    name: str,
    assignment: Assignment | None,
    student: str,
    result: Result | None,
    receipt: Receipt | None,
) -> str:
    if result:
        return outdated(course, result, assignment)
    graded = read_receipt(course.folder("autograded", name, student))  # nbgrader copies it there
    same = not receipt or (graded and graded.digest == receipt.digest)
    return "" if same else "The hand-in has changed since it was graded."


def _warnings(standing: Standing, result: Result | None) -> tuple[str, ...]:
    if standing.score is None:
        return ()
    warnings = [standing.late_note] if standing.penalty else []
    if stale := [cell.id for cell in standing.marks.cells if cell.stale]:
        warnings.append(f"The work or its test changed after you marked {', '.join(stale)}.")
    if result and result.gaps:
        warnings.append(f"Not handed in, and counted as 0: {', '.join(result.gaps)}.")
    return tuple(warnings)
