"""Edits to operators, comparisons and brackets."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .edit import (
    LIKELY,
    POSSIBLE,
    SURE,
    Context,
    Edit,
    Slip,
    call,
    called_name,
    parsed,
    plus,
)
from .edit_numbers import INDEX, ONE_OFF
from .student_code import StudentCode, changed

SIGN = Slip(
    "wrong_sign",
    LIKELY,
    0.62,
    "a plus or minus sign is the wrong way round in `{0}`.",
    is_blind=True,
)
REVERSAL = replace(SIGN, says="the negative step in `{0}` reverses the order.")
OPERATOR = Slip(
    "wrong_operator",
    POSSIBLE,
    0.62,
    "look at the `{0}` in `{1}`: it is the wrong operation.",
    is_blind=True,
)
ENTRYWISE = Slip(
    "entrywise_product",
    LIKELY,
    0.45,
    "`{0}` multiplies entry by entry, and adds nothing up. Which product is needed here?",
)
MATRIX = Slip(
    "matrix_product",
    LIKELY,
    0.55,
    "`{0}` is a matrix product, which adds entries up. Here each entry needs only its own partner.",
)
CARET = Slip("caret_for_power", LIKELY, 0.7, "`^` is not a power in Python.")
FLOOR = Slip("floor_division", LIKELY, 0.72, "`//` rounds down, and throws the remainder away.")
FLOAT = Slip(
    "division_gives_a_float",
    LIKELY,
    0.62,
    "`/` always gives a decimal number, but a whole number is needed for `{0}`.",
)
SWAPPED = Slip(
    "operands_swapped",
    LIKELY,
    0.6,
    "the two sides of `{0}` are the wrong way round.",
    turns_a_product=True,
)
BRACKETS = Slip(
    "brackets",
    POSSIBLE,
    0.62,
    "look at the brackets in `{0}`. Python multiplies and divides before it adds and subtracts.",
)
UNBRACKETED = Slip(
    "comparisons_without_brackets",
    LIKELY,
    0.6,
    "in `{0}`, `&` and `|` act before the comparisons do. Each comparison needs its own brackets.",
)
TERM = Slip(
    "extra_term", POSSIBLE, 0.62, "`{0}` does not belong in `{1}`.", is_blind=True, takes_away=True
)
POWER = replace(TERM, name="extra_power", says="the power in `{0}` does not belong there.")
NO_POWER = Slip(
    "product_for_a_power", POSSIBLE, 0.55, "`{0}` multiplies by e. That is not a power of e."
)
FACTOR = Slip(
    "extra_factor", LIKELY, 0.62, "the factor `{0}` in `{1}` is wrong, or does not belong there."
)
BOUNDARY = Slip(
    "boundary_comparison",
    LIKELY,
    0.72,
    "look at the comparison `{0}`. What should happen when both sides are equal?",
)
COMPARISON = Slip(
    "wrong_comparison",
    LIKELY,
    0.62,
    "the comparison `{0}` does not test what the rest of your code needs.",
    is_blind=True,
)
IDENTITY = Slip(
    "is_for_equals", LIKELY, 0.75, "`is` asks for the very same object, not an equal value."
)
LOGIC = Slip("and_or", LIKELY, 0.55, "look at how `{0}` joins its conditions: both, or either one?")
EITHER = Slip(
    "or_without_comparison",
    LIKELY,
    0.6,
    "`{0}` is always true: each side of `or` needs a comparison of its own.",
)
DISTANCE = Slip(
    "sign_ignored", POSSIBLE, 0.55, "`{0}` can be negative. Does its sign matter here, or its size?"
)
BARE = Slip(
    "or_without_comparison",
    LIKELY,
    0.55,
    "`{0}` is not compared with anything: each side of `and` or `or` needs its own comparison.",
)
AND_ORDER = Slip(
    "conditions_out_of_order",
    LIKELY,
    0.7,
    "Python tests the conditions in `{0}` from the left, so one runs before its guard.",
)
NEGATION = Slip("condition_reversed", POSSIBLE, 0.62, "the condition `{0}` is the wrong way round.")
PERCENT = Slip(
    "percentage",
    LIKELY,
    0.7,
    "the factor 100 in `{0}` makes a percentage. Is that what the exercise asks for?",
)
PART = replace(TERM, says="`{0}` spoils `{1}`. Does it test what you meant, and is it needed?")

SYMBOLS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}
OTHER_OPERATORS: dict[type, list[Any]] = {
    ast.Add: [ast.Mult],
    ast.Sub: [ast.Div],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
}
BOUNDARIES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
OTHER_COMPARISONS: dict[type, list[Any]] = {
    ast.Lt: [ast.Gt, ast.GtE, ast.Eq],
    ast.LtE: [ast.GtE, ast.Gt, ast.Eq],
    ast.Gt: [ast.Lt, ast.LtE, ast.NotEq],
    ast.GtE: [ast.LtE, ast.Lt, ast.Eq],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}


def operator_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        match node:
            case ast.BinOp() | ast.AugAssign():
                yield from _arithmetic(code, node, context)
            case ast.Compare(ops=[one, two], comparators=[ast.BinOp() as both, last]):
                left = ast.Compare(node.left, [one], [both.left])
                right = ast.Compare(both.right, [two], [last])
                yield Edit(UNBRACKETED, node, ast.BinOp(left, both.op, right), (node,))
            case ast.Compare(ops=[op]):
                yield from _comparison(node, type(op))
            case ast.BoolOp(op=op, values=values):
                other = ast.And() if isinstance(op, ast.Or) else ast.Or()
                yield from _either(node)
                if context.crash:
                    yield Edit(AND_ORDER, node, changed(node, values=values[::-1]), (node,))
                yield Edit(LOGIC, node, changed(node, op=other), (node,))
                for value in values[::-1]:
                    rest = [each for each in values if each is not value]
                    kept = changed(node, values=rest) if rest[1:] else rest[0]
                    yield Edit(PART, node, kept, (value, node))
            case ast.If(test=ast.Name() | ast.Call() | ast.Subscript() as test):
                yield Edit(NEGATION, test, ast.UnaryOp(ast.Not(), test), (test,))
            case ast.UnaryOp(op=ast.USub(), operand=inner) if _is_a_step(code, node):
                sliced = next(n for n in code.ancestors(node) if isinstance(n, ast.Subscript))
                yield Edit(REVERSAL, node, inner, (sliced,))
            case ast.UnaryOp(op=op, operand=inner):
                yield Edit(SIGN if isinstance(op, ast.USub) else NEGATION, node, inner, (node,))


def _is_a_step(code: StudentCode, node: ast.AST) -> bool:
    parent = code.parent(node)
    return isinstance(parent, ast.Slice) and parent.step is node


def _arithmetic(code: StudentCode, node: Any, context: Context) -> Iterator[Edit]:
    op = type(node.op)

    def using(other: Any) -> Any:
        return changed(node, op=other())

    if op in (ast.Add, ast.Sub):
        yield Edit(SIGN, node, using(ast.Sub if op is ast.Add else ast.Add), (node,))
    if op is ast.Mult and context.has_arrays:
        yield Edit(ENTRYWISE, node, using(ast.MatMult), (node,))
    if op is ast.MatMult:
        yield Edit(MATRIX, node, using(ast.Mult), (node,))
    if op is ast.BitXor:
        is_sure = context.error_says("bitwise_xor", "for ^")
        yield Edit(replace(CARET, rank=SURE) if is_sure else CARET, node, _power(node))
    if op is ast.FloorDiv:
        yield Edit(FLOOR, node, using(ast.Div))
    if op is ast.Div and called_name(code.parent(node)) not in ("int", "round", "ceil", "floor"):
        yield Edit(FLOAT, node, using(ast.FloorDiv), (node,))
    if op is ast.Mult and context.error_says("float", "integer") and isinstance(node, ast.BinOp):
        whole = replace(FLOAT, says="`{0}` is a decimal number, but a whole one is needed.")
        yield Edit(whole, node, call("int", node), (node,))
    adds_one = op is ast.Add and getattr(getattr(node, "right", None), "value", None) == 1
    for other in [] if adds_one else OTHER_OPERATORS.get(op, []):  # `* 1` only drops the term
        yield Edit(OPERATOR, node, using(other), (SYMBOLS[op], node))
    if not isinstance(node, ast.BinOp):
        return
    left, right = node.left, node.right
    if op in (ast.Sub, ast.Div, ast.MatMult) or (op is ast.Add and not context.has_arrays):
        slip = replace(SWAPPED, is_blind=op is ast.Sub)  # which only flips a sign
        yield Edit(slip, node, changed(node, left=right, right=left), (node,))
    if op is ast.Mult and ast.unparse(left) in ("np.e", "math.e"):
        yield Edit(NO_POWER, node, using(ast.Pow), (node,))
    if op is ast.Sub and isinstance(right, ast.Constant) and isinstance(right.value, float):
        product = ast.BinOp(left, ast.Mult(), ast.UnaryOp(ast.USub(), right))
        yield Edit(OPERATOR, node, product, ("-", node))
    if op is ast.Sub and not context.has_arrays and called_name(code.parent(node)) != "abs":
        yield Edit(DISTANCE, node, call("abs", node), (node,))
    if isinstance(left, ast.BinOp):  # (a / b) + c as a / (b + c)
        yield Edit(BRACKETS, node, changed(left, right=changed(node, left=left.right)), (node,))
    if isinstance(right, ast.BinOp):
        yield Edit(BRACKETS, node, changed(right, left=changed(node, right=right.left)), (node,))
    if op in (ast.FloorDiv, ast.Add) and isinstance(code.parent(node), ast.Subscript):
        yield Edit(INDEX, node, plus(node, -1), (code.parent(node),))
    for kept, dropped in (left, right), (right, left):
        is_one = (
            isinstance(dropped, ast.Constant) and dropped.value == 1 and op in (ast.Add, ast.Sub)
        )
        is_a_formula = context.has_arrays and _is_a_sum_of_products(kept)
        if op is ast.Pow and dropped is right:
            yield Edit(POWER, node, kept, (node,))
        elif is_one and dropped is right and not is_a_formula:
            yield Edit(ONE_OFF, node, kept, (node,))
        elif op is ast.Mult and ast.unparse(dropped) in ("100", "100.0"):
            yield Edit(PERCENT, node, kept, (node,))
        elif op is ast.Mult and type(getattr(dropped, "value", None)) is float:
            yield Edit(FACTOR, node, kept, (dropped, node))
        else:
            yield Edit(TERM, node, kept, (dropped, node))


def _is_a_sum_of_products(node: ast.expr) -> bool:
    is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult)
    return is_product or called_name(node) in ("dot", "matmul", "sum")


def _power(node: Any) -> Any:
    """`^` binds more loosely than `**`, so the text is changed and read again."""
    text = ast.unparse(node)
    if isinstance(node, ast.BinOp) and node.right.end_col_offset != node.end_col_offset:
        text = f"{ast.unparse(node.left)} ^ ({ast.unparse(node.right)})"  # it had these brackets
    return parsed(text.replace("^", "**"), node)


def _comparison(node: ast.Compare, op: type) -> Iterator[Edit]:
    if op in BOUNDARIES:
        yield Edit(BOUNDARY, node, changed(node, ops=[BOUNDARIES[op]()]), (node,))
    for other in OTHER_COMPARISONS.get(op, []):
        yield Edit(COMPARISON, node, changed(node, ops=[other()]), (node,))
    if op in (ast.Is, ast.IsNot):
        yield Edit(IDENTITY, node, changed(node, ops=[ast.Eq() if op is ast.Is else ast.NotEq()]))


def _either(node: ast.BoolOp) -> Iterator[Edit]:
    """`x == "a" or "b"`, and `x > a and b`."""
    first, *rest = node.values
    values = ast.Constant | ast.Name | ast.Subscript
    if isinstance(first, ast.Compare) and all(isinstance(each, values) for each in rest):
        tests = [first, *(changed(first, comparators=[each]) for each in rest)]
        is_always_true = isinstance(node.op, ast.Or) and isinstance(rest[0], ast.Constant)
        slip, piece = (EITHER, node) if is_always_true else (BARE, rest[0])
        yield Edit(slip, node, changed(node, values=tests), (piece,))
