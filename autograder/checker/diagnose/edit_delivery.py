"""Edits for a function that returns what it should yield or print."""

import ast
from collections.abc import Iterator

from .edit import LOOPS, POSSIBLE, Context, Edit, Slip, call
from .student_code import StudentCode

RETURN_FOR_YIELD = Slip(
    "return_for_yield",
    POSSIBLE,
    0.68,
    "`return` ends the function at its first item. A generator hands out an item and goes on.",
)
RETURN_FOR_PRINT = Slip(
    "return_for_print",
    POSSIBLE,
    0.75,
    "it returns the text, but the exercise asks you to print it.",
)


def delivery_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.Return) and isinstance(code.parent(node), LOOPS):
            yield Edit(RETURN_FOR_YIELD, node, ast.Expr(ast.Yield(node.value)))
    last = code.function.body[-1]
    gives_numbers = any(isinstance(right, int | float) for _, right in context.samples)
    if isinstance(last, ast.Return) and last.value and not (context.has_arrays or gives_numbers):
        yield Edit(RETURN_FOR_PRINT, last, ast.Expr(call("print", last.value)))
