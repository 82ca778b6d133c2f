"""Take functions out of a notebook's cells without running the rest of it."""

import ast
import io
import json
from collections.abc import Collection, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

from .source import Statement, reachable, statements, traceable, uses


def saved_cells(path: Path) -> list[str]:
    cells = json.loads(path.read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def needed_source(cells: Sequence[str], name: str, given: Collection[str]) -> str:
    """The code that defines `name`, where the functions in `given` are there already."""
    own_uses = {used: reads for used, reads in uses(cells).items() if used not in given}
    needed = reachable([name], own_uses).difference(given)
    wanted = (s for cell in cells for s in statements(cell) if _wanted(s, needed))
    return "\n".join(ast.unparse(statement.node) for statement in wanted)


def define(
    cells: Sequence[str], names: Collection[str], known: dict[str, Any], module: str = "__main__"
) -> dict[str, Any]:
    """The named functions, with the imports, helpers and constants that they need.

    They get a namespace of their own, which starts from `known`, so that two notebooks may each
    have a helper of the same name. A statement that fails is passed over.
    """
    namespace = {**known, "__name__": module}
    needed = reachable(names, uses(cells))
    found: dict[str, Any] = {}
    for cell in cells:
        filename = traceable(cell)
        for statement in statements(cell):
            blanks_an_answer = is_stub(statement.node) and not statement.binds.isdisjoint(found)
            if blanks_an_answer or not _wanted(statement, needed):
                continue
            with suppress(Exception, SystemExit), redirect_stdout(io.StringIO()):
                exec(statement.compiled(filename), namespace)
            # `accuracy = accuracy(...)` in a scratch cell must not hide the function.
            found |= {name: namespace[name] for name in names if callable(namespace.get(name))}
            namespace |= found
    return found


def is_stub(node: ast.stmt) -> bool:
    """Whether this defines a function that does nothing, or nothing but raise."""
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) else node.body
    return len(body) == 1 and isinstance(body[0], ast.Raise | ast.Pass)


def _wanted(statement: Statement, needed: set[str]) -> bool:
    star = isinstance(statement.node, ast.ImportFrom) and statement.node.names[0].name == "*"
    return star or not statement.binds.isdisjoint(needed)
