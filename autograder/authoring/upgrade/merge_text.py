"""Three-way merges of text and of metadata. Where both sides differ, the instructor's wins."""

import difflib
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Conflict:
    path: str
    cell: str  # empty for a whole file
    problem: str  # what happened, and what to do
    kit_change: str = ""  # the change that was not made, as a diff

    @property
    def where(self) -> str:
        return f"{self.path}, cell `{self.cell}`" if self.cell else self.path


def merge_text(base: str, own: str, kit: str) -> tuple[str, list[str]]:
    """The merged text, and a diff for each of the kit's changes that had to be left out."""
    if kit in (base, own) or own == base:
        return (kit if own == base else own), []
    lines = base.split("\n")
    ours, theirs = _changes(lines, own), _changes(lines, kit)
    taken, left_out = list(ours), []
    for start, end, new in (change for change in theirs if change not in ours):
        if any(start <= own_end and own_start <= end for own_start, own_end, _ in ours):
            left_out.append(diff("\n".join(lines[start:end]), "\n".join(new)))
        else:
            taken.append((start, end, new))
    for start, end, new in sorted(taken, reverse=True):
        lines[start:end] = new
    return "\n".join(lines), left_out


def _changes(base: list[str], text: str) -> list[tuple[int, int, list[str]]]:
    """Each run of the base's lines that `text` replaces, and what it has in their place."""
    lines = text.split("\n")
    steps = difflib.SequenceMatcher(None, base, lines, autojunk=False).get_opcodes()
    return [(start, end, lines[a:b]) for kind, start, end, a, b in steps if kind != "equal"]


def merge_value(base: Any, own: Any, kit: Any) -> Any:
    """For JSON, where None means absent. A list, such as a cell's tags, is merged as a set."""
    if own == base:
        return kit
    if kit == base:
        return own
    if isinstance(own, dict) and isinstance(kit, dict):
        base = base if isinstance(base, dict) else {}
        merged = {k: merge_value(base.get(k), own.get(k), kit.get(k)) for k in own | kit}
        return {key: value for key, value in merged.items() if value is not None}
    if isinstance(own, list) and isinstance(kit, list):
        base = base if isinstance(base, list) else []
        added = [item for item in kit if item not in base and item not in own]
        return [item for item in own if item in kit or item not in base] + added
    return own


def diff(old: str, new: str) -> str:
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=2))
    return "\n".join("..." if line.startswith("@@") else line for line in lines[3:])
