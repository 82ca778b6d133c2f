"""Edits to numbers and positions: constants, indices, ranges and slices."""

import ast
import itertools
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
    attribute,
    call,
    called_name,
    item,
    name,
    parsed,
    plus,
)
from .edit_arrays import AXIS, is_an_axis
from .student_code import StudentCode, changed, names_read, parameters_of, variables_of

ONE_OFF = Slip(
    "off_by_one", LIKELY, 0.62, "`{0}` is off by one.", is_blind=True, moves_a_count=True
)
INDEX = replace(ONE_OFF, says="`{0}` is off by one. Positions start at 0.")
FROM_THE_END = Slip(
    "off_by_one",
    LIKELY,
    0.62,
    "`{0}` is off by one. From the end, positions start at -1, not at 0.",
)
RECURSION = Slip(
    "recursion_adds_nothing",
    POSSIBLE,
    0.55,
    "the result of `{0}` is handed back as it is, so the item that it leaves out never counts.",
)
RANGE = Slip(
    "range_off_by_one",
    LIKELY,
    0.62,
    "`{0}` is off by one. Where does it start, and which is the last value that it gives?",
    moves_a_count=True,
)
SLICE = Slip(
    "slice_off_by_one",
    LIKELY,
    0.62,
    "the slice `{0}` is off by one. Which are the first and the last item that it takes?",
    moves_a_count=True,
)
WRONG_SLICE = Slip(
    "wrong_slice", POSSIBLE, 0.55, "`{0}` takes the wrong part. Where should it start and stop?"
)
NO_SLICE = Slip(
    "item_for_a_slice", POSSIBLE, 0.55, "`{0}` takes one item, but several are needed here."
)
NO_STEP = Slip(
    "range_step_missing", POSSIBLE, 0.5, "`{0}` goes up by 1 in each round. How far should it go?"
)
COUNT = Slip(
    "counts_the_wrong_axis",
    LIKELY,
    0.68,
    "`{0}` counts the wrong thing. Do you need the number of rows, or of columns?",
)
CELLS = replace(
    COUNT, says="`{0}` counts every entry: rows times columns. Which of the two do you need?"
)
INDICES = Slip(
    "indices_swapped", LIKELY, 0.6, "the two indices of `{0}` are swapped. The row comes first."
)
CONSTANT = Slip(
    "wrong_constant",
    POSSIBLE,
    0.68,
    "look at the `{0}` in `{1}`: it is the wrong value.",
    is_blind=True,
)
NO_MINUS = Slip("wrong_sign", LIKELY, 0.62, "`{0}` has the wrong sign.", is_blind=True)
POSITION = Slip("wrong_position", LIKELY, 0.68, "`{0}` takes the wrong item.", is_blind=True)
START = Slip(
    "wrong_starting_value",
    POSSIBLE,
    0.68,
    "`{0}` starts from the wrong value. Which one works for every input?",
)
TYPED_IN = Slip(
    "number_typed_in",
    POSSIBLE,
    0.6,
    "the number {0} is typed in, so it fits only one input. Work it out from the arguments.",
    is_one_way=True,
)
FOR_AN_ARGUMENT = Slip(
    "number_typed_in",
    SURE,
    0.55,
    "the number {0} is typed in, and the argument `{1}` is never used. It fits only one input.",
    is_certain=True,
)
SMALLEST_TYPED_IN = 4
SIZED = ("reshape", "zeros", "ones", "empty", "range")  # in which a smaller number is a size too


