"""Edits to which statements run when: indentation, order, and the branches of an `if`."""

import ast
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .edit import (
    LIKELY,
    LOOPS,
    POSSIBLE,
    SURE,
    UNLIKELY,
    Context,
    Edit,
    Slip,
    parsed,
)
from .student_code import StudentCode, changed, names_read, substituted, variables_of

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
ORDER = Slip(
    "lines_out_of_order",
    UNLIKELY,
    0.68,
    "this line runs too early. Look at its order with the line after it.",
)
LATE_GUARD = Slip(
    "lines_out_of_order", LIKELY, 0.68, "this line runs before the `if` that should protect it."
)
GUARD = Slip(
    "extra_condition",
    POSSIBLE,
    0.7,
    "the lines under this `if` should run every time, not only when `{0}`.",
)
ELIF = Slip(
    "if_for_elif",
    POSSIBLE,
    0.6,
    "this `if` is tested even when the one above it has matched. Should it be its alternative?",
)
NEEDLESS_ELSE = Slip(
    "extra_condition",
    POSSIBLE,
    0.6,
    "the lines under `else` are skipped when `{0}`, but they are needed then too.",
)
ELSE_UNDOES = Slip(
    "extra_else",
    POSSIBLE,
    0.6,
    "this `else` branch spoils the result. Does it do what you meant, and is it needed?",
    takes_away=True,
)
NO_ELSE = Slip(
    "else_missing",
    POSSIBLE,
    0.62,
    "this line runs even when `{0}` was true, and the lines under that `if` have run. Should it?",
)
BRANCHES = Slip(
    "branches_out_of_order",
    POSSIBLE,
    0.62,
    "`{0}` is tested first, and also catches inputs that are meant for a branch below it.",
)
SWAP = Slip(
    "swap_loses_a_value",
    SURE,
    0.55,
    "this line overwrites `{0}` before the next one has read it, so the swap loses a value.",
)
KEYWORDS = {ast.For: "for", ast.While: "while", ast.If: "if"}


def block_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.If):
            yield from _branches(node)
        for block in ("body", "orelse"):
            if isinstance(node, ast.stmt) and isinstance(getattr(node, block, None), list):
                yield from _moves(node, block, context.crash_line)


def _branches(node: ast.If) -> Iterator[Edit]:
    match node.orelse:
        case []:
            yield Edit(GUARD, node, node.body, (node.test,))
        case [ast.If()]:
            yield from _after_the_chain(node)
            for moved in _moved_down(node):
                yield Edit(BRANCHES, node, moved, (node.test,))
        case rest:
            yield Edit(ELSE_UNDOES, node, changed(node, orelse=[]), (node.test,), rest[0])
            yield Edit(
                NEEDLESS_ELSE, node, [changed(node, orelse=[]), *rest], (node.test,), rest[0]
            )


def _after_the_chain(node: ast.If) -> Iterator[Edit]:
    """The last lines of the last `elif` or `else`, as lines for every branch."""
    last: Any = node
    while len(last.orelse) == 1 and isinstance(last.orelse[0], ast.If):
        last = last.orelse[0]
    field, keyword = ("orelse", "else") if last.orelse else ("body", "elif")
    block = getattr(last, field)
    for count in range(1, min(len(block), 4)):
        chain = substituted(node, {id(each): [] for each in block[-count:]})
        yield Edit(TOO_DEEP, node, [chain, *block[-count:]], (keyword,), block[-count])


def _moved_down(node: ast.If) -> Iterator[ast.If]:
    """The chain of `elif`, with its first branch in each later place."""
    match node.orelse:
        case [ast.If() as second]:
            below = changed(node, orelse=second.orelse)
            for rest in (below, *_moved_down(below)):
                yield changed(second, orelse=[rest])


