"""Keep the gradebook's notebooks and cells in step with the masters, hand-ins or not."""

import json
from typing import Any

from nbgrader import api

from autograder.assignment.master import Cell, Master
from autograder.assignment.model import Assignment
from autograder.course import Course

REMOVED_MARKS = "removed-manual-marks.jsonl"


def sync(course: Course, gradebook: Any, assignment: Assignment) -> list[str]:
    """Do it in one transaction. Returns what the instructor should be told."""
    db, removed = gradebook.db, list[dict[str, Any]]()
    row = db.query(api.Assignment).filter_by(name=assignment.name).first()
    row = row or api.Assignment(assignment.name, course_id=gradebook.course_id)
    db.add(row)
    notebooks = {notebook.name: notebook for notebook in row.notebooks}
    for master in assignment.masters:
        notebook = notebooks.pop(master.name, None)
        if not notebook:
            notebook = api.Notebook(name=master.name, assignment=row)
            db.add(notebook)
            db.add_all(
                api.SubmittedNotebook(notebook=notebook, assignment=s) for s in row.submissions
            )
        notebook.kernelspec = json.dumps(master.released["metadata"].get("kernelspec", {}))
        _sync_cells(db, notebook, _wanted(master), removed)
    for notebook in notebooks.values():
        _sync_cells(db, notebook, {}, removed)
        for doomed in (*notebook.submissions, notebook):
            db.delete(doomed)
    path = course.root / REMOVED_MARKS
    if removed:
        with path.open("a", encoding="utf-8") as log:
            log.writelines(json.dumps(entry) + "\n" for entry in removed)
    db.commit()
    cells = sorted({f"{entry['notebook']}/{entry['cell']}" for entry in removed})
    return [
        f"{cell} left the master. Its manual marks and comments are in {path}." for cell in cells
    ]


def _wanted(master: Master) -> dict[tuple[type, str], dict[str, Any]]:
    """The rows that `nbgrader generate_assignment` would make for the master's cells."""
    return {(kind, cell.id): row for cell in master.cells for kind, row in _rows(cell).items()}


def _rows(cell: Cell) -> dict[type, dict[str, Any]]:
    rows: dict[type, dict[str, Any]] = {}
    typed = {"cell_type": cell.graded["cell_type"]}
    if cell.has_points:
        kind = api.TaskCell if cell.nbgrader.get("task") else api.GradeCell
        rows[kind] = typed | {"max_score": cell.points}
    if cell.is_answer:
        rows[api.SolutionCell] = {}
    if rows or cell.is_locked:
        checksum = cell.nbgrader.get("checksum")
        rows[api.SourceCell] = typed | {
            "locked": cell.is_locked,
            "source": cell.source,
            "checksum": checksum,
        }
    return rows


def _sync_cells(
    db: Any, notebook: Any, wanted: dict[tuple[type, str], dict[str, Any]], removed: list[Any]
) -> None:
    cells = [*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells]
    present = {(type(cell), cell.name): cell for cell in (*cells, *notebook.source_cells)}
    for (kind, name), values in wanted.items():
        cell = present.pop((kind, name), None)
        if not cell:
            cell = kind(name=name, notebook=notebook, **values)
            db.add(cell)
            db.flush()
            for submitted in notebook.submissions:
                db.add_all(rows_for(cell, submitted))
        if "max_score" in values and cell.max_score != values["max_score"]:
            marked = (api.Grade.cell_id == cell.id) & api.Grade.manual_score.is_not(None)
            db.query(api.Grade).filter(marked).update({"needs_manual_grade": True})
        for field, value in values.items():
            setattr(cell, field, value)
    for cell in present.values():
        for table in (api.Grade, api.Comment):
            for row in db.query(table).filter_by(cell_id=cell.id).all():
                fields = ("manual_score", "extra_credit", "manual_comment")
                if manual := {f: v for f in fields if (v := getattr(row, f, None)) is not None}:
                    where = {"assignment": notebook.assignment.name, "notebook": notebook.name}
                    removed.append(where | {"cell": cell.name, "student": row.student.id} | manual)
                db.delete(row)
        db.delete(cell)


def rows_for(cell: Any, submitted: Any) -> list[Any]:
    """The grade and the comment that a cell has in each submitted notebook."""
    tables = {
        api.GradeCell: [api.Grade],
        api.SolutionCell: [api.Comment],
        api.TaskCell: [api.Grade, api.Comment],
    }
    return [table(cell_id=cell.id, notebook=submitted) for table in tables.get(type(cell), [])]
