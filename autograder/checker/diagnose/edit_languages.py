"""Edits for habits from other languages that Python reads in its own way, or not at all."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from .edit import SURE, Context, Edit, Slip, parsed
from .errors import NOT_PYTHON
from .student_code import StudentCode

PLUS_PLUS = Slip(
    "plus_plus",
    SURE,
    0.62,
    "Python has no `++` or `--`. It reads them as two signs, so `{0}` does not change.",
    is_certain=True,
)
SIGN_AFTER = Slip(
    "sign_after_equals",
    SURE,
    0.62,
    "`={0}` is an `=` and then a sign, so this line replaces `{1}` and forgets its old value.",
    is_certain=True,
)
FOREIGN = Slip("not_python", SURE, 0.62, NOT_PYTHON)
TWO_INDICES = Slip(
    "two_indices_on_a_list",
    SURE,
    0.65,
    "`{0}` works only on an array. A list of lists takes one index in each pair of brackets.",
)
# `{0}` is the object, and `{1}` the argument.
METHODS = {
    **dict.fromkeys(("length", "size"), "len({0})"),
    **dict.fromkeys(("add", "push"), "{0}.append({1})"),
    **dict.fromkeys(("contains", "containsKey", "includes", "has_key"), "{1} in {0}"),
    **{"equals": "{0} == {1}", "charAt": "{0}[{1}]", "indexOf": "{0}.index({1})"},
}


def language_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        match node:
            case ast.Expr(ast.UnaryOp(ast.UAdd() | ast.USub() as op, ast.UnaryOp(_, count))):
                sign = "+" if isinstance(op, ast.UAdd) else "-"
                if isinstance(count, ast.Name | ast.Attribute | ast.Subscript):
                    step = parsed(f"{ast.unparse(count)} {sign}= 1", node)
                    yield Edit(PLUS_PLUS, node, step, (count,))
            case ast.Assign([ast.Name() | ast.Attribute() | ast.Subscript()]):
                yield from _sign_after_equals(code, node)
            case ast.Attribute(attr=attr) if attr in METHODS:
                if context.error_says(f"no attribute '{attr}'"):
                    whole = (
                        parent if getattr(parent := code.parent(node), "func", 0) is node else node
                    )
                    pieces = [node.value, *getattr(whole, "args", ()), node.value]
                    new = METHODS[attr].format(*(f"({ast.unparse(each)})" for each in pieces))
                    yield Edit(FOREIGN, whole, parsed(new, whole), (attr,))
            case ast.Subscript(value, ast.Tuple([row, column])) if context.error_says("not tuple"):
                new_item = ast.Subscript(ast.Subscript(value, row, ast.Load()), column, node.ctx)
                yield Edit(TWO_INDICES, node, new_item, (node,))


def _sign_after_equals(code: StudentCode, node: Any) -> Iterator[Edit]:
    """`x =- y`. The spaces tell it from `x = -y`."""
    line = code.line(node.lineno)
    found = re.match(r"[^=]* =([+-]) ", line.text) if line else None
    target, _, value = ast.unparse(node).partition(" = ")
    if found and value.startswith(found[1]):
        new = parsed(f"{target} {found[1]}= {value[1:]}", node)
        yield Edit(SIGN_AFTER, node, new, (found[1], target))
