"""Edits that add, drop or move a statement: `return`, indentation, and results not kept."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from .edit import (
    LIKELY,
    POSSIBLE,
    SURE,
    UNLIKELY,
    Context,
    Edit,
    Slip,
    attribute,
    call,
    called_name,
    name,
)
from .student_code import StudentCode, changed, deep_copy, names_read, parameters_of, variables_of

STUB = Slip(
    "leftover_stub", SURE, 0.88, "it still reaches `raise NotImplementedError()`. Delete that line."
)
PRINTS = Slip(
    "printed_not_returned",
    SURE,
    0.62,
    "it prints its result, and returns None. `print` only shows a value; `return` hands it back.",
)
NO_RETURN = Slip(
    "returns_nothing",
    SURE,
    0.62,
    "it returns None. Is the `return` missing?",
)
NO_LAST_RETURN = Slip(
    "no_return_after_loop",
    LIKELY,
    0.7,
    "for some inputs it reaches its end without a `return`, and gives None. What is the answer "
    "when no `return` above is reached?",
)
DEF_INSIDE = Slip(
    "def_inside_itself",
    SURE,
    0.8,
    "it has a second line `def {0}(...)` inside it, so your code never runs. Delete the inner "
    "`def` line, and move the lines under it one step to the left.",
)
EARLY_RETURN = Slip(
    "returns_too_early",
    LIKELY,
    0.55,
    "this `return` is inside the loop, so the function ends before the loop has finished.",
)
TOO_DEEP = Slip(
    "indented_too_far",
    POSSIBLE,
    0.68,
    "this line is indented too far, so it belongs to the `{0}` above it. When should it run?",
)
TOO_SHALLOW = Slip(
    "not_indented",
    POSSIBLE,
    0.68,
    "this line is outside the `{0}` above it. Look at its indentation: when should it run?",
)
RESET = Slip(
    "reset_inside_loop",
    LIKELY,
    0.62,
    "`{0}` starts afresh in every round of the loop, so what it has gathered is lost.",
)
NOT_RESET = Slip(
    "not_reset",
    LIKELY,
    0.55,
    "`{0}` is set only once, before the loop, so each round starts with what the last one left.",
)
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
ORDER = Slip(
    "lines_out_of_order",
    UNLIKELY,
    0.68,
    "this line runs too early. Look at its order with the line after it.",
)
EXTRA = Slip("extra_step", POSSIBLE, 0.68, "this step is not needed, and it changes the result.")
ASSERT = Slip(
    "own_assert_fails", LIKELY, 0.8, "your own `assert` fails, although the result is right."
)
GUARD = Slip(
    "extra_condition",
    POSSIBLE,
    0.7,
    "the lines under this `if` should run every time, not only when `{0}`.",
)
NO_BREAK = Slip(
    "loop_goes_on",
    UNLIKELY,
    0.65,
    "the loop goes on after this match, so a later one replaces it. When should it stop?",
)
STOPS = Slip("loop_stops_early", POSSIBLE, 0.65, "this `break` ends the whole loop too early.")
NO_STEP = Slip(
    "counter_never_moves",
    LIKELY,
    0.6,
    "this loop never ends: `{0}` does not change in every round.",
)
OVERWRITES = Slip(
    "overwrites_the_total",
    LIKELY,
    0.52,
    "this line replaces `{0}` each time, so only the last round counts. It should add to it.",
)
ADDS = Slip("adds_to_old_value", POSSIBLE, 0.65, "this line adds to `{0}`, but should replace it.")
UNPACK_ORDER = Slip(
    "unpacked_out_of_order",
    POSSIBLE,
    0.68,
    "the names on the left are not in the order of the values that they receive.",
)
UNPACK_COUNT = Slip(
    "unpacked_too_many",
    LIKELY,
    0.72,
    "there are more names on the left than there are values to unpack. Which one is extra?",
)
ELIF = Slip(
    "if_for_elif",
    POSSIBLE,
    0.6,
    "this `if` is tested even when the one above it has matched. Should it be its alternative?",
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
LAST_ROUND = Slip(
    "last_round_left_out",
    POSSIBLE,
    0.65,
    "this check runs only inside the loop, so what is gathered at the very end is never looked at.",
)
NOT_COLLECTED = Slip(
    "never_collected",
    LIKELY,
    0.62,
    "`{0}` is worked out in every round, but never added to `{1}`.",
)

IN_PLACE = ("sort", "reverse", "append", "extend", "insert", "remove", "update", "add", "shuffle")
LOOPS = ast.For | ast.While
KEYWORDS = {ast.For: "for", ast.While: "while", ast.If: "if"}


def statement_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.stmt):
            yield from _of_one(code, node, context)
        if isinstance(node, LOOPS):
            yield from _of_a_loop(code, node, context)
        for block in ("body", "orelse"):
            if isinstance(node, ast.stmt) and isinstance(getattr(node, block, None), list):
                yield from _moves(node, block)
    for function in (node for node in code.nodes if isinstance(node, ast.FunctionDef)):
        yield from _returns(function, context)


def _returns(function: ast.FunctionDef, context: Context) -> Iterator[Edit]:
    body = [each for each in function.body if not isinstance(each, ast.Pass | ast.Raise)]
    for inner in body:
        if isinstance(inner, ast.FunctionDef) and inner.name == function.name:
            yield Edit(DEF_INSIDE, function, inner, (function.name,), at=inner)
    if not context.returns_none or not body or isinstance(body[-1], ast.Return):
        return
    last, variables = body[-1], variables_of(function)[::-1]
    values: list[ast.expr] = [name(each) for each in variables[:4] + parameters_of(function)]
    if count := context.result_items:
        recent = (variables + parameters_of(function))[: count + 2]
        orders = itertools.islice(itertools.permutations(recent, count), 30)
        values = [ast.Tuple([name(each) for each in order], ast.Load()) for order in orders]
    has_return = any(isinstance(node, ast.Return) for node in ast.walk(function))
    if has_return:
        values += [call("len", name(each)) for each in parameters_of(function)]
        values += [
            ast.parse(each, mode="eval").body for each in ["False", "True", "0", "-1", "''", "[]"]
        ]
    slip = NO_LAST_RETURN if has_return else NO_RETURN
    for value in values:
        ending = ast.copy_location(ast.Return(value), last)
        yield Edit(slip, function, changed(function, body=[*body, ending]), at=last)


def _of_one(code: StudentCode, node: Any, context: Context) -> Iterator[Edit]:
    match node:
        case ast.Raise() if "NotImplementedError" in names_read(node):
            yield Edit(STUB, node, [])
        case ast.Assert() if context.error_is("AssertionError"):
            yield Edit(ASSERT, node, [])
        case ast.Expr(value=ast.Call(args=args) as printed) if called_name(printed) == "print":
            values = [each for each in args if not isinstance(each, ast.Constant)] or args
            if context.returns_none and values:
                yield from _prints(code, node)
        case ast.Expr(value=ast.Compare(ast.Name() | ast.Subscript() as left, [ast.Eq()], [right])):
            yield Edit(COMPARES, node, ast.Assign([changed(left, ctx=ast.Store())], right))
        case ast.Expr(value=value):
            if context.returns_none:
                yield Edit(NO_RETURN, node, ast.Return(value))
            yield from _kept(node)
            yield Edit(EXTRA, node, [])
        case ast.Return(value=None):
            for each in variables_of(code.scope(node))[::-1][:4]:
                yield Edit(NO_RETURN, node, ast.Return(name(each)))
        case ast.Assign() | ast.Return() if _is_in_place(node.value):
            yield _gives_none(node)
        case ast.Assign(targets=[ast.Tuple(elts=names) as target]):
            for one, other in itertools.combinations(range(len(names)), 2):
                swapped = list(names)
                swapped[one], swapped[other] = names[other], names[one]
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
            if any(isinstance(each, LOOPS) for each in code.ancestors(node)):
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
        case ast.If(test=test, body=body, orelse=[]):
            yield Edit(GUARD, node, body, (test,))
            yield Edit(EXTRA, node, [])
            if any(isinstance(each, LOOPS) for each in code.ancestors(node)):
                yield Edit(NO_BREAK, node, changed(node, body=[*body, ast.Break()]))
        case ast.Break():
            yield Edit(STOPS, node, ast.Continue())


def _prints(code: StudentCode, node: Any) -> Iterator[Edit]:
    """This `print` as a `return`, and all of the function's at once."""

    class Returns(ast.NodeTransformer):
        def visit_Expr(self, each: Any) -> ast.stmt:
            if called_name(each.value) != "print" or not each.value.args:
                return each
            args = each.value.args
            values = [arg for arg in args if not isinstance(arg, ast.Constant)] or args
            value = ast.Tuple(values, ast.Load()) if values[1:] else values[0]
            return ast.copy_location(ast.Return(value), each)

    yield Edit(PRINTS, node, Returns().visit(node))
    function = code.scope(node)
    yield Edit(PRINTS, function, Returns().visit(deep_copy(function)), at=node)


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


