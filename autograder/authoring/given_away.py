"""Find a graded value, or the answer to a graded question, in the code that students get."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from autograder.assignment.master_forms import Master
from autograder.assignment.suite import VISIBLE_SEED, Suite
from autograder.checker.key import Key
from autograder.checker.probe import Outcome
from autograder.checker.serialization import deserialize, serialize
from autograder.checker.source import statements
from autograder.checker.variables import judge_by_value

SHORTEST = 14  # characters; a shorter value could be in a case by chance
NEAR = 0.02  # a test may give a number away to its first digits


def in_cells(suite: Suite, master: Master) -> Iterator[tuple[int, str]]:
    """The number of each such cell, from 0, and its fault."""
    for key in _graded_values(suite):
        for number, cell in enumerate(master.cells):
            values = [*_set_beside(key.name, cell.released)] if cell.is_code else []
            if values and all(_is_right(key, each) for each in values):  # not a list of options
                fault = f"students get this cell, and it shows the answer to `{key.name}`"
                yield number, f"{fault}. Delete that line, or move it into the hidden tests."


def in_cases(suite: Suite) -> Iterator[str]:
    """As an argument that a suite took with `solved`, or as a function's expected result."""
    for key in _graded_values(suite):
        secret = json.dumps(key.cases[0].expected[0]["value"])
        if key.question or len(secret) < SHORTEST:
            continue
        for name, exercise in suite.exercises.items():
            cases = [] if suite.is_variable(name) else suite.key(name, None).cases
            if any(secret in json.dumps([c.calls, c.expected, serialize(c.facts)]) for c in cases):
                yield (
                    f"{exercise.place}: students get the visible cases of `{name}`, and one holds "
                    f"the answer to `{key.name}`. Use other data, or move the case to `hidden=`."
                )


def _graded_values(suite: Suite) -> Iterator[Key]:
    for master in suite.assignment.masters:
        for name, points in master.exercises.items():
            if points and suite.is_variable(name):
                yield suite.key(name, VISIBLE_SEED)


def _set_beside(name: str, code: str) -> Iterator[Any]:
    """Each literal that the variable is set to, compared with, or subtracted from."""
    for node in (node for each in statements(code) for node in ast.walk(each.node)):
        match node:
            case ast.Assign(targets=[ast.Name(id=target)], value=value) if target == name:
                sides = [value]
            case ast.Compare(ops=[ast.Eq() | ast.NotEq() | ast.Is()]) if _has(node, name):
                sides = [node.left, *node.comparators]
            case ast.Compare(left=left, ops=[ast.In()], comparators=[listed]) if _has(left, name):
                sides = getattr(listed, "elts", [])
            case ast.Compare(left=ast.Call(args=[ast.BinOp(op=ast.Sub()) as gap])) if _has(
                gap, name
            ):
                sides = [gap.left, gap.right]
            case ast.Call(func=function, args=sides) if _has(node, name):
                if not any(w in ast.unparse(function).lower() for w in ("close", "equal")):
                    continue
                sides = sides[:2]
            case _:
                continue
        for side in sides:
            with suppress(ValueError, TypeError):
                if (value := ast.literal_eval(side)) not in (None, ..., ""):
                    yield value


def _has(node: ast.AST, name: str) -> bool:
    """As a value, and not for its length or its shape."""
    text = ast.unparse(node)
    is_form = any(each in text for each in (f"len({name})", f"{name}.shape", f"{name}.ndim"))
    return not is_form and any(getattr(each, "id", "") == name for each in ast.walk(node))


def _is_right(key: Key, value: Any) -> bool:
    right = key.cases[0].solved[0].value
    if isinstance(value, float) and isinstance(right, float):
        return abs(value - right) <= NEAR * abs(right)
    held = Outcome(deserialize(serialize(value)))
    return judge_by_value(key, held).status == "passed"
