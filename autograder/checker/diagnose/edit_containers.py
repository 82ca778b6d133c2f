"""Edits to lists and their like: their kind, a missing copy, and an item or a part of it."""

import ast
from collections.abc import Iterator
from contextlib import suppress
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
    parsed,
)
from .edit_names import LIBRARIES
from .edit_returns import LAZY
from .student_code import StudentCode, changed, parameters_of, variables_of

KIND = Slip(
    "wrong_container",
    LIKELY,
    0.6,
    "`{0}` starts as `{1}`, but it is used as another kind of container. Which kind is needed?",
)
NOT_WRAPPED = Slip(
    "item_joined_to_list",
    LIKELY,
    0.62,
    "`+` joins a list to a list, or a tuple to a tuple, but `{0}` is a single item.",
)
SHARED = Slip(
    "same_list_twice",
    POSSIBLE,
    0.55,
    "this line does not copy `{0}`. Both places hold the very same one, so a change shows in both.",
)
CHAINED = replace(
    SHARED,
    rank=SURE,
    credit=0.62,
    says="this line makes a single `{0}` with several names, so whatever one gets, they all hold.",
)
DEFAULT = Slip(
    "default_is_shared",
    SURE,
    0.7,
    "the default value of `{0}` is made only once, so each call finds what the last one left.",
)
KEEPS_STATE = Slip(
    "global_keeps_state",
    LIKELY,
    0.7,
    "`{0}` is made outside the function, so each call finds what the last one left in it.",
    is_plainest=True,
)
UNGATHERED = replace(LAZY, rank=LIKELY, credit=0.62)
SET = Slip("set_has_no_order", LIKELY, 0.45, "`{0}` is a set, and a set keeps no order.")
WHOLE = Slip(
    "whole_for_a_part",
    POSSIBLE,
    0.55,
    "`{0}` has several parts, and here all of it is used. Which part is needed?",
)
PART = Slip(
    "part_for_the_whole", POSSIBLE, 0.5, "`{0}` is just one part of `{1}`, and all of it is needed."
)
EMPTY = ("[]", "()", "{}", "''", "set()")


SPLICED = Slip(
    "spliced_not_appended",
    LIKELY,
    0.7,
    "`+=` adds each part of `{0}` to the list by itself. Here they belong together, as one item.",
)
BY_POSITION = Slip(
    "paired_by_position",
    LIKELY,
    0.6,
    "`{0}` pairs two dictionaries by position, but their keys need not be in the same order. "
    "Look each value up by its key.",
)


def container_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    yield from _shared_defaults(code.function)
    if not code.sources[0].is_cell and code.definition is code.function:
        yield from _shared_globals(code)
    for node in code.nodes:
        match node:
            case ast.Assign(targets=[_, _, *_] as targets, value=ast.List() | ast.Dict() as value):
                apart = [changed(node, targets=[target]) for target in targets]
                yield Edit(CHAINED, node, apart, (value,))
            case ast.Assign(targets=[target], value=ast.Name() as value):
                if _is_changed(code, value) or _is_changed(code, target):
                    yield Edit(SHARED, value, call(attribute(value, "copy")), (value,))
            case ast.AugAssign(ast.Name(id=kept), ast.Add(), ast.Name() as value) if (
                context.has_arrays and f"{kept}.append(" not in code.text and "[]" in code.text
            ):
                yield Edit(SPLICED, value, ast.List([value], ast.Load()), (value,))
            case ast.Call(ast.Name(id="zip"), [_, _]):
                yield from _by_key(node, context)
        if not context.has_arrays:
            yield from _of_plain_values(code, node, context)
        if context.has_records:
            yield from _parts(code, node)


def _by_key(pairs: ast.Call, context: Context) -> Iterator[Edit]:
    if sum(isinstance(each, dict) for each in context.samples[0][0]) > 1:
        views = (ast.unparse(each).partition(".") for each in pairs.args)
        in_order = (f"dict(sorted({owner}.items())){dot}{view}" for owner, dot, view in views)
        with suppress(SyntaxError):  # it is no dictionary, or view of one
            yield Edit(BY_POSITION, pairs, parsed(f"zip({', '.join(in_order)})", pairs), (pairs,))


