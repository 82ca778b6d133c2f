"""The students in a sheet."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from autograder.gradebook.receipt import Receipt
from autograder.gradebook.student_ids import student_id
from autograder.lms.sheets.layout import Layout
from autograder.lms.sheets.table import SheetRow, SheetTable


@dataclass(frozen=True)
class Person:
    row: SheetRow
    key: str  # what the LMS calls the student in its download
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
    table: SheetTable
    layout: Layout
    header: SheetRow
    other_rows: tuple[SheetRow, ...]  # rows that are not students, such as "Points Possible"
    people: tuple[Person, ...]

    def with_key(self, key: str) -> Person | None:
        """The student with this key, or else the only one whose key folds to the same."""
        found = self._by_folded_key.get(fold(key), {})
        return next(iter(found.values())) if len(found) == 1 else found.get(key)

    def uses_key_of(self, receipt: Receipt) -> bool:
        """True if the receipt's key is one that the sheet's key column would hold."""
        return receipt.from_lms and receipt.lms == self.layout.lms

    @cached_property
    def _by_folded_key(self) -> dict[str, dict[str, Person]]:
        index = defaultdict[str, dict[str, Person]](dict)
        for person in self.people:
            index[fold(person.key)][person.key] = person
        return index


def fold(name: str) -> str:
    """Ignore leading zeros and letter case, which spreadsheets and people often change."""
    return (name.lstrip("0") or "0") if name.isdigit() else name.casefold()
