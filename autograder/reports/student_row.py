"""What a grading run reports about one student. `StudentRow`'s fields are those of `--json`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from autograder.gradebook.final_grade import FinalGrade
from autograder.result import Item, Result, State

ORDER: list[State] = ["needs a person", "missing", "graded after repair", "graded"]


@dataclass(frozen=True)
class StudentRow:
    student: str
    state: State
    automatic: float | None  # the grader's own marks
    points: float
    regraded: bool
    before: float | None = None  # the automatic marks before this run
    moved: list[str] = field(default_factory=list)  # each mark that changed, and why
    changed: list[tuple[str, str]] = field(default_factory=list)  # items, by notebook and id
    problems: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)  # manual marks to look at again
    final: float | None = None  # with manual marks and any late penalty
    open: str = ""  # why there is no final mark
    to_mark: float = 0  # points that wait for a person's mark
    feedback: str = ""
    name: str = ""  # if the gradebook has one


def row_of(
    grade: FinalGrade, result: Result | None, before: Result | None, regraded: bool
) -> StudentRow:
    marks = grade.marks
    if not result or grade.state == "missing":
        gone = [grade.open_reason] if marks.cells and grade.open_reason else []
        row = StudentRow(marks.student, grade.state, None, 0, regraded=True, problems=gone)
        return replace(row, open=grade.open_reason, name=marks.name)
    before = before if before and before.items else None
    old, new = (before or result).by_key, result.by_key
    resubmitted = bool(before and before.submission_digest != result.submission_digest)
    return StudentRow(
        marks.student,
        grade.state,
        result.score,
        sum(item.points for item in result.items),
        regraded,
        before=before.score if before else None,
        moved=[why for key in old | new for why in _moved(old.get(key), new.get(key), resubmitted)],
        changed=result.changed_since(before) if before else [],
        problems=list(grade.problems),
        gaps=result.gaps,
        repairs=result.repairs,
        stale=[mark.id for mark in marks.cells if mark.stale],
        final=grade.score,
        open=grade.open_reason,
        to_mark=sum(mark.points for mark in marks.cells if mark.score is None),
        name=marks.name,
    )


def by_urgency(rows: Sequence[StudentRow]) -> list[StudentRow]:
    def urgency(row: StudentRow) -> tuple[int, int, str]:
        """Missing notebooks and stale marks are as urgent as a missing submission."""
        rank = ORDER.index(row.state)
        lowest = ORDER.index("missing" if row.gaps or row.stale else "graded after repair")
        return min(rank, lowest), rank, row.student

    return sorted(rows, key=urgency)


def _moved(old: Item | None, new: Item | None, resubmitted: bool) -> Iterator[str]:
    if old and new and old.score is new.score is None and old.points != new.points:
        yield f"{new.title}: it is now worth {new.points:g}, not {old.points:g}."
    elif old and new and (old.score, old.points) != (new.score, new.points):
        why = "a new submission" if resubmitted else "its test or the grader's settings changed"
        if old.points != new.points:
            why = f"it is now worth {new.points:g}, not {old.points:g}"
        message = new.message.partition("\n")[0] if new.status != old.status else ""
        scores = f"{format_score(old.score)} -> {format_score(new.score)}"
        yield f"{new.title}: {scores} ({why}). {message}".strip()
    elif new and not old:
        yield f"{new.title}: new, {format_score(new.score)} of {new.points:g}."
    elif old and not new:
        yield f"{old.title}: no longer there; it had {format_score(old.score)}."


def format_score(score: float | None, blank: str = "no mark") -> str:
    return blank if score is None else f"{score:g}"
