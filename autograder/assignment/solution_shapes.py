"""Recognise a solution that was reformatted, or whose variables were renamed."""

import ast
import builtins
import difflib
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.assignment.master_forms import Cell
from autograder.assignment.secret_text import DEFINITION_START
from autograder.checker.source import defined_functions, statements

# Brackets, commas, quotes and colons are left out: a formatter adds, removes or changes them.
TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|[-+*/@%<>=!&|^~.\[\]]")
NO_CODE = re.compile(r"#.*|^ *(?:>>>|\.\.\.) ", re.MULTILINE)
BINARY = re.compile(rb"[\x01-\x08\x0e-\x1a]")
# Less code could be anywhere by chance. A function's name or its `return` makes that less likely.
MIN_NAMED, MIN_FUNCTION, MIN_TOKENS = 3, 7, 12


@dataclass(frozen=True)
class TokenShape:
    """The tokens of a solution, in which any name may stand for each of its variables."""

    patterns: tuple[re.Pattern[str], ...]  # one for each hidden piece
    fixed: frozenset[bytes]  # the tokens that every copy has

    def is_in(self, tokens: str) -> bool:
        return all(pattern.search(tokens) for pattern in self.patterns)


def shapes_of(cells: Iterable[Cell], public: Iterable[Cell]) -> list[TokenShape]:
    """A shape that one of the `public` cells shows to students is no secret."""
    shown = _joined("\n".join(cell.released for cell in public))
    hiding = (cell for cell in cells if cell.is_code and cell.solution != cell.released)
    return [shape for cell in hiding for shape in _shapes(cell) if not shape.is_in(shown)]


def holds_shape(data: bytes, shapes: Iterable[TokenShape]) -> bool:
    if BINARY.search(data, 0, 1000):
        return False
    data = data.replace(b"\0", b"")  # for UTF-16
    likely = [shape for shape in shapes if all(token in data for token in shape.fixed)]
    if not likely:  # so a large table is never split into tokens
        return False
    text = data.decode(errors="ignore").replace("\\n", "\n").replace("\\t", " ")  # as in JSON
    tokens = _joined(text)
    return any(shape.is_in(tokens) for shape in likely)


def _shapes(cell: Cell) -> Iterator[TokenShape]:
    nodes = (node for each in statements(cell.solution) for node in ast.walk(each.node))
    variables = {node.id for node in nodes if isinstance(node, ast.Name)} - vars(builtins).keys()
    variables |= defined_functions(cell.solution)
    for block in DEFINITION_START.split(cell.solution):
        pieces = [tokens for piece in _hidden(block, cell.released) if (tokens := _tokens(piece))]
        size = sum(map(len, pieces))
        function = re.match(r"def (\w+)", block)
        patterns = [_pattern(piece, variables) for piece in pieces]
        if size < (MIN_FUNCTION if function else MIN_TOKENS):
            if not function or size < MIN_NAMED:
                continue
            # Only the signature and a docstring may lie between the name and the code.
            patterns[0] = rf" def {function[1]}(?: (?!def )\S+){{0,200}}?{patterns[0]}"
        elif size < MIN_TOKENS:  # as the end of a function, and not as part of a longer formula
            patterns[-1] += r"(?! [-+*/@%.\[] )"
        fixed = {t for piece in pieces for t in piece if t not in variables and not t[0].isdigit()}
        yield TokenShape(tuple(map(re.compile, patterns)), frozenset(t.encode() for t in fixed))


def _hidden(block: str, released: str) -> Iterator[str]:
    lines = block.splitlines()
    matcher = difflib.SequenceMatcher(None, lines, released.splitlines(), autojunk=False)
    for change, start, end, _, _ in matcher.get_opcodes():
        if change != "equal":
            yield "\n".join(lines[start:end])


def _pattern(tokens: list[str], variables: set[str]) -> str:
    """A variable that the code sets may be split into several in a copy, so any name fits it."""
    assigned = {token for token, after in itertools.pairwise(tokens) if after == "="}
    groups: dict[str, str] = {}
    parts = []
    for before, token in itertools.pairwise(["", *tokens]):
        if token not in variables or before == ".":
            parts.append(re.escape(token))
        elif token in groups and token not in assigned:
            parts.append(f"(?P={groups[token]})")
        else:
            groups[token] = f"v{len(parts)}"
            parts.append(rf"(?P<{groups[token]}>[^\W\d]\w*)")
    return "".join(f" {part}" for part in parts) + "(?= )"


def _tokens(text: str) -> list[str]:
    found = TOKEN.findall(NO_CODE.sub("", text))
    return [repr(float(each)) if re.match(r"\.?\d", each) else each for each in found]


def _joined(text: str) -> str:
    return f" {' '.join(_tokens(text))} "
