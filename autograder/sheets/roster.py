"""The students in a sheet, and how to find one of them."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.errors import UserError
from autograder.sheets.layout import PARTICIPANT, Layout, recognise, words
from autograder.sheets.table import Row, Table, readings

ROWS_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Person:
    row: Row
    key: str  # Canvas's user id, Moodle's participant number, Blackboard's username
    id: str  # the same in every assignment
    first_name: str
    last_name: str
    email: str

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
        return self._by_key.get(_fold(key))

    def called(self, name: str) -> Person | None:
        """The one student who has this id, login, address or full name."""
        for index, key in zip(self._by_alias, (_fold(name), _in_any_order(name)), strict=True):
            if found := index.get(key):
                return self._by_key[min(found)] if len(found) == 1 else None
        return None

    @cached_property
    def _by_key(self) -> dict[str, Person]:
        return {_fold(person.key): person for person in self.people}

    @cached_property
    def _by_alias(self) -> tuple[dict[str, set[str]], ...]:
        by_id, by_name = defaultdict(set), defaultdict(set)
        for person in self.people:
            ids = [person.id, person.email, *(person.row[column] for column in self.layout.ids)]
            for alias in filter(None, [*ids, *(each.partition("@")[0] for each in ids)]):
                by_id[_fold(alias)].add(_fold(person.key))
            if person.name:
                by_name[_in_any_order(person.name)].add(_fold(person.key))
        return by_id, by_name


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


def student_id(text: str) -> str:
    """The text as a folder's name that any system, and nbgrader's patterns, take as it stands."""
    return re.sub(r"[^\w@.+' -]", "_", unicodedata.normalize("NFC", text))[:80].strip(". ") or "_"


def _roster(table: Table, layout: Layout, header: Row, body: list[Row]) -> Roster:
    if table.fault:
        raise UserError(table.fault)
    people, notes, seen = [], [], dict[str, Person]()
    for row in body:
        where = f"{table.path}, line {row.line}"
        if any(row.cells[len(header.cells) :]):
            raise UserError(
                f"{where} has more cells than the header. Put quotation marks round any cell "
                f"that holds {table.separator!r}, or export the sheet again."
            )
        total = layout.lms == "Moodle" and not re.search(r"\d", row[layout.key])
        if total or not row[layout.key] or row.cells == header.cells:
            notes.append(row)
            continue
        person = _person(row, layout, where)
        other = seen.setdefault(_fold(person.id), person)
        if (other.key, other.name) != (person.key, person.name):
            raise UserError(
                f"{where} and line {other.row.line} are two students with one id, {person.id}. "
                "Mend one of them."
            )
        people.append(person)
    if not people:
        raise UserError(f"{table.path} lists no students. Export it again with the whole class.")
    return Roster(table, layout, header, tuple(notes), tuple(people))


def _person(row: Row, layout: Layout, where: str) -> Person:
    key = re.sub(r"^(\d+)[.,]00?$", r"\1", row[layout.key])  # as a spreadsheet shows a number
    email = row[layout.email].lower()
    if layout.lms == "Moodle" and (match := PARTICIPANT.fullmatch(key)):
        key = match[2]
    numbered = layout.lms in ("Canvas", "Moodle")
    if re.fullmatch(r"\d+([.,]\d+)?e\+\d+", key.lower()) or (numbered and not key.isdecimal()):
        raise UserError(
            f"{where}: {key!r} is not an id that the LMS wrote. A spreadsheet may have "
            "reformatted the column, or cells have moved. Export the sheet again."
        )
    stable = key.lower() if layout.lms == "Blackboard" else key
    if layout.lms == "Moodle":  # a participant number belongs to one assignment
        stable = next(filter(None, [email, *(row[c] for c in layout.ids)]), f"participant-{key}")
    first, last, name = row[layout.first_name], row[layout.last_name], row[layout.name]
    if not (first or last):
        last, _, first = name.partition(",") if "," in name else name.rpartition(" ")[::-1]
    return Person(row, key, student_id(stable), first.strip(), last.strip(), email)


def _fold(name: str) -> str:
    """Spreadsheets drop an id's leading zeros."""
    return name.lstrip("0") if name.isdigit() else student_id(name).casefold()


def _in_any_order(name: str) -> str:
    return " ".join(sorted(words(name)))
