"""Put changed marks in the feedback pages and the class report."""

from collections.abc import Collection

from autograder.course import CORES
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.final_grade import GradeReader
from autograder.gradebook.outdated import RESUBMITTED
from autograder.grading.parallel import Workers
from autograder.marking.marked_class import MarkedClass
from autograder.reports.class_report import plain_entry, report_path, update_marks, write_report
from autograder.reports.feedback_folder import write_feedback
from autograder.reports.student_entry import StudentEntry

BATCH = 100  # feedback pages that are worth another process
REPORT_STUDENTS = 300  # above this, new figures and leads would take longer than the import


def refresh_feedback(
    work: MarkedClass, students: Collection[str], with_report: bool = False
) -> list[str]:
    """Returns a note on those who have handed in again.

    With `with_report`, the same reading of the results also updates a large class's report.
    """
    with_report = with_report and _has_report(work) and len(work.students) > REPORT_STUDENTS
    if not (students or with_report):
        return []
    course, name = work.course, work.assignment.name
    everyone = GradeReader(course, name, work.assignment)

    def write(student: str) -> tuple[str, StudentEntry | None]:
        result = read_result(course, name, student)
        grade = everyone.of(everyone.marks[student], result)
        if result and grade.state != "missing" and student in students:
            write_feedback(course, result, grade)
        is_listed = with_report and student not in course.excluded
        entry = plain_entry(course, name, result, grade) if is_listed else None
        return student if grade.outdated == RESUBMITTED and student in students else "", entry

    own = [student for student in everyone.marks if with_report or student in students]
    done = list(Workers(min(len(own) // BATCH, CORES)).map(write, own))
    if with_report:
        entries = sorted((e for _, e in done if e), key=lambda e: e.grade.marks.student)
        update_marks(course, name, entries, work.record.unsettled)
    if not (resubmitted := sorted(student for student, _ in done if student)):
        return []
    return [
        f"Handed in again since grading: {', '.join(resubmitted)}. Run `autograder grade {name}`, "
        "which holds a mark whose answer has changed."
    ]


def refresh_small_report(work: MarkedClass) -> None:
    """The course must not be locked."""
    if _has_report(work) and len(work.students) <= REPORT_STUDENTS:
        write_report(work.course, work.assignment.name, work.record.unsettled)


def _has_report(work: MarkedClass) -> bool:
    return report_path(work.course, work.assignment.name).exists()
