"""Where a student stands: their marks, less any late penalty, or why there is no mark yet."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from autograder.course import SETTINGS_FILE, Course
from autograder.record.gradebook import read_marks
from autograder.record.late import Policy, entry, from_nbgrader, read_policy, table_name
from autograder.record.marks import Marks
from autograder.record.receipt import Receipt, read_receipt

MISSING = "Nothing was handed in."
NOT_GRADED = "Not graded yet. Run `autograder grade`."
UNDECIDED = "Your instructor has yet to settle whether a late penalty applies."


@dataclass(frozen=True)
class Standing:
    marks: Marks
    score: float | None  # final; None while anything is open
    open_reason: str = ""  # for the instructor: why there is no score, and what to do
    penalty: float = 0.0
    late_note: str = ""  # for the student too: how late, and what that cost


class _Undecided(Exception):
    """Lateness that only the instructor can settle."""


def standings(
    course: Course, assignment: str, students: Collection[str] | None = None
) -> dict[str, Standing]:
    """For these students, or for everyone in the gradebook."""
    policy, found = read_policy(course, assignment), {}
    all_or_nothing = course.directory.config.LateSubmissionPlugin.get("penalty_method") == "zero"
    for student, marks in read_marks(course, assignment, students).items():
        folder = course.folder("submitted", assignment, student)
        if all_or_nothing:  # nbgrader fixed this penalty before there were any manual marks
            marks = replace(marks, plugin_penalty=marks.raw_score or 0)
        if marks.cells:
            found[student] = standing(assignment, marks, read_receipt(folder), policy)
        else:
            found[student] = Standing(marks, None, NOT_GRADED if folder.is_dir() else MISSING)
    return found


def standing(
    assignment: str, marks: Marks, receipt: Receipt | None, policy: Policy | None
) -> Standing:
    """The penalty comes last, off the total with manual marks and extra credit in it."""
    raw, unmarked = marks.raw_score, _unmarked(marks)
    # A receipt comes first: the gradebook keeps an earlier hand-in's time if a later one has none.
    receipt = receipt or Receipt("plain", marks.student, time=from_nbgrader(marks.timestamp))
    earned = max(raw or 0, 0)
    try:
        if policy:
            penalty, note = _by_policy(assignment, marks, receipt, policy, earned)
        else:
            penalty, note = _by_nbgrader(assignment, marks, receipt)
    except _Undecided as question:
        return Standing(marks, None, f"{unmarked} {question}".strip(), late_note=UNDECIDED)
    penalty = round(min(penalty, earned), 2)
    if raw is None:
        return Standing(marks, None, unmarked, late_note=note)
    if penalty:
        note = f"{note} That is {penalty:g} off {raw:g}.".strip()
    return Standing(marks, max(0.0, round(earned - penalty, 4)), "", penalty, note)


def _unmarked(marks: Marks) -> str:
    cells = [
        cell.id if cell.manual is None else f"{cell.id} (its mark is above its points)"
        for cell in marks.cells
        if cell.score is None
    ]
    more = f" and {len(cells) - 3} more" if len(cells) > 3 else ""
    return f"Mark {', '.join(cells[:3])}{more} in the formgrader." if cells else ""


def _by_policy(
    assignment: str, marks: Marks, receipt: Receipt, policy: Policy, earned: float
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
    assignment: str, marks: Marks, receipt: Receipt, policy: Policy, deadline: datetime
) -> datetime | float:
    """When the work came in, or 0 days late where only that much is known."""
    ask = f"in {SETTINGS_FILE}, under {table_name(assignment, 'decided')}"
    rules = f"{table_name(assignment)} in {SETTINGS_FILE}"
    if (time := receipt.time) is None:
        if receipt.late:
            raise _Undecided(
                f"{receipt.lms} says only that it is late. Give the student's days late, "
                f"or the time of their hand-in, {ask}."
            )
        if receipt.late is None and not policy.assume_on_time:
            raise _Undecided(
                f"The time of the hand-in is not known. Give the student's days late {ask}, "
                f"or add `assume_on_time = true` to {rules}."
            )
        return 0
    if not (zone := time.tzinfo or policy.timezone):
        raise _Undecided(f"{receipt.lms}'s times have no zone. Add `timezone` to {rules}.")
    time = time.replace(tzinfo=zone)
    if receipt.extended and deadline == policy.due and policy.days_late(time, deadline):
        raise _Undecided(
            f"It is late, but {receipt.lms} shows an extension. "
            f"Copy that into {SETTINGS_FILE}, under {table_name(assignment, 'extensions')}."
        )
    return time


def _by_nbgrader(assignment: str, marks: Marks, receipt: Receipt) -> tuple[float, str]:
    """With no table of ours: nbgrader's due date and extension, and its late plugin's penalty."""
    rules = f"{table_name(assignment)} to {SETTINGS_FILE}"
    due = from_nbgrader(marks.duedate and marks.duedate + (marks.extension or timedelta()))
    if due and receipt.time and not receipt.time.tzinfo:
        # No time zone is more than 12 hours behind UTC.
        if receipt.time.replace(tzinfo=UTC) + timedelta(hours=12) > due:
            raise _Undecided(f"{receipt.lms}'s times have no zone. Collect again with --timezone.")
        return 0, ""
    if due and (time := receipt.time):
        if time > due and time.astimezone(UTC) != from_nbgrader(marks.timestamp):
            raise _Undecided("It was not known to be late. Grade it again, with --force.")
        late = f"Late (handed in {_spell(time.astimezone(UTC))}, due {_spell(due)})."
        return (marks.plugin_penalty, late) if time > due else (0, "")
    if receipt.late:
        raise _Undecided(
            f"{receipt.lms} says that it is late, and there is no rule for that. Add {rules}, "
            "with `percent_per_day` (0 if lateness costs nothing), and their days late under "
            f"{table_name(assignment, 'decided')}."
        )
    return 0, ""


def _spell(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M:%S %Z}"
