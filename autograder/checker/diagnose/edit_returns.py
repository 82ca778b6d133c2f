"""Edits to how a function ends: a `return` that is missing, printed or never reached."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from .edit import (
    LIKELY,
    SURE,
    Context,
    Edit,
    Slip,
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
ASSERT = Slip(
    "own_assert_fails", LIKELY, 0.8, "your own `assert` fails, although the result is right."
)
LAZY = Slip(
    "lazy_result",
    SURE,
    0.75,
    "`{0}` gives an object that makes its values only on request, and not the values themselves.",
)


def return_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        match node:
            case ast.Raise() if "NotImplementedError" in names_read(node):
                yield Edit(STUB, node, [])
            case ast.Assert() if context.error_is("AssertionError"):
                yield Edit(ASSERT, node, [])
            case ast.Expr(value=value) if context.returns_none:
                if called_name(value) == "print":
                    yield from _prints(code, node)
                else:
                    yield Edit(NO_RETURN, node, ast.Return(value))
            case ast.Return(value=None):
                for each in variables_of(code.scope(node))[::-1][:4]:
                    yield Edit(NO_RETURN, node, ast.Return(name(each)))
            case ast.Return(value=ast.GeneratorExp() | ast.Call() as value):
                if called_name(value) in ("", "map", "filter", "zip", "reversed", "keys", "values"):
                    yield Edit(LAZY, value, call("list", value), (called_name(value) or value,))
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
