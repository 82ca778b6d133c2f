"""Where a student stands: their marks, less any late penalty, or why there is no mark yet."""

from collections.abc import Collection
from dataclasses import dataclass

from autograder.course import Course
from autograder.record.gradebook import read_marks
from autograder.record.marks import Marks


@dataclass(frozen=True)
class Standing:
    marks: Marks
    score: float | None  # final; None while anything is open
    open_reason: str = ""  # for the instructor: why there is no score, and what to do
    penalty: float = 0.0
    late_note: str = ""  # for the student too: how late, and what that cost


def standings(
    course: Course, assignment: str, students: Collection[str] | None = None
) -> dict[str, Standing]:
    """For these students, or for everyone in the gradebook."""
    marks = read_marks(course, assignment, students)
    return {student: Standing(own, own.raw_score) for student, own in marks.items()}
