"""Find a sheet's header, and read and check the students below it."""

import re
import unicodedata
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.receipt import PLAIN
from autograder.lms.registry import lms_named, recognise_sheet
from autograder.lms.sheets.layout import Layout, standard_columns
from autograder.lms.sheets.roster import Person, Roster
from autograder.lms.sheets.table import SheetRow, SheetTable, candidate_tables, without_decimals

ROWS_ABOVE_HEADER = 20


def read_roster(path: Path, names_suffice: bool = False) -> Roster:
    """With `names_suffice`, a sheet that has no ids may give each student's full name."""
    error, by_name = "", None
    for table in candidate_tables(path):
        rows = [row for row in table.rows if any(row.cells)]
        for index, header in enumerate(rows[: ROWS_ABOVE_HEADER + 1]):
            body = rows[index + 1 :]
            if layout := recognise_sheet(header, body):
                return _roster(table, layout, header, body)
            if not by_name and (name := standard_columns(header)["name"]) is not None:
                by_name = table, Layout(PLAIN, name, (), name=name), header, body
        if rows and not error:
            error = table.error
    if names_suffice and by_name:
        return _roster(*by_name)
    raise UserError(
        error
        or f"{path} has no header that says who the students are. Give the sheet that the LMS "
        "exported, or one with a column headed ID, Username or Email."
    )


def _roster(table: SheetTable, layout: Layout, header: SheetRow, body: list[SheetRow]) -> Roster:
    if table.error:
        raise UserError(table.error)
    people, other_rows, by_id, by_key = [], [], dict[str, Person](), dict[str, Person]()
    for row in body:
        where = f"{table.path}, line {row.line}"
        if any(row.cells[len(header.cells) :]):
            raise UserError(
                f"{where} has more cells than the header. Put quotation marks around any cell "
                f"that holds {table.separator!r}, or export the sheet again."
            )
        is_summary = lms_named(layout.lms).is_summary_row(row, layout)
        if is_summary or not row[layout.key] or row.cells == header.cells:
            other_rows.append(row)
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
    return Roster(table, layout, header, tuple(other_rows), tuple(people))


def _details(person: Person, layout: Layout) -> list[str]:
    return [person.key, person.name, person.email, *(person.row[c] for c in layout.ids)]


def _person(row: SheetRow, layout: Layout, where: str) -> Person:
    lms, email = lms_named(layout.lms), row[layout.email].lower()
    cell = without_decimals(row[layout.key])
    key = lms.parse_key(unicodedata.normalize("NFC", cell))
    if key is None or re.fullmatch(r"\d+([.,]\d+)?e\+\d+", key.lower()):
        raise UserError(
            f"{where}: {cell!r} is not an id that the LMS wrote. A spreadsheet may have "
            "reformatted the column, or cells have moved. Export the sheet again."
        )
    given_id = key
    if lms.key_kind == "participant number":
        ids = [email, *(row[column] for column in layout.ids)]
        given_id = next(filter(None, ids), f"participant-{key}")
    first, last, name = row[layout.first_name], row[layout.last_name], row[layout.name]
    if not (first or last):
        if "," in name:
            last, _, first = name.partition(",")
        else:
            first, _, last = name.rpartition(" ")
    return Person(row, key, given_id, first.strip(), last.strip(), email)
