"""An assignment's rules for late work: its `[late.<assignment>]` table in `course.toml`."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from autograder.course import SETTINGS_FILE, Course
from autograder.errors import UserError
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.marks import StudentMarks
from autograder.gradebook.student_ids import suffixed_id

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

    def deadline(self, marks: StudentMarks) -> datetime | None:
        extension = entry(self.extensions, marks)
        if isinstance(extension, datetime):
            return extension
        more = marks.extension if extension is None else extension * DAY
        if more and more < timedelta():
            raise UserError(
                f"The gradebook gives {marks.student} an extension that ends before the due date. "
                "Revoke it in nbgrader, or give a longer one."
            )
        return self.due and self.due + (more or timedelta())

    def days_late(self, handed_in: datetime, deadline: datetime) -> int:
        """Each day begun counts. A day ends at the deadline's hour, also when the clocks change."""
        if handed_in.timestamp() - deadline.timestamp() <= 60 * self.grace_minutes:
            return 0
        return max(1, math.ceil((handed_in.astimezone(deadline.tzinfo) - deadline) / DAY))

    def percent(self, days: float) -> float:
        return min(100, days * self.percent_per_day)

    def strangers(self, students: Iterable[StudentMarks]) -> list[str]:
        """Entries that name nobody: a slip of the pen here would cost a student marks."""
        known = {name.casefold() for marks in students for name in (marks.student, marks.email)}
        return [name for name in [*self.extensions, *self.decided] if name.casefold() not in known]


def entry(table: PerStudent, marks: StudentMarks) -> float | datetime | None:
    return table.get(marks.student, table.get(marks.email.casefold()))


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
        if assignment not in tables:
            return None
        policy = _policy(tables[assignment])
        return replace(
            policy,
            extensions=_by_id(course, assignment, policy.extensions),
            decided=_by_id(course, assignment, policy.decided),
        )
    except UserError as error:
        raise UserError(f"{path}, {table_name(assignment)}: {error}") from None


def _by_id(course: Course, assignment: str, table: PerStudent) -> PerStudent:
    """Under each student's exact id. Letter case may differ where only one student fits."""
    ids = set(course.students("submitted", assignment)) if table else set()
    folded = {student.casefold() for student in ids}
    if any(name not in ids and name.casefold() in folded for name in table):
        with open_gradebook(course) as gradebook:  # it may be the id of someone with no submission
            ids |= {student.id for student in gradebook.students}
    found: dict[str, float | datetime] = {}
    for name, value in table.items():
        exact = [student for student in (suffixed_id(name), name) if student in ids]
        fits = exact[:1] or sorted(each for each in ids if each.casefold() == name.casefold())
        if len(fits) > 1:
            raise UserError(f"{name} could be {' or '.join(fits)}. Write the id exactly.")
        student = fits[0] if fits else name.casefold()
        if fits and student in found:
            raise UserError(f"{student} has two lines in one table. Delete one.")
        found[student] = value
    return found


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
            student: value
            if _within(value, 3650)
            else _moment(f"{name}.{student}", value, own_zone, "a number of days, or ")
            for student, value in given.items()
        }

    percent = setting("percent_per_day", lambda v: _within(v, 100), "a number from 0 to 100")
    if percent and not due:
        raise UserError("add the due date, such as `due = 2026-10-05 23:59:59`.")
    extensions = per_student("extensions")
    for student, until in extensions.items():
        if due and isinstance(until, datetime) and until < due:
            raise UserError(
                f"extensions.{student} is {until:%Y-%m-%d %H:%M:%S}, which is before the due date, "
                f"{due:%Y-%m-%d %H:%M:%S}. Give a later date or a number of days, or delete it."
            )
    return Policy(
        percent,
        setting("percent_of", lambda v: v in ("mark", "points"), '"mark" or "points"', "mark"),
        due,
        zone,
        setting("grace_minutes", lambda v: _within(v, 10**6), "a number of minutes"),
        setting("assume_on_time", lambda v: isinstance(v, bool), "true or false", False),
        extensions,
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
