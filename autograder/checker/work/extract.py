"""Take functions out of a notebook's cells without running the rest of it."""

import ast
import builtins
import io
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ..source import Statement, statements, traceable
from .dependencies import DependencyGraph, script_run_by

NumberedStatement = tuple[int, Statement]  # with the number of its cell
# A notebook's code cells, and for each exercise how many of them come before its check.
Extract = tuple[list[str], dict[str, int]]
Defined = tuple[dict[str, Any], list[tuple[int, BaseException]]]  # each error has its cell's number


def needed_source(cells: Sequence[str], name: str, given: Collection[str]) -> str:
    """The code that defines `name`, where the functions in `given` are there already."""
    lines = _needed(cells, [name], len(cells), given)
    return "\n".join(ast.unparse(statement.node) for _, statement in lines)


def define(
    cells: Sequence[str], names: Collection[str], known: dict[str, Any], module: str = "__main__"
) -> dict[str, Any]:
    """The named functions or values, with the imports, helpers and constants that they need.

    They get a namespace of their own, which starts from `known`, so that two notebooks may each
    have a helper of the same name. A statement that fails is skipped.
    """
    return _found(run_needed(cells, names, known, module)[0], names)


def run_needed(
    cells: Sequence[str], names: Collection[str], known: dict[str, Any], module: str = "__main__"
) -> Defined:
    """As `define`, but with all that was defined on the way, and the errors."""
    return _run(cells, _needed(cells, names, len(cells)), names, known, module)


def define_at_checks(
    cells: Sequence[str], checks: Mapping[str, int], known: dict[str, Any]
) -> dict[str, Any]:
    """Each exercise as its check saw it, whatever later cells did. `known` is as for `define`."""
    found: dict[str, Any] = {}
    for name, end in checks.items():
        lines = _needed(cells, [name], end)
        found |= _found(_run(cells, lines, checks, known, "__main__")[0], [name])
    return found


def without_unused_cells(cells: Sequence[str], checks: Mapping[str, int]) -> Extract:
    """Cells that no exercise needs become empty, so that the others keep their numbers."""
    used = {number for number, _ in _needed(cells, checks, len(cells))}
    return [cell if number in used else "" for number, cell in enumerate(cells)], dict(checks)


def is_stub(node: ast.stmt) -> bool:
    """Whether this defines a function that does nothing, or nothing but raise."""
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) else node.body
    return len(body) == 1 and isinstance(body[0], ast.Raise | ast.Pass)


def _needed(
    cells: Sequence[str], names: Iterable[str], end: int, given: Collection[str] = ()
) -> list[NumberedStatement]:
    """The statements that the names need. Cells from `end` on supply only undefined names."""
    lines = [(number, each) for number, cell in enumerate(cells) for each in statements(cell)]
    above = [statement for number, statement in lines if number < end]
    wanted, involved = DependencyGraph(above, given).needed_by(names)
    bound = {name for statement in above for name in statement.binds} | vars(builtins).keys()
    below = [statement for _, statement in lines[len(above) :]]
    bound_below = {name for statement in below for name in statement.binds}
    if late := (involved - bound) & bound_below:
        later, involved = DependencyGraph(below, bound).needed_by(late)
        wanted = DependencyGraph(above, given).needed_by([*names, *involved])[0]
        wanted += [len(above) + number for number in later]
    return [lines[number] for number in wanted]


def _run(
    cells: Sequence[str],
    lines: Iterable[NumberedStatement],
    names: Collection[str],
    known: dict[str, Any],
    module: str,
) -> Defined:
    namespace = {**known, "__name__": module}
    functions: dict[str, Any] = {}
    errors: list[tuple[int, BaseException]] = []
    for number, statement in lines:
        node = statement.node
        if is_stub(node) and not statement.binds.isdisjoint(functions):
            continue
        is_checker = isinstance(node, ast.ImportFrom) and node.module == "checker"
        try:
            with redirect_stdout(io.StringIO()):
                if script := script_run_by(node):
                    exec(Path(script).with_suffix(".py").read_bytes(), namespace)
                else:
                    exec(statement.compiled(traceable(cells[number])), namespace)
        except (Exception, SystemExit) as error:
            errors += [] if is_checker else [(number, error)]
        if is_checker:
            # The real ones would act on the notebook that is open, which is not this one.
            namespace |= dict.fromkeys(statement.binds - {"pictures"}, lambda *_, **__: True)
        # `accuracy = accuracy(...)` in a scratch cell must not hide the function.
        functions |= {name: namespace[name] for name in names if callable(namespace.get(name))}
        namespace |= functions
    return namespace, errors


def _found(namespace: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: namespace[name] for name in names if name in namespace}
