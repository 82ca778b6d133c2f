"""One student in a grading run: grade them if they need it, record the result, write feedback."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.gradebook.autograded_folder import earlier_result, write_autograded, write_result
from autograder.gradebook.final_grade import FinalGrade, GradeReader
from autograder.gradebook.marks import StudentMarks
from autograder.gradebook.outdated import NOT_GRADED, RESUBMITTED, assignment_change
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.submission_time import submitted_time, work_to_grade
from autograder.grading.scoring.grade_submission import Graded
from autograder.log import log, logging_for
from autograder.reports.feedback_folder import page_path, write_feedback
from autograder.reports.student_row import StudentRow, row_of
from autograder.result import Result
from autograder.submissions.submission_files import Submission


@dataclass(frozen=True)
class Done:
    row: StudentRow
    grade: FinalGrade


@dataclass(frozen=True)
class StudentGrader:
    course: Course
    assignment: Assignment
    grade: Callable[[Submission], Graded]
    recorder: Recorder
    reader: GradeReader
    marks_before: Mapping[str, StudentMarks]
    gradebook_lock: AbstractContextManager[Any]
    force: bool
    new_feedback: bool

    def run(self, student: str) -> Done | None:
        """None if they handed nothing in."""
        with logging_for(student):
            return self._run(student)

    def _run(self, student: str) -> Done | None:
        course, name = self.course, self.assignment.name
        submission = work_to_grade(course, name, student)
        result = before = earlier_result(course, name, submission)
        reason = self._reason_to_grade(before, submission)
        log(f"Needs grading. {reason}" if reason else "Unchanged, skipped.")
        files = None
        if reason:
            graded = self.grade(submission)
            repairs = [*graded.result.repairs, *submission.left_out]
            result, files = replace(graded.result, repairs=repairs), graded.files
        if result.state == "missing":
            return None
        result, final = self._record(result, before, files)
        row = row_of(final, result, before, regraded=bool(reason))
        wanted = self.new_feedback or course.folder("feedback", name, student).is_dir()
        if wanted and not course.scratch:
            write_feedback(course, result, final)
            row = replace(row, feedback=str(page_path(course, result)))
        _log_recorded(row, dry_run=bool(course.scratch))
        return Done(row, final)

    def _reason_to_grade(self, before: Result, submission: Submission) -> str:
        """An empty string if the earlier result is still current."""
        if self.force:
            return "--force was given."
        same_work = before.submission_digest == submission.digest
        if same_work and before.assignment_digest == self.assignment.digest:
            return ""
        if not (before.items or before.problems):
            return NOT_GRADED
        if not same_work:
            return RESUBMITTED
        if not before.assignment_digest:
            return "The grader could not finish last time."
        return assignment_change(before, self.assignment) or "The marking guides have changed."

    def _record(
        self, result: Result, before: Result, files: Mapping[str, bytes] | None
    ) -> tuple[Result, FinalGrade]:
        """Write the gradebook first and the folder second: its result shows that this is done.

        Both steps can be repeated, so a run that was killed can simply be started again.
        `files` is None if the earlier result is still current.
        """
        course, recorder, recorded = self.course, self.recorder, result
        timestamp = submitted_time(course, result.assignment, result.student)
        marks = self.marks_before.get(result.student)
        must_write = files is not None or not recorder.is_recorded(result, marks, timestamp)
        with self.gradebook_lock:
            if must_write or not marks:
                recorded = recorder.record(result, before, timestamp)
                marks = recorder.marks_of([result.student])[result.student]
            final = self.reader.of(marks, recorded, just_graded=True, read_now=recorder.marks_of)
        # A dry run does not need the notebooks.
        write_autograded(course, recorded, {} if course.scratch else files)
        if files is None and recorded != result:
            write_result(course, recorded)
        return recorded, final


def _log_recorded(row: StudentRow, dry_run: bool) -> None:
    verb = "Would record" if dry_run else "Recorded"
    automatic = "none" if row.automatic is None else f"{row.automatic:g} of {row.points:g}"
    final = f"none yet. {row.open}" if row.final is None else f"{row.final:g}."
    log(f"{verb}: {row.state}. Automatic mark: {automatic}. Final mark: {final}")
    if row.feedback:
        log(f"Feedback is in {row.feedback}")
