"""Tell which cell of the master each submitted cell is."""

import difflib
import re
from collections.abc import Sequence

from ..source import binds
from .master import Cell, Master
from .read_notebook import SubmittedCell, trimmed


def find_places(master: Master, submitted: Sequence[SubmittedCell]) -> list[int | None]:
    """For each cell, its index in the master or None. Match by id, then text, then position."""
    cells = master.cells
    by_grade_id = {cell.id: n for n, cell in enumerate(cells) if cell.id}
    by_id = {cell.graded["id"]: n for n, cell in enumerate(cells) if "id" in cell.graded}
    places = [by_grade_id.get(theirs.grade_id, by_id.get(theirs.id)) for theirs in submitted]

    # A cell that is matched already is compared by its place, and any other by its text.
    taken = set(places)
    ours = [n if n in taken else trimmed(cell.released) for n, cell in enumerate(cells)]
    texts = [trimmed(c.source) if n is None else n for c, n in zip(submitted, places, strict=True)]
    unique = {text: n for n, text in enumerate(ours) if ours.count(text) == 1}
    blocks = difflib.SequenceMatcher(None, ours, texts, autojunk=False).get_opcodes()
    for tag, start, _, first, last in blocks:
        for index in range(first, last):
            if places[index] is None:
                aligned = start + index - first if tag == "equal" else None
                places[index] = unique.get(texts[index], aligned)
    for _, start, end, first, last in blocks:
        # Where the two differ, an answer is the last unmatched cell there that could be it.
        for place in reversed(range(start, end)):
            if cells[place].is_answer and place not in places:
                for index in reversed(range(first, last)):
                    if places[index] is None and _could_be(cells[place], submitted[index]):
                        places[index] = place
                        break
    return places


def _could_be(cell: Cell, theirs: SubmittedCell) -> bool:
    if not cell.is_code:
        return theirs.kind != "code"
    names = cell.functions or cell.defines
    defined = re.findall(r"def (\w+)", theirs.source)  # found despite a syntax error
    named = any(name in defined for name in cell.functions)
    return theirs.kind == "code" and (named or not names or bool(names & binds(theirs.source)))
