"""One student in a grading run: decide whether to grade them again, and record the result."""

from dataclasses import dataclass, replace

from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.gradebook.autograded_folder import write_autograded, write_result
from autograder.gradebook.outdated import NOT_GRADED, RESUBMITTED, assignment_change
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.submission_time import submitted_time, work_to_grade
from autograder.grading.scoring.grade_submission import Graded
from autograder.result import Result
from autograder.submissions.submission_files import Submission


@dataclass(frozen=True)
class StudentResult:
    """A student's result in this run, and their result before it."""

    result: Result
    before: Result
    files: dict[str, bytes] | None  # None if the earlier result is still current

    @classmethod
    def of(cls, graded: Graded, submission: Submission, before: Result) -> "StudentResult":
        repairs = [*graded.result.repairs, *submission.left_out]
        return cls(replace(graded.result, repairs=repairs), before, graded.files)


def reason_to_grade(before: Result, assignment: Assignment, submission: Submission) -> str:
    """An empty string if the earlier result is still current."""
    same_work = before.submission_digest == submission.digest
    if same_work and before.assignment_digest == assignment.digest:
        return ""
    if not (before.items or before.problems):
        return NOT_GRADED
    if not same_work:
        return RESUBMITTED
    if not before.assignment_digest:
        return "The grader could not finish last time."
    return assignment_change(before, assignment) or "The marking guides have changed."


def submission_of(course: Course, assignment: Assignment, student: str) -> Submission:
    return work_to_grade(course, assignment.name, student)


def record(course: Course, recorder: Recorder, latest: StudentResult) -> Result:
    """Write the gradebook first and the folder second: its result shows that the student is done.

    Both steps can be repeated, so a run that was killed can simply be started again.
    """
    result = latest.result
    if result.state == "missing":
        return result
    timestamp = submitted_time(course, result.assignment, result.student)
    recorded = recorder.record(result, latest.before, timestamp)
    # A dry run does not need the notebooks.
    write_autograded(course, recorded, {} if course.scratch else latest.files)
    if latest.files is None and recorded != result:
        write_result(course, recorded)
    return recorded
