"""A submitted notebook once it has been rebuilt on its master."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..source import binds
from .master import Cell, Master
from .read_notebook import SubmittedCell


@dataclass(frozen=True, eq=False)
class Part:
    """A cell of the rebuilt notebook."""

    kind: str
    source: str
    cell: Cell | None = None  # the master's, unless the student added this one
    own: bool = False  # whether the student wrote or changed it
    tagged: bool = False  # whether a cell of the student's has the `explore` tag
    saved_outputs: Any = None  # of one of the master's `explore` cells

    @property
    def code(self) -> str:
        return self.source if self.kind == "code" else ""

    @property
    def is_answer(self) -> bool:
        return bool(self.cell and self.cell.is_answer)

    @property
    def is_test(self) -> bool:
        return bool(self.cell and self.cell.is_test)


@dataclass(frozen=True)
class Rebuilt:
    master: Master
    parts: list[Part]
    repairs: list[str]
    own_order: Sequence[int] = ()  # the parts' numbers, as the student had arranged them
    missing: Sequence[int] = ()  # the places of the master's cells that were put back
    retyped: dict[str, str] = field(default_factory=dict)  # by grade_id, the kind that it became
    repeated: Sequence[str] = ()  # the grade_ids of answer cells whose copies differ
    submitted: Sequence[SubmittedCell] = ()  # as the student saved them

    def with_sources(self, sources: Mapping[int, str]) -> "Rebuilt":
        """With other code in the parts that have these numbers."""
        parts = list(self.parts)
        for number, source in sources.items():
            parts[number] = replace(parts[number], source=source)
        return replace(self, parts=parts)

    @property
    def answers(self) -> list[tuple[Cell, str]]:
        """Each answer cell, and what the student wrote for it."""
        slots = [(part, part.cell) for part in self.parts if part.cell and part.is_answer]
        return [(cell, part.source if part.own else "") for part, cell in slots]

    @property
    def blanks(self) -> list[Cell]:
        """The answers with no work, in their own cell or in any other."""
        added = {name for part in self.parts if not part.cell for name in binds(part.code)}
        slots = (part.cell for part in self.parts if part.cell and part.is_answer and not part.own)
        return [cell for cell in slots if not cell.asks_for & added]

    @property
    def answered(self) -> int:
        return len(self.answers) - len(self.blanks)
