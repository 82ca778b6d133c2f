"""An assignment's rules for late work: its `[late.<assignment>]` table in `course.toml`."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from autograder.course import SETTINGS_FILE, Course
from autograder.errors import UserError
from autograder.record.marks import Marks

DAY = timedelta(days=1)
PerStudent = Mapping[str, float | datetime]  # days, or a moment


@dataclass(frozen=True)
class Policy:
    percent_per_day: float
    percent_of: str = "mark"
    due: datetime | None = None
    timezone: tzinfo | None = None
    grace_minutes: float = 0
    assume_on_time: bool = False
    extensions: PerStudent = field(default_factory=dict)
    decided: PerStudent = field(default_factory=dict)

    def deadline(self, marks: Marks) -> datetime | None:
        extension = entry(self.extensions, marks)
        if isinstance(extension, datetime):
            return extension
        more = marks.extension if extension is None else extension * DAY
        return self.due and self.due + (more or timedelta())

    def days_late(self, handed_in: datetime, deadline: datetime) -> int:
        """Each day begun counts. A day ends at the deadline's hour, also when the clocks change."""
        if handed_in.timestamp() - deadline.timestamp() <= 60 * self.grace_minutes:
            return 0
        return max(1, math.ceil((handed_in.astimezone(deadline.tzinfo) - deadline) / DAY))

    def percent(self, days: float) -> float:
        return min(100, days * self.percent_per_day)

    def strangers(self, students: Iterable[Marks]) -> list[str]:
        """Entries that name nobody: a slip of the pen here would cost a student marks."""
        known = {name.casefold() for marks in students for name in (marks.student, marks.email)}
        return [name for name in [*self.extensions, *self.decided] if name not in known]


def entry(table: PerStudent, marks: Marks) -> float | datetime | None:
    return table.get(marks.student.casefold(), table.get(marks.email.casefold()))


def table_name(assignment: str, part: str = "") -> str:
    bare = assignment.isascii() and assignment.replace("-", "").replace("_", "").isalnum()
    name = assignment if bare else f'"{assignment}"'
    return f"[late.{name}{'.' if part else ''}{part}]"


def time_zone(name: Any) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError):
        raise UserError(
            f"{name!r} is no time zone. Use a name such as America/New_York, Europe/Berlin or UTC."
        ) from None


def read_policy(course: Course, assignment: str) -> Policy | None:
    tables, path = course.settings.late, course.root / SETTINGS_FILE
    if unknown := tables and sorted(set(tables) - {assignment, *course.assignments()}):
        raise UserError(
            f"{path}: {table_name(unknown[0])} names no assignment. "
            f"Use one of: {', '.join(course.assignments())}."
        )
    try:
        return _policy(tables[assignment]) if assignment in tables else None
    except UserError as error:
        raise UserError(f"{path}, {table_name(assignment)}: {error}") from None


def _policy(table: Any) -> Policy:
    if not isinstance(table, dict):
        raise UserError("this must be a table. See docs/lms.md.")
    names = [each.name for each in fields(Policy)]
    if unknown := sorted(set(table) - set(names)):
        raise UserError(f"no setting is called {unknown[0]}. Use {', '.join(names)}.")
    if "percent_per_day" not in table:
        raise UserError("add percent_per_day, such as `percent_per_day = 10`, or 0 for no penalty.")

    def setting(name: str, fits: Callable[[Any], bool], wanted: str, default: Any = 0) -> Any:
        if not fits(value := table.get(name, default)):
            raise UserError(f"{name} cannot be {value!r}. Give {wanted}.")
        return value

    zone = time_zone(table["timezone"]) if "timezone" in table else None
    due = _moment("due", table["due"], zone) if "due" in table else None

    def per_student(name: str) -> PerStudent:
        given = setting(name, lambda v: isinstance(v, dict), "a table with a line a student", {})
        if dotted := [student for student, value in given.items() if isinstance(value, dict)]:
            raise UserError(f"in {name}, put quotation marks round the id that starts {dotted[0]}.")
        own_zone = due.tzinfo if due else zone
        return {
            student.casefold(): value
            if _within(value, 3650)
            else _moment(f"{name}.{student}", value, own_zone, "a number of days, or ")
            for student, value in given.items()
        }

    percent = setting("percent_per_day", lambda v: _within(v, 100), "a number from 0 to 100")
    if percent and not due:
        raise UserError("add the due date, such as `due = 2026-10-05 23:59:59`.")
    return Policy(
        percent,
        setting("percent_of", lambda v: v in ("mark", "points"), '"mark" or "points"', "mark"),
        due,
        zone,
        setting("grace_minutes", lambda v: _within(v, 10**6), "a number of minutes"),
        setting("assume_on_time", lambda v: isinstance(v, bool), "true or false", False),
        per_student("extensions"),
        per_student("decided"),
    )


def _within(value: Any, most: float) -> bool:
    return type(value) in (int, float) and 0 <= value <= most


def _moment(name: str, value: Any, zone: tzinfo | None, other: str = "") -> datetime:
    """A date alone means the end of that day."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = (datetime if ":" in value else date).fromisoformat(value.strip())
    if not isinstance(value, date) or not 1970 < value.year < 9000:
        raise UserError(f"{name} cannot be {value}. Give {other}a date like 2026-10-05 23:59:59.")
    moment = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59, 59))
    if moment.tzinfo:
        return moment.astimezone(zone or moment.tzinfo)
    if not zone:
        raise UserError(f'{name} needs a time zone. Add one, such as `timezone = "Europe/Berlin"`.')
    return moment.replace(tzinfo=zone)


def from_nbgrader(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(tzinfo=UTC)
