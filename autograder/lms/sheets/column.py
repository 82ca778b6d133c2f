"""The column of a sheet that takes an assignment's marks."""

import re
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.lms.sheets.layout import BLACKBOARD_COLUMN, CANVAS_COLUMN, squash, words
from autograder.lms.sheets.roster import Roster
from autograder.lms.sheets.table import number


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    maximum: str  # as the sheet spells it; empty if it does not say
    decimal_mark: str

    def spell(self, mark: float) -> str:
        return f"{mark:.2f}".rstrip("0").rstrip(".").replace(".", self.decimal_mark)


def find_column(roster: Roster, assignment: str, wanted: str | None) -> Column:
    index = _index(roster, assignment, wanted)
    title, layout = roster.header[index], roster.layout
    if layout.lms == "Moodle":
        stated = [person.row[layout.maximum] for person in roster.people]
    elif match := BLACKBOARD_COLUMN.fullmatch(title):
        stated = re.findall(r"\d[\d.,]*", match[2] or "")
    else:  # Canvas's "Points Possible"
        stated = [row[index] for row in roster.notes if row.line < roster.people[0].row.line]
    maximum = next((text for text in stated if text[:1].isdigit()), "")
    return Column(index, title, maximum, _decimal_mark(roster, index))


def _index(roster: Roster, assignment: str, wanted: str | None) -> int:
    path, layout, headers = roster.table.path, roster.layout, roster.header.cells
    if layout.lms == "Moodle" and not wanted:
        if layout.grade is None or layout.maximum is None:
            raise UserError(
                f"{path} has no Grade and Maximum Grade columns. In Moodle, set the assignment's "
                "grade type to Point, and download the worksheet again."
            )
        return layout.grade
    pattern = {"Canvas": CANVAS_COLUMN, "Blackboard": BLACKBOARD_COLUMN}.get(layout.lms)
    identity = {layout.key, layout.email, layout.name, layout.first_name, layout.last_name}
    free = {i: h for i, h in enumerate(headers) if h and i not in {*identity, *layout.ids}}
    names = free
    if pattern:
        names = {i: match[1] for i, h in free.items() if (match := pattern.fullmatch(h))}
    name = wanted or assignment
    phrase = f" {' '.join(words(name))} "
    found = (
        [i for i in free if wanted and squash(free[i]) == squash(wanted)]
        or [i for i in names if squash(names[i]) == squash(name)]
        or [i for i in names if phrase in f" {' '.join(words(free[i] if wanted else names[i]))} "]
    )
    if len(found) == 1:
        return found[0]
    if not names:
        raise UserError(f"{path} has no column for marks. Add one in the LMS, and export it again.")
    problem = f"{path} has {'several columns' if found else 'no column'} for {name!r}."
    choices = [headers[index] for index in found or names]
    raise UserError("\n  ".join([f"{problem} Choose one with --column:", *choices]))


def _decimal_mark(roster: Roster, index: int) -> str:
    """That of the column, or else of the sheet, or else the one that goes with its separator."""
    rows = [*roster.notes, *(person.row for person in roster.people)]
    for cell in [*(row[index] for row in rows), *(cell for row in rows for cell in row.cells)]:
        if (match := re.search(r"([.,])\d\d?$", cell)) and number(cell) is not None:
            return match[1]
    return "," if roster.table.separator == ";" else "."
