"""An assignment as plain data, which can travel to wherever a submission is graded."""

import ast
import hashlib
import json
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from autograder.assignment.checker_use import GENERATED, uses_checker
from autograder.assignment.master_forms import Cell, Master, cells_of
from autograder.assignment.solution_files import Use, hidden_uses
from autograder.checker.source import binds
from autograder.course import PACKAGE, Settings
from autograder.errors import UserError

SHOWN_PICTURE = re.compile(r"""(?:!\[[^\]]*\]\(|<img [^>]*?src=["'])(?:\./)?([^\s"')]+)""")
DECIDES_NO_MARK = (
    *("authoring/", "checker/student/", "cli/", "course/", "gradebook/", "lms/", "reports/"),
    *("log.py", "marking/", "safe_markdown.py", "selfstudy/", "similarity/", "template/"),
)


@dataclass(frozen=True)
class Assignment:
    name: str
    masters: tuple[Master, ...]
    files: Mapping[str, bytes]  # what lies beside the notebooks
    suite: Mapping[str, bytes]  # the suite's modules; empty for an ordinary nbgrader assignment
    settings: Settings
    students_own: tuple[str, ...] = ()  # supplied files that a student may replace
    show_guides: bool = False  # whether model answers can go to the formgrader and no further

    @cached_property
    def exercises(self) -> list[str]:
        return [name for master in self.masters for name in master.exercises]

    @cached_property
    def has_checker(self) -> bool:
        return uses_checker(self.masters, self.files)

    @cached_property
    def hidden_files(self) -> dict[str, Use]:
        """The files that only the grader has."""
        return hidden_uses(self.masters, self.files, self.suite.values())

    @property
    def for_students(self) -> dict[str, bytes]:
        return {name: data for name, data in self.files.items() if name not in self.hidden_files}

    def files_with(self, submitted: Mapping[str, bytes]) -> dict[str, bytes]:
        """A student's files plus the supplied ones, which win unless they may be replaced."""
        kept = {name: submitted[name] for name in self.students_own if name in submitted}
        return {**submitted, **self.files, **kept}

    def before(self, exercise: str) -> list[str]:
        return self.exercises[: self.exercises.index(exercise)]

    def answer_cell(self, exercise: str) -> Cell:
        for cell in cells_of(self.masters):
            if cell.is_answer and cell.is_code and exercise in binds(cell.solution):
                return cell
        raise UserError(f"In {self.name}, put `{exercise}` in an 'Autograded answer' cell.")

    @cached_property
    def digest(self) -> str:
        """A hash of everything that a result depends on. See `digest_parts`."""
        return "-".join([self.content_digest, grader_digest(), self._guides_digest])

    @cached_property
    def content_digest(self) -> str:
        """A hash of whatever in the course might change a mark. Prose is left out."""
        cells = [
            [master.name, [_marked_part(cell) for cell in master.cells if not _is_prose(cell)]]
            for master in self.masters
        ]
        settings = self.settings
        usual = settings.usual_limits or settings.limits
        limits = {name: float(value) if value else value for name, value in vars(usual).items()}
        seed = settings.seed if self.suite else ""
        rest = json.dumps([cells, self.students_own, seed, settings.readable, limits])
        return digest({**self.files_in_use(), **self.suite, "": rest.encode()})

    @property
    def _guides_digest(self) -> str:
        cells = cells_of(self.masters)
        guides = [cell.worked for cell in cells if cell.has_points and not cell.is_test]
        return digest({"": json.dumps(guides if self.show_guides else []).encode()})

    def files_in_use(self) -> dict[str, bytes]:
        """Without the pictures that only prose shows, and the checker that `build` derives."""
        cells = cells_of(self.masters)
        code = "\n".join(cell.solution + cell.source for cell in cells if cell.is_code)
        prose = "\n".join(cell.source for cell in cells if not cell.is_code)
        unused = {
            name
            for name in SHOWN_PICTURE.findall(prose)
            if not any(part in code for part in name.split("/"))
        }
        if self.has_checker:
            unused |= {*GENERATED}
        return {name: data for name, data in self.files.items() if name not in unused}


class DigestParts(NamedTuple):
    content: str
    grader: str
    guides: str  # they change no mark, but the marker's notebooks hold them


def digest_parts(stored: str) -> DigestParts:
    """The first release stored one digest, which names no version of the grader."""
    parts = stored.split("-")
    return DigestParts(*parts) if len(parts) == 3 else DigestParts(stored, "", "")


@cache
def grader_digest() -> str:
    """A hash of the code that decides marks: all that is not listed in `DECIDES_NO_MARK`."""
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.glob("grading/scoring/*.txt")]
    paths = {path.relative_to(PACKAGE): path for path in files}
    return digest(
        {
            name.as_posix(): path.read_bytes().replace(b"\r\n", b"\n")
            for name, path in paths.items()
            if not name.as_posix().startswith(DECIDES_NO_MARK)
        }
    )


def _is_prose(cell: Cell) -> bool:
    return not (cell.is_code or cell.is_answer or cell.has_points)


def _marked_part(cell: Cell) -> list[object]:
    role = [cell.id, cell.points, cell.has_points, cell.is_answer, cell.is_locked, cell.tags]
    if not cell.is_code:  # its question and its model answer are for people
        return role
    return [*role, *map(_without_comments, (cell.source, cell.released, cell.solution))]


def _without_comments(source: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.unparse(ast.parse(source))
    except (SyntaxError, ValueError):  # for example, it has magics
        return source


def digest(files: Mapping[str, bytes]) -> str:
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(ascii(name).encode() + hashlib.sha256(files[name]).digest())
    return total.hexdigest()
