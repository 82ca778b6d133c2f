"""The self-study edition: the student's notebooks, plus hidden cases and model answers."""

import copy
import glob
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell

from autograder.assignment.checker_use import ARCHIVE, LOADER
from autograder.assignment.master_forms import Cell, Json, Master
from autograder.assignment.model import Assignment
from autograder.authoring.bundle import INTEGRITY_TAG, bundle, checker_source
from autograder.authoring.one_file import obstacle, one_file
from autograder.course import Course
from autograder.errors import UserError
from autograder.selfstudy.merge import stamped
from autograder.selfstudy.update import StudyFolder
from autograder.selfstudy.wording import for_own_checking, without_points

FOLDER, START, ONE_FILE = "notebooks", "start.ipynb", "one-file"
DROPPED_TAGS = {INTEGRITY_TAG, "course-only"}
LESSON_LINK = re.compile(r"\[([^][]+)\]\(([^/()]+/[^/()]+\.ipynb)\)")


def study_editions(course: Course, assignments: Iterable[Assignment]) -> list[StudyFolder]:
    """A folder for each assignment that has a suite, and the start page if the course has one."""
    root = course.root / FOLDER
    with_suites = [assignment for assignment in assignments if assignment.suite]
    master = course.folder("source", START)
    if not (with_suites and master.is_file()):
        return [each for assignment in with_suites for each in _editions(root, assignment, {})]
    page = _read_start(master)
    closings = _closing_links(page, master.parent)
    return [
        *(each for assignment in with_suites for each in _editions(root, assignment, closings)),
        StudyFolder(root, root, {START: stamped(page, START)}, {LOADER: checker_source()}),
    ]


def study_paths(course: Course, name: str) -> list[Path]:
    return [course.root / FOLDER / name, course.root / FOLDER / ONE_FILE / f"{name}.ipynb"]


def _closing_links(page: Json, source: Path) -> dict[str, str]:
    """For each notebook on the start page, links to the next one there and back to that page."""
    found = LESSON_LINK.findall("\n".join(cell["source"] for cell in page["cells"]))
    titles = {path: title for title, path in found if (source / path).is_file()}
    back = f"[Back to the start page](../{START}), which shows your progress."
    closings = dict.fromkeys(titles, back)
    for path, following in pairwise(titles):
        closings[path] = f"**Next:** [{titles[following]}](../{following})\n\n{back}"
    return closings


def _editions(
    root: Path, assignment: Assignment, closings: dict[str, str]
) -> Iterator[StudyFolder]:
    """The assignment's folder, and the same in one file."""
    folder = root / assignment.name
    existing = (folder / ARCHIVE).read_bytes() if (folder / ARCHIVE).is_file() else None
    masters = [
        _for_study(master, closings.get(f"{assignment.name}/{master.name}.ipynb", ""))
        for master in assignment.masters
    ]
    notebooks = {f"{m.name}.ipynb": stamped(m.released, f"{m.name}.ipynb") for m in masters}
    files = {**assignment.for_students, **bundle(assignment, existing, study=masters)}
    yield StudyFolder(root, folder, notebooks, files)
    if not obstacle(assignment):
        name = f"{assignment.name}.ipynb"
        parts = {master.name: _for_study(master, "").released for master in assignment.masters}
        joined = stamped(one_file(parts, files, root / ONE_FILE / name, graded=False), name)
        yield StudyFolder(root, root / ONE_FILE, {name: joined}, {}, glob.escape(name))


def _for_study(master: Master, closing: str) -> Master:
    cells, shown = zip(*_cells(master, closing), strict=True)
    return Master(master.name, cells, master.released | {"cells": [*shown], "nbformat_minor": 5})


def _cells(master: Master, closing: str) -> Iterator[tuple[Cell, Json]]:
    """Each cell, and what the learner gets of it."""
    for number, (cell, released) in enumerate(
        zip(master.cells, master.released["cells"], strict=True)
    ):
        if DROPPED_TAGS.intersection(cell.tags):
            continue
        released = {"id": f"cell-{number}"} | copy.deepcopy(released)  # old masters have no ids
        if cell.is_code:  # nothing is graded, so a learner may edit any code
            released["metadata"].pop("editable", None)
        elif not cell.is_answer:
            released["source"] = without_points("".join(released["source"]))
        yield cell, released
        if cell.is_answer and not cell.is_code:
            yield _added(_model_answer(cell), f"model-{released['id']}"[:64])
    if closing:
        yield _added(closing, "self-study-links")


def _added(text: str, cell_id: str) -> tuple[Cell, Json]:
    cell = new_markdown_cell(text, id=cell_id)
    return Cell(cell, text, text), cell


def _model_answer(cell: Cell) -> str:
    summary = "<summary>A model answer. Write your own first, then compare.</summary>"
    return f"<details>\n{summary}\n\n{for_own_checking(cell.worked)}\n\n</details>"


def _read_start(path: Path) -> Json:
    try:
        notebook = nbformat.read(path, as_version=4)
    except Exception as error:
        raise UserError(f"{path} is not a notebook ({error}). Restore it from a copy.") from None
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return dict(notebook)
