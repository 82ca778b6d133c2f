"""A student's state and final mark. Every table, page and export shows what is decided here."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.database import read_marks
from autograder.gradebook.groups import Group, read_groups, with_group_marks
from autograder.gradebook.late_penalty import Undecided, late_penalty
from autograder.gradebook.late_policy import Policy
from autograder.gradebook.late_table import read_policy
from autograder.gradebook.marks import StudentMarks, flag_holds_mark
from autograder.gradebook.outdated import GONE, MISSING, outdated
from autograder.gradebook.receipt import Receipt, read_receipt
from autograder.gradebook.renamed_students import find_renames
from autograder.gradebook.unsettled_marks import WatchedMark, held_if_unsettled, watched_by_student
from autograder.result import Result, State

UNDECIDED = "Your instructor has not decided yet whether there is a late penalty."
MarksReader = Callable[[Collection[str]], Mapping[str, StudentMarks]]


@dataclass(frozen=True)
class FinalGrade:
    marks: StudentMarks
    score: float | None  # None until everything is marked and decided
    open_reason: str = ""  # for the instructor: why there is no score, and what to do
    penalty: float = 0.0
    late_note: str = ""  # for the student too: how late, and what that cost
    state: State = "graded"
    outdated: str = ""  # why the marks are not for the current submission and assignment
    problems: tuple[str, ...] = ()  # why the grader held it, until a person has marked it
    warnings: tuple[str, ...] = ()  # these do not stop the mark from being final


def decide_grade(
    assignment: str,
    marks: StudentMarks,
    receipt: Receipt | None,
    policy: Policy | None,
    result: Result | None = None,
    outdated: str = "",
) -> FinalGrade:
    """The late penalty is taken last, from the total that has manual marks and extra credit."""
    result = result or Result(assignment, marks.student)
    marks = _without_earlier_work(marks, result)
    if outdated.startswith((MISSING, GONE)):
        return FinalGrade(marks, None, outdated, state="missing", outdated=outdated)
    if outdated:
        reason = f"{outdated} Run `autograder grade {assignment}`."
        return FinalGrade(marks, None, reason, state="needs a person", outdated=outdated)

    raw, problems = marks.raw_score, _open_problems(marks, result)
    reasons = [f"Needs a person: {' '.join(problems)}" if problems else _unmarked(marks)]
    reasons += (unsettled := [cell.unsettled for cell in marks.cells if cell.unsettled])
    # A written answer that only waits for its first mark does not count here.
    doubtful = any(cell.score is None and (cell.stale or cell.manual) for cell in marks.cells)
    needs_person = bool(problems or unsettled) or doubtful
    earned = max(raw or 0, 0)
    try:
        penalty, note = late_penalty(assignment, marks, receipt, policy, earned)
    except Undecided as question:
        penalty, note, needs_person = 0, UNDECIDED, True
        reasons.append(str(question))
    state: State = "graded after repair" if result.repairs or result.gaps else "graded"
    if needs_person or raw is None:
        state = "needs a person" if needs_person else state
        return FinalGrade(marks, None, " ".join(reasons).strip(), 0, note, state, problems=problems)

    penalty, warnings = round(min(penalty, earned), 2), []
    if penalty:
        note = f"{note} The mark of {raw:g} is reduced by {penalty:g}.".strip()
        warnings.append(note)
    if stale := [cell.id for cell in marks.cells if cell.stale]:
        warnings.append(f"The work or its test changed after you marked {', '.join(stale)}.")
    if result.gaps:
        warnings.append(f"Not handed in, and counted as 0: {', '.join(result.gaps)}.")
    score = max(0.0, round(earned - penalty, 4))
    return FinalGrade(marks, score, "", penalty, note, state, warnings=tuple(warnings))


class GradeReader:
    """Gathers from the course folder what `decide_grade` needs."""

    def __init__(self, course: Course, name: str, assignment: Assignment | None) -> None:
        """`assignment` is None if it is no longer in `source/`. Its marks then stay valid."""
        self._course, self._name, self._assignment = course, name, assignment
        self.policy = read_policy(course, name)

    @classmethod
    def load(cls, course: Course, name: str) -> "GradeReader":
        try:
            return cls(course, name, load_assignment(course, name))
        except UserError:  # gone from source/, or in another language
            return cls(course, name, None)

    @cached_property
    def marks(self) -> dict[str, StudentMarks]:
        """The marks of everyone in the gradebook or in `submitted/`, sorted by id."""
        course, name = self._course, self._name
        found = {student: StudentMarks(student) for student in course.students("submitted", name)}
        found |= read_marks(course, name)
        renamed = find_renames(
            course, name, [each.student for each in found.values() if each.cells]
        )
        return {student: found[student] for student in sorted(found.keys() - renamed.keys())}

    def of(
        self,
        marks: StudentMarks,
        result: Result | None,
        just_graded: bool = False,
        read_now: MarksReader | None = None,
    ) -> FinalGrade:
        """While a run changes the gradebook, `read_now` gives the marks of the student's group."""
        course, name = self._course, self._name
        receipt = read_receipt(course.folder("submitted", name, marks.student))
        why = "" if just_graded else outdated(course, name, self._assignment, marks, result)
        if receipt and receipt.group and result and marks.student in self._groups:
            others = self._rest_of_group(result, read_now)
            marks = with_group_marks(_without_earlier_work(marks, result), others)
        if watched := self._watched.get(marks.student):
            marks = _without_earlier_work(marks, result or Result(name, marks.student))
            cells = [held_if_unsettled(cell, watched, name) for cell in marks.cells]
            marks = replace(marks, cells=cells)
        if course.directory.config.LateSubmissionPlugin.get("penalty_method") == "zero":
            # nbgrader computed this penalty before there were any manual marks.
            marks = replace(marks, plugin_penalty=marks.raw_score or 0)
        return decide_grade(name, marks, receipt, self.policy, result, why)

    def read(self) -> dict[str, FinalGrade]:
        return {
            student: self.of(own, read_result(self._course, self._name, student))
            for student, own in self.marks.items()
        }

    @cached_property
    def _groups(self) -> dict[str, Group]:
        return read_groups(self._course, self._name)

    @cached_property
    def _watched(self) -> dict[str, list[WatchedMark]]:
        """Read at its first use, which is after a run has followed any renames."""
        return watched_by_student(self._course, self._name)

    def _rest_of_group(self, result: Result, read_now: MarksReader | None) -> list[StudentMarks]:
        """The marks of the other members, if a person gave them for the same files."""
        course, name, found = self._course, self._name, []
        others = [each for each in self._groups[result.student].members if each != result.student]
        everyone = read_now(others) if read_now else self.marks
        for marks in filter(None, map(everyone.get, others)):
            if marks.has_manual_work:
                theirs = read_result(course, name, marks.student)
                if theirs and theirs.submission_digest == result.submission_digest:
                    found.append(_without_earlier_work(marks, theirs))
        return found


