"""Exporters for `nbgrader autograde` and `nbgrader generate_feedback`.

An exporter is the one part of those commands that a configuration can replace and that sees a file
before it is parsed. nbgrader builds it with the command as its parent, once the command has listed
its files and before it has touched any.
"""

import copy
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from nbconvert.exporters import Exporter
from nbgrader.converters.base import NbGraderException

from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.autograded_folder import earlier_result, read_result, write_result
from autograder.gradebook.database import marks_in, open_gradebook, read_marks
from autograder.gradebook.final_grade import FinalGrade, GradeReader
from autograder.gradebook.group_sharing import share_with_group
from autograder.gradebook.marks import StudentMarks
from autograder.gradebook.outdated import gradebook_change
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.renamed_students import follow_students
from autograder.gradebook.snapshot import Snapshot, restore, take_snapshots
from autograder.grading.nbgrader_files import autograded_notebooks, chosen, copy_no_files
from autograder.grading.scoring.grade_submission import grade_submission
from autograder.grading.student_result import StudentResult, reason_to_grade, record, submission_of
from autograder.grading.workers import (
    load_for_grading,
    modules_of,
    prepare,
)
from autograder.reports.feedback_folder import page_path, write_feedback
from autograder.result import Result
from autograder.sandbox.forkserver_client import ForkServer
from autograder.sandbox.launcher import Launcher


class _WholeSubmission(Exporter):
    """nbgrader asks for one notebook at a time. The first request makes all of a student's."""

    extension: str
    command: Any

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.command = cast(Any, self.parent)
        self._made: tuple[Any, dict[str, str]] = (None, {})
        with self._reported():
            self.course = Course.of(self.command.coursedir, self.command)
            self.command.coursedir = copy.copy(self.command.coursedir)
            self.begin()
            copy_no_files(self.command)

    def begin(self) -> None:
        pass

    def make(self, assignment: str, student: str) -> dict[str, str]:
        raise NotImplementedError

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        names = resources["nbgrader"]
        whose = names["assignment"], names["student"]
        if self._made[0] != whose:
            with self._reported():
                self._made = whose, self.make(*whose)
        return self._made[1][names["notebook"]], resources | {"output_extension": self.extension}

    def _warn(self, grade: FinalGrade) -> None:
        """Log what the marker must know before releasing marks or feedback."""
        notes = [grade.open_reason] if grade.state == "needs a person" else grade.warnings
        stale = [cell.id for cell in grade.marks.cells if cell.stale]
        if stale and not notes:
            notes = [f"Look again at your manual mark for {', '.join(stale)}."]
        for note in notes:
            self.command.log.warning("%s (%s): %r", grade.marks.student, grade.state, note)

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            self.command.log.error("%s", error)
            raise NbGraderException(str(error)) from None


