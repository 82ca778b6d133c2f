"""One student as the class report sees them, and why they may need a person."""

from dataclasses import dataclass, field
from functools import cached_property

from autograder.publish.feedback import marked_items
from autograder.publish.pictures import Picture
from autograder.record.marks import Mark
from autograder.record.standing import UNDECIDED, Standing
from autograder.result import Item, Result


@dataclass(frozen=True)
class Concern:
    title: str
    advice: str  # {} stands for the assignment


HELD = Concern(
    "Could not be graded",
    "Mend the hand-in and run `autograder grade {}`, or mark it in the formgrader.",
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
CONCERNS = HELD, UNGRADED, STALE, OPEN, GAPS, BLANK, MISSING  # the most pressing first


@dataclass(frozen=True)
class Entry:
    standing: Standing
    result: Result | None = None  # without its figures
    handed_in: bool = False
    behind: str = ""  # why the hand-in must be graded, or graded again
    link: str = ""  # from the report to their feedback, if they have any
    thumbnails: dict[tuple[str, str], list[Picture]] = field(default_factory=dict)  # by item

    @property
    def name(self) -> str:
        return self.standing.marks.name

    @cached_property
    def marked(self) -> list[tuple[Item, Mark]]:
        return marked_items(self.result, self.standing) if self.result else []

    @property
    def held(self) -> bool:
        return self.result is not None and self.standing.marks.leave_open(self.result.problems)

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
        if self.behind:
            return [(UNGRADED, self.behind)]
        if not self.handed_in:
            return [] if self.standing.score is not None else [(MISSING, "")]
        found = []
        if self.result and self.held:
            found += [(HELD, problem) for problem in self.result.problems]
        found += [
            (STALE, f"`{item.title}` in {item.notebook}")
            for item, mark in self.marked
            if mark.stale
        ]
        unmarked = sum(mark.score is None for _, mark in self.marked)
        only_unread = 0 < self.unread == unmarked and self.standing.late_note != UNDECIDED
        if self.standing.score is None and not (self.held or only_unread):
            found.append((OPEN, self.standing.open_reason))
        if {item.status for item, _ in self.marked} == {"not started"} and not self.so_far:
            found.append((BLANK, ""))
        return found + [
            (GAPS, f"{gap} is missing.") for gap in (self.result.gaps if self.result else [])
        ]

    @property
    def state(self) -> str:
        if self.concerns:
            return self.concerns[0][0].title
        if self.unread:
            return "Written answers to mark"
        return "Graded after repair" if self.result and self.result.repairs else "Graded"
