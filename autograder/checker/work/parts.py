"""A handed-in notebook once it has been rebuilt on its master."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..source import binds
from .master import Cell, Master


@dataclass(frozen=True, eq=False)
class Part:
    """A cell of the rebuilt notebook."""

    kind: str
    source: str
    cell: Cell | None = None  # the master's, unless the student added this one
    own: bool = False  # whether the student wrote or changed it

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

    @property
    def answered(self) -> int:
        """How many answers have any work, in their own cell or in a new one."""
        added = {name for part in self.parts if not part.cell for name in binds(part.code)}
        slots = [(part, part.cell) for part in self.parts if part.cell and part.is_answer]
        return sum(part.own or bool(cell.asks_for & added) for part, cell in slots)
