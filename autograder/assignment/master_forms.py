"""Make a `Master` from a notebook as written, as graded and as released."""

import ast
import re

from autograder.checker.source import binds, defined_functions, statements
from autograder.checker.work.master import MARKS_LINE, Cell, Json, Master

__all__ = ["Cell", "Json", "Master", "master_of"]


def master_of(name: str, written: Json, graded: Json, released: Json) -> Master:
    solutions = {
        cell["metadata"].get("nbgrader", {}).get("grade_id"): "".join(cell["source"])
        for cell in written["cells"]
    }
    cells = []
    for cell, theirs in zip(graded["cells"], released["cells"], strict=True):
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id")
        source = "".join(cell["source"])
        solution = solutions.get(grade_id, source) if grade_id else source
        cells.append(_cell(cell, "".join(theirs["source"]), solution))
    return Master(name, tuple(cells), released)


def _cell(graded: Json, released: str, solution: str) -> Cell:
    worked = re.sub(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", "", solution).strip()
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