def number_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        match node:
            case ast.Constant(value=bool() | int() | float()):
                yield from _constant(code, node, context)
            case ast.Call() if called_name(node) == "range":
                yield from _range(node, context)
            case ast.Subscript(slice=ast.UnaryOp(op=ast.USub(), operand=ast.Name()) as back):
                yield Edit(FROM_THE_END, back, plus(back, -1), (node,))
            case ast.Subscript(slice=ast.Name(id=count)) if count in context.numbers:
                yield Edit(
                    NO_SLICE, node, changed(node, slice=ast.Slice(upper=node.slice)), (node,)
                )
            case ast.Return(value=ast.Call() as value) if (
                called_name(value) == code.scope(node).name
            ):
                yield Edit(RECURSION, value, plus(value, 1), (value,))
            case ast.Attribute(attr="size", value=table) if context.has_arrays:
                for axis in (0, 1):
                    yield Edit(CELLS, node, item(attribute(table, "shape"), axis), (node,))
            case ast.Slice():
                yield from _slice(code, node)
            case ast.Name(ctx=ast.Load()) | ast.Call() if _is_a_position(code, node):
                for step in (1, -1):
                    whole = code.parent(node)
                    shown = node if isinstance(whole, ast.stmt) else whole
                    shown = code.parent(whole) if isinstance(whole, ast.FormattedValue) else shown
                    slip = INDEX if isinstance(whole, ast.Subscript) else ONE_OFF
                    yield Edit(slip, node, plus(node, step), (shown,))
        if called_name(node) == "len" and context.has_arrays and node.args:
            yield Edit(COUNT, node, item(attribute(node.args[0], "shape"), 1), (node,))
        elif called_name(node) == "len" and context.has_records and node.args:
            yield Edit(COUNT, node, call("len", item(node.args[0], 0)), (node,))
        yield from _indices_swapped(node)


def _indices_swapped(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Subscript(_, ast.Tuple([one, other]) as both):
            yield Edit(
                INDICES, node, changed(node, slice=changed(both, elts=[other, one])), (node,)
            )
        case ast.Subscript(ast.Subscript(_, ast.Name() as one) as row, ast.Name() as other):
            swapped = changed(node, value=changed(row, slice=other), slice=one)
            yield Edit(INDICES, node, swapped, (node,))


def _constant(code: StudentCode, node: Any, context: Context) -> Iterator[Edit]:
    value, parent = node.value, code.parent(node)
    if called_name(parent) == "range" or isinstance(parent, ast.Slice):
        yield from _typed_in(code, node, context)
        return
    if isinstance(value, bool):
        others: list[Any] = [not value]
    elif isinstance(value, int):
        others = list(dict.fromkeys([value + 1, value - 1, *([-1, 2] if value in (0, 1) else [])]))
        others += [value * 10, value // 10] if value >= 10 else []
    else:
        others = [value * 10, value / 10, 1 - value, round(value, 1)] if value else [1.0]
        others += [value * 100, value / 100] if value else []
    around = code.parent(parent) if isinstance(parent, ast.UnaryOp) else parent
    slip, pieces = CONSTANT, (node, around)
    if isinstance(parent, ast.keyword) and parent.arg == "axis":
        slip, pieces, others = AXIS, (code.parent(parent), node), [1 - abs(value)]
    elif context.has_arrays and is_an_axis(parent, node):
        slip, pieces, others = AXIS, (parent, node), [1 - abs(value)]
    elif isinstance(parent, ast.Subscript):
        slip = COUNT if getattr(parent.value, "attr", "") == "shape" else POSITION
        pieces = (parent, node)
    elif isinstance(parent, ast.Assign) and _sets_it_first(code, parent):
        slip, pieces = START, (parent.targets[0], node)
        for added in (each for each in code.nodes if isinstance(each, ast.AugAssign)):
            if ast.unparse(added.target) == ast.unparse(parent.targets[0]):
                yield Edit(START, node, added.value, pieces)
        tests = (each.test for each in code.nodes if isinstance(each, ast.If))
        is_record = any(ast.unparse(parent.targets[0]) in names_read(each) for each in tests)
        record = replace(START, rank=LIKELY) if is_record else START
        for text in ("float('-inf')", "float('inf')"):
            yield Edit(record, node, parsed(text, node), pieces)
        for parameter in parameters_of(code.scope(node)):
            yield Edit(START, node, item(name(parameter), 0), pieces)
    elif isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Pow) and parent.right is node:
        others = [each for each in others if each != 1]  # that is a power too many
    elif isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add | ast.Sub):
        others = [each for each in others if each != 0]  # that is a term too many
    elif isinstance(parent, ast.AugAssign):
        function = code.scope(node)
        for unused in sorted(set(variables_of(function)) - names_read(function)):
            yield Edit(CONSTANT, node, name(unused), pieces)
    if type(value) is float and value and isinstance(parent, ast.BinOp):
        yield Edit(NO_MINUS, node, ast.Constant(-value), (parent,))
    for other in others:
        yield Edit(slip, node, ast.Constant(other), pieces)
    yield from _typed_in(code, node, context)


