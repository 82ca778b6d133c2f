"""Edits to loops: what they gather, what they pass on, and when they stop."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from .edit import (
    LIKELY,
    LOOPS,
    POSSIBLE,
    UNLIKELY,
    Context,
    Edit,
    Slip,
    call,
    called_name,
    name,
)
from .edit_blocks import EARLY_RETURN
from .student_code import (
    StudentCode,
    changed,
    deep_copy,
    names_read,
    parameters_of,
    substituted,
    variables_of,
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
REPEATED = Slip(
    "indented_too_far",
    LIKELY,
    0.65,
    "this line is inside the loop over `{0}` and does not use it, so the same step is repeated.",
)
PREFILLED = Slip(
    "list_filled_twice",
    LIKELY,
    0.65,
    "`{0}` starts with items in it, and `append` puts the new ones after those.",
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
LAST_ROUND = Slip(
    "last_round_left_out",
    POSSIBLE,
    0.65,
    "this runs only inside the loop, so what is gathered at the very end is left out.",
)
NOT_COLLECTED = Slip(
    "never_collected",
    LIKELY,
    0.62,
    "`{0}` is worked out in every round, but never added to `{1}`.",
)


FLAG = Slip(
    "flag_overwritten",
    LIKELY,
    0.52,
    "this line sets `{0}` back in a later round, so only the last round decides the result.",
)
PASS = Slip(
    "pass_skips_nothing",
    LIKELY,
    0.6,
    "`pass` does nothing at all, so the lines after this `if` still run in this round.",
)
NO_RESTART = Slip(
    "never_restarted",
    POSSIBLE,
    0.5,
    "`{0}` never starts again when `{1}` is false, so it carries on from where it was.",
)
NOT_TAKEN_OUT = Slip(
    "picks_the_same_again",
    POSSIBLE,
    0.45,
    "nothing takes the chosen item out of `{0}`, so every round chooses the same one.",
)
ONE_PASS = Slip(
    "one_pass_only",
    POSSIBLE,
    0.45,
    "this loop goes through the items only once, and one pass does not put them all in place.",
)
RECORD = Slip(
    "record_never_updated",
    LIKELY,
    0.5,
    "`{0}` keeps its first value, so later items are not compared with the best one so far.",
)
NOT_PASSED_ON = Slip(
    "not_passed_on",
    LIKELY,
    0.55,
    "every round starts from the same `{0}`, and the `{1}` of the round before is never used.",
)


def loop_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, LOOPS):
            yield from _of_its_body(code, node, context)
            yield from _passed_on(code, node)
            yield from _flags(node)
            yield from () if context.has_arrays else _of_sorting(code, node)
        elif isinstance(node, ast.Break):
            yield Edit(STOPS, node, ast.Continue())
        elif isinstance(node, ast.Pass) and _is_in_a_loop(code, node):
            yield Edit(PASS, node, ast.Continue())
    for node in (each for each in code.nodes if isinstance(each, ast.If) and not each.orelse):
        if _is_in_a_loop(code, node):
            yield Edit(NO_BREAK, node, changed(node, body=[*node.body, ast.Break()]))
            yield from _record_kept(node)
            yield from _restarts(code, node)


def _is_in_a_loop(code: StudentCode, node: ast.AST) -> bool:
    return any(isinstance(each, LOOPS) for each in code.ancestors(node))


def _flags(loop: Any) -> Iterator[Edit]:
    """An `if` that sets a variable to True in one branch, and to False in the other."""
    for each in loop.body:
        match each:
            case ast.If(
                body=[ast.Assign(targets=[flag], value=ast.Constant(value=bool())) as one],
                orelse=[ast.Assign(value=ast.Constant(value=bool())) as other],
            ):
                yield from (Edit(FLAG, branch, ast.Pass(), (flag,)) for branch in (one, other))


def _restarts(code: StudentCode, node: ast.If) -> Iterator[Edit]:
    """A run is counted up, and no `else` ends it."""
    counters = variables_of(node)[:1]
    for start in code.scope(node).body:
        if isinstance(start, ast.Assign) and counters and variables_of(start)[-1:] == counters:
            yield Edit(NO_RESTART, node, changed(node, orelse=[start]), (counters[0], node.test))


def _of_sorting(code: StudentCode, loop: Any) -> Iterator[Edit]:
    """Choosing the best item again and again, or swapping neighbours."""
    inside = list(ast.walk(loop))
    stores = [n for n in inside if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)]
    if len(stores) == 2 and not _is_in_a_loop(code, loop):
        repeats = ast.For(ast.Name("_", ast.Store()), call("list", stores[0].value), [loop], [])
        yield Edit(ONE_PASS, loop, repeats)
    calls = [called_name(each) for each in inside]
    is_choosing = {"max", "min"} & {*calls} or any(isinstance(n, LOOPS) for n in loop.body)
    if is_choosing and "append" in calls and not {"remove", "pop"} & {*calls}:
        chosen: Any = inside[calls.index("append")]
        for source in parameters_of(code.scope(loop))[:2]:
            body = [*loop.body, ast.Expr(call(f"{source}.remove", *chosen.args))]
            yield Edit(NOT_TAKEN_OUT, loop, changed(loop, body=body), (source,), chosen)


def _record_kept(node: ast.If) -> Iterator[Edit]:
    """`if count > best:` with no `best = count` under it."""
    match node.test:
        case ast.Compare(left, [ast.Gt() | ast.GtE() | ast.Lt() | ast.LtE()], [right]):
            for record, value in (right, left), (left, right):
                if isinstance(record, ast.Name) and record.id not in variables_of(node):
                    keeps = ast.Assign([changed(record, ctx=ast.Store())], value)
                    yield Edit(RECORD, node, changed(node, body=[*node.body, keeps]), (record,))


def _passed_on(code: StudentCode, loop: Any) -> Iterator[Edit]:
    """`new = step(old)`, where each round needs the `new` of the last. Both become `old`."""
    function, read = code.scope(loop), names_read(loop)
    for each in (node for node in ast.walk(loop) if isinstance(node, ast.Assign)):
        unchanged = names_read(each.value) - set(variables_of(loop))
        olds = [
            old for old in (*parameters_of(function), *variables_of(function)) if old in unchanged
        ]
        for new, old in itertools.product(variables_of(each)[:1], dict.fromkeys(olds)):
            if new not in read:
                uses = (node for node in ast.walk(function) if getattr(node, "id", "") == new)
                merged = substituted(function, {id(node): changed(node, id=old) for node in uses})
                yield Edit(NOT_PASSED_ON, function, merged, (old, new), each)


def _of_its_body(code: StudentCode, loop: Any, context: Context) -> Iterator[Edit]:
    for place, each in enumerate(loop.body):
        rest = loop.body[:place] + loop.body[place + 1 :]
        if isinstance(each, ast.Assign) and rest:
            own = variables_of(loop)
            if not names_read(each.value).intersection(own):
                yield Edit(RESET, loop, [each, changed(loop, body=rest)], (each.targets[0],), each)
        is_a_sum = isinstance(each, ast.AugAssign) and isinstance(loop, ast.For)
        if is_a_sum and rest and not names_read(each) & set(variables_of(loop)):
            yield Edit(REPEATED, loop, [each, changed(loop, body=rest)], (loop.target,), each)
        match each:  # `else: return False` gives up at the first item that does not match
            case ast.If(orelse=[*_, ast.Return() as early]):
                body = [*rest[:place], changed(each, orelse=each.orelse[:-1]), *rest[place:]]
                yield Edit(EARLY_RETURN, loop, [changed(loop, body=body), early], at=early)
            case ast.If(body=[*_, ast.Return() as early], orelse=[_, *_]):
                branch = changed(each, body=each.body[:-1] or [ast.Pass()])
                body = [*rest[:place], branch, *rest[place:]]
                yield Edit(EARLY_RETURN, loop, [changed(loop, body=body), early], at=early)
    if isinstance(loop, ast.While) and context.error_is("EndlessLoop"):
        for counter, sign in itertools.product(sorted(names_read(loop.test)), (ast.Add, ast.Sub)):
            moves = ast.AugAssign(ast.Name(counter, ast.Store()), sign(), ast.Constant(1))
            yield Edit(NO_STEP, loop, changed(loop, body=[*loop.body, moves]), (counter,))
    for inner in ast.walk(loop):
        if isinstance(inner, ast.If) and code.parent(inner) is not loop:
            yield Edit(LAST_ROUND, loop, [loop, deep_copy(inner)], at=inner)
        elif isinstance(inner, ast.If) and not context.has_arrays:
            for step in (each[0] for each in (inner.body, inner.orelse) if each[1:]):
                for rest in map(name, sorted(names_read(step) & set(variables_of(loop)))):
                    finish = ast.If(rest, [deep_copy(step)], [])
                    yield Edit(LAST_ROUND, loop, [loop, ast.copy_location(finish, step)], at=step)
    function = code.scope(loop)
    uses = [each.id for each in ast.walk(loop) if isinstance(each, ast.Name)]
    owners = (
        each.value for each in ast.walk(loop) if isinstance(each, ast.Attribute | ast.Subscript)
    )
    filled = {*variables_of(loop), *(getattr(owner, "id", "") for owner in owners)}
    is_nested = any(isinstance(inner, LOOPS) for inner in loop.body)
    for each in function.body:
        match each:
            case ast.Assign(targets=[ast.Name(id=empty)], value=ast.List(elts=[])) if (
                empty not in filled
            ):
                for variable in variables_of(loop):
                    adds = ast.Expr(call(f"{empty}.append", name(variable)))
                    body = [*loop.body, adds]
                    yield Edit(NOT_COLLECTED, loop, changed(loop, body=body), (variable, empty))
            case ast.Assign(
                [ast.Name(id=full)], ast.BinOp(ast.List()) | ast.List([_]) as start
            ) if f"{full}.append(" in ast.unparse(loop):
                yield Edit(PREFILLED, start, ast.List([], ast.Load()), (full,))
            case ast.Assign(
                targets=[ast.Name(id=total)], value=ast.Constant() | ast.List() | ast.Subscript()
            ) if total in uses and is_nested:
                yield Edit(NOT_RESET, loop, changed(loop, body=[each, *loop.body]), (total,), each)
