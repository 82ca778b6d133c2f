"""Write automatic marks to the gradebook. No other module does."""

import logging
from collections.abc import Collection
from datetime import datetime
from typing import Any

import nbformat
from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties

from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.gradebook.database import MarksQuery
from autograder.gradebook.flags import flags_after
from autograder.gradebook.marks import CellMark, StudentMarks
from autograder.gradebook.outdated import gradebook_change
from autograder.gradebook.submission_rows import SubmissionRows, Submitted
from autograder.gradebook.sync_masters import sync
from autograder.result import Item, Result

_QUIET = logging.Logger("late penalties", logging.ERROR)


class Recorder:
    def __init__(self, course: Course, gradebook: Any, assignment: Assignment) -> None:
        self.notes = sync(course, gradebook, assignment)
        self._course, self._engine, self._db = course, gradebook.engine, gradebook.db()
        config = course.directory.config
        self._has_late_plugin = bool(config.AssignLatePenalties or config.LateSubmissionPlugin)
        self._marks = MarksQuery(self._db, assignment.name)
        self._rows = SubmissionRows(self._db, gradebook.find_assignment(assignment.name))

    def disconnect(self) -> None:
        """Before a fork: each process then makes a connection of its own."""
        self._db.commit()
        self._engine.dispose()

    def marks_of(self, students: Collection[str]) -> dict[str, StudentMarks]:
        return self._marks.read(students)

    def is_recorded(
        self, result: Result, marks: StudentMarks | None, timestamp: datetime | None
    ) -> bool:
        """Whether the gradebook has this stored result's marks and time, and the right flags."""
        if not marks or gradebook_change(marks, result) or timestamp not in (None, marks.timestamp):
            return False
        if marks.plugin_penalty or self._has_late_plugin:  # only running it gives the penalty
            return False
        now = result, {cell.key for cell in marks.cells if cell.flagged}
        return flags_after(marks.cells, result, result, marks.timestamp, timestamp) == now

    def record(self, result: Result, before: Result | None, timestamp: datetime | None) -> Result:
        """Write in one transaction. Manual marks stay. Returns the result to store."""
        rows, items = self._rows.of(result.student), result.by_key
        was = rows.assignment.timestamp
        cells = [_cell_mark(items[key], grade) for key, grade in rows.grades.items()]
        result, flagged = flags_after(cells, result, before, was, timestamp)
        remarks = {(i.notebook, cell): _remark(i) for i in result.items for cell in i.answer_ids}
        held = _held(result)
        changed = held ^ _held(before) if before else held  # any other flag is the marker's own
        grades = [
            (row, {"auto_score": items[key].score, "needs_manual_grade": key in flagged})
            for key, row in rows.grades.items()
        ]
        comments = [(row, {"auto_comment": remarks.get(key)}) for key, row in rows.comments.items()]
        unpenalized = {"late_submission_penalty": None}
        notebooks = [
            (row, {"flagged": name in held if name in changed else row.flagged, **unpenalized})
            for name, row in rows.notebooks.items()
        ]
        update = self._rows.update
        update(api.SubmittedAssignment, [(rows.assignment, {"timestamp": timestamp or was})])
        update(api.SubmittedNotebook, notebooks)
        update(api.Grade, grades)
        update(api.Comment, comments)
        self._db.commit()
        if self._has_late_plugin:
            self._apply_late_plugin(result, rows)
        return result

    def _apply_late_plugin(self, result: Result, rows: Submitted) -> None:
        """What `nbgrader autograde` does for a course that has a late plugin of its own."""
        if not self._db.get(api.SubmittedAssignment, rows.assignment.id).total_seconds_late:
            return
        step = AssignLatePenalties(config=self._course.directory.config, log=_QUIET)
        for notebook in rows.notebooks:
            names = {"assignment": result.assignment, "student": result.student}
            names |= {"notebook": notebook, "db_url": self._course.directory.db_url}
            step.preprocess(nbformat.v4.new_notebook(), {"nbgrader": names})


def _cell_mark(item: Item, grade: Any) -> CellMark:
    scores = grade.auto_score, grade.manual_score, grade.extra_credit
    return CellMark(item.notebook, item.id, item.points, *scores, grade.needs_manual_grade)


def _held(result: Result) -> set[str]:
    return {item.notebook for item in result.items if item.status == "unjudged"}


def _remark(item: Item) -> str | None:
    return "No response." if item.status == "not started" else None
