"""A student who makes a slip once often makes it everywhere. These edits change every place."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from .edit import POSSIBLE, Edit, called_name
from .student_code import StudentCode, substituted


def repeated_edits(code: StudentCode, edits: Sequence[Edit]) -> Iterator[Edit]:
    """For each slip: in all its places, and in all places that look alike."""
    variants: Counter[Any] = Counter()
    groups: dict[Any, list[Edit]] = {}
    for edit in edits:
        if edit.slip.rank > POSSIBLE or edit.slip.needs_a_match or edit.new == []:
            continue
        slip = edit.slip.name, code.scope(edit.old)
        variants[slip, id(edit.old)] += 1
        variant = variants[slip, id(edit.old)]
        groups.setdefault((slip, variant, _looks(code, edit.old)), []).append(edit)
        if edit.slip.rank < POSSIBLE:
            groups.setdefault((slip, variant), []).append(edit)
    for first, *others in {tuple(map(id, group)): group for group in groups.values()}.values():
        if others:
            function, at = code.scope(first.old), first.at or first.old
            new = substituted(function, {id(each.old): each.new for each in (first, *others)})
            yield replace(first, old=function, new=new, at=at, places=len(others) + 1)


def _looks(code: StudentCode, node: Any) -> Any:
    """Such as a position in `caches`, a `>`, a `/` within an index, or the name `x`."""
    parent = code.parent(node)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        path = [node, *code.ancestors(node)]
        return any(
            getattr(outer, "slice", None) is inner or called_name(outer) == "range"
            for inner, outer in pairwise(path)
        )
    if isinstance(parent, ast.Subscript) and parent.slice is node:
        return ast.dump(parent.value)
    if isinstance(node, ast.Name | ast.Constant):
        return ast.dump(node)
    operators = getattr(node, "ops", [getattr(node, "op", node)])
    return type(operators[0])
