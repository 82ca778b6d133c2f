"""Rebuild a handed-in notebook on its master: the master's order and tests, the student's work."""

import ast
import difflib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.assignment.model import Cell, Master
from autograder.checker.earlier import is_stub
from autograder.checker.source import binds, statements
from autograder.read.notebook import HandedCell, plain


@dataclass(frozen=True)
class Part:
    """A cell of the rebuilt notebook."""

    kind: str
    source: str
    cell: Cell | None = None  # the master's, unless the student added this one
    own: bool = False  # whether the student wrote or changed it


@dataclass(frozen=True)
class Rebuilt:
    master: Master
    parts: list[Part]
    repairs: list[str]

    @property
    def answered(self) -> int:
        return sum(1 for part in self.parts if part.own and part.cell and part.cell.is_answer)


def rebuild(master: Master, handed: Sequence[HandedCell]) -> Rebuilt:
    cells, repairs = master.cells, list[str]()
    places = _places(master, handed)
    released = {plain(cell.released) for cell in cells}
    kept: dict[int, HandedCell] = {}  # for each place of the master, the student's cell
    for theirs, place in zip(handed, places, strict=True):
        if place is not None:  # the first copy; of an answer, the first that is filled in
            cell, first = cells[place], kept.setdefault(place, theirs)
            if cell.is_answer and _changed(cell, theirs) and not _changed(cell, first):
                kept[place] = theirs

    added: dict[int, list[Part]] = defaultdict(list)  # by the place that they follow
    anchor = _past_gaps(cells, kept, -1)
    for theirs, place in zip(handed, places, strict=True):
        if place is not None and kept[place] is theirs:
            anchor = _past_gaps(cells, kept, place)
            if cells[place].id and theirs.kind != cells[place].graded["cell_type"]:
                repairs.append(f"The cell `{cells[place].id}` had been turned into {theirs.kind}.")
            if cells[place].is_locked and _changed(cells[place], theirs):
                repairs.append(f"The locked cell `{cells[place].id}` was changed, and put back.")
                added[place - 1] += _additions(cells[place], theirs)
            continue
        if place is not None and cells[place].id:
            repairs.append(f"The cell `{cells[place].id}` is there more than once.")
        copy = place is not None and (theirs.untouched or theirs.source == kept[place].source)
        if plain(theirs.source) and plain(theirs.source) not in released and not copy:
            added[anchor].append(Part(theirs.kind, theirs.with_pictures(theirs.source), own=True))

    if lost := [c.id for n, c in enumerate(cells) if n not in kept and (c.is_test or c.is_answer)]:
        repairs.append(f"Missing cells came from the master: `{'`, `'.join(lost)}`.")
    if any(cells[place].id and not theirs.grade_id for place, theirs in kept.items()):
        repairs.append("Cells had lost their nbgrader metadata, and were recognised without it.")

    slots = [_slot(cell, kept.get(place)) for place, cell in enumerate(cells)]
    for place, cell in enumerate(cells):
        adopt = _adopt_code if cell.is_code else _adopt_text
        if cell.is_answer and (found := adopt(cell, slots[place], place, added)):
            slots[place] = found
            repairs.append(f"Work on `{cell.id}` was found in a new cell.")
    parts = added[-1] + [part for place, slot in enumerate(slots) for part in (slot, *added[place])]
    return Rebuilt(master, parts, list(dict.fromkeys(repairs)))


def _places(master: Master, handed: Sequence[HandedCell]) -> list[int | None]:
    """Which cell of the master each cell is: by its ids, then its text, then its position."""
    cells = master.cells
    by_grade_id = {cell.id: n for n, cell in enumerate(cells) if cell.id}
    by_id = {cell.graded["id"]: n for n, cell in enumerate(cells) if "id" in cell.graded}
    places = [by_grade_id.get(theirs.grade_id, by_id.get(theirs.id)) for theirs in handed]

    taken = set(places)
    ours = [n if n in taken else plain(cell.released) for n, cell in enumerate(cells)]
    texts = [plain(c.source) if n is None else n for c, n in zip(handed, places, strict=True)]
    unique = {text: n for n, text in enumerate(ours) if ours.count(text) == 1}
    functions = {
        n: defined_functions(cell.solution) for n, cell in enumerate(cells) if cell.is_answer
    }
    blocks = difflib.SequenceMatcher(None, ours, texts, autojunk=False).get_opcodes()
    for tag, start, _, first, last in blocks:
        for index in range(first, last):
            if places[index] is None:
                aligned = start + index - first if tag == "equal" else None
                places[index] = unique.get(texts[index], aligned)
    for _, start, end, first, last in blocks:
        # Where a stretch differs, an answer is the last free cell there that could be it.
        for place in reversed(range(start, end)):
            if cells[place].is_answer and place not in places:
                for index in reversed(range(first, last)):
                    if places[index] is None and _fits(
                        cells[place], functions[place], handed[index]
                    ):
                        places[index] = place
                        break
    return places


