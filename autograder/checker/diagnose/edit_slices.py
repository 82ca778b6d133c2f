"""Edits to the part of an array that a line takes or fills: a slice, or one entry for each row."""

import ast
from collections.abc import Iterator

from .edit import LIKELY, Context, Edit, Slip, called_name, name, parsed
from .flaws import BLANK_ARRAYS
from .student_code import StudentCode, changed, names_read, parameters_of, variables_of

NO_STRIDE = Slip(
    "slices_overlap",
    LIKELY,
    0.6,
    "`{0}` moves on by 1 in each round, but each slice has `{1}` items, so the slices overlap. "
    "Where should each one start?",
)
LENGTH_FOR_END = Slip(
    "length_for_an_end",
    LIKELY,
    0.6,
    "in `{0}`, the number after the colon is where the slice ends, and not how long it is.",
)
WHOLE_REPLACED = Slip(
    "whole_array_replaced",
    LIKELY,
    0.6,
    "this line replaces all of `{0}` in every round, where it should fill in a part of it.",
)
WHOLE_ROWS = Slip(
    "whole_rows_picked",
    LIKELY,
    0.55,
    "`{0}` takes `{1}` as the numbers of rows, and picks whole rows. One entry from each row "
    "needs both its row and its column.",
)


def slice_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        match node:
            case ast.For(target=ast.Name(id=counter)):
                yield from _strides(code, node, counter)
                yield from _filled_in(code, node)
            case ast.Subscript(slice=ast.Slice(ast.Name() as start, ast.Name() as length)):
                end = changed(node.slice, upper=ast.BinOp(start, ast.Add(), length))
                yield Edit(LENGTH_FOR_END, node, changed(node, slice=end), (node,))
            case ast.Subscript(table, ast.Name(id=labels), ast.Load()) if (
                context.has_arrays and labels in parameters_of(code.function)
            ):
                text = f"{ast.unparse(table)}[range(len({labels})), {labels}]"
                yield Edit(WHOLE_ROWS, node, parsed(text, node), (node, labels))


def _strides(code: StudentCode, loop: ast.For, counter: str) -> Iterator[Edit]:
    """`items[i : i + size]`, where `i` goes up by 1."""
    if not (isinstance(loop.iter, ast.Call) and called_name(loop.iter) == "range"):
        return
    ends = (ast.unparse(n.upper) for n in ast.walk(loop) if isinstance(n, ast.Slice) and n.upper)
    sizes = dict.fromkeys(end.removeprefix(f"{counter} + ") for end in ends)
    for size in (each for each in sizes if each in parameters_of(code.function)):
        wholes = (f"len({each})" for each in parameters_of(code.function)[:1])
        for end in (*map(ast.unparse, loop.iter.args[-1:]), *wholes):
            if not loop.iter.args[2:]:
                new = parsed(f"range(0, {end}, {size})", loop.iter)
                yield Edit(NO_STRIDE, loop.iter, new, (loop.iter, size))


def _filled_in(code: StudentCode, loop: ast.For) -> Iterator[Edit]:
    """`result = value` in a loop, where `result` was made as an empty array."""
    made = (node for node in code.scope(loop).body if isinstance(node, ast.Assign))
    blanks = {v for n in made if called_name(n.value) in BLANK_ARRAYS for v in variables_of(n)}
    for each in loop.body:
        match each:
            case ast.Assign([ast.Name(id=array) as target]) if array in blanks - names_read(loop):
                for place in (other for other in variables_of(loop) if other != array):
                    part = ast.Subscript(name(array), name(place), ast.Store())
                    yield Edit(WHOLE_REPLACED, target, part, (array,))
