"""Edits to the steps of one expression: their order, and what a library's function gives."""

import ast
from collections.abc import Iterator
from typing import Any

from .edit import LIKELY, POSSIBLE, Context, Edit, Slip, attribute, call, called_name, item, parsed
from .edit_names import LIBRARIES
from .student_code import StudentCode, changed, parameters_of

ORDER = Slip(
    "steps_out_of_order",
    POSSIBLE,
    0.55,
    "`{0}` is done before `{1}`. Here the order of these two steps changes the result.",
    needs_a_match=True,
)
OWN_SUM = Slip(
    "wrong_axis",
    LIKELY,
    0.55,
    "Python's own `sum` adds the rows of `{0}` together. NumPy's can be told an `axis`.",
)
MODE = Slip(
    "mode_is_a_table",
    LIKELY,
    0.6,
    "`mode()` gives a row for each tied value, and not just one value. Pick one row, as "
    "`.iloc[0]` does.",
)
NO_DEFAULT = Slip(
    "get_without_a_default",
    LIKELY,
    0.7,
    "`{0}` gives None for a key that is not there. What should such a key count as?",
)
KEYS = Slip(
    "keys_for_pairs",
    LIKELY,
    0.6,
    "a loop over the dictionary `{0}` gives its keys alone, and not pairs of a key and a value.",
)
NAMES = Slip(
    "unpacked_out_of_order",
    POSSIBLE,
    0.6,
    "the loop's two names `{0}` are the wrong way round. Which value comes first?",
    needs_a_match=True,
)
ONE_ONLY = Slip(
    "always_the_same_item",
    POSSIBLE,
    0.5,
    "`{0}` takes just this one row or item, and the others are left out.",
    needs_a_match=True,
)
BASE = Slip("wrong_base", POSSIBLE, 0.6, "`{0}` is a power of another number than the formula's.")


def step_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        match node:
            case ast.Call(ast.Name(id="sum"), [ast.Name() as rows]) if context.has_arrays:
                yield Edit(OWN_SUM, node, parsed(f"{rows.id}.sum(1, keepdims=True)", node), (rows,))
            case ast.Call(ast.Attribute(attr="mode")):
                if not isinstance(code.parent(node), ast.Attribute | ast.Subscript):
                    yield Edit(MODE, node, item(attribute(node, "iloc"), 0))
            case ast.Call(ast.Attribute(attr="get"), [key]) if context.error_says("NoneType"):
                yield Edit(NO_DEFAULT, node, changed(node, args=[key, ast.Constant(0)]), (node,))
            case ast.Subscript(ast.Name(), ast.Constant(0), ast.Load()) if context.has_arrays:
                loops = (each for each in code.ancestors(node) if isinstance(each, ast.For))
                for counter in (x.target.id for x in loops if isinstance(x.target, ast.Name)):
                    yield Edit(ONE_ONLY, node, changed(node, slice=parsed(counter, node)), (node,))
                if getattr(node.value, "id", "") in parameters_of(code.function):
                    for whole in (node.value, attribute(node.value, "T")):
                        yield Edit(ONE_ONLY, node, whole, (node,))
            case ast.BinOp(ast.Constant(2 | 10), ast.Pow(), power) if context.gives_decimals:
                yield Edit(BASE, node, call("np.exp", power), (node,))
            case ast.For(ast.Tuple([_, _])) | ast.comprehension(ast.Tuple([_, _])):
                yield from _pairs(node, context)
        if not context.crash and (inner := _subject(node)) and (value := _subject(inner)):
            swapped = _applied_to(inner, _applied_to(node, value))
            yield Edit(ORDER, node, swapped, (_words(inner), _words(node)))


def _pairs(loop: Any, context: Context) -> Iterator[Edit]:
    names, over = loop.target, loop.iter
    yield Edit(NAMES, names, changed(names, elts=names.elts[::-1]), (names,))
    if context.error_says("unpack") and isinstance(over, ast.Name):
        yield Edit(KEYS, over, call(attribute(over, "items")), (over,))


def _subject(node: Any) -> Any:
    """What a step works on: a method's object, a function's first argument, or what is sliced."""
    match node:
        case ast.Subscript(value, ast.Slice(), ast.Load()):
            return value
        case ast.Call(ast.Attribute(owner)) if getattr(owner, "id", "") not in LIBRARIES:
            return owner
        case ast.Call(args=[first, *_]) if called_name(node) not in ("print", "range"):
            return first
    return None


def _applied_to(step: Any, value: ast.expr) -> Any:
    if isinstance(step, ast.Subscript):
        return changed(step, value=value)
    if step.args and _subject(step) is step.args[0]:
        return changed(step, args=[value, *step.args[1:]])
    return changed(step, func=changed(step.func, value=value))


def _words(step: Any) -> str:
    return called_name(step) or f"[{ast.unparse(step.slice)}]"
