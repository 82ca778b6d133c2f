"""The self-study edition: the student's notebooks, plus hidden cases and model answers."""

import copy
from collections.abc import Iterable, Iterator
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell

from autograder.assignment.master_forms import Cell, Json, Master
from autograder.assignment.model import Assignment
from autograder.authoring.bundle import ARCHIVE, INTEGRITY_TAG, LOADER, bundle, checker_source
from autograder.course import Course
from autograder.errors import UserError
from autograder.selfstudy.merge import stamped
from autograder.selfstudy.update import StudyFolder

FOLDER, START = "notebooks", "start.ipynb"
DROPPED_TAGS = {INTEGRITY_TAG, "course-only"}


def study_editions(course: Course, assignments: Iterable[Assignment]) -> list[StudyFolder]:
    """A folder for each assignment that has a suite, and the start page if the course has one."""
    root = course.root / FOLDER
    editions = [_edition(root, assignment) for assignment in assignments if assignment.suite]
    master = course.folder("source", START)
    if editions and master.is_file():
        page = stamped(_read_start(master), START)
        editions.append(StudyFolder(root, root, {START: page}, {LOADER: checker_source()}))
    return editions


def _edition(root: Path, assignment: Assignment) -> StudyFolder:
    folder = root / assignment.name
    existing = (folder / ARCHIVE).read_bytes() if (folder / ARCHIVE).is_file() else None
    masters = [_for_study(master) for master in assignment.masters]
    notebooks = {f"{m.name}.ipynb": stamped(m.released, f"{m.name}.ipynb") for m in masters}
    files = {**assignment.for_students, **bundle(assignment, existing, study=masters)}
    return StudyFolder(root, folder, notebooks, files)


def _for_study(master: Master) -> Master:
    cells, shown = zip(*_cells(master), strict=True)
    return Master(master.name, cells, master.released | {"cells": [*shown], "nbformat_minor": 5})


def _cells(master: Master) -> Iterator[tuple[Cell, Json]]:
    """Each cell, and what the learner gets of it."""
    for number, (cell, released) in enumerate(
        zip(master.cells, master.released["cells"], strict=True)
    ):
        if DROPPED_TAGS.intersection(cell.tags):
            continue
        released = {"id": f"cell-{number}"} | copy.deepcopy(released)  # old masters have no ids
        if cell.is_code:  # nothing is graded, so a learner may edit any code
            released["metadata"].pop("editable", None)
        yield cell, released
        if cell.is_answer and not cell.is_code:
            model = new_markdown_cell(_model_answer(cell), id=f"model-{released['id']}"[:64])
            yield Cell(model, model.source, model.source), model


def _model_answer(cell: Cell) -> str:
    text = cell.worked.replace(
        "**Marking guide**", "**Mark your own answer** as an instructor would:"
    )
    summary = "<summary>A model answer. Write your own first, then compare.</summary>"
    return f"<details>\n{summary}\n\n{text}\n\n</details>"


def _read_start(path: Path) -> Json:
    try:
        notebook = nbformat.read(path, as_version=4)
    except Exception as error:
        raise UserError(f"{path} is not a notebook ({error}). Restore it from a copy.") from None
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return dict(notebook)
