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
    from merge3 import Merge3

    lines: list[str] = []
    left_out = []
    merge: Any = Merge3(base.split("\n"), own.split("\n"), kit.split("\n"))
    for kind, *sides in merge.merge_groups():
        if kind == "conflict":
            lines += sides[1]
            left_out.append(diff("\n".join(sides[0]), "\n".join(sides[2])))
        else:
            lines += sides[0]
    return "\n".join(lines), left_out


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
