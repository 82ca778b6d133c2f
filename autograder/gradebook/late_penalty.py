"""What lateness costs one student, by the course's rules or else by nbgrader's."""

from datetime import UTC, datetime, timedelta

from autograder.course import SETTINGS_FILE
from autograder.gradebook.late_policy import Policy, entry, from_nbgrader, table_name
from autograder.gradebook.marks import StudentMarks
from autograder.gradebook.receipt import Receipt


class Undecided(Exception):
    """Lateness that only the instructor can settle."""


def late_penalty(
    assignment: str,
    marks: StudentMarks,
    receipt: Receipt | None,
    policy: Policy | None,
    earned: float,
) -> tuple[float, str]:
    """The points to take off, and a note for the student."""
    # A receipt comes first: the gradebook keeps an earlier submission's time if a later has none.
    receipt = receipt or Receipt("plain", marks.student, time=from_nbgrader(marks.timestamp))
    if policy:
        return _by_policy(assignment, marks, receipt, policy, earned)
    return _by_nbgrader(assignment, marks, receipt)


def _by_policy(
    assignment: str, marks: StudentMarks, receipt: Receipt, policy: Policy, earned: float
) -> tuple[float, str]:
    deadline, decided = policy.deadline(marks), entry(policy.decided, marks)
    if not deadline or not policy.percent_per_day:
        return 0, ""
    if decided is None:
        decided = _handed_in(assignment, marks, receipt, policy, deadline)
    days, when = decided, ""
    if isinstance(days, datetime):
        handed_in = days.astimezone(deadline.tzinfo)
        when = f" (handed in {_spell(handed_in)}, due {_spell(deadline)})"
        days = policy.days_late(handed_in, deadline)
    if not days:
        return 0, ""
    percent = policy.percent(days)
    base = earned if policy.percent_of == "mark" else sum(cell.points for cell in marks.cells)
    late = f"{days:g} day{'s' * (days != 1)} late{when}"
    return base * percent / 100, f"{late}, which costs {percent:g}% of the {policy.percent_of}."


def _handed_in(
    assignment: str, marks: StudentMarks, receipt: Receipt, policy: Policy, deadline: datetime
) -> datetime | float:
    """When the work came in, or 0 days late where only that much is known."""
    ask = f"in {SETTINGS_FILE}, under {table_name(assignment, 'decided')}"
    rules = f"{table_name(assignment)} in {SETTINGS_FILE}"
    if (time := receipt.time) is None:
        if receipt.late:
            raise Undecided(
                f"{receipt.lms} says only that it is late. Give the student's days late, "
                f"or the time of their hand-in, {ask}."
            )
        if receipt.late is None and not policy.assume_on_time:
            raise Undecided(
                f"The time of the hand-in is not known. Give the student's days late {ask}, "
                f"or add `assume_on_time = true` to {rules}."
            )
        return 0
    if not (zone := time.tzinfo or policy.timezone):
        raise Undecided(f"{receipt.lms}'s times have no zone. Add `timezone` to {rules}.")
    time = time.replace(tzinfo=zone)
    if receipt.extended and deadline == policy.due and policy.days_late(time, deadline):
        raise Undecided(
            f"It is late, but {receipt.lms} shows an extension. "
            f"Copy that into {SETTINGS_FILE}, under {table_name(assignment, 'extensions')}."
        )
    return time


def _by_nbgrader(assignment: str, marks: StudentMarks, receipt: Receipt) -> tuple[float, str]:
    """With no table of ours: nbgrader's due date and extension, and its late plugin's penalty."""
    rules = f"{table_name(assignment)} to {SETTINGS_FILE}"
    due = from_nbgrader(marks.duedate and marks.duedate + (marks.extension or timedelta()))
    if due and receipt.time and not receipt.time.tzinfo:
        # No time zone is more than 12 hours behind UTC.
        if receipt.time.replace(tzinfo=UTC) + timedelta(hours=12) > due:
            raise Undecided(f"{receipt.lms}'s times have no zone. Collect again with --timezone.")
        return 0, ""
    if due and (time := receipt.time):
        if time > due and time.astimezone(UTC) != from_nbgrader(marks.timestamp):
            raise Undecided("It was not known to be late. Grade it again, with --force.")
        late = f"Late (handed in {_spell(time.astimezone(UTC))}, due {_spell(due)})."
        return (marks.plugin_penalty, late) if time > due else (0, "")
    if receipt.late:
        raise Undecided(
            f"{receipt.lms} says that it is late, and there is no rule for that. Add {rules}, "
            "with `percent_per_day` (0 if lateness costs nothing), and their days late under "
            f"{table_name(assignment, 'decided')}."
        )
    return 0, ""


def _spell(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M:%S %Z}"