def _moves(node: Any, field: str, crash_line: int) -> Iterator[Edit]:
    """Statements moved out of a block, into one, or past each other."""
    block = getattr(node, field)
    if type(node) in KEYWORDS and len(block) > 1 and (field == "orelse" or not node.orelse):
        last = block[-1]
        slip = (
            EARLY_RETURN if isinstance(last, ast.Return) and isinstance(node, LOOPS) else TOO_DEEP
        )
        shorter = changed(node, **{field: block[:-1]})
        keyword = "else" if field == "orelse" else KEYWORDS[type(node)]
        yield Edit(slip, node, [shorter, last], (keyword,), at=last)
        for count in range(2, min(len(block), 4)):
            moved = [changed(node, **{field: block[:-count]}), *block[-count:]]
            yield Edit(TOO_DEEP, node, moved, (keyword,), block[-count], count)
    for place, (one, other) in enumerate(itertools.pairwise(block)):
        before, after = block[:place], block[place + 2 :]
        if type(one) in KEYWORDS and not one.orelse and not isinstance(other, ast.Return):
            longer = changed(one, body=[*one.body, other])
            new = changed(node, **{field: [*before, longer, *after]})
            yield Edit(TOO_SHALLOW, node, new, (KEYWORDS[type(one)],), at=other)
        is_open = isinstance(one, ast.If) and not one.orelse
        if is_open and not isinstance(other, ast.If | ast.Return):
            new = changed(node, **{field: [*before, changed(one, orelse=[other]), *after]})
            yield Edit(NO_ELSE, node, new, (one.test,), at=other)
        if is_open and isinstance(other, ast.If):
            joined = changed(one, orelse=[other])
            slip = replace(ELIF, is_one_way=_are_independent(one, other))
            yield Edit(slip, node, changed(node, **{field: [*before, joined, *after]}), at=other)
            if after and isinstance(after[0], ast.If):
                chain = changed(node, **{field: [*before, *_chained(block[place:])]})
                yield Edit(ELIF, node, chain, at=other)
            if isinstance(one.body[-1], ast.Return) and not other.orelse:
                new = changed(node, **{field: [*before, other, one, *after]})
                yield Edit(BRANCHES, node, new, (one.test,), at=one)
        if swap := _as_a_swap(one, other):
            new = changed(node, **{field: [*before, swap, *after]})
            yield Edit(SWAP, node, new, (one.targets[0],), at=one)
        is_guard = isinstance(other, ast.If) and isinstance(other.body[-1], ast.Return)
        moved_on = set(variables_of(one)) & names_read(other) & _reads_or_adds_to(one)
        if not isinstance(node, LOOPS):  # or the swap would only drop the first line's work
            moved_on &= {name for each in after for name in names_read(each)}
        if is_guard or moved_on or names_read(one) & set(variables_of(other)):
            slip = replace(ORDER, rank=POSSIBLE) if moved_on else ORDER
            slip = LATE_GUARD if is_guard and one.lineno == crash_line else slip
            yield Edit(slip, node, changed(node, **{field: [*before, other, one, *after]}), at=one)


def _reads_or_adds_to(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.AugAssign):
        return set(variables_of(statement))
    return names_read(statement) if isinstance(statement, ast.Assign) else set()


def _are_independent(one: ast.If, other: ast.If) -> bool:
    """Two that set different variables may both be meant to run, so `elif` only hides a fault."""
    first, second = set(variables_of(one)), set(variables_of(other))
    is_apart = not first & (second | names_read(other))
    return bool(first and second) and is_apart and not other.orelse


def _as_a_swap(one: ast.stmt, other: ast.stmt) -> ast.stmt | None:
    """`a = b`, then `b = a`."""
    left, _, right = ast.unparse(one).partition(" = ")
    is_swap = isinstance(one, ast.Assign) and ast.unparse(other) == f"{right} = {left}"
    return parsed(f"{left}, {right} = {right}, {left}", one) if is_swap else None


def _chained(block: list[Any]) -> list[Any]:
    """With each `if` at its start as the `elif` of the one before."""
    match block:
        case [ast.If(orelse=[]) as first, ast.If(), *_]:
            second, *rest = _chained(block[1:])
            return [changed(first, orelse=[second]), *rest]
    return block
