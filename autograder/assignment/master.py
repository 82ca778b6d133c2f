"""A master notebook and its cells, as written, as graded and as released."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.checker.source import statements

Json = dict[str, Any]
MARKS_LINE = re.compile(r"""^marks\(\s*["'][^"']+["'],\s*["'](\w+)["']\s*\)""", re.MULTILINE)
CHECKER_LINES = re.compile(r"^(check\(.*\)|from autograder\.hidden import .*)$", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """A cell of a master, in its three forms."""

    graded: Json  # as nbgrader grades it: hidden tests in, solutions out
    released: str  # its source as the student got it
    solution: str  # its source as the instructor wrote it

    @property
    def source(self) -> str:
        return "".join(self.graded["source"])

    @property
    def worked(self) -> str:
        """The solution as a student would have typed it."""
        return re.sub(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", "", self.solution).strip()

    @property
    def is_code(self) -> bool:
        return self.graded["cell_type"] == "code"

    @property
    def tags(self) -> list[str]:
        return self.graded["metadata"].get("tags", [])

    @property
    def explores(self) -> bool:
        return "explore" in self.tags

    @property
    def nbgrader(self) -> Json:
        return self.graded["metadata"].get("nbgrader", {})

    @property
    def id(self) -> str:
        return self.nbgrader.get("grade_id", "")

    @property
    def points(self) -> float:
        return float(self.nbgrader.get("points", 0))

    @property
    def is_answer(self) -> bool:
        return bool(self.nbgrader.get("solution"))

    @property
    def has_points(self) -> bool:
        return bool(self.nbgrader.get("grade") or self.nbgrader.get("task"))

    @property
    def is_test(self) -> bool:
        return self.is_code and bool(self.nbgrader.get("grade")) and not self.is_answer

    @property
    def is_locked(self) -> bool:
        return not self.is_answer and bool(self.has_points or self.nbgrader.get("locked"))

    @cached_property
    def asks_for(self) -> frozenset[str]:
        """The names that the solution defines and the blank does not, or not in the same way."""
        given = {ast.dump(statement.node) for statement in statements(self.released)}
        solution = statements(self.solution) if self.is_answer and self.is_code else ()
        new = [s for s in solution if ast.dump(s.node) not in given and not s.imports]
        return frozenset(name for statement in new for name in statement.binds)

    @cached_property
    def exercise(self) -> str:
        """The suite's exercise that this test cell marks, if any."""
        found = self.is_test and "autograder.hidden" in self.source
        return match[1] if found and (match := MARKS_LINE.search(self.source)) else ""

    def runnable(self, hidden: bool) -> str:
        """What there is to run of it. An exercise is judged from outside instead."""
        source = self.source if hidden else self.released
        if self.exercise:
            source = CHECKER_LINES.sub("", MARKS_LINE.sub("", source))
        return source if not self.exercise or statements(source) else ""

    @cached_property
    def hides_something(self) -> bool:
        return self.is_code and self.runnable(True) != self.runnable(False)


@dataclass(frozen=True)
class Master:
    name: str
    cells: tuple[Cell, ...]
    released: Json  # the student's notebook

    @classmethod
    def of(cls, name: str, written: Json, graded: Json, released: Json) -> "Master":
        solutions = {
            cell["metadata"].get("nbgrader", {}).get("grade_id"): "".join(cell["source"])
            for cell in written["cells"]
        }
        cells = []
        for cell, theirs in zip(graded["cells"], released["cells"], strict=True):
            grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id")
            source = "".join(cell["source"])
            solution = solutions.get(grade_id, source) if grade_id else source
            cells.append(Cell(cell, "".join(theirs["source"]), solution))
        return cls(name, tuple(cells), released)

    @cached_property
    def exercises(self) -> dict[str, float]:
        """The points of each exercise, in order."""
        return {cell.exercise: cell.points for cell in self.cells if cell.exercise}
