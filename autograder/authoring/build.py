"""`autograder build`: everything that is generated from the masters and the suites."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.utils import compute_checksum

from autograder.assignment.checker_use import ARCHIVE, has_own_checker
from autograder.assignment.load import assignment_of
from autograder.assignment.master_forms import cells_of
from autograder.assignment.model import Assignment
from autograder.assignment.solution_files import Use, hidden_uses
from autograder.assignment.solution_scan import Solutions
from autograder.authoring.bundle import INTEGRITY_TAG, bundle
from autograder.authoring.one_file import files_to_carry, is_replaceable, obstacle, one_file
from autograder.authoring.release_checks import for_grader_only, read_for_release
from autograder.authoring.release_folder import write_release
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import write_file


@dataclass(frozen=True)
class Plan:
    """What a build would write. Nothing changes until `carry_out`, so a failure is harmless."""

    assignment: Assignment
    files: dict[Path, bytes]  # single files
    release: Path  # a folder, replaced as a whole
    released: dict[str, bytes]
    withheld: dict[str, str]  # files beside the masters that students do not get, and why
    no_one_file: str = ""  # why there is no one-file edition, if there is none

    @property
    def one_file(self) -> Path:
        return self.release.with_name(f"{self.assignment.name}.ipynb")

    @property
    def built(self) -> list[Path]:
        return [self.release] if self.no_one_file else [self.release, self.one_file]

    def outdated(self) -> list[Path]:
        wanted = self.files | {self.release / name: data for name, data in self.released.items()}
        leaked = [self.release / name for name in self.withheld if (self.release / name).exists()]
        leaked += self._old_one_file()
        return [path for path, data in wanted.items() if _content(path) != data] + leaked

    def notes(self) -> list[str]:
        notes = [f"Not released: {name} {reason}." for name, reason in self.withheld.items()]
        if self.no_one_file:
            notes.append(f"{self.assignment.name} has no one-file edition: {self.no_one_file}.")
        return notes

    def carry_out(self) -> None:
        for path in set(self.outdated()) & self.files.keys():
            write_file(path, self.files[path])
        write_release(self.release, self.released)
        for path in self._old_one_file():
            path.unlink()

    def _old_one_file(self) -> list[Path]:
        path = self.one_file
        return [path] if self.no_one_file and path.exists() and is_replaceable(path) else []


def plan_build(course: Course, name: str) -> Plan:
    source = read_for_release(course, course.require(name))
    assignment = assignment_of(course, source)
    folder = course.folder("source", assignment.name)
    if assignment.suite and has_own_checker(assignment.files):
        raise UserError(
            f"{folder} has a module of your own called `checker`, but the checks of its exercises "
            "need that name. Rename your module, or delete it."
        )
    # nbgrader releases what lies beside the masters, so the generated files must lie there.
    beside = _named_data(course, assignment)
    assignment = dataclasses.replace(assignment, files={**assignment.files, **beside})
    withheld = source.withheld | for_grader_only(course, assignment.name, assignment.hidden_files)
    if assignment.suite:
        beside |= bundle(assignment, assignment.files.get(ARCHIVE))
    elif assignment.has_checker:  # with no key to derive, the zip's stamp needs no hidden file
        public = dataclasses.replace(assignment, files=assignment.for_students)
        beside |= bundle(public, assignment.files.get(ARCHIVE))
    assignment = dataclasses.replace(assignment, files={**assignment.files, **beside})
    files = {folder / name: data for name, data in beside.items()}

    statement = _content(folder.parent / "integrity.md")
    released, notebooks = assignment.for_students, {}
    for master in assignment.masters:
        path = folder / f"{master.name}.ipynb"
        notebook = notebooks[master.name] = nbformat.from_dict(master.released)
        if statement and _put_statement(notebook, statement):
            written = nbformat.read(path, as_version=4)
            _put_statement(written, statement)
            files[path] = notebook_bytes(written)
        released[path.name] = notebook_bytes(notebook)
    release = course.folder("release", assignment.name)
    path = release.with_name(f"{assignment.name}.ipynb")
    why_not = obstacle(assignment) if is_replaceable(path) else f"{path} is a file of your own"
    if not why_not:
        files[path] = notebook_bytes(one_file(notebooks, files_to_carry(assignment), path, True))
    return Plan(assignment, files, release, released, withheld, why_not)


def notebook_bytes(notebook: Any) -> bytes:
    return (nbformat.writes(nbformat.from_dict(notebook)) + "\n").encode()


def _named_data(course: Course, assignment: Assignment) -> dict[str, bytes]:
    code = "\n".join(c.solution for c in cells_of(assignment.masters) if c.is_code)
    paths = sorted((course.root / "data").glob("*"))
    named = {path.name: path.read_bytes() for path in paths if path.is_file() and path.name in code}
    solutions = Solutions(assignment.masters, course.directory.config)
    hidden = hidden_uses(assignment.masters, {**assignment.files, **named})
    named = {name: data for name, data in named.items() if hidden.get(name) is not Use.WRITTEN}
    for name, data in named.items():
        if name in hidden:
            continue
        if assignment.files.get(name) != data and (why := solutions.reason_to_withhold(name, data)):
            raise UserError(
                f"{course.root / 'data' / name} {why}. A master names it, so it would be released. "
                "Fix the file, or move it out of data/."
            )
    return named


def _put_statement(notebook: Any, statement: bytes) -> bool:
    """Whether the notebook's integrity statement had to change."""
    text = statement.decode("utf-8-sig").replace("\r\n", "\n").strip()
    cells = [cell for cell in notebook.cells if INTEGRITY_TAG in cell.metadata.get("tags", [])]
    changed = any(cell.source != text for cell in cells)
    for cell in cells:
        cell.source = text
        if "checksum" in cell.metadata.get("nbgrader", {}):  # or `validate` calls the cell changed
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return changed


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
