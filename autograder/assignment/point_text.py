"""Make the points in a lesson's headings, tables and totals follow nbgrader's metadata."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from autograder.assignment.point_sections import IN_BRACKETS, NUMBER, NotebookPoints, prose_lines

OF_NOTEBOOK = re.compile(
    rf"(?i)((?:\bpoints:|\b(?:it|this notebook) is worth)[* ]+)({NUMBER})"
    r"(?= of the assignment| points?\b|[*.,:]|$)(?!\.\d)"
)
OF_ASSIGNMENT = re.compile(
    rf"(?i)(of the assignment's |\bassignment is worth[* ]+(?={NUMBER} points))({NUMBER})"
)
OF_EACH = re.compile(rf"(?<=exercises, of ){NUMBER} (\w+ )?points? each")
OF_NAME = re.compile(rf"`(\w+)` {NUMBER}")
SUM = re.compile(rf"{NUMBER}(?: \+ {NUMBER})*")
NUMBERED = re.compile(r"(?:([A-Za-z]+?)s? )?(\d+(?:, \d+)*)")


def follow_points(notebooks: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Changes the notebooks. Returns each name, with a fault that the author has to fix there."""
    points = {name: NotebookPoints(notebook.cells) for name, notebook in notebooks.items()}
    whole = sum(each.total for each in points.values())
    faults = []
    for name, notebook in notebooks.items():
        own = points[name]
        lines = {number: notebook.cells[number].source.split("\n") for number in own.lessons}
        faults += [(name, fault) for fault in _follow_headings(lines, own)]
        for number, text in lines.items():
            _follow_tables(text, own)
            if number == own.lessons[0] and own.by_cell:
                text = [_with_totals(line, own, whole) for line in text]
            notebook.cells[number].source = "\n".join(text)
    return faults


def _follow_headings(lines: dict[int, list[str]], points: NotebookPoints) -> Iterator[str]:
    shares = 0.0  # of the headings just above, which have no graded cell of their own
    for heading in points.headings:
        if (typed := heading.typed) is None:
            continue
        if (right := points.under(heading)) is None:
            shares += typed
            continue
        if right not in (typed, typed + shares):
            if shares:
                yield (
                    f"cell {heading.cell + 1}: `{heading.text}` and the heading above it share "
                    f"cells worth {right:g} points. Change their numbers to add up to that"
                )
            else:
                new = rf"{right:g} \2{_plural(right)}"
                lines[heading.cell][heading.line] = IN_BRACKETS.sub(new, heading.text)
        shares = 0


def _with_totals(line: str, points: NotebookPoints, whole: float) -> str:
    def of_notebook(found: re.Match[str]) -> str:
        is_whole = float(found[2]) == whole and not line[found.end() :].startswith(" of")
        return found[0] if is_whole else f"{found[1]}{points.total:g}"

    def of_name(found: re.Match[str]) -> str:
        right = points.of_name(found[1])
        return found[0] if right is None else f"`{found[1]}` {right:g}"

    def of_each(found: re.Match[str]) -> str:
        first, *others = set(points.by_cell.values())
        number, words = (points.total, "in all") if others else (first, "each")
        return f"{number:g} {found[1] or ''}point{_plural(number)} {words}"

    if label := re.search(r"(?i)\bpoints:.*?(\.\s|$)", line):
        line = line.replace(label[0], OF_NAME.sub(of_name, label[0]))
    line = OF_NOTEBOOK.sub(of_notebook, line)
    return OF_EACH.sub(of_each, OF_ASSIGNMENT.sub(rf"\g<1>{whole:g}", line))


def _follow_tables(lines: list[str], points: NotebookPoints) -> None:
    for column, rows in _points_tables(lines):
        parts = {place: _row_points(row, column, points) for place, row in rows.items()}
        found = [each for each in parts.values() if each]
        names = [name for each in found for name in each]
        if len(names) > len(set(names)):  # it divides one exercise's points
            continue
        for place, row in rows.items():
            values = list(parts[place].values())
            if found and len(found) == len(rows) - 1 and re.search(r"(?i)\btotal\b", lines[place]):
                values = values or [sum(sum(each.values()) for each in found)]
            if values:
                terms = values if row[column].count("+") == len(values) - 1 else [sum(values)]
                row[column] = SUM.sub(" + ".join(f"{n:g}" for n in terms), row[column], count=1)
                lines[place] = "|".join(row)


def _points_tables(lines: list[str]) -> Iterator[tuple[int, dict[int, list[str]]]]:
    """For each table with a column `Points`: that column, and the rows by their lines."""
    for place, line in prose_lines("\n".join(lines)):
        titles = [title.strip("* ").lower() for title in line.split("|")]
        if len(titles) > 1 and "points" in titles:
            rows = {}
            for below in range(place + 2, len(lines)):
                if len(row := lines[below].split("|")) != len(titles):
                    break
                rows[below] = row
            yield titles.index("points"), rows


def _row_points(row: list[str], column: int, points: NotebookPoints) -> dict[str, float]:
    """A row names its exercises in backticks, or gives their headings' numbers."""
    texts = [text.strip("* ") for place, text in enumerate(row) if place != column and text.strip()]
    named = [text for text in texts if re.fullmatch(r"`\w+`(, `\w+`)*", text)]
    found: dict[str, float | None] = {}
    if named:
        found = {name: points.of_name(name) for name in re.findall(r"\w+", named[0])}
    elif texts and (numbered := NUMBERED.fullmatch(texts[0])):
        starts = (f"{numbered[1] or 'Exercise'} {number}" for number in numbered[2].split(", "))
        found = {start: points.of_heading(start) for start in starts}
    known = {name: value for name, value in found.items() if value is not None}
    return known if len(known) == len(found) else {}


def _plural(number: float) -> str:
    return "" if number == 1 else "s"
