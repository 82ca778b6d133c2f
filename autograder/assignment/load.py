"""Read an assignment from a course folder, through nbgrader's own preprocessors."""

import contextlib
import json
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells
from nbgrader.utils import find_all_files
from traitlets import import_item

from autograder.assignment.master import Master, master_of
from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_files
from autograder.course import Course
from autograder.errors import UserError


def load_assignment(course: Course, name: str) -> Assignment:
    name = course.require(name)
    folder, config = course.folder("source", name), course.directory.config
    masters = tuple(_master(course, name, path) for path in sorted(folder.glob("*.ipynb")))
    others = map(Path, find_all_files(str(folder), [*course.directory.ignore, "*.ipynb"]))
    return Assignment(
        name,
        masters,
        {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(others)},
        suite_files(course.root, name) if any(master.exercises for master in masters) else {},
        course.settings,
        tuple(config.Autograde.get("exclude_overwriting", {}).get(name, ())),
        show_guides=course.keeps_guides_private,
    )


def _master(course: Course, assignment: str, path: Path) -> Master:
    try:
        notebook = nbformat.read(path, as_version=4)
    except Exception as error:
        raise UserError(f"{path} is not a notebook ({error}). Restore it from a copy.") from None
    kernel = notebook.metadata.get("kernelspec", {})
    language = kernel.get("language") or notebook.metadata.get("language_info", {}).get("name")
    if (language or "python").lower() != "python":
        raise UserError(
            f"{path} is a notebook in {language}, and this grader runs only Python. "
            "Grade it with `nbgrader autograde` and nbgrader's default configuration."
        )
    converter = GenerateAssignment(coursedir=course.directory, config=course.directory.config)
    names = {"assignment": assignment, "notebook": path.stem, "student": "."}
    resources = {"nbgrader": names, "unique_key": path.stem, "metadata": {"path": str(path.parent)}}
    written = graded = _plain(notebook)
    for step in converter.preprocessors:
        kind = import_item(step) if isinstance(step, str) else step
        if issubclass(kind, SaveCells):  # what nbgrader would store is what it would grade with
            graded = _plain(notebook)
            continue
        try:
            with contextlib.chdir(course.root):
                notebook, resources = kind(parent=converter).preprocess(notebook, resources)
        except Exception as error:
            reason = error.__context__ or error
            raise UserError(f"nbgrader refuses {path}: {reason}. Mend that cell.") from None
    return master_of(path.stem, written, graded, _plain(notebook))


def _plain(notebook: Any) -> dict[str, Any]:
    return json.loads(json.dumps(notebook))
