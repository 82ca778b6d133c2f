"""One student's rows in the gradebook, in plain SQL statements.

Workers take turns to write, and nbgrader's objects would make each turn twice as long.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from autograder.gradebook.cell_rows import TABLES_OF
from autograder.gradebook.marks import CellKey


@dataclass(frozen=True)
class Submitted:
    assignment: Any
    notebooks: dict[str, Any]  # by name
    grades: dict[CellKey, Any]
    comments: dict[CellKey, Any]


class SubmissionRows:
    def __init__(self, db: Any, assignment: Any) -> None:
        self._db, self._assignment_id = db, assignment.id
        self._names = {notebook.id: notebook.name for notebook in assignment.notebooks}
        cells = [
            cell
            for notebook in assignment.notebooks
            for cell in (*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells)
        ]
        self._keys = {cell.id: (self._names[cell.notebook_id], cell.name) for cell in cells}
        self._cells_in = {
            table: [(c.id, c.notebook_id) for c in cells if table in TABLES_OF[type(c)]]
            for table in (api.Grade, api.Comment)
        }
        # With both columns of a table's only index, the database does not scan the whole table.
        self._queries = {
            api.Student: _query(api.Student, "id"),
            api.SubmittedAssignment: _query(api.SubmittedAssignment, "student_id", "assignment_id"),
            api.SubmittedNotebook: _query(api.SubmittedNotebook, "assignment_id", "notebook_id"),
            api.Grade: _query(api.Grade, "notebook_id", "cell_id"),
            api.Comment: _query(api.Comment, "notebook_id", "cell_id"),
        }

    def of(self, student: str) -> Submitted:
        """A student who has no rows yet gets blank ones."""
        where = {"student_id": [student], "assignment_id": [self._assignment_id]}
        if not (found := self._select(api.SubmittedAssignment, **where)):
            self._insert_blanks(student)
            found = self._select(api.SubmittedAssignment, **where)
        notebooks = self._select(
            api.SubmittedNotebook, assignment_id=[found[0].id], notebook_id=list(self._names)
        )
        where = {"notebook_id": [row.id for row in notebooks], "cell_id": list(self._keys)}
        grades, comments = (
            {self._keys[row.cell_id]: row for row in self._select(table, **where)}
            for table in (api.Grade, api.Comment)
        )
        by_name = {self._names[row.notebook_id]: row for row in notebooks}
        return Submitted(found[0], by_name, grades, comments)

    def update(self, table: Any, changes: Sequence[tuple[Any, Mapping[str, Any]]]) -> None:
        """Each change is a row and new values for the same columns."""
        values = [
            {"row": row.id, **new}
            for row, new in changes
            if any(getattr(row, column) != value for column, value in new.items())
        ]
        if values:
            update = table.__table__.update().where(table.__table__.c.id == sql.bindparam("row"))
            self._db.connection().execute(update, values)

    def _insert_blanks(self, student: str) -> None:
        if not self._select(api.Student, id=[student]):
            self._insert(api.Student, [{"id": student}])
        new = {"id": api.new_uuid(), "assignment_id": self._assignment_id, "student_id": student}
        self._insert(api.SubmittedAssignment, [new])
        ids = {notebook: api.new_uuid() for notebook in self._names}
        notebooks = [{"id": ids[n], "assignment_id": new["id"], "notebook_id": n} for n in ids]
        self._insert(api.SubmittedNotebook, notebooks)
        for table, cells in self._cells_in.items():
            self._insert(table, [{"cell_id": cell, "notebook_id": ids[n]} for cell, n in cells])

    def _insert(self, table: Any, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._db.connection().execute(table.__table__.insert(), rows)

    def _select(self, table: Any, **lists: list[str]) -> list[Any]:
        return list(self._db.connection().execute(self._queries[table], lists))


def _query(table: Any, *columns: str) -> Any:
    """For the rows whose value in each of these columns is in a list, which is given later."""
    plain = table.__table__
    tests = (plain.c[name].in_(sql.bindparam(name, expanding=True)) for name in columns)
    return sql.select(plain).where(*tests)
