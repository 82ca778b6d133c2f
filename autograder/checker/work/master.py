"""A master notebook and its cells. A student's copy holds only what was released."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..source import statements

Json = dict[str, Any]
MARKS_LINE = re.compile(r"""^marks\(\s*["'][^"']+["'],\s*["'](\w+)["']\s*\)""", re.MULTILINE)
NAME_FIELDS = ("asks_for", "functions", "defines")
CHECKER_LINES = re.compile(
    r"(?m)^(check\(.*\)|from checker import check|from autograder\.hidden import .*)$"
)


@dataclass(frozen=True)
class Cell:
    """A cell of a master, in its three forms."""

    graded: Json  # as nbgrader grades it: hidden tests in, solutions out
    released: str  # its source as the student got it
    solution: str  # its source as the instructor wrote it
    worked: str = ""  # the solution as a student would have typed it
    exercise: str = ""  # the suite's exercise that this test cell marks, if any
    asks_for: frozenset[str] = frozenset()  # names that the solution defines and the blank does not
    functions: frozenset[str] = frozenset()  # an answer's functions and classes
    defines: frozenset[str] = frozenset()  # all the names that an answer defines

    @property
    def source(self) -> str:
        return "".join(self.graded["source"])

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

    @property
    def test_name(self) -> str:
        return self.exercise or self.id

    def runnable(self, hidden: bool) -> str:
        """The code to run, without the lines that check an exercise: the grader does that."""
        source = self.source if hidden else self.released
        if not self.exercise:
            return source
        source = CHECKER_LINES.sub("", MARKS_LINE.sub("", source))
        return source if statements(source) else ""

    @cached_property
    def hides_something(self) -> bool:
        return self.is_code and self.runnable(True) != self.runnable(False)


@dataclass(frozen=True)
class Master:
    name: str
    cells: tuple[Cell, ...]
    released: Json  # the student's notebook

    @classmethod
    def unpacked(cls, data: Json) -> "Master":
        cells = []
        for cell, facts in zip(data["released"]["cells"], data["facts"], strict=True):
            source = "".join(cell["source"])
            names = {field: frozenset(facts[field]) for field in NAME_FIELDS}
            cells.append(Cell(cell, source, source, "", facts["exercise"], **names))
        return cls(data["name"], tuple(cells), data["released"])

    def packed(self) -> Json:
        """What students may have: the released cells and some names, but no solution or test."""
        facts = [
            {"exercise": cell.exercise} | {f: sorted(getattr(cell, f)) for f in NAME_FIELDS}
            for cell in self.cells
        ]
        return {"name": self.name, "released": self.released, "facts": facts}

    @cached_property
    def exercises(self) -> dict[str, float]:
        """The points of each exercise, in order."""
        return {cell.exercise: cell.points for cell in self.cells if cell.exercise}

    @cached_property
    def tests(self) -> dict[str, float]:
        """The points of each test cell, exercise or not."""
        return {cell.test_name: cell.points for cell in self.cells if cell.is_test}

    @cached_property
    def answer_names(self) -> frozenset[str]:
        """The names that the answers are to define."""
        return frozenset(name for cell in self.cells for name in cell.asks_for | cell.functions)

    @cached_property
    def has_plain_tests(self) -> bool:
        """Whether a test has code of its own to run, such as an `assert`."""
        return any(
            cell.is_test and (not cell.exercise or cell.runnable(False)) for cell in self.cells
        )

    @property
    def written(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.is_answer and not cell.is_code]
