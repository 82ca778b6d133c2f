"""What a grading run tells the instructor: who needs them, and whose mark moved and why."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.gradebook.final_grade import FinalGrade
from autograder.result import Item, Result, State

ORDER: list[State] = ["needs a person", "missing", "graded after repair", "graded"]


@dataclass(frozen=True)
class Row:
    student: str
    state: State
    automatic: float | None  # the grader's own marks
    points: float
    regraded: bool
    before: float | None = None
    moved: list[str] = field(default_factory=list)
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
    standing: FinalGrade, result: Result | None, before: Result | None, regraded: bool
) -> Row:
    marks = standing.marks
    if not result or standing.state == "missing":
        gone = [standing.open_reason] if marks.cells else []
        row = Row(marks.student, standing.state, None, 0, regraded=True, problems=gone)
        return replace(row, open=standing.open_reason, name=marks.name)
    before = before if before and before.items else None
    old, new = (before or result).by_key, result.by_key
    resubmitted = bool(before and before.submission_digest != result.submission_digest)
    return Row(
        marks.student,
        standing.state,
        result.score,
        sum(item.points for item in result.items),
        regraded,
        before=before.score if before else None,
        moved=[why for key in old | new for why in _moved(old.get(key), new.get(key), resubmitted)],
        changed=result.changed_since(before) if before else [],
        problems=list(standing.problems),
        gaps=result.gaps,
        repairs=result.repairs,
        stale=[mark.id for mark in marks.cells if mark.stale],
        final=standing.score,
        open=standing.open_reason,
        to_mark=sum(mark.points for mark in marks.cells if mark.score is None),
        name=marks.name,
    )


def by_urgency(rows: Sequence[Row]) -> list[Row]:
    def urgency(row: Row) -> tuple[int, int, str]:
        rank = ORDER.index(row.state)
        return min(rank, 1 if row.gaps or row.stale else 2), rank, row.student

    return sorted(rows, key=urgency)


def print_rows(rows: Sequence[Row], console: Console) -> None:
    table = Table("Student", "State", "Automatic", "Final", "Notes", box=None, pad_edge=False)
    table.columns[0].overflow = table.columns[4].overflow = "fold"
    for row in rows:
        automatic = "" if row.automatic is None else f"{row.automatic:g}/{row.points:g}"
        notes = [*row.problems, *(f"{name}.ipynb was not handed in." for name in row.gaps)]
        if row.stale:
            notes.append(f"Look again at your manual mark for {', '.join(row.stale)}.")
        if row.state == "needs a person" and not row.problems:
            notes.append(row.open)
        notes += row.repairs[:2]
        if len(row.repairs) > 2:
            notes.append("More repairs are in the feedback.")
        waiting = f"{row.to_mark:g} to mark" if row.to_mark and automatic else ""
        who = f"{row.student} {row.name}" if row.name not in ("", row.student) else row.student
        cells = who, row.state, automatic, _number(row.final, waiting), "\n".join(notes)
        table.add_row(*map(_text, cells), style="bold red" if row.state == ORDER[0] else None)
    console.print(table)
    if moved := [row for row in rows if row.moved and {row.before, row.automatic} != {None}]:
        console.print("\nMarks that moved:", style="bold")
        for row in moved:
            head = f"{row.student}: {_number(row.before)} -> {_number(row.automatic)}"
            console.print(_text("\n    ".join([head, *row.moved])), soft_wrap=True)


def print_tally(rows: Sequence[Row], console: Console) -> None:
    counts = [(sum(row.state == state for row in rows), state) for state in ORDER]
    kept = sum(not row.regraded for row in rows)
    closing = ", ".join(f"{count} {state}" for count, state in counts if count)
    console.print(f"\n{closing}. {kept} unchanged since the last run." if kept else f"\n{closing}.")
    if waiting := [row for row in rows if row.open and row.state in ORDER[2:]]:
        first = f"For example, {waiting[0].student}: {waiting[0].open}"
        console.print(_text(f"{len(waiting)} without a final mark yet. {first}"), soft_wrap=True)


def _moved(old: Item | None, new: Item | None, resubmitted: bool) -> Iterator[str]:
    if old and new and old.score is new.score is None and old.points != new.points:
        yield f"{new.title}: it is now worth {new.points:g}, not {old.points:g}."
    elif old and new and (old.score, old.points) != (new.score, new.points):
        why = "a new hand-in" if resubmitted else "its test or the grader's settings changed"
        if old.points != new.points:
            why = f"it is now worth {new.points:g}, not {old.points:g}"
        said = new.message.partition("\n")[0] if new.status != old.status else ""
        yield f"{new.title}: {_number(old.score)} -> {_number(new.score)} ({why}). {said}".strip()
    elif new and not old:
        yield f"{new.title}: new, {_number(new.score)} of {new.points:g}."
    elif old and not new:
        yield f"{old.title}: no longer there; it had {_number(old.score)}."


def _number(score: float | None, blank: str = "no mark") -> str:
    return blank if score is None else f"{score:g}"


def _text(text: str) -> Text:
    """Neither markup nor a terminal's control codes: a file's name is the student's to choose."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text))
