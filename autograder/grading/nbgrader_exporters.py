"""Exporters for `nbgrader autograde` and `nbgrader generate_feedback`.

An exporter is the one part of those commands that a configuration can replace and that sees a file
before it is parsed. nbgrader builds it with the command as its parent, once the command has listed
its files and before it has touched any.
"""

import copy
import fnmatch
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from nbconvert.exporters import Exporter
from nbgrader.converters.base import NbGraderException

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.grading.steps import Change, keep, modules_of, prepare, stands, submission_of
from autograder.judge.submission import grade_submission
from autograder.publish.feedback import feedback_files, write_feedback
from autograder.record.folders import read_result
from autograder.record.gradebook import open_gradebook
from autograder.record.recorder import Recorder
from autograder.record.standing import standings
from autograder.record.structure import sync
from autograder.result import Result
from autograder.run.launcher import Launcher
from autograder.run.parent import WarmParent


class _WholeSubmission(Exporter):
    """nbgrader asks for one notebook at a time; a student's are all made at the first request."""

    extension: str
    command: Any

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.command = cast(Any, self.parent)
        self._made: tuple[Any, dict[str, str]] = (None, {})
        with self._reported():
            self.course = Course.of(self.command.coursedir)
            # nbgrader would copy each student's other files itself, following their links.
            self.command.coursedir = copy.copy(self.command.coursedir)
            self.command.coursedir.ignore = ["*"]
            self.begin()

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
        """List the work by content, where nbgrader has listed it by the names of files."""
        course, command, directory = self.course, self.command, self.course.directory
        names = fnmatch.filter(course.assignments(), directory.assignment_id)
        found = [load_assignment(course, name) for name in names or [directory.assignment_id]]
        self._assignments = {assignment.name: assignment for assignment in found}
        parent = WarmParent({module for assignment in found for module in modules_of(assignment)})
        self._close = weakref.finalize(self, parent.close)
        self._launcher = Launcher.of(parent, course.settings, course.private_paths())
        self._before: dict[tuple[str, str], Result | None] = {}
        command.assignments = {}
        for name, assignment in self._assignments.items():
            prepare(assignment)
            with course.locked(), open_gradebook(course) as gradebook:
                for note in sync(course, gradebook, assignment):
                    command.log.warning("%s", note)
            for student in fnmatch.filter(course.students("submitted", name), directory.student_id):
                before = read_result(course, name, student)
                submission = submission_of(course, assignment, student)
                folder = course.folder("submitted", name, student)
                if before and not command.force and stands(before, assignment, submission):
                    command.log.info("Skipping unchanged submission: %s", folder)
                elif not submission.is_empty:
                    self._before[name, student] = before and _without_figures(before)
                    paths = [str(folder / f"{master.name}.ipynb") for master in assignment.masters]
                    command.assignments[str(folder)] = paths
        command.force = True

    def make(self, assignment: str, student: str) -> dict[str, str]:
        course, found = self.course, self._assignments[assignment]
        graded = grade_submission(self._launcher, found, submission_of(course, found, student))
        change = Change(graded.result, self._before.pop((assignment, student)), graded.files)
        with course.locked(), open_gradebook(course) as gradebook:
            keep(course, Recorder(course, gradebook, found), change)
        if not self._before:
            self._close()
        result = graded.result
        for note in (*result.problems, *(f"{n}.ipynb was not handed in." for n in result.gaps)):
            self.command.log.warning("%s (%s): %r", student, result.state, note)
        for note in result.repairs:
            self.command.log.info("%s (%s): %r", student, result.state, note)
        return {m.name: graded.files[f"{m.name}.ipynb"].decode() for m in found.masters}


class Feedback(_WholeSubmission):
    extension = ".html"

    def begin(self) -> None:
        self.file_extension = self.extension
        self.command.force = True  # a page from before a regrade or a manual mark would be wrong

    def make(self, assignment: str, student: str) -> dict[str, str]:
        # For work that another grader marked there is no result, and the page has only the marks.
        result = read_result(self.course, assignment, student) or Result(assignment, student)
        standing = standings(self.course, assignment, [student])[student]
        write_feedback(self.course, result, standing)
        return feedback_files(result, standing, [Path(p).stem for p in self.command.notebooks])


def _without_figures(result: Result) -> Result:
    return replace(result, items=[replace(item, figures=[]) for item in result.items])
