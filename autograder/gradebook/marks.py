"""A student's marks as the gradebook holds them now, manual marks included."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import isclose

from autograder.result import Result

CellKey = tuple[str, str]  # a cell: its notebook's name, and its grade_id


@dataclass(frozen=True)
class CellMark:
    notebook: str
    id: str  # nbgrader's grade_id
    points: float
    auto: float | None
    manual: float | None = None
    extra: float | None = None
    flagged: bool = False  # the formgrader's "needs manual grade"
    is_task: bool = False  # its work may be anywhere in the notebook
    earlier_work: bool = False  # its manual mark was for an earlier submission, so does not count
    unsettled: str = ""  # why a marker's mark waits for the instructor

    @property
    def key(self) -> CellKey:
        return self.notebook, self.id

    @property
    def score(self) -> float | None:
        """None while nobody has marked it, or a manual mark is above points that were lowered."""
        given = self.auto if self.manual is None else self.manual
        if given is None or given > self.points or self.earlier_work or self.unsettled:
            return None
        return given + (self.extra or 0)

    @property
    def by_hand(self) -> bool:
        return self.manual is not None or bool(self.extra)

    @property
    def stale(self) -> bool:
        """Whether the answer or its test changed after a person marked it."""
        return self.by_hand and self.flagged and (self.manual, self.auto) != (None, None)


@dataclass(frozen=True)
class StudentMarks:
    student: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    cells: list[CellMark] = field(default_factory=list)  # empty if there is no submission
    comments: dict[CellKey, str] = field(default_factory=dict)
    timestamp: datetime | None = None  # these three are nbgrader's own, in naive UTC
    duedate: datetime | None = None
    extension: timedelta | None = None
    plugin_penalty: float = 0.0  # from the course's own nbgrader late plugin, if it has one
    lms_id: str = ""  # their user id in the LMS, if it is known

    @property
    def full_name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def name(self) -> str:
        return self.full_name or self.student

    @property
    def has_manual_work(self) -> bool:
        """Whether a person has given any mark or comment."""
        return bool(self.comments) or any(cell.by_hand for cell in self.cells)

    @property
    def raw_score(self) -> float | None:
        """The total before any late penalty; None while any cell has no score."""
        scores = [cell.score for cell in self.cells]
        if not scores or None in scores:
            return None
        return round(sum(score or 0 for score in scores), 4)


def flag_holds_mark(result: Result | None, key: CellKey) -> bool:
    """Whether a flagged manual mark in this cell may be for an earlier submission.

    Only the stored result says why a mark is flagged. If that is lost, every flagged mark is held.
    """
    if not (result and result.items):
        return True
    item = result.by_key.get(key)
    return bool(item and item.earlier_work)


def same_score(one: float | None, other: float | None) -> bool:
    """Some databases keep few digits."""
    return one is not None and other is not None and isclose(one, other, abs_tol=1e-4)