def _fits(cell: Cell, functions: set[str], theirs: HandedCell) -> bool:
    if not cell.is_code:
        return theirs.kind != "code"
    names = functions or binds(cell.solution)
    named = any(f"def {name}" in theirs.source for name in functions)  # despite a syntax error
    return theirs.kind == "code" and (named or not names or bool(names & binds(theirs.source)))


def _past_gaps(cells: Sequence[Cell], kept: dict[int, HandedCell], place: int) -> int:
    """Added cells come after those that are put back, which they may have been meant to replace."""
    while place + 1 < len(cells) and place + 1 not in kept and not cells[place + 1].is_test:
        place += 1
    return place


def _changed(cell: Cell, theirs: HandedCell) -> bool:
    return not theirs.untouched and plain(theirs.source) != plain(cell.released)


def _slot(cell: Cell, theirs: HandedCell | None) -> Part:
    kind = cell.graded["cell_type"]
    if theirs and not cell.is_locked and _changed(cell, theirs):
        source = theirs.with_pictures(theirs.source)
        return Part(kind if cell.id else theirs.kind, source, cell, own=bool(plain(source)))
    return Part(kind, cell.source, cell)


def _additions(cell: Cell, theirs: HandedCell) -> list[Part]:
    """What a student typed into a locked cell: imports, definitions, or an answer in words."""
    if cell.is_code:
        known = {ast.dump(statement.node) for statement in statements(cell.released)}
        lines = [
            ast.unparse(statement.node)
            for statement in statements(theirs.source)
            if statement.only_defines and ast.dump(statement.node) not in known
        ]
    else:
        known = set(plain(cell.released).splitlines())
        lines = [line for line in plain(theirs.source).splitlines() if line not in known]
    return [Part(cell.graded["cell_type"], "\n".join(lines), own=True)] if lines else []


def _adopt_code(cell: Cell, slot: Part, place: int, added: dict[int, list[Part]]) -> Part | None:
    """A blank answer takes the student's definitions of its functions from wherever they are."""
    names = defined_functions(cell.solution)
    if any(s.binds & names and not is_stub(s.node) for s in statements(slot.source)) and slot.own:
        return None
    found = [
        ast.unparse(statement.node)
        for anchor in sorted(added)
        for part in added[anchor]
        if part.kind == "code" and names & binds(part.source)
        for statement in statements(part.source)
        if statement.only_defines and statement.binds & names
    ]
    supplied = [
        ast.unparse(statement.node)
        for statement in statements(slot.source)
        if statement.binds and not statement.binds & names
    ]
    return Part("code", "\n\n".join(supplied + found), cell, own=True) if found else None


def _adopt_text(cell: Cell, slot: Part, place: int, added: dict[int, list[Part]]) -> Part | None:
    """Words in a new cell just above or below a written answer are part of it."""
    texts = [slot.source] if slot.own else []
    for anchor in (place - 1, place):
        words = [p for p in added[anchor] if p.kind != "code" or not statements(p.source)]
        added[anchor] = [part for part in added[anchor] if part not in words]
        sources = [part.source for part in words]
        texts = sources + texts if anchor < place else texts + sources
    return Part(slot.kind, "\n\n".join(texts), cell, own=True) if len(texts) > slot.own else None


def defined_functions(source: str) -> set[str]:
    kinds = ast.FunctionDef | ast.ClassDef
    return {s.node.name for s in statements(source) if isinstance(s.node, kinds)}
