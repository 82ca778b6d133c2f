"""From what a download calls a student to their id in the gradebook."""

from autograder.course import Course
from autograder.record.gradebook import open_gradebook
from autograder.record.receipt import Receipt
from autograder.sheets.roster import Person, Roster, student_id


class People:
    """A student whom the gradebook already knows, under whatever id, keeps that id."""

    def __init__(self, course: Course, roster: Roster | None) -> None:
        self.roster = roster
        with open_gradebook(course) as gradebook:
            known = [(s.id, s.email or "", s.lms_user_id or "") for s in gradebook.students]
        self._by_lms_id = {lms_id: student for student, _, lms_id in known if lms_id}
        self._by_key: dict[str, str] = {}
        for student, email, lms_id in known:
            person = roster and find_person(roster, student, email, lms_id)
            if person and (person.key not in self._by_key or student == person.id):
                self._by_key[person.key] = student

    def id_of(self, person: Person) -> str:
        return self._by_key.get(person.key, person.id)

    def identify(self, receipt: Receipt) -> tuple[str | None, Person | None]:
        """No id where the name in the download is not one, and the roster does not have it."""
        roster, person = self.roster, None
        if roster:
            find = roster.with_key if roster.layout.lms == receipt.lms else roster.called
            person = find(receipt.key)
        if person:
            return self.id_of(person), person
        if roster and receipt.lms in ("Moodle", "plain"):
            return None, None
        known = self._by_lms_id.get(receipt.key) if receipt.lms != "plain" else None
        return known or student_id(receipt.key), None

    def details(self) -> dict[str, dict[str, str]]:
        """What the roster adds to the gradebook."""
        lasting = self.roster and self.roster.layout.lms in ("Canvas", "Blackboard")
        return {
            self.id_of(person): {
                "first_name": person.first_name,
                "last_name": person.last_name,
                "email": person.email,
                "lms_user_id": person.key if lasting else "",
            }
            for person in (self.roster.people if self.roster else ())
        }


def find_person(roster: Roster, student: str, email: str, lms_id: str) -> Person | None:
    """The row of a student in the gradebook."""
    if lms_id and roster.layout.lms in ("Canvas", "Blackboard"):
        return roster.with_key(lms_id)
    return roster.called(student) or (roster.called(email) if email else None)
