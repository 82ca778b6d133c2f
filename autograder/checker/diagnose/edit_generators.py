"""The edit for a function that should be a generator."""

import ast
from collections.abc import Iterator

from .edit import LOOPS, POSSIBLE, Context, Edit, Slip
from .student_code import StudentCode

RETURN_FOR_YIELD = Slip(
    "return_for_yield",
    POSSIBLE,
    0.68,
    "`return` ends the function at its first item. A generator hands out an item and goes on.",
)


def generator_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.Return) and isinstance(code.parent(node), LOOPS):
            yield Edit(RETURN_FOR_YIELD, node, ast.Expr(ast.Yield(node.value)))
