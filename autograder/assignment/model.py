"""An assignment as plain data, which can travel to wherever a submission is graded."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from autograder.assignment.master import Cell, Master
from autograder.checker.source import binds
from autograder.course import Settings
from autograder.errors import UserError


@dataclass(frozen=True)
class Assignment:
    name: str
    masters: tuple[Master, ...]
    files: Mapping[str, bytes]  # what lies beside the notebooks
    suite: Mapping[str, bytes]  # the suite's modules; empty for an ordinary nbgrader assignment
    settings: Settings
    students_own: tuple[str, ...] = field(default=())  # supplied files that a student may replace
    show_guides: bool = False  # whether model answers can go to the formgrader and no further

    @cached_property
    def exercises(self) -> list[str]:
        return [name for master in self.masters for name in master.exercises]

    def files_with(self, handed_in: Mapping[str, bytes]) -> dict[str, bytes]:
        """A student's files, under the supplied ones but for those that they may replace."""
        kept = {name: handed_in[name] for name in self.students_own if name in handed_in}
        return {**handed_in, **self.files, **kept}

    def answer_cell(self, exercise: str) -> Cell:
        cells = [cell for master in self.masters for cell in master.cells if cell.is_answer]
        for cell in cells:
            if cell.is_code and exercise in binds(cell.solution):
                return cell
        raise UserError(f"In {self.name}, put `{exercise}` in an 'Autograded answer' cell.")

    @cached_property
    def digest(self) -> str:
        """Changes whenever a mark might."""
        cells = [
            [master.name, cell.source, cell.solution, cell.is_code, cell.nbgrader, cell.tags]
            for master in self.masters
            for cell in master.cells
        ]
        settings = self.settings
        rest = [cells, self.students_own, settings.seed, settings.readable, vars(settings.limits)]
        return digest({**self.files, **self.suite, "": json.dumps(rest, sort_keys=True).encode()})


def digest(files: Mapping[str, bytes]) -> str:
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(ascii(name).encode() + hashlib.sha256(files[name]).digest())
    return total.hexdigest()
