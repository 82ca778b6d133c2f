"""The students in a sheet."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.student_ids import student_id
from autograder.lms.sheets.layout import PARTICIPANT, Layout, recognise, squash
from autograder.lms.sheets.table import Row, Table, readings

ROWS_ABOVE_HEADER = 20
SUMMARIES = ("total", "totals", "grandtotal", "sum", "average", "mean")


@dataclass(frozen=True)
class Person:
    row: Row
    key: str  # Canvas's user id, Moodle's participant number, Blackboard's username
    given_id: str  # the same in every assignment
    first_name: str
    last_name: str
    email: str

    @property
    def id(self) -> str:
        return student_id(self.given_id)

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


@dataclass(frozen=True)
class Roster:
    table: Table
    layout: Layout
    header: Row
    notes: tuple[Row, ...]  # rows that are no student's, such as Canvas's "Points Possible"
    people: tuple[Person, ...]

    def with_key(self, key: str) -> Person | None:
        """The student with this key, or else the only one whose key folds to the same."""
        found = self._by_folded_key.get(fold(key), {})
        return next(iter(found.values())) if len(found) == 1 else found.get(key)

    @cached_property
    def _by_folded_key(self) -> dict[str, dict[str, Person]]:
        index = defaultdict[str, dict[str, Person]](dict)
        for person in self.people:
            index[fold(person.key)][person.key] = person
        return index


def read_roster(path: Path) -> Roster:
    fault = ""
    for table in readings(path):
        rows = [row for row in table.rows if any(row.cells)]
        for index, header in enumerate(rows[: ROWS_ABOVE_HEADER + 1]):
            if layout := recognise(header, body := rows[index + 1 :]):
                return _roster(table, layout, header, body)
        fault = fault or (table.fault if rows else "")
    raise UserError(
        fault
        or f"{path} has no header that says who the students are. Give the sheet that the LMS "
        "exported, or one with a column headed ID, Username or Email."
    )


def fold(name: str) -> str:
    """Without what spreadsheets and typists change: leading zeros and letter case."""
    return (name.lstrip("0") or "0") if name.isdigit() else name.casefold()


def _roster(table: Table, layout: Layout, header: Row, body: list[Row]) -> Roster:
    if table.fault:
        raise UserError(table.fault)
    people, notes, by_id, by_key = [], [], dict[str, Person](), dict[str, Person]()
    for row in body:
        where = f"{table.path}, line {row.line}"
        if any(row.cells[len(header.cells) :]):
            raise UserError(
                f"{where} has more cells than the header. Put quotation marks round any cell "
                f"that holds {table.separator!r}, or export the sheet again."
            )
        if _is_summary(row, layout) or not row[layout.key] or row.cells == header.cells:
            notes.append(row)
            continue
        person = _person(row, layout, where)
        for other in (by_id.setdefault(person.id, person), by_key.setdefault(person.key, person)):
            if _details(other, layout) != _details(person, layout):
                raise UserError(
                    f"{where} and line {other.row.line} are two students with one id, "
                    f"{person.key if other.key == person.key else person.given_id}. Fix one of "
                    "them. A spreadsheet may have dropped an id's leading zeros."
                )
        people.append(person)
    if not people:
        raise UserError(f"{table.path} lists no students. Export it again with the whole class.")
    return Roster(table, layout, header, tuple(notes), tuple(people))


def _is_summary(row: Row, layout: Layout) -> bool:
    """A row that someone added under the students, such as their total."""
    if layout.lms == "Moodle":
        return not re.search(r"\d", row[layout.key])
    details = (layout.name, layout.first_name, layout.last_name, layout.email)
    is_someone = any(row[column] for column in details if column != layout.key)
    return squash(row[layout.key]) in SUMMARIES and not is_someone


def _details(person: Person, layout: Layout) -> list[str]:
    return [person.key, person.name, person.email, *(person.row[c] for c in layout.ids)]


def _person(row: Row, layout: Layout, where: str) -> Person:
    key = re.sub(r"^(\d+)[.,]00?$", r"\1", row[layout.key])  # as a spreadsheet shows a number
    key, email = unicodedata.normalize("NFC", key), row[layout.email].lower()
    if layout.lms == "Moodle" and (match := PARTICIPANT.fullmatch(key)):
        key = match[2]
    numbered = layout.lms in ("Canvas", "Moodle")
    if re.fullmatch(r"\d+([.,]\d+)?e\+\d+", key.lower()) or (numbered and not key.isdecimal()):
        raise UserError(
            f"{where}: {key!r} is not an id that the LMS wrote. A spreadsheet may have "
            "reformatted the column, or cells have moved. Export the sheet again."
        )
    if layout.lms == "Blackboard":  # its usernames ignore letter case
        key = key.lower()
    stable = key
    if layout.lms == "Moodle":  # a participant number belongs to one assignment
        stable = next(filter(None, [email, *(row[c] for c in layout.ids)]), f"participant-{key}")
    first, last, name = row[layout.first_name], row[layout.last_name], row[layout.name]
    if not (first or last):
        last, _, first = name.partition(",") if "," in name else name.rpartition(" ")[::-1]
    return Person(row, key, stable, first.strip(), last.strip(), email)
