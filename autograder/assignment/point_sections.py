"""The points of a notebook's sections and exercises, from nbgrader's metadata."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.checker.source import binds

NUMBER = r"\d+(?:\.\d+)?"
IN_BRACKETS = re.compile(rf"(?i)(?<=[(\[])({NUMBER}) (point|mark|pt)s?(?=[)\]][*_.:\s]*$)")
HEADING = re.compile(r"(#{1,6}) |\*\*.*\*\*\s*$")
BOLD = 7  # the level of a line in bold


@dataclass(frozen=True)
class Heading:
    cell: int
    line: int
    level: int
    text: str

    @property
    def typed(self) -> float | None:
        found = IN_BRACKETS.search(self.text)
        return float(found[1]) if found else None


class NotebookPoints:
    def __init__(self, cells: Sequence[Any]) -> None:
        self._cells = cells
        marks = [cell.metadata.get("nbgrader", {}) for cell in cells]
        self._answers = [number for number, each in enumerate(marks) if each.get("solution")]
        self.by_cell = {
            number: float(each["points"])
            for number, each in enumerate(marks)
            if (each.get("grade") or each.get("task"))
            and isinstance(each.get("points"), int | float)
        }
        self.total = sum(self.by_cell.values())
        self.lessons = [
            number
            for number, cell in enumerate(cells)
            if cell.cell_type == "markdown" and number not in self._answers
        ]
        self.headings = [
            Heading(number, place, len(found[1] or "") or BOLD, line)
            for number in self.lessons
            for place, line in prose_lines(cells[number].source)
            if (found := HEADING.match(line))
        ]

    def under(self, heading: Heading) -> float | None:
        """None if no graded cell comes before the next heading with points."""
        later = self.headings[self.headings.index(heading) + 1 :]
        ends = [each for each in later if each.level <= heading.level]
        own = self._between(heading, next(iter(ends), None))
        wider = self._between(heading, next((h for h in ends if h.typed is not None), None))
        return wider if own is None or wider == heading.typed else own

    def of_heading(self, start: str) -> float | None:
        """Of the section whose heading starts with words such as `Question 2`."""
        pattern = re.compile(rf"(?i)[#* ]*{re.escape(start)}(?!\w|\.\d)")
        found = [heading for heading in self.headings if pattern.match(heading.text)]
        return self.under(found[0]) if len(found) == 1 else None

    def of_name(self, name: str) -> float | None:
        """Of an exercise's check or, without one, of the tests below the answer that defines it."""
        check = re.compile(rf"""(?m)^check\(["']{re.escape(name)}["']\)""")
        found = [number for number in self.by_cell if check.search(self._cells[number].source)]
        for start, end in zip(self._answers, [*self._answers[1:], len(self._cells)], strict=False):
            if not found and name in binds(self._cells[start].source):
                found = [number for number in self.by_cell if start <= number < end]
        return sum(self.by_cell[number] for number in found) if found else None

    def _between(self, heading: Heading, end: Heading | None) -> float | None:
        last = end.cell if end else len(self._cells)
        points = [each for number, each in self.by_cell.items() if heading.cell <= number < last]
        return sum(points) if points else None


def prose_lines(markdown: str) -> Iterator[tuple[int, str]]:
    """Each line outside a block of code, with its index."""
    is_code = False
    for place, line in enumerate(markdown.split("\n")):
        if line.lstrip().startswith(("```", "~~~")):
            is_code = not is_code
        elif not is_code:
            yield place, line
