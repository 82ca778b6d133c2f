"""Which names a piece of notebook code reads and defines."""

import ast
import dis
import itertools
import linecache
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import TypeVar

from IPython.core.inputtransformer2 import TransformerManager

Name = TypeVar("Name")
DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
MAX_PIECES = 50
_DEFINITION = re.compile(r"(?m)^(@.*\n){0,9}((def|class|import|from) |\w+ *=).*(\n([ \t#)].*)?$)*")
_QUOTED_OUT = re.compile(r"(?ms)^('{3}|\"{3}) *$.*?^\1 *$")  # a docstring inside ends the quotes
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]


@dataclass(frozen=True)
class Statement:
    """A top-level statement of a cell."""

    node: ast.stmt
    reads: frozenset[str]
    binds: frozenset[str]

    @property
    def only_defines(self) -> bool:
        """Whether it is an import, a definition, or an assignment that calls nothing."""
        if isinstance(self.node, ast.Assign | ast.AnnAssign):
            calls = any(isinstance(node, ast.Call) for node in ast.walk(self.node))
            return isinstance(self.node.value, ast.Lambda) or not calls
        return isinstance(self.node, DEFINITIONS)

    @property
    def imports(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_placeholder(self) -> bool:
        return isinstance(self.node, ast.Raise) and "NotImplementedError" in self.reads

    @property
    def text(self) -> str:
        """As plain Python, without comments or magics."""
        try:
            return ast.unparse(self.node)
        except RecursionError:  # a very long expression
            return "pass"

    def compiled(self, filename: str) -> CodeType:
        return _compile(self.node, filename)


@lru_cache(maxsize=2048)
def statements(source: str) -> tuple[Statement, ...]:
    """The statements of a cell, magics included. For a broken cell, its valid definitions."""
    source = re.sub(r"\A%%(time|capture)\b.*", "", source)  # these run the cell as it is
    if (whole := _parsed(source)) is not None:
        return whole
    source = _QUOTED_OUT.sub(lambda text: "\n" * text[0].count("\n"), source, MAX_PIECES)
    pieces = itertools.islice(_DEFINITION.finditer(source), MAX_PIECES)
    padded = ("\n" * source.count("\n", 0, piece.start()) + piece[0] for piece in pieces)
    return tuple(statement for piece in padded for statement in _parsed(piece) or ())


def _parsed(source: str) -> tuple[Statement, ...] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            try:
                tree = ast.parse(source)
            except SyntaxError:
                tree = ast.parse(TransformerManager().transform_cell(source))
            return tuple(_statement(node) for node in tree.body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def syntax_tree(source: str) -> ast.Module:
    """A copy of the cell's statements, which the caller may change."""
    return ast.parse("\n".join(each.text for each in statements(source)))


def run_after_an_error(source: str, line: int, own: bool) -> list[int]:
    """The numbers of the statements that still count in a cell that stopped at this line.

    Those are its definitions and a student's assignments or, below a leftover `raise`, all.
    """
    every = statements(source)
    is_leftover = own and any(each.node.lineno == line and each.is_placeholder for each in every)
    return [
        number
        for number, each in enumerate(every)
        if each.node.lineno > line
        if is_leftover or each.only_defines or (own and each.binds)
    ]


def defined_functions(source: str) -> set[str]:
    kinds = ast.FunctionDef | ast.ClassDef
    return {s.node.name for s in statements(source) if isinstance(s.node, kinds)}


def traceable(source: str) -> str:
    """A file name under which tracebacks find the lines of this cell."""
    filename = f"<cell {hash(source):x}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    return filename


def binds(source: str) -> set[str]:
    return {name for statement in statements(source) for name in statement.binds}


def last_to_bind(name: str, cells: Sequence[str]) -> str:
    """The last of the cells that gives the name a value, or nothing."""
    return next((cell for cell in reversed(cells) if name in cell and name in binds(cell)), "")


def reads(source: str) -> set[str]:
    return {name for statement in statements(source) for name in statement.reads}


@lru_cache(maxsize=512)
def global_reads(code: CodeType) -> frozenset[str]:
    return frozenset(
        name for part in nested_code(code) for name in names_in(part, "LOAD_GLOBAL", "LOAD_NAME")
    )


def names_in(code: CodeType, *instructions: str) -> Iterator[str]:
    """The names that these instructions take. `dis.get_instructions` is ten times as slow."""
    wanted, data, high = {dis.opmap[each] for each in instructions}, code.co_code, 0
    for opcode, low in zip(data[::2], data[1::2], strict=True):
        if opcode in wanted:  # the lowest bit of a `LOAD_GLOBAL`'s argument is a flag
            yield code.co_names[(high | low) >> (opcode == _LOAD_GLOBAL)]
        high = (high | low) << 8 if opcode == dis.EXTENDED_ARG else 0


def nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def reachable(names: Iterable[Name], uses: Mapping[Name, Iterable[Name]]) -> set[Name]:
    """The names, and all that they use, directly or not."""
    found, waiting = set(), list(names)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting.extend(uses.get(name, ()))
    return found


def uses(cells: Iterable[str]) -> dict[str, set[str]]:
    """For each name that the cells define, the names that its definitions read."""
    found: dict[str, set[str]] = {}
    for cell in cells:
        for statement in statements(cell):
            for name in statement.binds:
                found.setdefault(name, set()).update(statement.reads)
    return found


def dispensable(cells: Sequence[tuple[str, bool]], exercises: Iterable[str]) -> set[int]:
    """The indexes of `explore` cells that no answer needs. A cell is (source, explores)."""
    defined_elsewhere = {
        name for source, explores in cells if not explores for name in binds(source)
    }
    needed = reachable(exercises, uses(source for source, _ in cells)) - defined_elsewhere
    return {
        n for n, (source, explores) in enumerate(cells) if explores and not binds(source) & needed
    }


def _compile(node: ast.stmt, filename: str) -> CodeType:
    return compile(ast.Module([node], []), filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)


def _statement(node: ast.stmt) -> Statement:
    code = _compile(node, "<cell>")
    return Statement(node, global_reads(code), frozenset(names_in(code, "STORE_NAME")))