def _without_earlier_work(marks: StudentMarks, result: Result) -> StudentMarks:
    """Leave out marks and comments from before a resubmission, and comments on unsettled marks."""
    items, cells, comments = result.by_key, [], dict(marks.comments)
    for cell in marks.cells:
        key = cell.key
        if cell.stale and flag_holds_mark(result, key):
            cell = replace(cell, earlier_work=True)
        if cell.earlier_work or cell.unsettled:
            for name in (cell.id, *(items[key].answer_ids if key in items else ())):
                comments.pop((cell.notebook, name), None)
        cells.append(cell)
    return replace(marks, cells=cells, comments=comments)


def _open_problems(marks: StudentMarks, result: Result) -> tuple[str, ...]:
    written = {key for key, item in result.by_key.items() if item.status == "to be marked"}
    rest = [cell for cell in marks.cells if cell.key not in written]
    by_hand = any(cell.manual is not None for cell in marks.cells)
    settled = by_hand and all(cell.score is not None for cell in rest)
    return () if settled else tuple(result.problems)


def _unmarked(marks: StudentMarks) -> str:
    if earlier := [cell.id for cell in marks.cells if cell.earlier_work]:
        return (
            f"It was handed in again after you marked {', '.join(earlier)}. "
            "In the formgrader, change the mark or press Resolve."
        )
    cells = [
        cell.id if cell.manual is None else f"{cell.id} (its mark is above its points)"
        for cell in marks.cells
        if cell.score is None and not cell.unsettled
    ]
    more = f" and {len(cells) - 3} more" if len(cells) > 3 else ""
    return f"Mark {', '.join(cells[:3])}{more} in the formgrader." if cells else ""
