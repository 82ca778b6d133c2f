"""What came of judging one exercise."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from .causes import Cause
from .crash import Crash
from .diagnose.finding import Diagnosis, capitalized

if TYPE_CHECKING:  # it loads pandas, which the verdict on an `assert` test does not need
    from .diagnose.conventions import Convention

Status = Literal["passed", "wrong", "crashed", "stopped", "not started", "waiting", "unjudged"]


@dataclass(frozen=True)
class Verdict:
    exercise: str
    status: Status
    credit: float = 0.0  # the share of the exercise's points
    mistake: str | None = None  # its stable name; two are joined by "+"
    says: str = ""  # the course's words and the student's own lines, which give no case away
    case: str = ""  # the title of the first case that failed
    detail: str = ""  # quotes that case's values, or the student's error
    outline: str = ""  # stands in for the detail, with nothing from the student's process
    crash: Crash | None = None
    failed: tuple[int, ...] = ()  # the numbers of the cases that failed
    cause: Cause = ""  # of a crash that may not be the student's doing
    is_guess: bool = False  # whether it is on an answer that a few tries would find
    note: str = ""  # about the state of the kernel, whatever the status
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    conventions: tuple["Convention", ...] = ()  # the student's own layouts, for later exercises

    def score(self, points: float) -> float:
        return points if self.credit == 1 else min(points, round(points * self.credit, 2))

    @property
    def lacks_detail(self) -> bool:
        """Whether the student's own check would also show values or an error."""
        is_fully_explained = self.diagnosis.is_complete and not self.crash
        return self.status in ("wrong", "crashed") and bool(self.failed) and not is_fully_explained

    def with_outline(self) -> "Verdict":
        """Where no values could be added, as when a function that it calls is wrong too."""
        if not (self.lacks_detail and self.outline):
            return self
        return replace(self, says=f"{self.says}\n{capitalized(self.outline)}", outline="")

    @property
    def lines(self) -> list[str]:
        """What the student is told, by their check and in their feedback alike."""
        if self.status == "passed":
            return self.says.splitlines() or ["passed."]
        says, detail = self.says.splitlines(), self.detail.splitlines()
        if says:
            return [*says, *map(capitalized, detail)]
        return [*detail, f"The case: {self.case}."] if self.case or not detail else detail
