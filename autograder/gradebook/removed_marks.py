"""Manual marks and comments outside the gradebook: on their way to another cell, or waiting in
`removed-manual-marks.jsonl` for their cell to come back."""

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
from autograder.gradebook.moved_cells import Key
from autograder.result import Item

REMOVED_MARKS = "removed-manual-marks.jsonl"
MANUAL = ("manual_score", "extra_credit", "manual_comment")
Saved = dict[str, Any]  # one line of the file: a student's mark, or comment, for one cell


def key_of(saved: Saved) -> Key:
    return saved["notebook"], saved["cell"]


def read_removed(course: Course) -> list[Saved]:
    path = removed_path(course)
    lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    try:
        entries = [json.loads(line) for line in lines if line.strip()]
        if all({"assignment", "notebook", "cell", "student"} <= set(each) for each in entries):
            return entries
    except (ValueError, TypeError):
        pass
    raise UserError(f"{path} has a damaged line. Fix it, or move the file elsewhere.")


def write_removed(course: Course, entries: Sequence[Saved]) -> None:
    if entries:
        write_file(removed_path(course), "".join(f"{json.dumps(e)}\n" for e in entries).encode())
    else:
        removed_path(course).unlink(missing_ok=True)


def removed_path(course: Course) -> Path:
    return (course.scratch or course.root) / REMOVED_MARKS


def take_out(course: Course, db: Any, cell: Any, key: Key) -> list[Saved]:
    """Delete the cell's grades and comments, and give those that a person made."""
    assignment, taken = cell.notebook.assignment.name, []
    for table in (api.Grade, api.Comment):
        for row in db.query(table).filter_by(cell_id=cell.id).all():
            if manual := {f: v for f in MANUAL if (v := getattr(row, f, None)) is not None}:
                where = {"assignment": assignment, "notebook": key[0], "cell": key[1]}
                saved = where | {"student": row.student.id} | manual
                taken.append(saved | (_basis(course, saved, row) if table is api.Grade else {}))
            db.delete(row)
    return taken


def _basis(course: Course, saved: Saved, grade: Any) -> Saved:
    """What the mark was given for, which may change before it is put back."""
    basis = {"auto_score": grade.auto_score, "points": grade.max_score}
    basis["flagged"] = grade.needs_manual_grade
    if result := read_result(course, saved["assignment"], saved["student"]):
        item = result.by_key.get(key_of(saved))
        superseded = item and item.earlier_work and grade.needs_manual_grade
        basis["submission"] = "" if superseded else result.submission_digest
    return basis


def put_back(gradebook: Any, saved: Saved, key: Key, doubtful: bool = False) -> bool:
    """False if the cell has no place for it, or has a manual mark or comment already."""
    is_comment = "manual_comment" in saved
    find = gradebook.find_comment if is_comment else gradebook.find_grade
    try:
        row = find(key[1], key[0], saved["assignment"], saved["student"])
    except api.MissingEntry:
        return False
    if any(getattr(row, name, None) is not None for name in MANUAL):
        return False
    for name in saved.keys() & {*MANUAL, "auto_score"}:
        setattr(row, name, saved[name])
    if not is_comment:
        same_points = saved.get("points") == row.max_score
        row.needs_manual_grade = doubtful or saved.get("flagged", True) or not same_points
    return True


def resubmitted_since(course: Course, saved: Saved, key: Key) -> bool:
    """If so, the student's result is made to say that the mark is for earlier work."""
    result = read_result(course, saved["assignment"], saved["student"])
    if not result or saved.get("submission") in (None, result.submission_digest):
        return False
    item = result.by_key.get(key) or Item(*key, key[1], "written", saved["points"], None, "")
    items = result.by_key | {key: replace(item, earlier_work=True)}
    write_result(course, replace(result, items=list(items.values())))
    return True
