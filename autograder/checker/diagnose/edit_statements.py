"""Edits to a single statement: a result that is not kept, or is stored in the wrong way."""

import ast
from collections.abc import Iterator
from typing import Any

from .edit import (
    LIKELY,
    LOOPS,
    POSSIBLE,
    SURE,
    Context,
    Edit,
    Slip,
    attribute,
    call,
    called_name,
    parsed,
    with_two_swapped,
)
from .errors import NO_VALUE_YET
from .student_code import StudentCode, changed, names_read, variables_of

NOT_APPENDED = Slip(
    "assigned_past_the_end",
    SURE,
    0.6,
    "`{0}` can only replace an item that exists. A list grows in another way.",
)
NOT_KEPT = Slip(
    "result_not_kept",
    LIKELY,
    0.65,
    "the result of this line is thrown away. `{0}` gives back a new value and leaves the old "
    "one as it was, so the new one has to be stored.",
)
GIVES_NONE = Slip(
    "in_place_gives_none",
    SURE,
    0.58,
    "`{0}` changes its object in place and gives back None, and this line keeps that None.",
)
EXTRA = Slip(
    "extra_step",
    POSSIBLE,
    0.68,
    "this step spoils the result. Does it do what you meant, and is it needed?",
    is_blind=True,
    takes_away=True,
)
OVERWRITES = Slip(
    "overwrites_the_total",
    LIKELY,
    0.52,
    "this line replaces `{0}` each time, so only the last round counts. It should add to it.",
)
STEP_ALONE = Slip(
    "change_replaces_the_value",
    POSSIBLE,
    0.5,
    "this line replaces `{0}` by the change to it, so the old value is lost.",
)
ADDED_TWICE = Slip(
    "adds_to_old_value",
    LIKELY,
    0.6,
    "`{0}` already returns the new `{1}`, and not a change to it. This line treats it as a change.",
)
NO_RESET = Slip(
    "count_never_reset",
    POSSIBLE,
    0.6,
    "`{0}` only ever grows. Should it start again when `{1}`?",
)
ADDS = Slip("adds_to_old_value", POSSIBLE, 0.65, "this line adds to `{0}`, but should replace it.")
UNPACK_ORDER = Slip(
    "unpacked_out_of_order",
    POSSIBLE,
    0.68,
    "a name here gets another value than the lines below take it for. Check the order of the names "
    "on the left, and which of them you use.",
    reorders_names=True,
)
UNPACK_COUNT = Slip(
    "unpacked_too_many",
    LIKELY,
    0.72,
    "there are more names on the left than there are values to unpack. Which one is extra?",
)
COMPARES = Slip(
    "compares_for_assigns", LIKELY, 0.68, "`==` only compares, so this line stores nothing."
)
NEW_KEY = Slip(
    "key_never_started",
    SURE,
    0.5,
    "`{0}` has no value yet when its key comes up for the first time, so there is nothing to "
    "add to.",
)
SPREADS = Slip(
    "items_added_singly",
    POSSIBLE,
    0.65,
    "`+=` puts each item of the right side into the list by itself, not all of it as one item.",
)

NO_START = Slip(
    "variable_without_a_value",
    LIKELY,
    0.62,
    NO_VALUE_YET,
)
IN_PLACE = ("sort", "reverse", "append", "extend", "insert", "remove", "update", "add", "shuffle")


def statement_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.stmt):
            yield from _of_one(code, node, context)
            yield from _added_twice(node, context)
            yield from _resets(code, node)
    if context.error_is("UnboundLocalError"):
        yield from _starting_values(code, context)


def _starting_values(code: StudentCode, context: Context) -> Iterator[Edit]:
    function = code.function
    for variable in variables_of(function):
        if context.error_says(f"'{variable}'"):
            at = next(
                (n for n in code.nodes if getattr(n, "lineno", 0) == context.crash_line), None
            )
            for value in ("0", "-1", "[]", "''", "False", "True", "None"):
                start = parsed(f"{variable} = {value}", function)
                new = changed(function, body=[start, *function.body])
                yield Edit(NO_START, function, new, (variable,), at)