def _gathered(node: ast.Assign, target: Any, value: ast.expr) -> Iterator[Edit]:
    yield Edit(OVERWRITES, node, ast.AugAssign(target, ast.Add(), value), (target,))
    if isinstance(target, ast.Subscript):
        old = call(attribute(target.value, "get"), target.slice, ast.Constant(0))
        yield Edit(
            OVERWRITES, node, changed(node, value=ast.BinOp(old, ast.Add(), value)), (target,)
        )
    if isinstance(target, ast.Name):
        as_list = ast.List([value], ast.Load())
        yield Edit(OVERWRITES, node, ast.AugAssign(target, ast.Add(), as_list), (target,))


def _of_a_loop(code: StudentCode, loop: Any, context: Context) -> Iterator[Edit]:
    for place, each in enumerate(loop.body):
        rest = loop.body[:place] + loop.body[place + 1 :]
        if isinstance(each, ast.Assign) and rest:
            own = variables_of(loop)
            if not names_read(each.value).intersection(own):
                yield Edit(RESET, loop, [each, changed(loop, body=rest)], (each.targets[0],), each)
        match each:  # `else: return False` gives up at the first item that does not match
            case ast.If(orelse=[*_, ast.Return() as early]):
                body = [*rest[:place], changed(each, orelse=each.orelse[:-1]), *rest[place:]]
                yield Edit(EARLY_RETURN, loop, [changed(loop, body=body), early], at=early)
            case ast.If(body=[*_, ast.Return() as early], orelse=[_, *_]):
                branch = changed(each, body=each.body[:-1] or [ast.Pass()])
                body = [*rest[:place], branch, *rest[place:]]
                yield Edit(EARLY_RETURN, loop, [changed(loop, body=body), early], at=early)
    if isinstance(loop, ast.While) and context.error_is("EndlessLoop"):
        for counter, step in itertools.product(sorted(names_read(loop.test)), (ast.Add, ast.Sub)):
            moves = ast.AugAssign(ast.Name(counter, ast.Store()), step(), ast.Constant(1))
            yield Edit(NO_STEP, loop, changed(loop, body=[*loop.body, moves]), (counter,))
    for inner in ast.walk(loop):
        if isinstance(inner, ast.If) and code.parent(inner) is not loop:
            yield Edit(LAST_ROUND, loop, [loop, deep_copy(inner)], at=inner)
    function = code.scope(loop)
    uses = [each.id for each in ast.walk(loop) if isinstance(each, ast.Name)]
    for each in function.body:
        match each:
            case ast.Assign(targets=[ast.Name(id=total)], value=ast.Constant() | ast.List()) if (
                total in uses and any(isinstance(inner, LOOPS) for inner in loop.body)
            ):
                yield Edit(NOT_RESET, loop, changed(loop, body=[each, *loop.body]), (total,), each)
            case ast.Assign(targets=[ast.Name(id=empty)], value=ast.List(elts=[])) if (
                empty not in uses
            ):
                for variable in variables_of(loop):
                    adds = ast.Expr(call(f"{empty}.append", name(variable)))
                    body = [*loop.body, adds]
                    yield Edit(NOT_COLLECTED, loop, changed(loop, body=body), (variable, empty))


