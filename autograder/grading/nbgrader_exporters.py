"""Exporters for `nbgrader autograde` and `nbgrader generate_feedback`.

An exporter is the one part of those commands that a configuration can replace and that sees a file
before it is parsed. nbgrader builds it with the command as its parent, once the command has listed
its files and before it has touched any. Ours then do the whole job, and leave that list empty.
"""

import contextlib
import fnmatch
import glob
from functools import partial
from typing import Any, cast

from nbconvert.exporters import Exporter
from nbgrader.converters.base import NbGraderException

from autograder.course import CORES, Course, CourseStep
from autograder.errors import UserError
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.database import open_gradebook, read_marks
from autograder.gradebook.final_grade import FinalGrade, GradeReader
from autograder.gradebook.marks import StudentMarks
from autograder.reports.feedback_folder import write_feedback
from autograder.result import Result


class _WholeCommand(Exporter):
    command: Any

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.command = cast(Any, self.parent)
        try:
            self.course = Course.of(self.command.coursedir, self.command)
            self.run()
        except UserError as error:
            self.command.log.error("%s", error)
            raise NbGraderException(str(error)) from None
        self.command.assignments = {}

    def run(self) -> None:
        raise NotImplementedError

    def _students(self, step: CourseStep, assignment: str) -> list[str]:
        course = self.course
        named = _chosen(course.students(step, assignment), course.directory.student_id)
        return [student for student in named if student not in course.excluded]

    def _run_hook(self, hook: Any, step: CourseStep, assignment: str, student: str) -> None:
        folder = glob.escape(str(self.course.folder(step, assignment, student)))
        self.command.notebooks = sorted(glob.glob(f"{folder}/*.ipynb"))
        with contextlib.chdir(self.course.root):
            hook()

    def _finish(self, step: CourseStep, assignment: str, grade: FinalGrade) -> None:
        """Log what the marker must know, and do what nbgrader does after each student."""
        student = grade.marks.student
        notes = [grade.open_reason] if grade.state == "needs a person" else grade.warnings
        stale = [cell.id for cell in grade.marks.cells if cell.stale]
        if stale and not notes:
            notes = [f"Look again at your manual mark for {', '.join(stale)}."]
        for note in notes:
            self.command.log.warning("%s (%s): %r", student, grade.state, note)
        self.command.set_permissions(assignment, student)
        self._run_hook(self.command.run_post_convert_hook, step, assignment, student)


class Grader(_WholeCommand):
    def run(self) -> None:
        from autograder.grading.grade_class import Options, grade_class

        course, command, pattern = self.course, self.command, self.course.directory.assignment_id
        for name in _chosen(course.assignments(), pattern) or [course.require(pattern)]:
            if not (students := self._students("submitted", name)):
                continue
            if not command.create_student and (new := {*students} - {*read_marks(course, name)}):
                raise UserError(f"No student with ID '{min(new)}' exists in the database.")
            for student in students:
                self._run_hook(command.run_pre_convert_hook, "submitted", name, student)
            options = Options(CORES, students, command.force, new_feedback=False)
            for note in grade_class(course, name, options, partial(self._report, name)).notes:
                command.log.warning("%s", note)

    def _report(self, name: str, total: int, done: Any) -> None:
        if not done:
            return
        row, log = done.row, self.command.log
        folder = self.course.folder("submitted", name, row.student)
        if not row.regraded:
            log.info("Skipping unchanged submission: %s", folder)
            return
        log.info("Autograded %s", folder)
        self._finish("submitted", name, done.grade)
        for note in row.repairs:
            log.info("%s (%s): %r", row.student, row.state, note)
        if row.final is None:  # otherwise they are among the warnings
            for notebook in row.gaps:
                log.warning("%s: %s.ipynb was not handed in.", row.student, notebook)


class Feedback(_WholeCommand):
    """It writes every page, even without `--force`: one from before a regrade would be wrong."""

    def run(self) -> None:
        course, pattern = self.course, self.course.directory.assignment_id
        with open_gradebook(course) as gradebook:
            names = [assignment.name for assignment in gradebook.assignments]
        for name in _chosen(names, pattern) or [pattern]:
            if students := self._students("autograded", name):
                self._write(name, students)

    def _write(self, name: str, students: list[str]) -> None:
        course, grades = self.course, GradeReader.load(self.course, name)
        marks = read_marks(course, name, students)
        for student in students:
            self._run_hook(self.command.run_pre_convert_hook, "autograded", name, student)
            if not self.command.notebooks:
                continue
            stored = read_result(course, name, student)
            grade = grades.of(marks.get(student) or StudentMarks(student), stored)
            with course.shared():  # another grader stores no result; the page then has only marks
                write_feedback(course, stored or Result(name, student), grade)
            self.command.log.info("Wrote %s", course.folder("feedback", name, student))
            self._finish("autograded", name, grade)


def _chosen(names: list[str], pattern: str) -> list[str]:
    """A pattern that is itself one of the names, such as `a[1]`, means only that name."""
    return [pattern] if pattern in names else fnmatch.filter(names, pattern)
