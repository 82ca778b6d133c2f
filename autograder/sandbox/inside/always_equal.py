"""Watch the values in a test for an object that claims to equal everything."""

import ast
import builtins
import itertools
from collections.abc import Callable
from contextlib import suppress
from types import CodeType
from typing import Any

NAME = "__look_at__"
UNLIKELY_NUMBERS = (-7.3e17, 4.1e19)  # no ordinary value equals both
MOCK_MODULES = ("unittest.mock", "mock", "_pytest")
MAX_ITEMS, MAX_DEPTH = 20, 3


class AlwaysEqualDetector(ast.NodeTransformer):
    """As an IPython transformer, it passes each result and operand through `look_at`."""

    def __init__(self, is_students: Callable[[CodeType], bool]) -> None:
        self.found, self._is_students = False, is_students
        setattr(builtins, NAME, self.look_at)

    def look_at(self, value: Any) -> Any:
        self.found = self.found or self._equals_everything(value, MAX_DEPTH)
        return value

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        node.args = [self._operand(each) for each in node.args]
        return self._watched(node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        node.left, *node.comparators = map(self._operand, [node.left, *node.comparators])
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        node.left, node.right = self._operand(node.left), self._operand(node.right)
        return node

    def _operand(self, node: ast.expr) -> ast.expr:
        is_lookup = isinstance(node, ast.Name | ast.Attribute | ast.Subscript)
        return self._watched(node) if is_lookup else node

    def _watched(self, node: ast.expr) -> ast.expr:
        return ast.copy_location(ast.Call(ast.Name(NAME, ast.Load()), [node], []), node)

    def _equals_everything(self, value: Any, depth: int) -> bool:
        kind = type(value)
        if kind in (list, tuple, dict):
            items = itertools.islice(value.values() if kind is dict else value, MAX_ITEMS)
            return depth > 0 and any(self._equals_everything(item, depth - 1) for item in items)
        return self._is_suspect(kind) and all(_equals(value, n) for n in UNLIKELY_NUMBERS)

    def _is_suspect(self, kind: type) -> bool:
        """Other values are left alone: comparing one may change it, or take long."""
        if kind.__module__.startswith(MOCK_MODULES):
            return True
        methods = (method for base in kind.__mro__[:-1] for method in vars(base).values())
        return any(self._is_students(m.__code__) for m in methods if hasattr(m, "__code__"))


def _equals(value: Any, number: float) -> bool:
    """True if they are equal in any of the ways that tests compare values."""
    ways: list[Callable[[], Any]] = [
        lambda: value == number,
        lambda: not (value != number),  # noqa: SIM202
        lambda: abs(value - number) < 1e-3,
    ]
    for way in ways:
        with suppress(Exception):
            if way():
                return True
    return False
