"""Make a `Master` from a notebook as written, as graded and as released."""

import ast
import re
from collections.abc import Iterable, Sequence

from autograder.checker.source import binds, defined_functions, statements
from autograder.checker.work.master import MARKS_LINE, Cell, Json, Master

__all__ = ["Cell", "Json", "Master"]
USUAL_MARKERS = ("BEGIN SOLUTION", "END SOLUTION", "BEGIN MARK SCHEME", "END MARK SCHEME")


def master_of(
    name: str, written: Json, graded: Json, released: Json, markers: Sequence[str] = USUAL_MARKERS
) -> Master:
    """`markers` are the course's delimiters of a solution and of a mark scheme."""
    solutions, cells = sources_by_id(written), []
    for cell, theirs in zip(graded["cells"], released["cells"], strict=True):
        solution = solutions.get(grade_id(cell), "".join(cell["source"]))
        worked = without_markers(solution, markers)
        cells.append(_cell(cell, "".join(theirs["source"]), solution, worked))
    return Master(name, tuple(cells), released)


def cells_of(masters: Iterable[Master]) -> list[Cell]:
    return [cell for master in masters for cell in master.cells]


def grade_id(cell: Json) -> str:
    return cell["metadata"].get("nbgrader", {}).get("grade_id", "")


def sources_by_id(notebook: Json) -> dict[str, str]:
    """Of the cells that have an nbgrader id."""
    return {grade_id(cell): "".join(cell["source"]) for cell in notebook["cells"] if grade_id(cell)}


def cell_label(index: int, cell_id: str) -> str:
    """For a message, which counts cells from 1."""
    return f"cell {index + 1} (`{cell_id}`)" if cell_id else f"cell {index + 1}"


def without_markers(source: str, markers: Iterable[str]) -> str:
    return re.sub(rf"(?m)^.*(?:{'|'.join(map(re.escape, markers))}).*\n?", "", source).strip()


def _cell(graded: Json, released: str, solution: str, worked: str) -> Cell:
    cell = Cell(graded, released, solution, worked)
    if cell.is_test and "autograder.hidden" in cell.source:
        marked = MARKS_LINE.search(cell.source)
        return Cell(graded, released, solution, worked, exercise=marked[1] if marked else "")
    if not (cell.is_answer and cell.is_code):
        return cell
    given = {ast.dump(statement.node) for statement in statements(released)}
    new = [s for s in statements(solution) if ast.dump(s.node) not in given and not s.imports]
    return Cell(
        graded,
        released,
        solution,
        worked,
        asks_for=frozenset(name for statement in new for name in statement.binds),
        functions=frozenset(defined_functions(solution)),
        defines=frozenset(binds(solution)),
    )
