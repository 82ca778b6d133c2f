"""What students get of a suite: its rules and pictures, and never a solution or a mistake."""

import ast
import fnmatch
import re
import sys
from functools import cache

from autograder.assignment.suite import Suite
from autograder.assignment.suite_files import folder_of
from autograder.checker.key import Key, Rule, same_values
from autograder.checker.serialization import ShippedCode, opaque_in
from autograder.declare.definitions import file_of
from autograder.declare.loading import SuiteError, located
from autograder.declare.shipping import is_engine, shipped
from autograder.errors import UserError

WHOLE_FILES = ("rules.py", "pictures.py")  # students get these,
MORE_RULES = "rules_*.py"  # and these, from which a long rules.py may import its rules


def shipped_files(suite: Suite) -> dict[str, bytes]:
    files = suite.assignment.suite
    names = [*WHOLE_FILES, *fnmatch.filter(files, MORE_RULES)]
    for name in names:
        _refuse_private_imports(
            f"{folder_of(suite.assignment.name)}/{name}", files.get(name, b""), names
        )
    return {
        name: re.sub(rb"\bautograder\.checker\b", b"checker", files.get(name, b""))
        for name in names
    }


def shipped_key(suite: Suite, key: Key) -> dict[str, object]:
    """A rule that `rules.py` does not have goes into the key, with just what it uses."""
    rules, declared_at = sys.modules.get(f"{suite.package}.rules"), suite.exercises[key.name].place

    @cache
    def pack(rule: Rule) -> str | ShippedCode:
        name, file = getattr(rule, "__name__", ""), file_of(rule)
        if rule is same_values or getattr(rules, name, None) is rule:
            return name
        with located(f"{file.label}, line {rule.__code__.co_firstlineno}" if file else declared_at):
            return shipped(rule)

    with located(declared_at):
        for case in key.cases:
            if kind := opaque_in(case.facts):
                raise SuiteError(f"a fact of the case '{case.title}' is a {kind}. Use plain data.")
    return key.serialized(pack)


def _refuse_private_imports(label: str, text: bytes, public: list[str]) -> None:
    try:
        nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError as error:
        raise UserError(f"{label}, line {error.lineno}: {error.msg}. Fix that line.") from None
    for node in (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)):
        is_from = isinstance(node, ast.ImportFrom) and node.module
        modules = [getattr(node, "module", "")] if is_from else [each.name for each in node.names]
        for module in modules:
            is_relative = getattr(node, "level", 0)
            is_private = f"{module}.py" not in public if is_relative else is_engine(module)
            if is_private:
                raise UserError(
                    f"{label}, line {node.lineno}: students get all of this file, but not "
                    f"`{module}`. Move the code that needs it to another file of the suite."
                )