def _moves(node: Any, field: str) -> Iterator[Edit]:
    """Statements moved out of a block, into one, or past each other."""
    block = getattr(node, field)
    if type(node) in KEYWORDS and len(block) > 1 and (field == "orelse" or not node.orelse):
        last = block[-1]
        slip = (
            EARLY_RETURN if isinstance(last, ast.Return) and isinstance(node, LOOPS) else TOO_DEEP
        )
        shorter = changed(node, **{field: block[:-1]})
        yield Edit(slip, node, [shorter, last], (KEYWORDS[type(node)],), at=last)
    for place, (one, other) in enumerate(itertools.pairwise(block)):
        before, after = block[:place], block[place + 2 :]
        if type(one) in KEYWORDS and not one.orelse and not isinstance(other, ast.Return):
            longer = changed(one, body=[*one.body, other])
            new = changed(node, **{field: [*before, longer, *after]})
            yield Edit(TOO_SHALLOW, node, new, (KEYWORDS[type(one)],), at=other)
        if isinstance(one, ast.If) and isinstance(other, ast.If) and not one.orelse:
            joined = changed(one, orelse=[other])
            yield Edit(ELIF, node, changed(node, **{field: [*before, joined, *after]}), at=other)
            if after and isinstance(after[0], ast.If):
                chain = changed(node, **{field: [*before, *_chained(block[place:])]})
                yield Edit(ELIF, node, chain, at=other)
        if not isinstance(other, ast.Return) and names_read(one) & set(variables_of(other)):
            yield Edit(ORDER, node, changed(node, **{field: [*before, other, one, *after]}), at=one)


def _chained(block: list[Any]) -> list[Any]:
    """With each `if` at its start as the `elif` of the one before."""
    match block:
        case [ast.If(orelse=[]) as first, ast.If(), *_]:
            second, *rest = _chained(block[1:])
            return [changed(first, orelse=[second]), *rest]
    return block


def _is_in_place(value: Any) -> bool:
    if not (isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute)):
        return False
    in_place = any(each.arg == "inplace" for each in value.keywords)
    return in_place or (value.func.attr in IN_PLACE and "np" not in names_read(value.func))
