"""Rebuild a handed-in notebook on its master: the master's order and tests, the student's work."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from .master import Cell, Master
from .match_cells import find_places
from .misplaced_answers import Added, additions, adopt_code, adopt_text
from .read_notebook import SubmittedCell, trimmed
from .rebuilt import Part, Rebuilt


def rebuild(master: Master, handed: Sequence[SubmittedCell], idle: Collection[str]) -> Rebuilt:
    """`idle` holds the text of the assignment's cells whose copies are left out."""
    cells, repairs = master.cells, list[str]()
    places = find_places(master, handed)
    kept: dict[int, SubmittedCell] = {}  # for each place of the master, the student's cell
    for theirs, place in zip(handed, places, strict=True):
        if place is not None:  # the first copy; of an answer, the first that is filled in
            cell, first = cells[place], kept.setdefault(place, theirs)
            if cell.is_answer and _changed(cell, theirs) and not _changed(cell, first):
                kept[place] = theirs

    added: Added = defaultdict(list)
    anchor, retyped, repeated = _past_gaps(cells, kept, -1), {}, []
    for theirs, place in zip(handed, places, strict=True):
        if place is not None and kept[place] is theirs:
            anchor = _past_gaps(cells, kept, place)
            if cells[place].id and theirs.kind != cells[place].graded["cell_type"]:
                repairs.append(f"The cell `{cells[place].id}` had been turned into {theirs.kind}.")
                retyped[cells[place].id] = theirs.kind
            if cells[place].is_locked and _changed(cells[place], theirs):
                repairs.append(f"The locked cell `{cells[place].id}` was changed, and put back.")
                added[place] += additions(cells, place, theirs)
            continue
        if place is not None and cells[place].id:
            repairs.append(f"The cell `{cells[place].id}` is there more than once.")
            if cells[place].is_answer and trimmed(theirs.source) != trimmed(kept[place].source):
                repeated.append(cells[place].id)
        # Untouched text with no place was released with an earlier version of the lesson.
        droppable = theirs.kind != "code" if place is None else is_idle(cells[place])
        copy = theirs.untouched and droppable
        copy |= place is not None and cells[place].is_answer and theirs.source == kept[place].source
        if trimmed(theirs.source) and trimmed(theirs.source) not in idle and not copy:
            source = theirs.with_pictures(theirs.source)
            added[anchor].append(Part(theirs.kind, source, own=True, tagged=theirs.explores))

    if lost := [c.id for n, c in enumerate(cells) if n not in kept and (c.is_test or c.is_answer)]:
        repairs.append(f"Missing cells came from the master: `{'`, `'.join(lost)}`.")
    if any(cells[place].id and not theirs.grade_id for place, theirs in kept.items()):
        repairs.append("Cells had lost their nbgrader metadata, and were recognised without it.")

    slots = [_slot(cell, kept.get(place)) for place, cell in enumerate(cells)]
    for place, cell in enumerate(cells):
        adopt = adopt_code if cell.is_code else adopt_text
        if cell.is_answer and (found := adopt(cells, place, slots[place], added)):
            slots[place] = found
            repairs.append(f"Work on `{cell.id}` was found in a new cell.")

    def in_order(places: Iterable[int]) -> list[Part]:
        return added[-1] + [part for place in places for part in (slots[place], *added[place])]

    parts = in_order(range(len(cells)))
    numbers = {part: number for number, part in enumerate(parts)}
    own_order = [numbers[part] for part in in_order(_as_handed(handed, kept, len(cells)))]
    missing = [place for place, slot in enumerate(slots) if place not in kept and not slot.own]
    repairs = list(dict.fromkeys(repairs))
    return Rebuilt(master, parts, repairs, own_order, missing, retyped, repeated)


def is_idle(cell: Cell) -> bool:
    """Whether a copy of it can do its student no good. One of a set-up cell can."""
    return not cell.is_code or cell.is_test or cell.is_answer or cell.explores


def _as_handed(
    handed: Sequence[SubmittedCell], kept: dict[int, SubmittedCell], count: int
) -> list[int]:
    """The master's places in the student's order. A missing cell follows the one before it."""
    seat_of, seats = {id(cell): seat for seat, cell in enumerate(handed)}, [-1]
    for place in range(count):
        seats.append(seat_of[id(kept[place])] if place in kept else seats[-1])
    return sorted(range(count), key=lambda place: seats[place + 1])


def _past_gaps(cells: Sequence[Cell], kept: dict[int, SubmittedCell], place: int) -> int:
    """Added cells come after those that are put back, which they may have been meant to replace."""
    while place + 1 < len(cells) and place + 1 not in kept and not cells[place + 1].is_test:
        place += 1
    return place


def _changed(cell: Cell, theirs: SubmittedCell) -> bool:
    return not theirs.untouched and trimmed(theirs.source) != trimmed(cell.released)


def _slot(cell: Cell, theirs: SubmittedCell | None) -> Part:
    kind = cell.graded["cell_type"]
    outputs = theirs.outputs if theirs and cell.explores else None
    if theirs and not cell.is_locked and _changed(cell, theirs):
        source = theirs.with_pictures(theirs.source)
        kind = kind if cell.id else theirs.kind
        return Part(kind, source, cell, own=bool(trimmed(source)), saved_outputs=outputs)
    return Part(kind, cell.source if cell.is_test else cell.released, cell, saved_outputs=outputs)
