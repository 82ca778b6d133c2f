"""From what a download calls a student to their id in the gradebook. Two people never share one."""

from collections import defaultdict
from collections.abc import Collection

from autograder.course import Course
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.receipt import Receipt, read_receipt
from autograder.gradebook.student_ids import name_behind, student_id, suffixed_id
from autograder.lms.sheets.match_rows import Identity, likeness, match_rows
from autograder.lms.sheets.roster import Person, Roster

LASTING_KEYS = ("Canvas", "Blackboard")  # Moodle's belong to one assignment


class People:
    """A student whom the gradebook or `submitted/` already knows, under whatever id, keeps it."""

    def __init__(
        self, course: Course, assignment: str, roster: Roster | None, new: Collection[Receipt]
    ) -> None:
        self.roster = roster
        self.collected = _receipts(course, assignment)
        with open_gradebook(course) as gradebook:
            details = {
                s.id: (s.email or "", f"{s.first_name or ''} {s.last_name or ''}".strip())
                for s in gradebook.students
            }
            self._lms_ids = {s.id: s.lms_user_id for s in gradebook.students if s.lms_user_id}
        self._by_lms_id = {lms_id: student for student, lms_id in self._lms_ids.items()}
        # The name that each id stands for. Only a receipt can say that `O_Neil` is O’Neil.
        self._names = {student: student for student in details}
        for other in sorted(course.assignments(), key=lambda other: other == assignment):
            for student, receipt in _receipts(course, other).items():
                if receipt and receipt.lms != "Moodle":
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
            self._link(roster, details)

    def identify(self, receipt: Receipt) -> tuple[str | None, Person | None]:
        """No id where the name in the download is not one, and the roster does not have it."""
        if person := self._rows.get(self._identity(receipt)):
            return self._by_key[person.key], person
        if self.roster and receipt.lms in ("Moodle", "plain"):
            return None, None
        if receipt.lms == "plain":
            return self._id_for(receipt.key, ""), None
        return self._by_lms_id.get(receipt.key) or self._id_for(receipt.key, receipt.key), None

    def similar(self) -> list[list[str]]:
        """The sets of ids whose names differ so little that they might be one person's."""
        alike = defaultdict(list)
        for student, name in self._names.items():
            alike[likeness(name)].append(student)
        return [students for students in alike.values() if len(students) > 1]

    def details(self) -> dict[str, dict[str, str]]:
        """What the roster adds to the gradebook."""
        lasting = self.roster and self.roster.layout.lms in LASTING_KEYS
        return {
            self._by_key[person.key]: {
                "first_name": person.first_name,
                "last_name": person.last_name,
                "email": person.email,
                "lms_user_id": person.key if lasting else "",
            }
            for person in (self.roster.people if self.roster else ())
        }

    def _identity(self, receipt: Receipt) -> Identity:
        own_lms = self.roster is not None and self.roster.layout.lms == receipt.lms != "plain"
        return Identity(receipt.key, is_key=own_lms)

    def _link(self, roster: Roster, details: dict[str, tuple[str, str]]) -> None:
        """Give each row the id of the student whom it describes, or a new one."""
        identities = {}
        for student, name in self._names.items():
            lms_id = self._lms_ids.get(student) if roster.layout.lms in LASTING_KEYS else None
            known, receipt = details.get(student, ("", "")), self.collected.get(student)
            identity = Identity(lms_id or name, bool(lms_id), *known)
            # With nothing but a name to go by, a name that lost its row to a better one has none.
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
        """It differs from the others in more than letter case, which some disks ignore."""
        student = student_id(name)
        if student.casefold() in self._taken:
            student = suffixed_id(name)
        self._taken.add(student.casefold())
        self._names[student], self._ids[name] = name, student
        return student


def _receipts(course: Course, assignment: str) -> dict[str, Receipt | None]:
    return {
        student: read_receipt(course.folder("submitted", assignment, student))
        for student in course.students("submitted", assignment)
    }
