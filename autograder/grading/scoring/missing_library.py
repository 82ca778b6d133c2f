"""Whether a test failed for lack of a library, and which one."""

import ast
import importlib.metadata
import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import PurePath

from autograder.checker.source import statements
from autograder.grading.scoring.imports import imported_modules, is_installed
from autograder.grading.scoring.runner import Runner

SCRIPT_CELL = re.compile(r"\s*%%(?:writefile|file|python3?|script)\b(.*)\n")


def missing_imports(runner: Runner, sources: Iterable[str]) -> dict[str, str]:
    """Each module that the sources import and the grader lacks, with its import statement."""
    files = ["autograder", *runner.assignment.files_with(runner.own_files)]
    for part in (part for notebook in runner.notebooks.values() for part in notebook.parts):
        if magic := SCRIPT_CELL.match(part.source):
            files += magic[1].split()
    local = {name.removesuffix(".py").partition("/")[0] for name in files}
    local |= {PurePath(name).stem for name in files if name.endswith(".py")}  # in any folder
    imports = (each for source in sources for each in imported_modules(source).items())
    return {name: line for name, line in imports if not (name in local or is_installed(name))}


def unreported_imports(runner: Runner, names: Collection[str], crashed: bool) -> dict[str, str]:
    """Missing imports that define one of the names, though no error may have said so.

    The student's code caught the error, or an earlier error in the cell hid it.
    """
    lines = []
    for statement in (each for source in runner.own_code for each in statements(source)):
        if not statement.binds.intersection(names):
            continue
        if not crashed and has_fallback(statement.node):  # so the wrong result is the student's
            continue
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                used = {each.id for each in ast.walk(statement.node) if isinstance(each, ast.Name)}
                bound = {(alias.asname or alias.name).partition(".")[0] for alias in node.names}
                if bound & {*names, *used}:
                    lines.append(ast.unparse(node))
    return missing_imports(runner, lines)


def describe(runner: Runner, imports: dict[str, str], reported: Collection[str]) -> str:
    """A `reported` name could repeat a hidden test, so it is shown only if it is known here."""
    tops = {name.partition(".")[0] for name in reported}
    named = [f"`{name}` (`{imports[name]}`)" for name in sorted(imports.keys() & tops)]
    if not named:
        named = [f"`{name}`" for name in sorted(reported) if _is_known_module(runner, name)]
    if not named:
        named = [f"`{name}` (`{line}`)" for name, line in sorted(imports.items())]
    return f"it needs {' or '.join(named[:4]) or 'a module'}, which the grader does not have."


def _is_known_module(runner: Runner, name: str) -> bool:
    """Whether it is a submodule in the student's code, or an optional library that is missing."""
    is_own = "." in name and any(f" {name}" in source for source in runner.own_code)
    return is_own or (name.lower() in _optional_libraries() and not is_installed(name))


def has_fallback(statement: ast.stmt) -> bool:
    """Whether an `except` does more than print, pass, or set something to None, False or 0."""
    handlers = (node for node in ast.walk(statement) if isinstance(node, ast.ExceptHandler))
    lines = (ast.unparse(line) for handler in handlers for line in handler.body)
    return not all(re.match(r"print\(|pass$|.* = (None|False|0)$", line) for line in lines)


@cache
def _optional_libraries() -> frozenset[str]:
    """All that the installed libraries say they can use."""
    wanted = (line for each in importlib.metadata.distributions() for line in each.requires or ())
    return frozenset(re.split(r"[^\w-]", line)[0].lower().replace("-", "_") for line in wanted)
