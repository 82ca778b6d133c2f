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
from autograder.gradebook.cell_rows import rows_for
from autograder.gradebook.database import MarksQuery
from autograder.gradebook.flags import flags_after
from autograder.gradebook.marks import CellKey, CellMark, StudentMarks
from autograder.gradebook.outdated import gradebook_change
from autograder.gradebook.sync_masters import sync
from autograder.result import Item, Result

_QUIET = logging.Logger("late penalties", logging.ERROR)


class Recorder:
    def __init__(self, course: Course, gradebook: Any, assignment: Assignment) -> None:
        self.notes = sync(course, gradebook, assignment)
        self._course, self._engine, self._db = course, gradebook.engine, gradebook.db()
        self._db.expire_on_commit = False  # or every student would reload the assignment's cells
        config = course.directory.config
        self._has_late_plugin = bool(config.AssignLatePenalties or config.LateSubmissionPlugin)
        self._row = gradebook.find_assignment(assignment.name)
        self._marks = MarksQuery(self._db, assignment.name)
        self._names = {notebook.id: notebook.name for notebook in self._row.notebooks}
        self._cells = {
            cell.id: (notebook, cell)
            for notebook in self._row.notebooks
            for cell in (*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells)
        }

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
        submission, rows = self._submission(result.student)
        grades = {self._key(row): row for row in rows if isinstance(row, api.Grade)}
        items = result.by_key
        cells = [_cell_mark(items[key], grade) for key, grade in grades.items()]
        result, flagged = flags_after(cells, result, before, submission.timestamp, timestamp)
        submission.timestamp = timestamp or submission.timestamp
        for key, grade in grades.items():
            grade.auto_score, grade.needs_manual_grade = items[key].score, key in flagged
        remarks = {(i.notebook, cell): _remark(i) for i in result.items for cell in i.answer_ids}
        for comment in (row for row in rows if isinstance(row, api.Comment)):
            comment.auto_comment = remarks.get(self._key(comment))
        held = _held(result)
        was_held = _held(before) if before else set()
        for submitted in submission.notebooks:
            name = self._names[submitted.notebook_id]
            if name in held ^ was_held:  # any other flag is the marker's own
                submitted.flagged = name in held
            submitted.late_submission_penalty = None
        self._db.commit()
        if self._has_late_plugin and submission.total_seconds_late:
            self._apply_late_plugin(result)
        return result

    def _key(self, row: Any) -> CellKey:
        notebook, cell = self._cells[row.cell_id]
        return notebook.name, cell.name

    def _submission(self, student: str) -> tuple[Any, list[Any]]:
        """The student's submission, with its grades and comments. A new one is not flushed yet."""
        db = self._db
        query = db.query(api.SubmittedAssignment).populate_existing()
        if found := query.filter_by(assignment_id=self._row.id, student_id=student).first():
            return found, self._rows(api.Grade, found) + self._rows(api.Comment, found)
        db.merge(api.Student(id=student))
        submission = api.SubmittedAssignment(assignment_id=self._row.id, student_id=student)
        submitted = {
            notebook: api.SubmittedNotebook(notebook_id=notebook, assignment=submission)
            for notebook in self._names
        }
        cells = self._cells.values()
        rows = [row for notebook, cell in cells for row in rows_for(cell, submitted[notebook.id])]
        db.add_all([submission, *submitted.values(), *rows])
        return submission, rows

    def _rows(self, table: Any, submission: Any) -> list[Any]:
        """Filter by cell too. With only the notebook, the database would scan the whole table."""
        mine = table.notebook_id.in_([submitted.id for submitted in submission.notebooks])
        query = self._db.query(table).filter(mine, table.cell_id.in_(self._cells))
        return query.populate_existing().all()

    def _apply_late_plugin(self, result: Result) -> None:
        """What `nbgrader autograde` does for a course that has a late plugin of its own."""
        step = AssignLatePenalties(config=self._course.directory.config, log=_QUIET)
        for notebook in self._row.notebooks:
            names = {"assignment": result.assignment, "student": result.student}
            names |= {"notebook": notebook.name, "db_url": self._course.directory.db_url}
            step.preprocess(nbformat.v4.new_notebook(), {"nbgrader": names})


def _cell_mark(item: Item, grade: Any) -> CellMark:
    scores = grade.auto_score, grade.manual_score, grade.extra_credit
    return CellMark(item.notebook, item.id, item.points, *scores, grade.needs_manual_grade)


def _held(result: Result) -> set[str]:
    return {item.notebook for item in result.items if item.status == "unjudged"}


def _remark(item: Item) -> str | None:
    return "No response." if item.status == "not started" else None
