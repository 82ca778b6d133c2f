"""Files that cannot be read as notebooks, but may be a version of one: damaged, or a script."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from ..source import statements
from .master import Master
from .read_notebook import SubmittedCell

MAX_SCRIPT_BYTES = 2**18


@dataclass(frozen=True)
class UnreadFile:
    name: str
    data: bytes
    kind: str  # what it is instead, such as "a PDF"

    @property
    def remark(self) -> str:
        return f"`{self.name}` is {self.kind}"

    @property
    def is_damaged_notebook(self) -> bool:
        return self.name.lower().endswith(".ipynb") or b'"cell_type"' in self.data[:4000]

    def named_after(self, masters: Sequence[Master]) -> list[Master]:
        name = PurePosixPath(self.name).name
        return [
            master
            for master in masters
            if re.search(rf"(?i)(?<![a-z0-9]){re.escape(master.name)}(?![a-z0-9])", name)
        ]


def version_of(
    file: UnreadFile, masters: Sequence[Master], notebooks: Iterable[list[SubmittedCell]]
) -> list[Master]:
    """The masters that this file may hold work for, beyond that in the readable notebooks."""
    named = file.named_after(masters)
    if file.is_damaged_notebook:
        return named or [master for master in masters if _mentions(file.data, master)]
    is_script = file.name.endswith(".py") or file.kind == "a Python script"
    if not is_script or len(file.data) > MAX_SCRIPT_BYTES:
        return []
    # A script that was exported from a readable notebook holds nothing new.
    known = {
        ast.dump(statement.node)
        for cells in notebooks
        for cell in cells
        for statement in statements(cell.code)
    }
    source = file.data.decode("utf-8-sig", errors="replace")
    new = {name for s in statements(source) if ast.dump(s.node) not in known for name in s.binds}
    return [master for master in masters if new & master.answer_names]


def _mentions(data: bytes, master: Master) -> bool:
    answers = [cell for cell in master.cells if cell.is_answer]
    clues = [f'"{cell.id}"' for cell in answers]
    clues += [f"def {name}(" for cell in answers for name in cell.functions]
    return any(clue.encode() in data for clue in clues)
