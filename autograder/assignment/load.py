"""Read an assignment from a course folder, through nbgrader's own preprocessors."""

import contextlib
import json
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import CheckCellMetadata, ClearOutput, SaveCells
from nbgrader.utils import find_all_files
from traitlets import import_item

from autograder.assignment.cell_metadata import QuickMetadataCheck
from autograder.assignment.checker_use import authored
from autograder.assignment.delimiters import delimiters
from autograder.assignment.master_copies import refuse_copies
from autograder.assignment.master_forms import Master, cell_label, grade_id, master_of
from autograder.assignment.model import Assignment
from autograder.assignment.pasted_solutions import Pasted
from autograder.assignment.point_text import follow_points
from autograder.assignment.question_blanks import blank_questions
from autograder.assignment.solution_files import Use, hidden_uses
from autograder.assignment.solution_links import drop_unused_attachments, linked_only_from_solutions
from autograder.assignment.solution_outputs import drop_solution_outputs
from autograder.assignment.solution_scan import Solutions
from autograder.assignment.suite_files import suite_files
from autograder.course import Course
from autograder.errors import UserError


@dataclass(frozen=True)
class SourceFolder:
    """An assignment's folder in `source/`."""

    name: str
    masters: tuple[Master, ...]
    files: dict[str, bytes]  # what the grader has; see `Assignment.for_students`
    withheld: dict[str, str]  # the other files, and why
    pasted: list[Pasted]  # solutions that the notebooks themselves would give away
    wrong_points: list[tuple[str, str]]  # each notebook whose text cannot be put right, and why

    def suite(self, course: Course) -> dict[str, bytes]:
        """The suite's modules, if a master has an exercise."""
        has_exercises = any(master.exercises for master in self.masters)
        return suite_files(course.root, self.name) if has_exercises else {}


def load_assignment(course: Course, name: str) -> Assignment:
    return assignment_of(course, read_source(course, course.require(name)))


def assignment_of(course: Course, source: SourceFolder) -> Assignment:
    name, masters = source.name, source.masters
    for master in masters:
        _require_python(master, course.folder("source", name))
    return Assignment(
        name,
        masters,
        source.files,
        source.suite(course),
        course.settings,
        tuple(course.directory.config.Autograde.get("exclude_overwriting", {}).get(name, ())),
        show_guides=course.keeps_guides_private,
    )


def read_source(course: Course, name: str) -> SourceFolder:
    folder, release = course.folder("source", name), course.folder("release", name)
    notebooks = read_notebooks(folder)
    wrong_points = follow_points(notebooks)
    masters = tuple(
        _master(course, name, folder / f"{stem}.ipynb", each) for stem, each in notebooks.items()
    )
    refuse_copies(masters, folder, release)
    solutions = Solutions(masters, course.directory.config)
    files, withheld = {}, {}
    others = map(Path, find_all_files(str(folder), [*course.directory.ignore, "*.ipynb"]))
    # A broken link is no file. The lock file of Emacs is one.
    found = {p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(others) if p.exists()}
    own, uses = authored(masters, found), hidden_uses(masters, found)
    for file, data in found.items():
        if uses.get(file) is Use.WRITTEN:  # with it, a blank answer would pass
            withheld[file] = Use.WRITTEN.value
            continue
        is_safe = file not in own or file in uses  # no file in `uses` is released
        reason = "" if is_safe else solutions.reason_to_withhold(file, data)
        if not reason:
            files[file] = data
        elif not solutions.is_needed(file):
            withheld[file] = reason
        elif (release / file).is_file() and (release / file).read_bytes() == data:
            files[file] = data  # students have it already, and their code fails without it
        else:
            raise UserError(
                f"{folder / file} {reason}, but the notebooks need it. Take that out of the file. "
                f"If students should have it as it is, copy it to {release / file} yourself."
            )
    for file in linked_only_from_solutions(masters, files):
        del files[file]
        withheld[file] = "is linked only from a solution or a mark scheme"
    return SourceFolder(name, masters, files, withheld, solutions.pasted, wrong_points)


def _require_python(master: Master, folder: Path) -> None:
    metadata = master.released["metadata"]
    kernel = metadata.get("kernelspec", {})
    language = kernel.get("language") or metadata.get("language_info", {}).get("name")
    if (language or "python").lower() != "python":
        raise UserError(
            f"{folder / master.name}.ipynb is a notebook in {language}, and this grader runs only "
            "Python. Grade it with `nbgrader autograde` and nbgrader's default configuration."
        )


def read_notebooks(folder: Path) -> dict[str, Any]:
    return {path.stem: read_notebook(path) for path in sorted(folder.glob("*.ipynb"))}


def read_notebook(path: Path) -> Any:
    try:
        return nbformat.read(path, as_version=4)
    except Exception as error:
        raise UserError(f"{path} is not a notebook ({error}). Restore it from a copy.") from None


def _master(course: Course, assignment: str, path: Path, notebook: Any) -> Master:
    converter = GenerateAssignment(coursedir=course.directory, config=course.directory.config)
    names = {"assignment": assignment, "notebook": path.stem, "student": "."}
    resources = {"nbgrader": names, "unique_key": path.stem, "metadata": {"path": str(path.parent)}}
    written = graded = _as_json(notebook)
    for step in converter.preprocessors:
        kind = import_item(step) if isinstance(step, str) else step
        if kind is CheckCellMetadata:
            kind = QuickMetadataCheck
        if issubclass(kind, SaveCells):  # what nbgrader would store is what it would grade with
            graded = _as_json(notebook)
            continue
        if issubclass(kind, ClearOutput) and not kind(parent=converter).enabled:
            continue
        try:
            with contextlib.chdir(course.root):
                notebook, resources = kind(parent=converter).preprocess(notebook, resources)
        except Exception as error:
            reason = error.__context__ or error
            place = f"{path}{_failing_cell(error)}"
            raise UserError(f"nbgrader refuses {place}: {reason}. Fix that cell.") from None
    blank_questions(graded, written)
    blank_questions(notebook, written)
    drop_solution_outputs(notebook, written)
    for cell, released in zip(graded["cells"], notebook.cells, strict=True):
        if cell.get("outputs") and not released.outputs:
            cell.update(outputs=[], execution_count=None)
    drop_unused_attachments(graded)
    drop_unused_attachments(notebook)
    solution, _, scheme = delimiters(course.directory.config)
    return master_of(path.stem, written, graded, _as_json(notebook), (*solution, *scheme))


def _failing_cell(error: Exception) -> str:
    """nbgrader's errors do not name the cell, but the preprocessor's arguments do."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_name == "preprocess_cell" and "cell_index" in frame.f_locals:
            return f", {cell_label(frame.f_locals['cell_index'], grade_id(frame.f_locals['cell']))}"
    return ""


def _as_json(notebook: Any) -> dict[str, Any]:
    return json.loads(json.dumps(notebook))
