"""Find the gradebook id of each student in a download. Two people never share an id."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from autograder.course import Course
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.receipt import PLAIN, Receipt, read_receipt
from autograder.gradebook.student_ids import name_behind, student_id, suffixed_id
from autograder.lms.download import Unplaced
from autograder.lms.registry import lms_named
from autograder.lms.sheets.match_rows import Identity, match_rows, similarity_key
from autograder.lms.sheets.roster import Person, Roster
from autograder.submissions.archive import printable


class StudentIndex:
    """A student who is already in the gradebook or in `submitted/` keeps their id."""

    def __init__(
        self, course: Course, assignment: str, roster: Roster | None, new: Collection[Receipt]
    ) -> None:
        self.roster = roster
        self.collected = _receipts(course, assignment, new)
        with open_gradebook(course) as gradebook:
            self._details = {
                s.id: (s.email or "", f"{s.first_name or ''} {s.last_name or ''}".strip())
                for s in gradebook.students
            }
            self._lms_ids = {s.id: s.lms_user_id for s in gradebook.students if s.lms_user_id}
        self._by_lms_id = {lms_id: student for student, lms_id in self._lms_ids.items()}
        # The name that each id stands for. Only a receipt can say that `O_Neil` is O’Neil.
        self._names = {student: student for student in self._details}
        for other in sorted(course.assignments(), key=lambda other: other == assignment):
            for student, receipt in _receipts(course, other, new).items():
                if receipt and lms_named(receipt.lms).key_kind != "participant number":
                    self._names[student] = name_behind(student, receipt.key)
                self._names.setdefault(student, student)
        self._ids = {name: student for student, name in self._names.items()}
        self._taken = {student.casefold() for student in self._names}
        self._rows: dict[Identity, Person] = {}
        self._by_key: dict[str, str] = {}
        if roster:
            given = {self._identity(receipt) for receipt in new}
            earlier = {self._identity(receipt) for receipt in self.collected.values() if receipt}
            unplaced = given - match_rows(roster, given, one_each=True).keys()
            rows = match_rows(roster, given | earlier)
            self._rows = {each: row for each, row in rows.items() if each not in unplaced}
            self._assign_ids_to_rows(roster)
        self._people = {self._by_key[p.key]: p for p in (roster.people if roster else ())}

    def identify(self, receipt: Receipt) -> tuple[str | None, Person | None]:
        """The student's id and roster row. With a roster, only a user id can do without a row."""
        if person := self._rows.get(self._identity(receipt)):
            return self._by_key[person.key], person
        if self.roster and not has_user_ids(receipt.lms):
            return None, None
        if not receipt.from_lms:
            return self._id_for(receipt.key, ""), None
        return self._by_lms_id.get(receipt.key) or self._id_for(receipt.key, receipt.key), None

    def find(self, receipt: Receipt) -> str | None:
        """The student, if they are in the roster or known already."""
        if person := self._rows.get(self._identity(receipt)):
            return self._by_key[person.key]
        return None if self.roster else self._ids.get(receipt.key)

    def other_name_of(self, receipt: Receipt) -> str | None:
        """The student with a submission whom a roster would probably take a new plain name for."""
        if self.roster or receipt.from_lms or receipt.key in self._ids:
            return None
        return self._other_names.get(similarity_key(receipt.key))

    @cached_property
    def _other_names(self) -> dict[str, str]:
        return {
            similarity_key(name): student
            for student, (email, full_name) in self._details.items()
            if student in self.collected
            for name in filter(None, (email, email.partition("@")[0], full_name))
        }

    def key_of(self, student: str, lms: str) -> str:
        """What this LMS, or a plain folder, calls the student."""
        person, stored = self._people.get(student), self.collected.get(student)
        if person and self.roster and self.roster.layout.lms == lms:
            return person.key
        if stored and stored.lms == lms:
            return stored.key
        return person.given_id if person else self._names[student]

    def students_in(
        self, sheet: Roster, keys: Collection[str]
    ) -> tuple[dict[str, str], list[Unplaced]]:
        """The students with these keys in another sheet, and the rows that fit nobody."""
        found = self._in_roster(sheet, self.roster) if self.roster else self._known(sheet)
        unused = [
            Unplaced(f"{sheet.table.path}, line {p.row.line}: {p.key}", "it fits no single student")
            for p in sheet.people
            if p.key in keys and p.key not in found
        ]
        return {key: student for key, student in found.items() if key in keys}, unused

    def _in_roster(self, sheet: Roster, roster: Roster) -> dict[str, str]:
        """A row's ids are tried in turn, as the roster may have only some kinds."""
        same_keys = sheet is roster or sheet.layout.lms == roster.layout.lms != PLAIN
        found: dict[str, str] = {}
        for column in [None] if same_keys else [None, *sheet.layout.ids]:
            identities = {
                p.key: Identity(p.key if column is None else p.row[column], same_keys, p.email)
                for p in sheet.people
                if p.key not in found
            }
            rows = match_rows(roster, identities.values())
            found |= {k: self._by_key[rows[i].key] for k, i in identities.items() if i in rows}
        return found

    def _known(self, sheet: Roster) -> dict[str, str]:
        """Without a roster: by id or email address, or else by a name that nobody else has."""
        by_id, by_name = {}, defaultdict(list)
        for student, name in self._names.items():
            email, full_name = self._details.get(student, ("", ""))
            by_id[Identity(self._lms_ids.get(student, name), False, email)] = student
            by_name[Identity(full_name)].append(student)
        if sheet.layout.key == sheet.layout.name:
            by_id = {name: own[0] for name, own in by_name.items() if len(own) == 1} | by_id
        students = defaultdict(set)
        for identity, person in match_rows(sheet, by_id).items():
            students[person.key].add(by_id[identity])
        return {key: min(own) for key, own in students.items() if len(own) == 1}

    def similar(self) -> list[list[str]]:
        """The sets of ids whose names differ so little that they might be one person's."""
        alike = defaultdict(list)
        for student, name in self._names.items():
            alike[similarity_key(name)].append(student)
        return [students for students in alike.values() if len(students) > 1]

    def details(self) -> dict[str, dict[str, str]]:
        """What the roster adds to the gradebook."""
        keys_are_ids = self.roster and has_user_ids(self.roster.layout.lms)
        return {
            self._by_key[person.key]: {
                "first_name": person.first_name,
                "last_name": person.last_name,
                "email": person.email,
                "lms_user_id": person.key if keys_are_ids else "",
            }
            for person in (self.roster.people if self.roster else ())
        }

    def _identity(self, receipt: Receipt) -> Identity:
        return Identity(receipt.key, is_key=bool(self.roster and self.roster.uses_key_of(receipt)))

    def _assign_ids_to_rows(self, roster: Roster) -> None:
        """Give each row the id of the student whom it describes, or a new one."""
        identities = {}
        for student, name in self._names.items():
            lms_id = self._lms_ids.get(student) if has_user_ids(roster.layout.lms) else None
            known, receipt = self._details.get(student, ("", "")), self.collected.get(student)
            identity = Identity(lms_id or name, bool(lms_id), *known)
            # Skip a student known only by a name whose row went to a closer match.
            if not (receipt and identity == self._identity(receipt) and identity not in self._rows):
                identities[student] = identity
        rows = match_rows(roster, identities.values())
        for student, identity in identities.items():
            person = rows.get(identity)
            if person and (person.key not in self._by_key or student == person.id):
                self._by_key[person.key] = student
        for person in roster.people:
            if person.key not in self._by_key:
                self._by_key[person.key] = self._new_id(person.given_id)

    def _id_for(self, name: str, lms_id: str) -> str:
        if suffixed_id(name) in self._names:
            return suffixed_id(name)
        known = self._ids.get(name)
        if known and not (lms_id and self._lms_ids.get(known, lms_id) != lms_id):
            return known
        return self._new_id(name)

    def _new_id(self, name: str) -> str:
        """An id that differs from the others in more than letter case, which some disks ignore."""
        student = student_id(name)
        if student.casefold() in self._taken:
            student = suffixed_id(name)
        self._taken.add(student.casefold())
        self._names[student], self._ids[name] = name, student
        return student


def has_user_ids(lms: str) -> bool:
    return lms_named(lms).key_kind == "user id"


def _receipts(
    course: Course, assignment: str, new: Collection[Receipt]
) -> dict[str, Receipt | None]:
    """The stored receipts. An older one gets back the unprintable characters that its key lost."""
    exact_keys = {printable(receipt.key): receipt.key for receipt in new if receipt.exact_key}
    receipts = {}
    for student in course.students("submitted", assignment):
        receipt = read_receipt(course.folder("submitted", assignment, student))
        if receipt and not receipt.from_lms and not receipt.exact_key:
            receipt = replace(receipt, key=exact_keys.get(receipt.key, receipt.key))
        receipts[student] = receipt
    return receipts