def _of_one(code: StudentCode, node: Any, context: Context) -> Iterator[Edit]:
    match node:
        case ast.Expr(value=ast.Compare(ast.Name() | ast.Subscript() as left, [ast.Eq()], [right])):
            yield Edit(COMPARES, node, ast.Assign([changed(left, ctx=ast.Store())], right))
        case ast.Expr(value=value) if called_name(value) != "print":
            yield from _kept(node)
            yield Edit(EXTRA, node, [])
        case ast.Assign() | ast.Return() if _is_in_place(node.value):
            yield _gives_none(node)
        case ast.Assign(targets=[ast.Tuple(elts=names) as target]):
            for swapped in with_two_swapped(names):
                yield Edit(UNPACK_ORDER, target, changed(target, elts=swapped))
            for place in (
                range(len(names)) if context.error_says("to unpack", "cannot unpack") else ()
            ):
                rest = names[:place] + names[place + 1 :]
                yield Edit(
                    UNPACK_COUNT, target, changed(target, elts=rest) if rest[1:] else rest[0]
                )
        case ast.Assign(targets=[ast.Subscript() as item], value=value) if context.error_says(
            "list assignment index"
        ):
            adds = ast.Expr(call(attribute(item.value, "append"), value))
            yield Edit(NOT_APPENDED, node, adds, (item,))
        case ast.Assign(targets=[target], value=value):
            is_a_reset = ast.unparse(value) in ("0", "0.0", "[]", "''")
            is_looped = any(isinstance(each, LOOPS) for each in code.ancestors(node))
            if is_looped and not is_a_reset and not _builds_on(target, value):
                yield from _gathered(node, target, value)
            if names_read(value) & names_read(changed(target, ctx=ast.Load())):
                yield Edit(EXTRA, node, [])
        case ast.AugAssign(target=target, value=value):
            if isinstance(target, ast.Subscript) and context.error_is("KeyError"):
                old = call(attribute(target.value, "get"), target.slice, ast.Constant(0))
                new = ast.Assign([target], ast.BinOp(old, node.op, value))
                yield Edit(NEW_KEY, node, new, (target,))
            if isinstance(node.op, ast.Add) and not context.has_arrays:
                yield Edit(SPREADS, node, changed(node, value=ast.List([value], ast.Load())))
            yield Edit(ADDS, node, ast.Assign([target], value), (target,))
            yield Edit(EXTRA, node, [])
        case ast.If(orelse=[]):
            yield Edit(EXTRA, node, [])


def _added_twice(node: ast.stmt, context: Context) -> Iterator[Edit]:
    """`x = x + step(x)`, where `step` is an earlier exercise or a method."""
    match node:
        case ast.AugAssign(
            ast.Name() as target, ast.Add() | ast.Sub(), ast.Call() as step
        ) | ast.Assign([ast.Name() as target], ast.BinOp(ast.Name(), _, ast.Call() as step)) if (
            target.id in names_read(step)
        ):
            if called_name(step) in context.functions or isinstance(step.func, ast.Attribute):
                yield Edit(ADDED_TWICE, node, ast.Assign([target], step), (step.func, target))


def _resets(code: StudentCode, node: ast.stmt) -> Iterator[Edit]:
    """A counter of a run, which the `if` that ends the run leaves as it is."""
    loop = code.parent(node)
    if isinstance(node, ast.If) and isinstance(loop, LOOPS):
        counts = [each.target for each in ast.walk(loop) if isinstance(each, ast.AugAssign)]
        for count in dict.fromkeys(each.id for each in counts if isinstance(each, ast.Name)):
            if not any(count in variables_of(each) for each in node.body):
                new = changed(node, body=[*node.body, parsed(f"{count} = 0", node)])
                yield Edit(NO_RESET, node, new, (count, node.test))


def _gives_none(node: Any) -> Edit:
    step, kept = ast.Expr(node.value), changed(node, value=node.value.func.value)
    return Edit(GIVES_NONE, node, [step, kept], (f".{called_name(node.value)}()",))


def _kept(node: Any) -> Iterator[Edit]:
    """`x.dropna()` or `sorted(x)` as `x = ...`; `x + 1` likewise."""
    value = node.value
    if _is_in_place(value):
        return
    words = f"{called_name(value)}(...)" if called_name(value) else value
    names = [each for each in ast.walk(value) if isinstance(each, ast.Name | ast.Subscript)]
    for each in [each for each in names if each is not getattr(value, "func", None)][:3]:
        yield Edit(NOT_KEPT, node, ast.Assign([changed(each, ctx=ast.Store())], value), (words,))


def _builds_on(target: ast.expr, value: ast.expr) -> bool:
    """As `x = x + 1` and `d[k] = d.get(k, 0) + 1` do, which replace nothing."""
    own = ast.unparse(target)
    lookup = own.replace("[", ".get(", 1).removesuffix("]") + ","
    terms = map(ast.unparse, (value.left, value.right)) if isinstance(value, ast.BinOp) else ()
    return any(each == own or each.startswith(lookup) for each in terms)


def _gathered(node: ast.Assign, target: Any, value: ast.expr) -> Iterator[Edit]:
    yield Edit(OVERWRITES, node, ast.AugAssign(target, ast.Add(), value), (target,))
    if isinstance(target, ast.Name) and target.id in names_read(value):
        yield Edit(STEP_ALONE, node, ast.AugAssign(target, ast.Sub(), value), (target,))
    if isinstance(target, ast.Subscript):
        old = call(attribute(target.value, "get"), target.slice, ast.Constant(0))
        yield Edit(
            OVERWRITES, node, changed(node, value=ast.BinOp(old, ast.Add(), value)), (target,)
        )
    if isinstance(target, ast.Name):
        as_list = ast.List([value], ast.Load())
        yield Edit(OVERWRITES, node, ast.AugAssign(target, ast.Add(), as_list), (target,))


def _is_in_place(value: Any) -> bool:
    if not (isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute)):
        return False
    in_place = any(each.arg == "inplace" for each in value.keywords)
    return in_place or (value.func.attr in IN_PLACE and "np" not in names_read(value.func))
