"""What `collect` has to tell the instructor."""

from dataclasses import dataclass, field

from autograder.gradebook.marks import StudentMarks
from autograder.lms.download import Unplaced
from autograder.lms.store import StoreOutcome


@dataclass
class Collected:
    lms: str = ""
    outcomes: dict[str, StoreOutcome] = field(default_factory=dict)
    held: list[tuple[str, str]] = field(default_factory=list)  # a student and the reason
    notes: list[tuple[str, str]] = field(default_factory=list)  # a student and a note
    unplaced: list[Unplaced] = field(default_factory=list)
    unused_rows: list[Unplaced] = field(default_factory=list)  # of the sheets of groups and times
    missing: list[str] = field(default_factory=list)
    students: dict[str, StudentMarks] = field(default_factory=dict)
    groups: dict[str, str] = field(default_factory=dict)  # of the students who got a group's work
    timed: list[str] = field(default_factory=list)  # the students whose time is from the sheet

    def note(self, student: str, text: str) -> None:
        self.notes.append((student, text))
