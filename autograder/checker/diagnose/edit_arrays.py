"""Edits to the shapes of arrays: transposes, the sides of a product, and axes."""

import ast
from collections.abc import Iterator
from typing import Any

from .edit import (
    LIKELY,
    UNLIKELY,
    Context,
    Edit,
    Slip,
    attribute,
    call,
    called_name,
    name,
    parsed,
    with_keywords,
)
from .student_code import StudentCode, changed

AXIS = Slip("wrong_axis", LIKELY, 0.55, "`{0}` works along the wrong axis. Rows, or columns?")
PRODUCT = Slip(
    "operands_swapped",
    LIKELY,
    0.58,
    "the two sides of `{0}` are the wrong way round. In a matrix product, the order matters.",
    turns_a_product=True,
)
NO_T = Slip(
    "transpose_missing",
    LIKELY,
    0.52,
    "a transpose is missing in `{0}`. Write down each shape: in a product, the inner sizes must "
    "match.",
    turns_a_product=True,
)
EXTRA_T = Slip(
    "extra_transpose",
    LIKELY,
    0.55,
    "`{0}` should not be transposed here. Write down each shape.",
    turns_a_product=True,
)
RESHAPED = Slip(
    "reshape_for_transpose",
    LIKELY,
    0.48,
    "`reshape` deals the entries of `{0}` out again in their old order. It does not turn rows "
    "into columns.",
)
NO_AXIS = Slip(
    "axis_missing",
    LIKELY,
    0.62,
    "`{0}` needs to be told which `axis` to work along.",
)
NO_KEEPDIMS = Slip(
    "dimension_dropped",
    LIKELY,
    0.72,
    "`{0}` drops the axis that it works along, so its result is flat. Look up `keepdims`.",
)
WHOLE_NUMBERS = Slip(
    "integer_array",
    LIKELY,
    0.65,
    "`{0}` holds whole numbers if its source does, so what is stored in it loses its decimals.",
)
OTHER_DATA = Slip(
    "measures_the_wrong_thing",
    UNLIKELY,
    0.55,
    "look at what `{0}` measures: is it the right array, and along the right axis?",
    needs_a_match=True,
)

COPIES = ("copy", "array", "zeros_like", "ones_like", "empty_like", "full_like")
REDUCTIONS = ("sum", "mean", "std", "var", "max", "min", "median", "average")
PRODUCTS = ("dot", "matmul")


def array_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        match node:
            case ast.Attribute(attr="T", value=value):
                yield Edit(EXTRA_T, node, value, (value,))
            case ast.BinOp(op=ast.MatMult()):
                yield from _transposed(node, [node.left, node.right])
            case ast.Call() if called_name(node) in PRODUCTS and len(sides := _factors(node)) == 2:
                yield Edit(PRODUCT, node, call("np.dot", *sides[::-1]), (node,))
                yield from _transposed(node, sides)
            case ast.Call(func=ast.Attribute(attr="reshape", value=value), args=[first, *_]):
                value = first if getattr(value, "id", "") == "np" else value
                yield Edit(RESHAPED, node, attribute(value, "T"), (value,))
            case ast.Assign(targets=[ast.Name() as target], value=value):
                is_copy = called_name(value) in COPIES
                if is_copy and context.has_arrays and f"{target.id}[" in code.text:
                    floats = call(attribute(value, "astype"), name("float"))
                    yield Edit(WHOLE_NUMBERS, value, floats, (target,))
            case ast.Call():
                yield from _axes(node, context)
                yield from _like_another(code, node) if context.has_arrays else ()


def _transposed(product: ast.expr, sides: list[Any]) -> Iterator[Edit]:
    for side in sides:
        if getattr(side, "attr", "") != "T":
            yield Edit(NO_T, side, attribute(side, "T"), (product,))


def _axes(node: ast.Call, context: Context) -> Iterator[Edit]:
    called, given = called_name(node), {each.arg for each in node.keywords}
    if called == "drop" and not given & {"axis", "columns"}:
        yield Edit(NO_AXIS, node, with_keywords(node, axis=1), (node,))
    if called not in REDUCTIONS or not context.has_arrays or isinstance(node.func, ast.Name):
        return
    if "keepdims" not in given:
        for axis in (0, 1) if given == {"axis"} else ():
            if ast.unparse(node.keywords[0].value) == str(1 - axis):
                other = with_keywords(changed(node, keywords=[]), axis=axis, keepdims=True)
                yield Edit(AXIS, node, other, (node,))
        yield Edit(NO_KEEPDIMS, node, with_keywords(node, keepdims=True), (node,))
    for axis in (0, 1) if "axis" not in given else ():
        more = {"axis": axis} if "keepdims" in given else {"axis": axis, "keepdims": True}
        yield Edit(NO_AXIS, node, with_keywords(node, **more), (node,))
        yield Edit(NO_AXIS, node, with_keywords(node, axis=axis), (node,))


def _like_another(code: StudentCode, node: ast.Call) -> Iterator[Edit]:
    """A reduction with the array and the axis of an earlier one."""
    called = called_name(node)
    for other in code.nodes if called in REDUCTIONS else ():
        is_earlier = called_name(other) in REDUCTIONS and other.lineno < node.lineno
        if is_earlier and isinstance(other.func, ast.Attribute):
            new = changed(other, func=changed(other.func, attr=called))
            yield Edit(OTHER_DATA, node, parsed(ast.unparse(new), node), (node,))


def is_an_axis(node: Any, argument: ast.expr) -> bool:
    """Whether a reduction is given this as its axis, without the keyword."""
    if called_name(node) not in REDUCTIONS or not isinstance(node.func, ast.Attribute):
        return False
    place = int(ast.unparse(node.func.value) == "np")
    return node.args[place : place + 1] == [argument]


def _factors(node: Any) -> list[Any]:
    """The two sides of `np.dot(a, b)` or of `a.dot(b)`."""
    owner = getattr(node.func, "value", None)
    return [owner, *node.args] if len(node.args) == 1 and owner else node.args[:2]
