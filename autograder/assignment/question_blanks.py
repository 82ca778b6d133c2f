"""Release a question as `name = ...`, which can be run, in place of nbgrader's `raise`."""

import ast
import re
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from autograder.assignment.master_forms import grade_id, sources_by_id
from autograder.checker.source import statements
from autograder.checker.work.master import MARKS_LINE

RAISE = re.compile(r"(?m)^raise NotImplementedError\(\)$")


def blank_questions(released: Any, written: Any) -> None:
    """A question's solution only sets an exercise's variable to a literal."""
    solutions = sources_by_id(written)
    exercises = {name for text in solutions.values() for name in MARKS_LINE.findall(text)}
    for cell in released["cells"] if exercises else ():
        if not (grade_id(cell) in solutions and RAISE.search(cell["source"])):
            continue
        match [each.node for each in statements(solutions[grade_id(cell)])]:
            case [ast.Assign([ast.Name(name)], value)] if name in exercises and _is_typed(value):
                cell["source"] = RAISE.sub(f"{name} = ...", cell["source"])
                if "checksum" in cell["metadata"]["nbgrader"]:
                    cell["metadata"]["nbgrader"]["checksum"] = compute_checksum(from_dict(cell))


def _is_typed(value: ast.expr) -> bool:
    return not any(isinstance(node, ast.Name | ast.Lambda) for node in ast.walk(value))
