"""Whether a student's marks are for the current submission and the current assignment."""

from autograder.assignment.model import Assignment, digest_parts
from autograder.course import Course
from autograder.gradebook.autograded_folder import same_as_autograded
from autograder.gradebook.marks import StudentMarks
from autograder.gradebook.receipt import read_receipt
from autograder.gradebook.submission_time import submitted_time, work_to_grade
from autograder.result import Result

MISSING = "Nothing was handed in."
GONE = "The submission that was graded is gone."
NOT_GRADED = "Not graded yet."
RESUBMITTED = "The submission has changed since it was graded."
NEW_TIME = "The time of the submission has changed since it was graded."
NO_COPY = "The graded copy in `autograded/` is gone, so the marks may be for other work."
OTHER_MARKS = "The gradebook does not have the latest marks. It may be from a backup."


def outdated(
    course: Course,
    name: str,
    assignment: Assignment | None,
    marks: StudentMarks,
    result: Result | None,
) -> str:
    """The reason why the marks are outdated, or an empty string if they are current."""
    student = marks.student
    submission = work_to_grade(course, name, student)
    if not marks.cells:
        if submission.is_empty:
            return MISSING
        excluded = " First take the student out of `student_id_exclude`."
        return NOT_GRADED + (excluded if student in course.excluded else "")
    if submission.is_empty:
        if not (assignment or result):  # only the gradebook is left of this assignment
            return ""
        return (
            f"{GONE} Put it back in {course.folder('submitted', name, student)}; or, if it has "
            f"another name now, run `autograder grade {name} --renamed {student} NEW_ID`."
        )
    if result:
        changed = submission.digest != result.submission_digest
    else:
        changed = _changed_since_nbgrader(course, name, student)
    if changed:
        return RESUBMITTED
    if _has_new_time(course, name, marks):
        return NEW_TIME
    if not result:
        is_known = not assignment or course.folder("autograded", name, student).is_dir()
        return "" if is_known else NO_COPY
    # If grading failed, the result has no digest, and its problems say why a person is needed.
    if assignment and result.assignment_digest:
        return assignment_change(result, assignment) or gradebook_change(marks, result)
    return gradebook_change(marks, result)


def gradebook_change(marks: StudentMarks | None, result: Result) -> str:
    """The reason, if the gradebook does not have this result's marks, or an empty string."""

    def rounded(score: float | None) -> float | None:  # some databases keep few digits
        return None if score is None else round(score, 3)

    cells = marks.cells if marks else []
    recorded = {c.key: (rounded(c.auto), rounded(c.points)) for c in cells}
    given = {key: (rounded(i.score), rounded(i.points)) for key, i in result.by_key.items()}
    return "" if recorded == given else OTHER_MARKS


def assignment_change(result: Result, assignment: Assignment) -> str:
    """The change since this result that may affect its marks, or an empty string."""
    was, now = digest_parts(result.assignment_digest), digest_parts(assignment.digest)
    if was.grader != now.grader:
        return "Another version of the grader gave these marks."
    return "" if was.content == now.content else "The assignment has changed since it was graded."


def _has_new_time(course: Course, name: str, marks: StudentMarks) -> bool:
    now, was = submitted_time(course, name, marks.student), marks.timestamp
    if not now:  # grading keeps the earlier time
        return False
    return not was or abs(now - was).total_seconds() >= 1  # some databases keep whole seconds


def _changed_since_nbgrader(course: Course, name: str, student: str) -> bool:
    """For marks from nbgrader's own grader, which copies the receipt with the notebooks."""
    submitted = course.folder("submitted", name, student)
    now, was = read_receipt(submitted), read_receipt(course.folder("autograded", name, student))
    if now and not (was and was.digest == now.digest):
        return True
    return same_as_autograded(course, name, student) is False