class Grader(_WholeSubmission):
    extension = ".ipynb"

    def begin(self) -> None:
        """Replace nbgrader's list of submissions, which it made from file names alone."""
        course, command, directory = self.course, self.command, self.course.directory
        names = chosen(course.assignments(), directory.assignment_id)
        found = [load_for_grading(course, name) for name in names or [directory.assignment_id]]
        self._assignments = {assignment.name: assignment for assignment in found}
        server = ForkServer({module for assignment in found for module in modules_of(assignment)})
        self._close = weakref.finalize(self, server.close)
        self._launcher = Launcher.of(server, course.settings, course.private_paths())
        self._before: dict[tuple[str, str], Result] = {}
        self._snapshots: dict[str, dict[str, Snapshot]] = {}
        self._grades = {each.name: GradeReader(course, each.name, each) for each in found}
        command.assignments = {}
        for assignment in found:
            prepare(assignment)
            with course.locked(), open_gradebook(course) as gradebook:
                self._list_submissions(gradebook, assignment)
        command.force = True
        # With "*", nbgrader deletes the stored result too: before grading, and again on Ctrl+C.
        command.coursedir.notebook_id = "?*"

    def _list_submissions(self, gradebook: Any, assignment: Assignment) -> None:
        course, command, name = self.course, self.command, assignment.name
        share_with_group(course, name)
        recorder = Recorder(course, gradebook, assignment)
        for note in recorder.notes + follow_students(course, gradebook, name):
            command.log.warning("%s", note)
        self._snapshots[name] = take_snapshots(gradebook, name)
        marks = marks_in(gradebook, name, None)
        for student in chosen(course.students("submitted", name), course.directory.student_id):
            submission = submission_of(course, assignment, student)
            if submission.is_empty or student in course.excluded:
                continue
            before = earlier_result(course, name, submission)
            folder = course.folder("submitted", name, student)
            reason = reason_to_grade(before, assignment, submission)
            if command.force or reason or gradebook_change(marks.get(student), before):
                self._before[name, student] = _without_figures(before)
                paths = [str(folder / f"{master.name}.ipynb") for master in assignment.masters]
                command.assignments[str(folder)] = paths
            else:  # its time or its due date may have changed, so it is still recorded
                command.log.info("Skipping unchanged submission: %s", folder)
                self._record(gradebook, recorder, StudentResult(before, before, None))

    def _record(self, gradebook: Any, recorder: Recorder, latest: StudentResult) -> FinalGrade:
        result = record(self.course, recorder, latest)
        assignment, student = result.assignment, result.student
        marks = marks_in(gradebook, assignment, [student])[student]
        grade = self._grades[assignment].of(marks, result, just_graded=True)
        if self.course.folder("feedback", assignment, student).is_dir():
            write_feedback(self.course, result, grade)  # or the old marks could be released
        return grade

    def make(self, assignment: str, student: str) -> dict[str, str]:
        course, found = self.course, self._assignments[assignment]
        before = self._before.pop((assignment, student))
        self._put_back(before)
        submission = submission_of(course, found, student)
        graded = grade_submission(self._launcher, found, submission)
        latest = StudentResult.of(graded, submission, before)
        with course.locked(), open_gradebook(course) as gradebook:
            grade = self._record(gradebook, Recorder(course, gradebook, found), latest)
        if not self._before:
            self._close()
        self._warn(grade)
        for note in latest.result.repairs:
            self.command.log.info("%s (%s): %r", student, grade.state, note)
        if grade.score is None:  # otherwise they are among the warnings
            for name in latest.result.gaps:
                self.command.log.warning("%s: %s.ipynb was not handed in.", student, name)
        return {m.name: graded.files[f"{m.name}.ipynb"].decode() for m in found.masters}

    def _put_back(self, before: Result) -> None:
        """nbgrader has changed the student's rows and deleted their notebooks. Undo that first, so
        that a run that is killed while grading loses nothing."""
        assignment, student = before.assignment, before.student
        if snapshot := self._snapshots[assignment].get(student):
            with self.course.locked(), open_gradebook(self.course) as gradebook:
                restore(gradebook, assignment, student, snapshot)
                if before.items:  # without the digest, as its notebooks are gone
                    write_result(self.course, replace(before, assignment_digest=""))


class Feedback(_WholeSubmission):
    extension = ".html"

    def begin(self) -> None:
        self.file_extension = self.extension
        self.command.force = True  # a page from before a regrade or a manual mark would be wrong
        self.command.assignments = autograded_notebooks(self.course)
        self._grades: dict[str, GradeReader] = {}

    def make(self, assignment: str, student: str) -> dict[str, str]:
        course = self.course
        if assignment not in self._grades:
            self._grades[assignment] = GradeReader.load(course, assignment)
        stored = read_result(course, assignment, student)
        marks = read_marks(course, assignment, [student]).get(student) or StudentMarks(student)
        grade = self._grades[assignment].of(marks, stored)
        self._warn(grade)
        # For work that another grader marked there is no result, and the page has only the marks.
        result = stored or Result(assignment, student)
        with course.shared():
            write_feedback(course, result, grade)
        names = [Path(path).stem for path in self.command.notebooks]
        folder = course.folder("feedback", assignment, student)
        pages = {name: folder / f"{name}.html" for name in names}
        return {  # nbgrader writes them again
            name: (path if path.exists() else page_path(course, result)).read_text("utf-8")
            for name, path in pages.items()
        }


def _without_figures(result: Result) -> Result:
    return replace(result, items=[replace(item, figures=[]) for item in result.items])
