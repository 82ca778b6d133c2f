"""What lets a variable's cell, or a class, be diagnosed as a function is."""

import ast
import builtins
import copy
from collections.abc import Iterable, Iterator

from ..source import statements
from ..subject import Source

CHECKER_CALLS = {"check", "explore", "hand_in", "hint", "progress", "use_earlier_work"}
NO_DATA = {*vars(builtins), "math", "np", "numpy", "pandas", "pd", "plt", "random"}


def cell_as_function(source: Source) -> ast.Module:
    """As a function of the notebook's variables that it reads, without calls to the checker."""
    kept = [
        each
        for each in statements(source.text)
        if not isinstance(each.node, ast.Raise) and each.reads.isdisjoint(CHECKER_CALLS)
    ]
    if not kept:
        raise ValueError("the cell has no code")
    body = [copy.deepcopy(each.node) for each in kept]
    nodes = [node for each in body for node in ast.walk(each)]
    called = {getattr(node.func, "id", "") for node in nodes if isinstance(node, ast.Call)}
    read = {name for each in kept for name in each.reads} - called - NO_DATA
    given = read.difference(*(each.binds for each in kept))
    return ast.Module([as_function(source.name, sorted(given), body)], [])


def as_function(name: str, parameters: Iterable[str], body: list[ast.stmt]) -> ast.FunctionDef:
    function = ast.parse(f"def {name}({', '.join(parameters)}): pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    function.body, function.lineno, function.end_lineno = body, body[0].lineno, body[-1].end_lineno
    return function


def supplied_nodes(definition: ast.AST, blank: str) -> set[int]:
    """The ids of the nodes in statements that the blank has too, in the same method."""
    if not blank:
        return set()
    given = {text for each in statements(blank) for text, _ in _method_lines(each.node)}
    lines = (line for text, line in _method_lines(definition) if text in given)
    return {
        id(node) for line in lines if not isinstance(line, ast.Raise) for node in ast.walk(line)
    }


def _method_lines(definition: ast.AST) -> Iterator[tuple[str, ast.stmt]]:
    for method in definition.body if isinstance(definition, ast.ClassDef) else ():
        for line in ast.walk(method):
            if isinstance(line, ast.stmt) and not isinstance(line, ast.FunctionDef):
                yield getattr(method, "name", "") + ast.dump(line), line
