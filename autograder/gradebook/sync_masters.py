"""Update the gradebook's notebooks and cells to match the masters. Manual marks move with them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from nbgrader import api

from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook import removed_marks
from autograder.gradebook.autograded_folder import read_result, write_result
from autograder.gradebook.cell_rows import present_rows, rearrange, wanted_rows
from autograder.gradebook.marks import CellKey
from autograder.gradebook.moved_cells import follow_cells, follow_notebooks
from autograder.gradebook.removed_marks import SavedMark, key_of
from autograder.gradebook.renamed_assignment import follow_assignment


def sync(course: Course, gradebook: Any, assignment: Assignment) -> list[str]:
    """Update the gradebook in one transaction. Returns notes for the instructor."""
    db = gradebook.db
    renamed = follow_assignment(course, gradebook, assignment)
    row = db.query(api.Assignment).filter_by(name=assignment.name).first()
    row = row or api.Assignment(assignment.name, course_id=gradebook.course_id)
    db.add(row)
    notebooks = {notebook.name: notebook for notebook in row.notebooks}
    wanted = {master.name: wanted_rows(master) for master in assignment.masters}
    old = _roles({name: present_rows(notebook) for name, notebook in notebooks.items()})
    new = _roles(wanted)
    names = follow_notebooks(
        {n: _traits({c.name: c.source for c in nb.source_cells}) for n, nb in notebooks.items()},
        {m.name: _traits({c.id: c.source for c in m.cells if c.id}) for m in assignment.masters},
    )
    moves = follow_cells(old, new, names)

    taken: list[SavedMark] = []
    for name, notebook in notebooks.items():
        for place, cell in present_rows(notebook).items():
            if place not in wanted.get(names.get(name, ""), {}):
                taken += removed_marks.take_out(course, db, cell, (name, cell.name))
                db.delete(cell)
    saved = removed_marks.read_removed(course)
    arrived = new.keys() - set(moves.values())
    returning = _returning(saved, assignment.name, arrived, moves)
    leaving = {key_of(each): old[key_of(each)] for each in taken if key_of(each) not in moves}
    _refuse_to_guess(leaving, {key: new[key] for key in arrived - set(returning.values())})
    rearrange(db, row, names, assignment)

    lost = [
        each
        for each in taken
        if key_of(each) not in moves
        or not removed_marks.put_back(gradebook, each, moves[key_of(each)])
    ]
    if any(was != now for was, now in moves.items()):
        _rekey_results(course, assignment.name, moves)
    back = []
    for each in reversed(saved):  # the latest counts
        key = returning.get(key_of(each))
        if key and each["assignment"] == assignment.name:
            doubtful = removed_marks.resubmitted_since(course, each, key) or key != key_of(each)
            if removed_marks.put_back(gradebook, each, key, doubtful):
                back.append(each)
    # A mark is always in the file or in the gradebook, even if the run is killed.
    if lost:
        removed_marks.write_removed(course, [*saved, *lost])
    db.commit()
    if back:
        restored = set(map(id, back))
        removed_marks.write_removed(course, [e for e in (*saved, *lost) if id(e) not in restored])

    moved = {was: now for was, now in moves.items() if names.get(was[0]) != now[0]}
    path = course.root / removed_marks.REMOVED_MARKS
    return [
        *renamed,
        *(f"{was} is now {now}. Its marks follow it." for was, now in names.items() if was != now),
        *(f"{_name(was)} is now in {now[0]}. Its marks follow it." for was, now in moved.items()),
        *(
            f"{cell} left the master. Its manual marks and comments are kept in {path}."
            for cell in sorted({_name(key_of(each)) for each in lost})
        ),
        *(
            f"{cell} is back, and so are its manual marks and comments."
            for cell in sorted({_name(returning[key_of(each)]) for each in back})
        ),
    ]


def _name(key: CellKey) -> str:
    return "/".join(key)


def _traits(sources: Mapping[str, str]) -> set[object]:
    return {*sources, *sources.items()}


def _roles(rows: Mapping[str, Mapping[tuple[type, str], Any]]) -> dict[CellKey, set[type]]:
    """The cells that can hold a mark or a comment, each with its tables."""
    roles: dict[CellKey, set[type]] = {}
    for notebook, own in rows.items():
        for kind, name in own:
            if kind is not api.SourceCell:
                roles.setdefault((notebook, name), set()).add(kind)
    return roles


def _returning(
    saved: list[SavedMark], assignment: str, arrived: set[CellKey], moves: Mapping[CellKey, CellKey]
) -> dict[CellKey, CellKey]:
    """The removed cells that are here again."""
    waiting = {key_of(each) for each in saved if each["assignment"] == assignment}
    renamed = {now for was, now in moves.items() if was != now}
    return follow_cells(waiting, arrived | (renamed & waiting), {n: n for n, _ in waiting})


def _refuse_to_guess(
    leaving: Mapping[CellKey, set[type]], arrived: Mapping[CellKey, set[type]]
) -> None:
    for key, role in sorted(leaving.items()):
        if alike := sorted(k for k in arrived if k[1] == key[1] or arrived[k] == role):
            raise UserError(
                f"{_name(key)} has manual marks or comments and has left the masters, while "
                f"{', '.join(map(_name, alike[:5]))} is new. Nothing was graded. If it is the same "
                f"cell, give it the id `{key[1]}` again, and move or rename one thing between "
                "runs. If it is not, grade once without the new cell, and then add it."
            )


def _rekey_results(course: Course, assignment: str, moves: Mapping[CellKey, CellKey]) -> None:
    """Move the items of stored results too, so that the next result is compared cell by cell."""
    for student in course.students("autograded", assignment):
        if result := read_result(course, assignment, student):
            items = [
                replace(item, notebook=moves.get(key, key)[0])
                for key, item in result.by_key.items()
                if key in moves or key not in moves.values()
            ]
            write_result(course, replace(result, items=items))
