"""Read an assignment's `[late.<assignment>]` tables into a `Policy`."""

from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from autograder.course import SETTINGS_FILE, Course
from autograder.course.settings import EXTENSIONS_FILE
from autograder.course.validation import quotation_advice, validate
from autograder.errors import UserError
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.late_policy import PerStudent, Policy
from autograder.gradebook.late_students import (
    left_over_students,
    private_tables,
    students_in,
    without_students,
)
from autograder.gradebook.student_ids import suffixed_id

Days = Annotated[float, Meta(ge=0, le=3650)]
StudentLines = Annotated[dict[str, Any], Meta(description="a table with one line for each student")]


class _DateSettings(Struct):
    """The settings that depend on the time zone, as they are written in the file."""

    timezone: Annotated[str | None, Meta(description='a name such as "Europe/Berlin"')] = None
    due: Any = None
    extensions: StudentLines = {}
    decided: StudentLines = {}


def read_policy(course: Course, assignment: str) -> Policy | None:
    public, private = course.settings.late, private_tables(course)
    for file, tables in ((SETTINGS_FILE, public), (EXTENSIONS_FILE, private)):
        if tables and (unknown := sorted(set(tables) - {assignment, *course.assignments()})):
            raise UserError(
                f"{course.root / file}: {table_name(unknown[0])} names no assignment. "
                f"Use one of: {', '.join(course.assignments())}."
            )
    if assignment not in public:
        if students_in(private.get(assignment)):
            raise UserError(
                f"{course.root / EXTENSIONS_FILE} has lines for {assignment}, which has no rules "
                f"for late work. Add {table_name(assignment)} to {SETTINGS_FILE}: see docs/lms.md."
            )
        return None
    table, left_over = public[assignment], left_over_students(course, assignment)
    if left_over:
        table = without_students(table, left_over)
    policy = _read(course, assignment, table, SETTINGS_FILE)
    if assignment in private:
        table = without_students(table, students_in(table)) | private[assignment]
        policy = _joined(course, policy, _read(course, assignment, table, EXTENSIONS_FILE))
    return replace(policy, _left_over=tuple(left_over))


def _read(course: Course, assignment: str, table: Any, file: str) -> Policy:
    try:
        policy = _policy(table)
        return replace(
            policy,
            extensions=_by_id(course, assignment, policy.extensions),
            decided=_by_id(course, assignment, policy.decided),
        )
    except UserError as error:
        raise UserError(f"{course.root / file}, {table_name(assignment)}: {error}") from None


def _joined(course: Course, public: Policy, private: Policy) -> Policy:
    for one, other in ((public.extensions, private.extensions), (public.decided, private.decided)):
        if twice := [
            student for student in one if other.get(student, one[student]) != one[student]
        ]:
            raise UserError(
                f"{twice[0]} has different lines in {course.root / EXTENSIONS_FILE} and in "
                f"{SETTINGS_FILE}. Delete the one in {SETTINGS_FILE}."
            )
    return replace(
        public,
        extensions={**public.extensions, **private.extensions},
        decided={**public.decided, **private.decided},
        _in_extensions_file=(*private.extensions, *private.decided),
    )


def table_name(assignment: str, part: str = "") -> str:
    needs_no_quotes = (
        assignment.isascii() and assignment.replace("-", "").replace("_", "").isalnum()
    )
    name = assignment if needs_no_quotes else f'"{assignment}"'
    return f"[late.{name}.{part}]" if part else f"[late.{name}]"


def time_zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UserError(
            f"{name!r} is not a time zone. "
            "Use a name such as America/New_York, Europe/Berlin or UTC."
        ) from None


def _policy(table: Any) -> Policy:
    if not isinstance(table, dict):
        raise UserError("this must be a table. See docs/lms.md.")
    others = {name: table[name] for name in table if name not in _DateSettings.__struct_fields__}
    policy, dates = validate(others, Policy), validate(table, _DateSettings)

    zone = None if dates.timezone is None else time_zone(dates.timezone)
    due = None if dates.due is None else _moment("due", dates.due, zone)
    if policy.percent_per_day and not due:
        raise UserError("add the due date, such as `due = 2026-10-05 23:59:59`.")
    due_zone = due.tzinfo if due else zone
    extensions = _per_student("extensions", dates.extensions, due_zone)
    for student, until in extensions.items():
        if due and isinstance(until, datetime) and until < due:
            raise UserError(
                f"extensions.{student} is {until:%Y-%m-%d %H:%M:%S}, which is before the due date, "
                f"{due:%Y-%m-%d %H:%M:%S}. Give a later date or a number of days, or delete it."
            )
    decided = _per_student("decided", dates.decided, due_zone)
    return replace(policy, timezone=zone, due=due, extensions=extensions, decided=decided)


def _per_student(name: str, lines: dict[str, Any], zone: tzinfo | None) -> PerStudent:
    found: dict[str, float | datetime] = {}
    for student, value in lines.items():
        if isinstance(value, dict):  # TOML reads an id with a dot in it as a table
            raise UserError(f"in {name}, put quotation marks around the id that starts {student}.")
        try:
            found[student] = msgspec.convert(value, Days)
        except msgspec.ValidationError:
            if advice := quotation_advice(value, Days):
                raise UserError(f"{name}.{student} cannot be {value!r}.{advice}") from None
            found[student] = _moment(
                f"{name}.{student}", value, zone, "a number of days, or a date"
            )
    return found


def _moment(name: str, value: Any, zone: tzinfo | None, wanted: str = "a date") -> datetime:
    """A date without a time means the end of that day."""
    if isinstance(value, str):
        parse = datetime.fromisoformat if ":" in value else date.fromisoformat
        with suppress(ValueError):
            value = parse(value.strip())
    if not isinstance(value, date) or not 1970 < value.year < 9000:
        raise UserError(f"{name} cannot be {value}. Give {wanted} like 2026-10-05 23:59:59.")
    moment = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59, 59))
    if moment.tzinfo:
        return moment.astimezone(zone or moment.tzinfo)
    if not zone:
        raise UserError(f'{name} needs a time zone. Add one, such as `timezone = "Europe/Berlin"`.')
    return moment.replace(tzinfo=zone)


def _by_id(course: Course, assignment: str, table: PerStudent) -> PerStudent:
    """The table with each student's exact id. Letter case may differ if only one student fits."""
    if not table:
        return {}
    ids = set(course.students("submitted", assignment))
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