def _sets_it_first(code: StudentCode, assignment: ast.Assign) -> bool:
    target = ast.dump(assignment.targets[0])
    others = (each for each in code.nodes if isinstance(each, ast.Assign))
    return assignment is next(each for each in others if ast.dump(each.targets[0]) == target)


def _typed_in(code: StudentCode, node: Any, context: Context) -> Iterator[Edit]:
    function, is_small = code.scope(node), isinstance(node.value, int) and node.value < 2
    example = context.samples[0][0] if function is code.definition and not is_small else []
    for argument, given in zip(parameters_of(function), example, strict=False):
        is_given = argument in context.numbers and given == node.value
        if is_given and argument not in names_read(function):
            yield Edit(FOR_AN_ARGUMENT, node, name(argument), (node, argument))
    is_a_size = any(called_name(each) in SIZED for each in code.ancestors(node))
    if isinstance(node.value, int) and node.value < (2 if is_a_size else SMALLEST_TYPED_IN):
        return
    for place, parameter in enumerate(map(name, parameters_of(function))):
        columns = item(attribute(parameter, "shape"), 1)
        sizes = [call("len", parameter), columns] if isinstance(node.value, int) else []
        if function is code.definition and _is_always_a_column(place, context):
            sizes = sizes[:1]  # its width would only be another way to write 1
        for value in [parameter] if ast.unparse(parameter) in context.numbers else sizes:
            yield Edit(TYPED_IN, node, value, (node,))


def _is_always_a_column(place: int, context: Context) -> bool:
    given = (each for args, _ in context.samples for each in args[place : place + 1])
    return all(getattr(each, "shape", ())[1:] == (1,) for each in given)


def _slice(code: StudentCode, node: ast.Slice) -> Iterator[Edit]:
    whole = next(each for each in code.ancestors(node) if isinstance(each, ast.Subscript))
    for side, step in itertools.product(("lower", "upper"), (1, -1)):
        if bound := getattr(node, side):
            yield Edit(SLICE, node, changed(node, **{side: plus(bound, step)}), (whole,))
    if node.lower and node.upper:  # a length in place of an end
        end = ast.BinOp(node.lower, ast.Add(), node.upper)
        yield Edit(WRONG_SLICE, node, changed(node, upper=end), (whole,))
    elif node.lower or node.upper:
        yield Edit(WRONG_SLICE, node, changed(node, lower=node.upper, upper=node.lower), (whole,))


def _range(node: ast.Call, context: Context) -> Iterator[Edit]:
    args = node.args if len(node.args) != 1 else [ast.Constant(0), *node.args]
    for place in range(min(2, len(args))):
        for step in (1, -1):
            moved = [*args[:place], plus(args[place], step), *args[place + 1 :]]
            yield Edit(RANGE, node, changed(node, args=moved), (node,))
    for first, last in ((1, 1), (-1, -1), (1, -1)) if len(args) > 1 else ():
        shifted = [plus(args[0], first), plus(args[1], last), *args[2:]]
        yield Edit(RANGE, node, changed(node, args=shifted), (node,))
    for size in context.numbers if len(args) == 2 and not context.has_arrays else ():
        yield Edit(NO_STEP, node, changed(node, args=[*args, name(size)]), (node,))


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
