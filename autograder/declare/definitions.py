"""Find the text of a function, lambda or class that a suite defines."""

import ast
import copy
import sys
from types import CodeType, FunctionType
from typing import Any

from autograder.declare.loading import SUITE_FILES, SuiteError, SuiteFile

Definition = ast.FunctionDef | ast.ClassDef | ast.Lambda


def file_of(value: Any) -> SuiteFile | None:
    """None unless it is a function or class of a suite."""
    if isinstance(value, FunctionType):
        return SUITE_FILES.get(value.__code__.co_filename)
    module = sys.modules.get(value.__module__) if isinstance(value, type) else None
    return SUITE_FILES.get(getattr(module, "__file__", None) or "")


def definition_of(value: Any) -> Definition:
    """A copy of its tree, without annotations, whose names may exist only in the suite."""
    if not (file := file_of(value)):
        raise SuiteError(f"{value!r:.60} is not a function or class of this suite. Use a `def`.")
    nodes = (node for node in ast.walk(file.tree) if isinstance(node, Definition))
    found = [node for node in nodes if _defines(node, value)]
    if not found:
        raise SuiteError(f"the text of `{value.__name__}` was not found. Write it as a `def`.")
    definition = copy.deepcopy(found[-1])  # of lambdas in lambdas, the innermost that fits
    for node in ast.walk(definition):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.AnnAssign):
            node.annotation = ast.Name("object")
    return definition


def _defines(node: Definition, value: Any) -> bool:
    if isinstance(value, type):
        methods = (each for each in vars(value).values() if file_of(each))
        lines = (each.__code__.co_firstlineno for each in methods if hasattr(each, "__code__"))
        line = max(lines, default=node.lineno)
        is_around = node.lineno <= line <= (node.end_lineno or 0)
        return isinstance(node, ast.ClassDef) and node.name == value.__name__ and is_around
    code = value.__code__
    if isinstance(node, ast.Lambda):
        return (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno) and _spans(
            node, code
        )
    first = min(each.lineno for each in [node, *node.decorator_list])
    return (node.name, first) == (code.co_name, code.co_firstlineno)


def _spans(node: ast.Lambda, code: CodeType) -> bool:
    """Several lambdas may share a line."""
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    return any(
        ((line, column), (last, last_column)) == (start, end)
        for line, last, column, last_column in code.co_positions()
    )
