"""The gradebook's rows for the masters' notebooks and cells."""

import json
from collections.abc import Mapping
from typing import Any

from nbgrader import api

from autograder.assignment.master_forms import Cell, Master
from autograder.assignment.model import Assignment

WantedRows = dict[tuple[type, str], dict[str, Any]]  # a notebook's rows, by table and grade_id
# The tables in which a cell has a row for each submitted notebook.
TABLES_OF: dict[type, list[Any]] = {
    api.GradeCell: [api.Grade],
    api.SolutionCell: [api.Comment],
    api.TaskCell: [api.Grade, api.Comment],
}


def wanted_rows(master: Master) -> WantedRows:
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


def present_rows(notebook: Any) -> dict[tuple[type, str], Any]:
    cells = [*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells]
    return {(type(cell), cell.name): cell for cell in (*cells, *notebook.source_cells)}


def rearrange(db: Any, row: Any, names: Mapping[str, str], assignment: Assignment) -> None:
    """Rename, remove and add notebooks, and add cells. Unwanted cells are deleted already."""
    db.flush()
    db.expire_all()
    notebooks = {}
    for notebook in row.notebooks:
        if notebook.name not in names:
            for unwanted in (*notebook.submissions, notebook):
                db.delete(unwanted)
            continue
        name = names[notebook.name]
        notebooks[name] = notebook
        if name != notebook.name:
            notebook.name = notebook.id  # temporary, since two notebooks may swap names
    db.flush()
    for master in assignment.masters:
        notebook = notebooks.get(master.name)
        if not notebook:
            notebook = api.Notebook(name=master.name, assignment=row)
            db.add(notebook)
            db.add_all(
                api.SubmittedNotebook(notebook=notebook, assignment=s) for s in row.submissions
            )
        notebook.name = master.name
        notebook.kernelspec = json.dumps(master.released["metadata"].get("kernelspec", {}))
        _update_cells(db, notebook, wanted_rows(master))
    db.flush()


def _update_cells(db: Any, notebook: Any, wanted: WantedRows) -> None:
    present = present_rows(notebook)
    for (kind, name), values in wanted.items():
        cell = present.get((kind, name))
        if not cell:
            cell = kind(name=name, notebook=notebook, **values)
            db.add(cell)
            db.flush()
            for table in TABLES_OF.get(kind, []):
                db.add_all(table(cell_id=cell.id, notebook=each) for each in notebook.submissions)
        if "max_score" in values and cell.max_score != values["max_score"]:
            marked = (api.Grade.cell_id == cell.id) & api.Grade.manual_score.is_not(None)
            db.query(api.Grade).filter(marked).update({"needs_manual_grade": True})
        for field, value in values.items():
            setattr(cell, field, value)
