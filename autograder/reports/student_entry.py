"""One student as the class report sees them, and why they may need a person."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.gradebook.final_grade import FinalGrade
from autograder.gradebook.marks import CellMark
from autograder.reports.feedback import marked_items
from autograder.reports.thumbnails import Picture
from autograder.reports.wording import number
from autograder.result import Item, Result


@dataclass(frozen=True)
class Concern:
    title: str
    advice: str  # {} is replaced by the assignment's name
    low_priority: bool = False


HELD = Concern(
    "Could not be graded",
    "Fix the submission and run `autograder grade {}`, or mark it in the formgrader.",
)
UNGRADED = Concern("Waiting to be graded", "Run `autograder grade {}`.")
STALE = Concern(
    "Manual mark to look at again",
    "The answer or its test changed after it was marked. In the formgrader, change the mark or "
    "press Resolve.",
)
OPEN = Concern("Waiting for your decision", "There is no final mark until you decide.")
UNSETTLED = Concern(
    "A marker's mark or flag to settle", "`autograder import-marks {}` lists them, and says how."
)
GAPS = Concern("Handed in only in part", "The rest was graded. Ask whether a file was left out.")
BLANK = Concern("Handed in blank", "It is marked 0. Ask whether they sent the wrong copy.")
MISSING = Concern("No submission", "Their marks stay blank; no zero is recorded.")
OTHER_GRADER = Concern(
    "Marked by another grader",
    "The marks count. To see mistakes and figures too, run `autograder grade {}`.",
)
UNEXPLAINED = Concern(
    "Serious attempt with 0 and no explanation",
    "The marks count, and you can export them. The grader found no known mistake in this code. "
    "If you have time, read it, and add a comment or a manual mark in the formgrader.",
    low_priority=True,
)
# The most urgent first.
CONCERNS = HELD, UNGRADED, STALE, OPEN, UNSETTLED, GAPS, BLANK, MISSING, OTHER_GRADER, UNEXPLAINED


@dataclass(frozen=True)
class StudentEntry:
    grade: FinalGrade
    result: Result | None = None  # without its figures
    link: str = ""  # from the report to their feedback, if they have any
    thumbnails: dict[tuple[str, str], list[Picture]] = field(default_factory=dict)  # by item
    unsettled: Sequence[str] = ()  # the open conflicts from marking by a team

    @property
    def name(self) -> str:
        return self.grade.marks.name

    @cached_property
    def marked(self) -> list[tuple[Item, CellMark]]:
        return marked_items(self.result, self.grade) if self.result else []

    @property
    def handed_in(self) -> bool:
        return self.grade.state != "missing"

    @property
    def so_far(self) -> float:
        return sum(mark.score or 0 for _, mark in self.marked)

    @property
    def unmarked(self) -> int:
        """How many of their written answers are not marked yet."""
        return sum(
            item.status == "to be marked" and mark.manual is None for item, mark in self.marked
        )

    @cached_property
    def concerns(self) -> list[tuple[Concern, str]]:
        """Each concern with its detail. Unmarked written answers are counted by `unmarked`."""
        grade = self.grade
        if not self.handed_in:
            return [(MISSING, grade.open_reason if grade.marks.cells else "")]
        if grade.outdated:
            return [(UNGRADED, grade.outdated)]
        found = [(HELD, problem) for problem in grade.problems]
        found += [
            (STALE, f"`{item.title}` in {item.notebook}")
            for item, mark in self.marked
            if mark.stale
        ]
        resubmitted = any(mark.earlier_work for _, mark in self.marked)  # listed just above
        if grade.state == "needs a person" and not (grade.problems or resubmitted):
            found.append((OPEN, grade.open_reason))
        found += [(UNSETTLED, detail) for detail in self.unsettled]
        if self.result and not (self.result.items or self.result.problems):
            found.append((OTHER_GRADER, ""))
        if {item.status for item, _ in self.marked} == {"not started"} and not self.so_far:
            found.append((BLANK, ""))
        if self.result:
            found += [(GAPS, f"{gap} is missing.") for gap in self.result.gaps]
        found += [
            (UNEXPLAINED, f"`{item.title}` in {item.notebook}")
            for item, mark in self.marked
            if _is_unexplained_zero(item, mark)
        ]
        return found

    @property
    def note(self) -> str:
        """A few words beside the state."""
        notes = [concern.title for concern, _ in self.concerns[:1] if not concern.low_priority]
        if self.unmarked and not notes:
            notes.append("Written answers to mark")
        if self.grade.penalty:
            notes.append(f"{number(self.grade.penalty)} off for lateness")
        return "; ".join(notes)


def _is_unexplained_zero(item: Item, mark: CellMark) -> bool:
    lost_all = item.kind != "written" and item.score == 0 and item.points > 0
    return item.is_attempt and lost_all and not item.mistake and mark.manual is None
