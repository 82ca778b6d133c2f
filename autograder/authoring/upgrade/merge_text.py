"""Three-way merges of text and of metadata. Where both sides differ, the instructor's wins."""

import difflib
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Conflict:
    path: str
    cell: str  # empty for a whole file
    problem: str  # what happened, and what to do
    kit_change: str = ""  # the change that was not made, as a diff

    @property
    def where(self) -> str:
        return f"{self.path}, cell `{self.cell}`" if self.cell else self.path


class LineChange(NamedTuple):
    """A run of lines, and what takes their place."""

    start: int
    end: int
    new: list[str]

    @property
    def is_insertion(self) -> bool:
        return self.start == self.end

    @property
    def is_indented(self) -> bool:
        """Such lines continue the code above them."""
        return next((line for line in self.new if line.strip()), "").startswith((" ", "\t"))


def merge_text(base: str, own: str, kit: str) -> tuple[str, list[str]]:
    """The merged text, and a diff for each of the kit's changes that had to be left out."""
    if kit in (base, own) or own == base:
        return (kit if own == base else own), []
    if (text := _edited_from_kit(base, own, kit)) is not None:
        return text, []
    lines = base.split("\n")
    theirs = _changes(lines, kit)
    ours = [_moved_clear(change, theirs, lines) for change in _changes(lines, own)]
    taken, left_out = [], []
    for change in (change for change in theirs if change not in ours):
        if any(_collide(change, other) for other in ours):
            left_out.append(
                diff("\n".join(lines[change.start : change.end]), "\n".join(change.new))
            )
        else:
            taken.append(change)
    return _apply(lines, taken + ours), left_out


def _edited_from_kit(base: str, own: str, kit: str) -> str | None:
    """The result, if the instructor has copied the kit's text and repeated their edits in it."""
    lines = kit.split("\n")
    old, new, present = ({*map(str.strip, text.split("\n"))} - {""} for text in (base, kit, own))
    if 2 * len((new - old) & present) <= len(new - old):
        return None
    not_copied = _changes(lines, base)
    edits = [change for change in _changes(lines, own) if change not in not_copied]
    replacing = {line.strip() for edit in edits if not edit.is_insertion for line in edit.new}
    return None if replacing & (old - new) else _apply(lines, edits)


def _moved_clear(change: LineChange, theirs: list[LineChange], lines: list[str]) -> LineChange:
    """A comment or paragraph that was inserted into lines which the kit rewrote follows them."""
    for other in theirs:
        if change.is_insertion and other.start < change.start < other.end:
            is_comment = all(line.lstrip().startswith("#") for line in change.new if line.strip())
            is_between_paragraphs = "" in lines[change.start - 1 : change.start + 1]
            if is_comment or (is_between_paragraphs and not change.is_indented):
                return LineChange(other.end, other.end, change.new)
    return change


def _collide(one: LineChange, other: LineChange) -> bool:
    if one.start > other.end or other.start > one.end:
        return False
    if not (one.is_insertion or other.is_insertion):
        return True
    return any(a.is_insertion and not _fits_beside(a, b) for a, b in ((one, other), (other, one)))


def _fits_beside(insertion: LineChange, change: LineChange) -> bool:
    added = {*map(str.strip, insertion.new)} - {""}
    is_repeated = bool(added) and added <= {*map(str.strip, change.new)}
    is_inside = change.start < insertion.start < change.end
    continues_deleted = insertion.start == change.end and insertion.is_indented and not change.new
    return not (is_repeated or is_inside or continues_deleted)


def _apply(lines: list[str], changes: list[LineChange]) -> str:
    result = list(lines)
    in_order = sorted(
        changes, key=lambda change: (change.start, change.end, not change.is_indented)
    )
    for change in reversed(in_order):
        result[change.start : change.end] = change.new
    return "\n".join(result)


def _changes(base: list[str], text: str) -> list[LineChange]:
    lines = text.split("\n")
    steps = difflib.SequenceMatcher(None, base, lines, autojunk=False).get_opcodes()
    return [LineChange(i, j, lines[a:b]) for kind, i, j, a, b in steps if kind != "equal"]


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
