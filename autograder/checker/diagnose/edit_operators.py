"""Edits to operators, brackets, numbers and positions."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from .edit import LIKELY, POSSIBLE, Context, Edit, Slip, attribute, call, called_name, name, plus
from .student_code import StudentCode, changed, parameters_of, variables_of

SIGN = Slip("wrong_sign", LIKELY, 0.62, "a plus or minus sign is the wrong way round in `{0}`.")
OPERATOR = Slip(
    "wrong_operator", POSSIBLE, 0.62, "look at the `{0}` in `{1}`: it is the wrong operation."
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
SWAPPED = Slip("operands_swapped", LIKELY, 0.6, "the two sides of `{0}` are the wrong way round.")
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
TERM = Slip("extra_term", POSSIBLE, 0.62, "`{0}` does not belong in `{1}`.")
BOUNDARY = Slip(
    "boundary_comparison",
    LIKELY,
    0.72,
    "look at the comparison `{0}`. What should happen when both sides are equal?",
)
COMPARISON = Slip("wrong_comparison", LIKELY, 0.62, "the comparison `{0}` tests the wrong thing.")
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
NEGATION = Slip("condition_reversed", POSSIBLE, 0.62, "the condition `{0}` is the wrong way round.")
ONE_OFF = Slip("off_by_one", LIKELY, 0.62, "`{0}` is off by one. Python counts from 0.")
RANGE = Slip(
    "range_off_by_one",
    LIKELY,
    0.62,
    "`{0}` is off by one. Where does it start, and which is the last value that it gives?",
)
SLICE = Slip(
    "slice_off_by_one",
    LIKELY,
    0.62,
    "the slice `{0}` is off by one. Which are the first and the last item that it takes?",
)
AXIS = Slip("wrong_axis", LIKELY, 0.55, "`{0}` works along the wrong axis. Rows, or columns?")
COUNT = Slip(
    "counts_the_wrong_axis",
    LIKELY,
    0.68,
    "`{0}` counts the wrong thing. Do you need the number of rows, or of columns?",
)
CONSTANT = Slip(
    "wrong_constant", POSSIBLE, 0.68, "look at the `{0}` in `{1}`: it is the wrong value."
)
POSITION = Slip("wrong_position", LIKELY, 0.68, "`{0}` takes the wrong item.")
START = Slip(
    "wrong_starting_value",
    POSSIBLE,
    0.68,
    "`{0}` starts from the wrong value. Which one works for every input?",
)
TYPED_IN = Slip(
    "number_typed_in",
    POSSIBLE,
    0.65,
    "the number {0} is typed in, so it fits only one input. Work it out from the arguments.",
)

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
    ast.Lt: [ast.Gt, ast.GtE],
    ast.LtE: [ast.GtE, ast.Gt, ast.Eq],
    ast.Gt: [ast.Lt, ast.LtE],
    ast.GtE: [ast.LtE, ast.Lt, ast.Eq],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
SMALLEST_TYPED_IN = 4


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
                yield Edit(LOGIC, node, changed(node, op=other), (node,))
                for value in values:
                    rest = [each for each in values if each is not value]
                    kept = changed(node, values=rest) if rest[1:] else rest[0]
                    yield Edit(TERM, node, kept, (value, node))
            case ast.UnaryOp(op=op, operand=inner):
                yield Edit(SIGN if isinstance(op, ast.USub) else NEGATION, node, inner, (node,))
            case ast.Constant(value=bool() | int() | float()):
                yield from _constant(code, node, context)
            case ast.Call() if called_name(node) == "range":
                yield from _range(node)
            case ast.Slice():
                yield from _slice(code, node)
            case ast.Name(ctx=ast.Load()) | ast.Call() if _is_a_position(code, node):
                for step in (1, -1):
                    whole = code.parent(node)
                    shown = node if isinstance(whole, ast.stmt) else whole
                    shown = code.parent(whole) if isinstance(whole, ast.FormattedValue) else shown
                    yield Edit(ONE_OFF, node, plus(node, step), (shown,))
        if called_name(node) == "len" and context.has_arrays and node.args:
            columns = ast.Subscript(attribute(node.args[0], "shape"), ast.Constant(1), ast.Load())
            yield Edit(COUNT, node, columns, (node,))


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
        yield from _power(node)
    if op is ast.FloorDiv:
        yield Edit(FLOOR, node, using(ast.Div))
    if op is ast.Div:
        yield Edit(FLOAT, node, using(ast.FloorDiv), (node,))
    if op is ast.Mult and context.error_says("float", "integer") and isinstance(node, ast.BinOp):
        whole = Slip(
            FLOAT.name,
            LIKELY,
            FLOAT.credit,
            "`{0}` is a decimal number, but a whole one is needed.",
        )
        yield Edit(whole, node, call("int", node), (node,))
    for other in OTHER_OPERATORS.get(op, []):
        yield Edit(OPERATOR, node, using(other), (SYMBOLS[op], node))
    if not isinstance(node, ast.BinOp):
        return
    left, right = node.left, node.right
    if op in (ast.Sub, ast.Div, ast.MatMult) or (op is ast.Add and not context.has_arrays):
        yield Edit(SWAPPED, node, changed(node, left=right, right=left), (node,))
    if isinstance(left, ast.BinOp):  # (a / b) + c as a / (b + c)
        yield Edit(BRACKETS, node, changed(left, right=changed(node, left=left.right)), (node,))
    if isinstance(right, ast.BinOp):
        yield Edit(BRACKETS, node, changed(right, left=changed(node, right=right.left)), (node,))
    if op in (ast.FloorDiv, ast.Add) and isinstance(code.parent(node), ast.Subscript):
        yield Edit(ONE_OFF, node, plus(node, -1), (code.parent(node),))
    for kept, dropped in (left, right), (right, left):
        is_one = (
            isinstance(dropped, ast.Constant) and dropped.value == 1 and op in (ast.Add, ast.Sub)
        )
        if is_one and dropped is right:
            yield Edit(ONE_OFF, node, kept, (node,))
        else:
            yield Edit(TERM, node, kept, (dropped, node))


def _power(node: Any) -> Iterator[Edit]:
    """`^` binds more loosely than `**`, so the text is changed and read again."""
    texts = [ast.unparse(node)]
    if isinstance(node, ast.BinOp):  # the tree does not say whether the exponent had brackets
        texts.insert(0, f"{ast.unparse(node.left)} ^ ({ast.unparse(node.right)})")
    for text in texts:
        statement: Any = ast.parse(text.replace("^", "**")).body[0]
        for each in ast.walk(statement):
            ast.copy_location(each, node)
        yield Edit(CARET, node, statement if isinstance(node, ast.stmt) else statement.value)


def _comparison(node: ast.Compare, op: type) -> Iterator[Edit]:
    if op in BOUNDARIES:
        yield Edit(BOUNDARY, node, changed(node, ops=[BOUNDARIES[op]()]), (node,))
    for other in OTHER_COMPARISONS.get(op, []):
        yield Edit(COMPARISON, node, changed(node, ops=[other()]), (node,))
    if op in (ast.Is, ast.IsNot):
        yield Edit(IDENTITY, node, changed(node, ops=[ast.Eq() if op is ast.Is else ast.NotEq()]))


def _either(node: ast.BoolOp) -> Iterator[Edit]:
    """`x == "a" or "b"`."""
    first, *rest = node.values
    if isinstance(first, ast.Compare) and all(isinstance(each, ast.Constant) for each in rest):
        tests = [first, *(changed(first, comparators=[each]) for each in rest)]
        yield Edit(EITHER, node, changed(node, values=tests), (node,))


def _constant(code: StudentCode, node: Any, context: Context) -> Iterator[Edit]:
    value, parent = node.value, code.parent(node)
    if called_name(parent) == "range" or isinstance(parent, ast.Slice):
        yield from _typed_in(code, node, context)
        return
    if isinstance(value, bool):
        others: list[Any] = [not value]
    elif isinstance(value, int):
        others = list(dict.fromkeys([value + 1, value - 1, *([-1, 2] if value in (0, 1) else [])]))
    else:
        others = [value * 10, value / 10, 1 - value] if value else [1.0]
    slip, pieces = CONSTANT, (node, parent)
    if isinstance(parent, ast.keyword) and parent.arg == "axis":
        slip, pieces, others = AXIS, (code.parent(parent), node), [1 - abs(value)]
    elif isinstance(parent, ast.Subscript):
        slip = COUNT if getattr(parent.value, "attr", "") == "shape" else POSITION
        pieces = (parent, node)
    elif isinstance(parent, ast.Assign) and parent.value is node:
        slip, pieces = START, (parent.targets[0], node)
        for added in (each for each in code.nodes if isinstance(each, ast.AugAssign)):
            if ast.unparse(added.target) == ast.unparse(parent.targets[0]):
                yield Edit(START, node, added.value, pieces)
        for parameter in parameters_of(code.scope(node)):
            first = ast.Subscript(name(parameter), ast.Constant(0), ast.Load())
            yield Edit(START, node, first, pieces)
    for other in others:
        yield Edit(slip, node, ast.Constant(other), pieces)
    yield from _typed_in(code, node, context)


def _typed_in(code: StudentCode, node: Any, context: Context) -> Iterator[Edit]:
    if isinstance(node.value, int) and node.value < SMALLEST_TYPED_IN:
        return
    for parameter in map(name, parameters_of(code.scope(node))):
        columns = ast.Subscript(attribute(parameter, "shape"), ast.Constant(1), ast.Load())
        sizes = [call("len", parameter), columns] if isinstance(node.value, int) else []
        for value in [parameter] if ast.unparse(parameter) in context.numbers else sizes:
            yield Edit(TYPED_IN, node, value, (node,))


def _slice(code: StudentCode, node: ast.Slice) -> Iterator[Edit]:
    whole = next(each for each in code.ancestors(node) if isinstance(each, ast.Subscript))
    for side, step in itertools.product(("lower", "upper"), (1, -1)):
        if bound := getattr(node, side):
            yield Edit(SLICE, node, changed(node, **{side: plus(bound, step)}), (whole,))


def _range(node: ast.Call) -> Iterator[Edit]:
    args = node.args if len(node.args) != 1 else [ast.Constant(0), *node.args]
    for place in range(min(2, len(args))):
        for step in (1, -1):
            moved = [*args[:place], plus(args[place], step), *args[place + 1 :]]
            yield Edit(RANGE, node, changed(node, args=moved), (node,))
    for step in (1, -1) if len(args) > 1 else ():
        shifted = [plus(args[0], step), plus(args[1], step), *args[2:]]
        yield Edit(RANGE, node, changed(node, args=shifted), (node,))


def _is_a_position(code: StudentCode, node: Any) -> bool:
    """An index, the number in a key such as `f"W{k}"`, a length, or a returned counter."""
    parent = code.parent(node)
    if isinstance(node, ast.Call):
        return called_name(node) == "len" and called_name(parent) != "range"
    if isinstance(parent, ast.Subscript):
        return parent.slice is node
    if isinstance(parent, ast.Tuple) or called_name(parent) == "append":
        loops = (each for each in code.ancestors(node) if isinstance(each, ast.For))
        return any(
            called_name(loop.iter) in ("range", "enumerate")
            and node.id in variables_of(loop.target)[:1]
            for loop in loops
        )
    return (
        isinstance(parent, ast.FormattedValue | ast.Return)
        or called_name(parent) == "str"
        and parent.func is not node
    )
