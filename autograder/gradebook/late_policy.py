"""The rules for late work. `Policy` is an assignment's `[late.<assignment>]` table.

To add a rule, add a field to `Policy` and use it in one of its methods. The field's annotation is
all that is needed to read the new setting from `course.toml` and to validate it.
"""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta, tzinfo
from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.course.settings import EXTENSIONS_FILE
from autograder.errors import UserError
from autograder.gradebook.marks import StudentMarks

DAY = timedelta(days=1)
PerStudent = Mapping[str, float | datetime]  # a number of days, or a date and time


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    percent_per_day: Annotated[
        float, Meta(ge=0, le=100, description="a number from 0 (no penalty) to 100")
    ]
    percent_of: Annotated[Literal["mark", "points"], Meta(description='"mark" or "points"')] = (
        "mark"
    )
    grace_minutes: Annotated[float, Meta(ge=0, le=10**6, description="a number of minutes")] = 0
    assume_on_time: Annotated[bool, Meta(description="true or false")] = False
    # A date depends on the time zone, so `late_table.py` reads these four together.
    timezone: tzinfo | None = None
    due: datetime | None = None
    extensions: PerStudent = {}
    decided: PerStudent = {}
    # These two are not settings. `late_students.py` finds them.
    _in_extensions_file: tuple[str, ...] = ()
    _left_over: tuple[str, ...] = ()

    @property
    def left_over(self) -> tuple[str, ...]:
        """Students of an earlier term, or typing errors. Their lines in course.toml are unused."""
        return self._left_over

    def deadline(self, marks: StudentMarks) -> datetime | None:
        """This student's due date, with any extension."""
        extension = entry(self.extensions, marks)
        if isinstance(extension, datetime):
            return extension
        extra = (marks.extension or timedelta()) if extension is None else extension * DAY
        if extra < timedelta():
            raise UserError(
                f"The gradebook gives {marks.student} an extension that ends before the due date. "
                "Revoke it in nbgrader, or give a longer one."
            )
        return self.due + extra if self.due else None

    def days_late(self, handed_in: datetime, deadline: datetime) -> int:
        """Part of a day counts as a day. Days end at the deadline's hour, even if clocks change."""
        if handed_in.timestamp() - deadline.timestamp() <= 60 * self.grace_minutes:
            return 0
        return max(1, math.ceil((handed_in.astimezone(deadline.tzinfo) - deadline) / DAY))

    def percent(self, days: float) -> float:
        return min(100, days * self.percent_per_day)

    def penalty(self, days: float, earned: float, points: float) -> float:
        """The points to subtract from a mark of `earned` out of `points`."""
        base = earned if self.percent_of == "mark" else points
        return base * self.percent(days) / 100

    def unknown_students(self, students: Iterable[StudentMarks]) -> list[str]:
        """Entries that match no student. A typing error here would cost a student marks."""
        known = {name.casefold() for marks in students for name in (marks.student, marks.email)}
        return [
            f"{name} (in {EXTENSIONS_FILE})" if name in self._in_extensions_file else name
            for name in [*self.extensions, *self.decided]
            if name.casefold() not in known
        ]


def entry(table: PerStudent, marks: StudentMarks) -> float | datetime | None:
    """The student's line in the table, found by id or by email address."""
    return table.get(marks.student, table.get(marks.email.casefold()))
