"""An assignment's notebooks as they were last saved, whatever they are called now."""

import ast
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .earlier import is_stub
from .source import statements

PLACEHOLDER = "YOUR ANSWER HERE"


@dataclass(frozen=True)
class SavedCell:
    source: str
    is_code: bool
    is_written_answer: bool
    only_explores: bool
    shown: str  # the text of its output

    @classmethod
    def of(cls, cell: dict[str, Any]) -> "SavedCell":
        metadata, is_code = cell.get("metadata", {}), cell["cell_type"] == "code"
        is_answer = bool(metadata.get("nbgrader", {}).get("solution"))
        texts = (output.get("data", {}).get("text/plain", "") for output in cell.get("outputs", []))
        return cls(
            "".join(cell["source"]),
            is_code,
            is_answer and not is_code,
            "explore" in metadata.get("tags", []),
            "".join(map("".join, texts)),
        )


@dataclass(frozen=True)
class Saved:
    path: Path
    content: bytes
    saved_at: float
    cells: tuple[SavedCell, ...]

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.is_code]

    @property
    def written(self) -> list[bool]:
        """For each written question, whether it has an answer."""
        answers = (cell.source for cell in self.cells if cell.is_written_answer)
        return [bool(answer.replace(PLACEHOLDER, "").strip()) for answer in answers]

    def definitions(self, name: str) -> list[ast.stmt]:
        return [s.node for code in self.code for s in statements(code) if name in s.binds]

    def started(self, name: str) -> bool:
        return not all(map(is_stub, self.definitions(name)))


def read_folder(folder: Path) -> Iterator[Saved]:
    """The notebooks in the folder that can be read."""
    for path in sorted(folder.glob("*.ipynb")):
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            content = path.read_bytes()
            cells = tuple(map(SavedCell.of, json.loads(content)["cells"]))
            yield Saved(path, content, path.stat().st_mtime, cells)


def versions(notebook: str, exercises: Collection[str], found: Collection[Saved]) -> list[Saved]:
    """The files that are this notebook or a copy of it, the one with the most work in it first."""

    def is_version(saved: Saved) -> bool:
        # Most of the checks, since another assignment may share an exercise's name.
        checked = sum(f'check("{name}")' in "".join(saved.code) for name in exercises)
        return saved.path.stem == notebook or checked > len(exercises) / 2

    def rank(saved: Saved) -> tuple[int, bool, float]:
        work = sum(map(saved.started, exercises)) + sum(saved.written)
        return work, saved.path.stem == notebook, saved.saved_at

    return sorted(filter(is_version, found), key=rank, reverse=True)
