"""Print a grading run's table: who needs the instructor, and whose mark changed and why."""

import re
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.reports.student_row import ORDER, StudentRow, format_score


def print_rows(rows: Sequence[StudentRow], console: Console) -> None:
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
        cells = who, row.state, automatic, format_score(row.final, waiting), "\n".join(notes)
        table.add_row(
            *map(_text, cells), style="bold red" if row.state == "needs a person" else None
        )
    console.print(table)
    moved = [row for row in rows if row.moved and (row.before, row.automatic) != (None, None)]
    if moved:
        console.print("\nMarks that moved:", style="bold")
        for row in moved:
            head = f"{row.student}: {format_score(row.before)} -> {format_score(row.automatic)}"
            console.print(_text("\n    ".join([head, *row.moved])), soft_wrap=True)


def print_tally(assignment: str, rows: Sequence[StudentRow], console: Console) -> None:
    counts = [(sum(row.state == state for row in rows), state) for state in ORDER]
    kept = sum(not row.regraded for row in rows)
    closing = ", ".join(
        f"{count} {state if count == 1 else state.replace('needs', 'need')}"
        for count, state in counts
        if count
    )
    console.print(f"\n{closing}. {kept} unchanged since the last run." if kept else f"\n{closing}.")
    if waiting := [
        row for row in rows if row.open and row.state in ("graded after repair", "graded")
    ]:
        first = f"For example, {waiting[0].student}: {waiting[0].open}"
        console.print(_text(f"{len(waiting)} without a final mark yet. {first}"), soft_wrap=True)
        if any(row.to_mark for row in waiting):
            team = f"To mark one question at a time instead, run `autograder marking {assignment}`."
            console.print(_text(team), soft_wrap=True)


def _text(text: str) -> Text:
    """Allow no markup and no terminal control codes, since students choose their file names."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "?", text))
