"""One student as the class report sees them, and why they may need a person."""

from dataclasses import dataclass, field
from functools import cached_property

from autograder.gradebook.final_grade import FinalGrade
from autograder.gradebook.marks import CellMark
from autograder.reports.feedback import marked_items
from autograder.reports.templating import number
from autograder.reports.thumbnails import Picture
from autograder.result import Item, Result


@dataclass(frozen=True)
class Concern:
    title: str
    advice: str  # {} stands for the assignment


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
OPEN = Concern("Waiting for your decision", "There is no final mark until this is settled.")
GAPS = Concern("Handed in only in part", "The rest was graded. Ask whether a file was left out.")
BLANK = Concern("Handed in blank", "It is marked 0. Ask whether they sent the wrong copy.")
MISSING = Concern("No hand-in", "Their marks stay blank; no zero is recorded.")
OTHER_GRADER = Concern(
    "Marked by another grader",
    "The marks count. To see mistakes and figures too, run `autograder grade {}`.",
)
# The most pressing first.
CONCERNS = HELD, UNGRADED, STALE, OPEN, GAPS, BLANK, MISSING, OTHER_GRADER


@dataclass(frozen=True)
class Entry:
    standing: FinalGrade
    result: Result | None = None  # without its figures
    link: str = ""  # from the report to their feedback, if they have any
    thumbnails: dict[tuple[str, str], list[Picture]] = field(default_factory=dict)  # by item

    @property
    def name(self) -> str:
        return self.standing.marks.name

    @cached_property
    def marked(self) -> list[tuple[Item, CellMark]]:
        return marked_items(self.result, self.standing) if self.result else []

    @property
    def handed_in(self) -> bool:
        return self.standing.state != "missing"

    @property
    def so_far(self) -> float:
        return sum(mark.score or 0 for _, mark in self.marked)

    @property
    def unread(self) -> int:
        """How many of their written answers wait for a marker."""
        return sum(
            item.status == "to be marked" and mark.manual is None for item, mark in self.marked
        )

    @cached_property
    def concerns(self) -> list[tuple[Concern, str]]:
        """Each with its detail. Written answers that wait are counted elsewhere."""
        standing = self.standing
        if not self.handed_in:
            return [(MISSING, standing.open_reason if standing.marks.cells else "")]
        if standing.outdated:
            return [(UNGRADED, standing.outdated)]
        found = [(HELD, problem) for problem in standing.problems]
        found += [
            (STALE, f"`{item.title}` in {item.notebook}")
            for item, mark in self.marked
            if mark.stale
        ]
        resubmitted = any(mark.earlier_work for _, mark in self.marked)  # listed just above
        if standing.state == "needs a person" and not (standing.problems or resubmitted):
            found.append((OPEN, standing.open_reason))
        if self.result and not (self.result.items or self.result.problems):
            found.append((OTHER_GRADER, ""))
        if {item.status for item, _ in self.marked} == {"not started"} and not self.so_far:
            found.append((BLANK, ""))
        return found + [
            (GAPS, f"{gap} is missing.") for gap in (self.result.gaps if self.result else [])
        ]

    @property
    def note(self) -> str:
        """A few words beside the state."""
        notes = [concern.title for concern, _ in self.concerns[:1]]
        if self.unread and not notes:
            notes.append("Written answers to mark")
        if self.standing.penalty:
            notes.append(f"{number(self.standing.penalty)} off for lateness")
        return "; ".join(notes)
