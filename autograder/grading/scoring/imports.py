"""Which libraries a piece of code imports, and whether the grader has them."""

import ast
import importlib.machinery
import sys

from autograder.checker.source import statements
from autograder.sandbox.forkserver_client import library_folders


def imported_modules(source: str) -> dict[str, str]:
    """Each top-level module with a statement that imports it, even inside a function."""
    found: dict[str, str] = {}
    for node in (node for statement in statements(source) for node in ast.walk(statement.node)):
        if isinstance(node, ast.Import):
            found |= {alias.name.partition(".")[0]: ast.unparse(node) for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            found[node.module.partition(".")[0]] = ast.unparse(node)
    return found


def is_installed(module: str) -> bool:
    found = importlib.machinery.PathFinder.find_spec(module, library_folders())
    return module in sys.stdlib_module_names or found is not None
