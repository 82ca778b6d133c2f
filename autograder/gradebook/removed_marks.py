"""Manual marks and comments whose cell has moved or was removed.

Those of a removed cell are kept in `removed-manual-marks.jsonl` until the cell comes back.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbgrader import api

from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_file
from autograder.gradebook.autograded_folder import read_result, write_result
from autograder.gradebook.marks import CellKey
from autograder.result import Item

REMOVED_MARKS = "removed-manual-marks.jsonl"
MANUAL = ("manual_score", "extra_credit", "manual_comment")
SavedMark = dict[str, Any]  # one line of the file: a student's mark, or comment, for one cell


def key_of(saved: SavedMark) -> CellKey:
    return saved["notebook"], saved["cell"]


def read_removed(course: Course) -> list[SavedMark]:
    path = removed_path(course)
    lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    try:
        entries = [json.loads(line) for line in lines if line.strip()]
        if all({"assignment", "notebook", "cell", "student"} <= set(each) for each in entries):
            return entries
    except (ValueError, TypeError):
        pass
    raise UserError(f"{path} has a damaged line. Fix it, or move the file elsewhere.")


def write_removed(course: Course, entries: Sequence[SavedMark]) -> None:
    if entries:
        write_file(removed_path(course), "".join(f"{json.dumps(e)}\n" for e in entries).encode())
    else:
        removed_path(course).unlink(missing_ok=True)


def relabel_removed(course: Course, old: SavedMark, new: SavedMark) -> None:
    """Give the `new` values, such as another student's id, to the entries that have the `old`."""
    entries = read_removed(course)
    write_removed(course, [each | new if old.items() <= each.items() else each for each in entries])


def removed_path(course: Course) -> Path:
    return (course.scratch or course.root) / REMOVED_MARKS


def take_out(course: Course, db: Any, cell: Any, key: CellKey) -> list[SavedMark]:
    """Delete the cell's grades and comments, and return the manual ones."""
    assignment, taken = cell.notebook.assignment.name, []
    for table in (api.Grade, api.Comment):
        for row in db.query(table).filter_by(cell_id=cell.id).all():
            if manual := _manual_values(row):
                where = {"assignment": assignment, "notebook": key[0], "cell": key[1]}
                saved = where | {"student": row.student.id} | manual
                taken.append(saved | (_basis(course, saved, row) if table is api.Grade else {}))
            db.delete(row)
    return taken


def _manual_values(row: Any) -> dict[str, Any]:
    values = {name: getattr(row, name, None) for name in MANUAL}
    return {name: value for name, value in values.items() if value is not None}


def _basis(course: Course, saved: SavedMark, grade: Any) -> SavedMark:
    """What the mark was given for, which may change before it is put back."""
    basis = {"auto_score": grade.auto_score, "points": grade.max_score}
    basis["flagged"] = grade.needs_manual_grade
    if result := read_result(course, saved["assignment"], saved["student"]):
        item = result.by_key.get(key_of(saved))
        superseded = item and item.earlier_work and grade.needs_manual_grade
        basis["submission"] = "" if superseded else result.submission_digest
    return basis


def put_back(gradebook: Any, saved: SavedMark, key: CellKey, doubtful: bool = False) -> bool:
    """False if the cell has no place for it, or has a manual mark or comment already."""
    is_comment = "manual_comment" in saved
    notebook, cell = key
    find = gradebook.find_comment if is_comment else gradebook.find_grade
    try:
        row = find(cell, notebook, saved["assignment"], saved["student"])
    except api.MissingEntry:
        return False
    if _manual_values(row):
        return False
    for name in saved.keys() & {*MANUAL, "auto_score"}:
        setattr(row, name, saved[name])
    if not is_comment:
        same_points = saved.get("points") == row.max_score
        row.needs_manual_grade = doubtful or saved.get("flagged", True) or not same_points
    return True


def resubmitted_since(course: Course, saved: SavedMark, key: CellKey) -> bool:
    """Whether the student resubmitted after this mark. If so, record that in their result."""
    result = read_result(course, saved["assignment"], saved["student"])
    if not result or saved.get("submission") in (None, result.submission_digest):
        return False
    item = result.by_key.get(key) or Item(*key, key[1], "written", saved["points"], None, "")
    items = result.by_key | {key: replace(item, earlier_work=True)}
    write_result(course, replace(result, items=list(items.values())))
    return True
