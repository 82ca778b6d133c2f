"""A student's function, class or cell as a tree, from which edited copies are made."""

import ast
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ..subject import Source
from .code_forms import as_function, cell_as_function, supplied_nodes
from .finding import Line

# Each function has line numbers of its own cell, so the tree keeps them apart by this much.
LINES_APART = 100_000
MAX_NODES = 3000
Replacement = ast.AST | list[ast.stmt]


class StudentCode:
    """Copies share the nodes that they do not change, and every node keeps its first line."""

    def __init__(self, tree: ast.Module, sources: Sequence[Source]) -> None:
        self.tree, self.sources = tree, sources

    @classmethod
    def parse(cls, sources: Sequence[Source]) -> "StudentCode | None":
        """None unless the first source is a `def`, a class or a cell, and all are small enough."""
        body: list[ast.stmt] = []
        try:
            for place, source in enumerate(sources):
                with warnings.catch_warnings(action="ignore"):
                    tree = (
                        cell_as_function(source)
                        if source.is_cell
                        else ast.parse(textwrap.dedent(source.text))
                    )
                body += ast.increment_lineno(tree, place * LINES_APART + source.first_line - 1).body
        except (SyntaxError, ValueError, RecursionError):
            return None
        code = cls(ast.Module(body, []), sources)
        is_function = body and isinstance(body[0], ast.FunctionDef | ast.ClassDef)
        return code if is_function and len(code.nodes) < MAX_NODES else None

    @property
    def definition(self) -> ast.FunctionDef | ast.ClassDef:
        first = self.tree.body[0]
        assert isinstance(first, ast.FunctionDef | ast.ClassDef)
        return first

    @cached_property
    def function(self) -> ast.FunctionDef:
        """A class stands as one function of all its methods' parameters, outside the tree."""
        first = self.definition
        if isinstance(first, ast.FunctionDef):
            return first
        methods = [node for node in first.body if isinstance(node, ast.FunctionDef)]
        parameters = dict.fromkeys(each for method in methods for each in parameters_of(method))
        return as_function(first.name, parameters, first.body)

    @cached_property
    def text(self) -> str:
        """Empty if an edit has made a tree that cannot be written down."""
        try:
            return ast.unparse(self._runnable)
        except (ValueError, RecursionError):
            return ""

    @property
    def _runnable(self) -> ast.Module:
        return ast.Module(self.definition.body, []) if self.sources[0].is_cell else self.tree

    @cached_property
    def nodes(self) -> list[Any]:
        """In reading order, without annotations, docstrings and the supplied lines of a class."""
        supplied = supplied_nodes(self.definition, self.sources[0].blank)
        return [node for node in _walk(self.tree) if id(node) not in supplied]

    @cached_property
    def _parents(self) -> dict[int, Any]:
        nodes = _walk(self.tree) if self.sources[0].blank else self.nodes
        return {id(child): node for node in nodes for child in ast.iter_child_nodes(node)}

    def parent(self, node: ast.AST) -> Any:
        return self._parents.get(id(node))

    def ancestors(self, node: ast.AST) -> Iterator[Any]:
        while node := self.parent(node):
            yield node

    def scope(self, node: ast.AST) -> ast.FunctionDef:
        around = (each for each in self.ancestors(node) if isinstance(each, ast.FunctionDef))
        return next(around, self.function)

    def replaced(self, old: Any, new: Any) -> "StudentCode":
        """A statement may be replaced by a list of them."""
        for each in new if isinstance(new, list) else [new]:
            if not hasattr(each, "lineno"):
                ast.copy_location(each, old)
            ast.fix_missing_locations(each)
        if old is self.function and isinstance(self.definition, ast.ClassDef):
            old, new = self.definition, changed(self.definition, body=new.body)
        while parent := self.parent(old):
            old, new = parent, _with_child(parent, old, new)
        return StudentCode(new, self.sources)

    def has(self, expression: ast.expr, line: int) -> bool:
        on_line = (n for n in self.nodes if isinstance(n, ast.expr) and n.lineno == line)
        return ast.dump(expression) in map(ast.dump, on_line)

    def line(self, number: int) -> Line | None:
        place, in_cell = divmod(number, LINES_APART)
        if not 0 <= place < len(self.sources):
            return None
        source = self.sources[place]
        lines, index = source.text.splitlines(), in_cell - source.first_line
        if not 0 <= index < len(lines):
            return None
        return Line(source.name, in_cell, lines[index].strip()[:120])

    def number_in_cell(self, function: str, line: int) -> int:
        """The tree's number for a line at which the function itself crashed, or 0."""
        names = [source.name for source in self.sources]
        return names.index(function) * LINES_APART + line if function in names else 0

    def number_in_copy(self, line: int) -> int:
        """The tree's number for a line of `text`, or 0."""
        ours, theirs = (
            [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
            for tree in (self._runnable, ast.parse(self.text))
        )
        pairs = zip(ours, theirs, strict=False)
        return next((own.lineno for own, other in pairs if other.lineno == line), 0)


def substituted(node: Any, replacements: dict[int, Any]) -> Any:
    """A copy with several nodes replaced, each given by its id. It shares the rest."""
    if isinstance(node, list):
        items = [substituted(each, replacements) for each in node]
        return [one for each in items for one in (each if isinstance(each, list) else [each])]
    if not isinstance(node, ast.AST) or isinstance(node, ast.expr_context):
        return node
    if id(node) in replacements:
        return substituted(replacements.pop(id(node)), replacements)
    fields = {field: substituted(value, replacements) for field, value in ast.iter_fields(node)}
    is_same = all(value == getattr(node, field) for field, value in fields.items())
    return node if is_same else changed(node, **fields)


def parameters_of(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in (*function.args.posonlyargs, *function.args.args)]


def variables_of(function: ast.AST) -> list[str]:
    """The names that it assigns, in order."""
    names = (n for n in _walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    return list(dict.fromkeys(name.id for name in names))


def names_read(node: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def changed(node: Any, **fields: Any) -> Any:
    twin = ast.AST.__new__(type(node))  # five times as quick as `copy.copy`
    vars(twin).update(vars(node), **fields)
    return twin


def deep_copy(node: Any) -> Any:
    if isinstance(node, list):
        return [deep_copy(each) for each in node]
    if not isinstance(node, ast.AST):
        return node
    return changed(node, **{field: deep_copy(value) for field, value in ast.iter_fields(node)})


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
            is_skipped = field in ("annotation", "returns", "ctx", "op", "ops") or is_docstring
            if isinstance(child, ast.AST) and not is_skipped:
                yield from _walk(child)


def _with_child(parent: ast.AST, old: ast.AST, new: Replacement) -> Any:
    for field, value in ast.iter_fields(parent):
        if value is old:
            return changed(parent, **{field: new})
        if isinstance(value, list) and any(each is old for each in value):
            place = next(index for index, each in enumerate(value) if each is old)
            items = [
                *value[:place],
                *(new if isinstance(new, list) else [new]),
                *value[place + 1 :],
            ]
            if not items and field == "body":
                items = [ast.copy_location(ast.Pass(), old)]
            return changed(parent, **{field: items})
    raise ValueError("the node is not in this tree")