def _shared_defaults(function: ast.FunctionDef) -> Iterator[Edit]:
    pairs = zip(function.args.args[::-1], function.args.defaults[::-1], strict=False)
    shared = {each.arg: value for each, value in pairs if isinstance(value, ast.List | ast.Dict)}
    fresh = [parsed(f"{each} = {ast.unparse(value)}", function) for each, value in shared.items()]
    if fresh:
        yield Edit(DEFAULT, function, changed(function, body=fresh + function.body), (*shared,))


def _shared_globals(code: StudentCode) -> Iterator[Edit]:
    """A variable of the notebook that the function changes, started afresh in each call."""
    function = code.function
    declared = [node for node in function.body if isinstance(node, ast.Global)]
    rest = [node for node in function.body if node not in declared]
    shared = {name for node in declared for name in node.names}
    own = {*parameters_of(function), *variables_of(function), *LIBRARIES} - shared
    for node in (each for each in code.nodes if isinstance(each, ast.Name)):
        if node.id not in own and (node.id in shared or _is_changed(code, node)):
            own.add(node.id)
            for start in ("[]", "{}", "0", "''", "set()") if code.scope(node) is function else ():
                body = [*declared, parsed(f"{node.id} = {start}", function), *rest]
                yield Edit(KEEPS_STATE, function, changed(function, body=body), (node,), node)


def _of_plain_values(code: StudentCode, node: Any, context: Context) -> Iterator[Edit]:
    match node:
        case ast.Assign(targets=[target], value=value) if ast.unparse(value) in EMPTY:
            for other in (
                EMPTY if context.error_is("TypeError", "AttributeError", "IndexError") else ()
            ):
                yield Edit(KIND, value, parsed(other, value), (target, value))
        case ast.Call(args=[ast.Name() as value]) if called_name(node) == "append":
            if _is_changed(code, value):
                yield Edit(SHARED, value, call(attribute(value, "copy")), (value,))
        case ast.Call(func=ast.Name(id="set"), args=[values]):
            yield Edit(SET, node, call("list", call("dict.fromkeys", values)), (node,))
        case ast.Call(func=ast.Name(id="reversed" | "map" | "filter" | "zip" as function)):
            if not isinstance(code.parent(node), ast.For | ast.comprehension | ast.Return):
                for gather in ("list", "''.join"):
                    yield Edit(UNGATHERED, node, call(gather, node), (function,))
        case ast.BinOp(op=ast.Add(), right=value) | ast.AugAssign(op=ast.Add(), value=value):
            for kind in (ast.List, ast.Tuple) if context.error_is("TypeError") else ():
                yield Edit(NOT_WRAPPED, value, kind([value], ast.Load()), (value,))


def _is_changed(code: StudentCode, variable: ast.expr) -> bool:
    """By one of its methods, or by a store into it."""
    for node in code.nodes:
        match node:
            case (
                ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=owner))))
                | ast.Subscript(value=ast.Name(id=owner), ctx=ast.Store() | ast.Del())
            ) if owner == getattr(variable, "id", ""):
                return True
    return False


def _parts(code: StudentCode, node: Any) -> Iterator[Edit]:
    """Where the items are records, such as a name and a mark."""
    match node:
        case ast.Compare(left=left, comparators=[right]):
            for place in (1, 0):
                both = changed(node, left=item(left, place), comparators=[item(right, place)])
                yield from _part_of(left, place)
                yield from _part_of(right, place)
                yield Edit(WHOLE, node, both, (left,))
        case ast.Call(args=[value]) if called_name(node) == "append":
            yield from (*_part_of(value, 0), *_part_of(value, 1))
        case ast.Return(value=value) | ast.AugAssign(value=value) | ast.ListComp(elt=value):
            yield from (*_part_of(value, 0), *_part_of(value, 1))
        case ast.Subscript(value=whole, slice=ast.Constant(value=int()), ctx=ast.Load()):
            if not isinstance(code.parent(node), ast.Compare | ast.Subscript):
                yield Edit(PART, node, whole, (node, whole))


def _part_of(value: Any, place: int) -> Iterator[Edit]:
    if isinstance(value, ast.Name | ast.Subscript):
        yield Edit(WHOLE, value, item(value, place), (value,))
