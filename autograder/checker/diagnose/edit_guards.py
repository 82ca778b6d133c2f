"""Edits for the special cases: the end of a list, and the answer where there is nothing to find."""

import ast
from collections.abc import Iterator
from typing import Any

from .edit import LIKELY, POSSIBLE, Context, Edit, Slip, parsed
from .student_code import StudentCode, changed, names_read, parameters_of

PAST_THE_END = Slip(
    "reads_past_the_end",
    POSSIBLE,
    0.55,
    "`{0}` is read even when `{1}` has passed the end of `{2}`. What should happen then?",
)
SPECIAL = Slip(
    "wrong_special_result",
    LIKELY,
    0.7,
    "`{0}` is not the right result for the inputs that reach this line. What does the exercise "
    "ask for there?",
)
OTHER_DIVISOR = Slip(
    "guards_the_wrong_value",
    LIKELY,
    0.65,
    "`{0}` guards a division, but it does not test what that divides by.",
)
USUAL_RESULTS = ("0", "None", "[]", "''", "-1", "False", "True")


def guard_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        yield from _of_a_division(node) if isinstance(node, ast.If | ast.IfExp) else ()
    if context.has_arrays:
        return
    expected = {repr(right) for _, right in context.samples}
    for node in code.nodes:
        match node:
            case ast.Subscript(slice=ast.Name() | ast.BinOp(), ctx=ast.Load()):
                if context.error_is("IndexError") and node.lineno == context.crash_line:
                    yield from _within_the_list(code, node)
            case ast.Return(value=ast.Constant() | ast.List(elts=[]) | ast.UnaryOp() as value):
                lengths = [f"len({each})" for each in parameters_of(code.scope(node))]
                for other in [*(each for each in USUAL_RESULTS if each in expected), *lengths]:
                    if not isinstance(getattr(value, "value", None), bool):
                        yield Edit(SPECIAL, value, parsed(other, value), (value,))


def _of_a_division(choice: ast.If | ast.IfExp) -> Iterator[Edit]:
    match choice.test:
        case ast.Compare(tested, [_], [ast.Constant(0)]):
            divisions = (n for n in ast.walk(choice) if isinstance(n, ast.BinOp))
            for divisor in (each.right for each in divisions if isinstance(each.op, ast.Div)):
                if names_read(tested) != names_read(divisor):
                    new = changed(choice.test, left=divisor)
                    yield Edit(OTHER_DIVISOR, choice.test, new, (choice.test,))


def _within_the_list(code: StudentCode, node: Any) -> Iterator[Edit]:
    """The test or the statement that holds this item, only for a position that exists."""
    statement = next(each for each in code.ancestors(node) if isinstance(each, ast.stmt))
    guard = parsed(f"{ast.unparse(node.slice)} < len({ast.unparse(node.value)})", node)
    if isinstance(statement, ast.If | ast.While):
        new = changed(statement, test=ast.BoolOp(ast.And(), [guard, statement.test]))
    else:
        new = ast.If(guard, [statement], [])
    yield Edit(PAST_THE_END, statement, new, (node, node.slice, node.value))
