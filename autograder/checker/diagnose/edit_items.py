"""Edits to what a `for` loop goes through: items, positions, words, or a list that changes."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .edit import LIKELY, POSSIBLE, SURE, Context, Edit, Slip, attribute, call, called_name, name
from .student_code import StudentCode, changed, names_read, substituted, variables_of

NOT_A_RANGE = Slip(
    "loop_over_a_number",
    SURE,
    0.7,
    "`{0}` is one number, and a `for` loop needs several values. Which should it go through?",
)
ITEMS = Slip(
    "items_for_positions",
    LIKELY,
    0.6,
    "this loop goes through the items of `{0}`, but its variable is used as a position.",
)
POSITIONS = Slip(
    "positions_for_items",
    LIKELY,
    0.6,
    "this loop goes through the positions of `{0}`, but its variable is used as an item.",
)
CHANGING = Slip(
    "changed_while_looping",
    LIKELY,
    0.6,
    "`{0}` is changed while the loop goes through it, so the loop skips items.",
)
POSITION = Slip(
    "positions_for_items",
    POSSIBLE,
    0.6,
    "`{0}` is a position in `{1}`, but here the item at that position is needed.",
)
ITEM = Slip(
    "items_for_positions",
    POSSIBLE,
    0.6,
    "`{0}` is an item of `{1}`, but here its position is needed.",
)
FIRST_EQUAL = Slip(
    "index_finds_the_first",
    LIKELY,
    0.6,
    "`{0}` gives the position of the first equal item, which may not be the one that the loop "
    "has reached.",
)
LETTERS = Slip(
    "letters_for_words", POSSIBLE, 0.5, "this loop goes through the single characters of `{0}`."
)
COPY = Slip(
    "loop_variable_assigned",
    LIKELY,
    0.55,
    "this line changes only the loop's variable `{0}`. The item in `{1}` stays as it was.",
)
COUNTER = "position_in_the_loop"  # a variable that edits add


def item_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for loop in (node for node in code.nodes if isinstance(node, ast.For | ast.comprehension)):
        over = loop.iter
        if context.error_says("not iterable"):
            yield Edit(NOT_A_RANGE, over, call("range", over), (over,))
        if not context.has_arrays and called_name(over) not in ("range", "enumerate", "zip"):
            yield Edit(LETTERS, over, call(attribute(over, "split")), (over,))
        match over:
            case ast.Name():
                yield from _over_items(code, loop, context)
            case ast.Call(args=[*_, ast.Call(args=[items]) as size]) if called_name(size) == "len":
                yield Edit(POSITIONS, over, items, (items,))
                yield from _over_positions(code, loop, items)
        if isinstance(loop, ast.For):
            yield from _with_a_counter(code, loop)


def _over_items(code: StudentCode, loop: Any, context: Context) -> Iterator[Edit]:
    over, own = loop.iter, set(variables_of(loop.target))
    taken = [each for each in ast.walk(loop) if isinstance(each, ast.Subscript)]
    if indexed := [ast.unparse(each.value) for each in taken if names_read(each.slice) & own]:
        is_sure = over.id in indexed and context.error_is("IndexError", "TypeError")
        slip = replace(ITEMS, rank=SURE) if is_sure else ITEMS
        yield Edit(slip, over, call("range", call("len", over)), (over,))
    calls: list[Any] = [each for each in ast.walk(loop) if isinstance(each, ast.Call)]
    changes = (each for each in calls if called_name(each) in ("remove", "pop", "insert", "append"))
    if any(over.id in names_read(each.func) for each in changes):
        yield Edit(CHANGING, over, call("list", over), (over,))


def _over_positions(code: StudentCode, loop: Any, items: ast.expr) -> Iterator[Edit]:
    for use in _uses(loop):
        parent = code.parent(use)
        if isinstance(parent, ast.Subscript) and parent.slice is use:
            if isinstance(parent.ctx, ast.Load) and _is_given_out(code.parent(parent)):
                yield Edit(ITEM, parent, use, (parent, items))
        else:
            yield Edit(POSITION, use, ast.Subscript(items, use, ast.Load()), (use, items))


def _with_a_counter(code: StudentCode, loop: ast.For) -> Iterator[Edit]:
    """Edits that need the position which a loop over items has reached."""
    if called_name(loop.iter) in ("range", "enumerate"):
        return
    counter = ast.Name(COUNTER, ast.Store())
    target, over = ast.Tuple([counter, loop.target], ast.Store()), call("enumerate", loop.iter)

    def edit(slip: Slip, old: Any, new: Any, *pieces: Any) -> Edit:
        body = substituted(loop.body, {id(old): new})
        return Edit(slip, loop, changed(loop, target=target, iter=over, body=body), pieces, old)

    for use in _uses(loop):
        parent = code.parent(use)
        if called_name(parent) == "index" and names_read(parent.func) & names_read(loop.iter):
            yield edit(FIRST_EQUAL, parent, name(COUNTER), parent)
        elif _is_given_out(parent):
            yield edit(ITEM, use, name(COUNTER), use, loop.iter)
    for each in ast.walk(loop):
        is_store = isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
        if is_store and each is not loop.target and ast.dump(each) == ast.dump(loop.target):
            item = ast.Subscript(loop.iter, name(COUNTER), ast.Store())
            yield edit(COPY, each, item, each, loop.iter)


def _uses(loop: Any) -> list[Any]:
    own = variables_of(loop.target)
    names = (each for each in ast.walk(loop) if isinstance(each, ast.Name))
    return [each for each in names if each.id in own and isinstance(each.ctx, ast.Load)]


def _is_given_out(parent: Any) -> bool:
    return isinstance(parent, ast.Return | ast.Assign) or called_name(parent) == "append"
