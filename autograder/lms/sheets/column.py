"""Find the column of a sheet that takes an assignment's marks."""

import re
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.lms.registry import lms_named
from autograder.lms.sheets.layout import has_words, squash
from autograder.lms.sheets.roster import Roster
from autograder.lms.sheets.table import number


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    maximum: str  # as the sheet spells it; empty if it does not say
    decimal_mark: str
    unit: str = ""  # `%` if the column's cells end in it

    def format(self, mark: float) -> str:
        return f"{mark:.2f}".rstrip("0").rstrip(".").replace(".", self.decimal_mark) + self.unit


def find_column(roster: Roster, assignment: str, wanted: str | None) -> Column:
    lms = lms_named(roster.layout.lms)
    index = None if wanted else lms.default_column(roster)
    if index is None:
        index = _search_titles(roster, lms.column_pattern, assignment, wanted)
    maximum = next((text for text in lms.maximum_cells(roster, index) if text[:1].isdigit()), "")
    is_percent = lms.points_to_cell(roster.header[index], 1) != 1
    unit = "%" if is_percent and any(p.row[index].endswith("%") for p in roster.people) else ""
    return Column(index, roster.header[index], maximum, _decimal_mark(roster, index), unit)


def _search_titles(
    roster: Roster, pattern: re.Pattern[str] | None, assignment: str, wanted: str | None
) -> int:
    path, layout, headers = roster.table.path, roster.layout, roster.header.cells
    identity = {layout.key, layout.email, layout.name, layout.first_name, layout.last_name}
    titles = {i: h for i, h in enumerate(headers) if h and i not in {*identity, *layout.ids}}
    names = titles
    if pattern:
        names = {i: match[1] for i, title in titles.items() if (match := pattern.fullmatch(title))}
    name, searched = (wanted, titles) if wanted else (assignment, names)
    found = (
        [i for i in titles if wanted and squash(titles[i]) == squash(wanted)]
        or [i for i in names if squash(names[i]) == squash(name)]
        or [i for i in names if has_words(searched[i], name)]
    )
    if len(found) == 1:
        return found[0]
    if not names:
        raise UserError(f"{path} has no column for marks. Add one in the LMS, and export it again.")
    problem = f"{path} has {'several columns' if found else 'no column'} for {name!r}."
    choices = [headers[index] for index in found or names]
    raise UserError("\n  ".join([f"{problem} Choose one with --column:", *choices]))


def _decimal_mark(roster: Roster, index: int) -> str:
    """The column's decimal mark, or else the sheet's, or else the usual one for its separator."""
    rows = [*roster.other_rows, *(person.row for person in roster.people)]
    for cell in [*(row[index] for row in rows), *(cell for row in rows for cell in row.cells)]:
        match = re.search(r"([.,])\d\d?$", cell)
        if match and number(cell) is not None:
            return match[1]
    return "," if roster.table.separator == ";" else "."
