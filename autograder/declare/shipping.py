"""Pack a suite's function as text, with just what it uses, to run beside a student's code.

Students get this text, so it is refused if it reaches a solution, a right answer or a mistake.
"""

import ast
import sys
from collections.abc import Callable
from dataclasses import replace
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakSet

import numpy as np
import pandas as pd

from autograder.checker.serialization import File, ShippedCode, serialize
from autograder.checker.source import global_reads
from autograder.declare.definitions import definition_of, file_of
from autograder.declare.loading import SUITE_FILES, SuiteError

ANSWERS: WeakSet[Any] = WeakSet()  # the right answers and mistakes of every suite
PLAIN = str | int | float | np.ndarray | pd.DataFrame | pd.Series | File | ShippedCode


def made(make: Callable[[], Any]) -> ShippedCode:
    """An argument that is not plain data, such as a fitted model: `make()` is run for each call."""
    if not callable(make):
        raise SuiteError("`made` takes a function with no arguments. Write `made(lambda: ...)`.")
    return replace(shipped(make), role="made")


def portable(value: Any, name: str, users: tuple[Any, ...] = ()) -> Any:
    """The value, with each function, class and module in it as `ShippedCode`."""
    if isinstance(value, PLAIN):
        return value
    if isinstance(value, list | tuple):
        items = [portable(each, name, users) for each in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, dict):
        return {key: portable(each, name, users) for key, each in value.items()}
    if isinstance(value, ModuleType):
        return _imported(value.__name__, "")
    if callable(value) and hasattr(value, "__name__"):
        return shipped(value, users)
    packed = serialize(value)
    if isinstance(packed, dict) and "opaque" in packed:
        raise SuiteError(
            f"{name} is a {type(value).__name__}, which cannot be sent to students. Use plain "
            "data or a function, or write `made(lambda: ...)` around the code that makes it."
        )
    return value


def shipped(value: Any, users: tuple[Any, ...] = ()) -> ShippedCode:
    """`users` are the functions through which this one was reached."""
    name, module = getattr(value, "__name__", repr(value)), getattr(value, "__module__", "numpy")
    if module == "__main__" or (file_of(value) and value in ANSWERS):
        raise SuiteError(
            f"`{name}` is a solution, a right answer or a mistake, and students would get its "
            "text. Use its results instead: a rule has them as `trial.expected`. Steps get an "
            f"earlier exercise as a last parameter: `*, {name}`."
        )
    if not file_of(value):
        if getattr(sys.modules.get(module), name, None) is not value:
            raise SuiteError(f"`{name}` cannot be sent to students. Call it inside a `lambda`.")
        return _imported(module, name)
    if value in users:
        raise SuiteError(f"`{name}` and a helper call each other. Define one inside the other.")
    node = definition_of(value)
    for each in ast.walk(node):
        _refuse_private_import(each)
    known = _variables_around(value)
    if isinstance(node, ast.ClassDef):
        source = ast.unparse(node)
    else:
        known |= _take_defaults(node.args, value)
        if isinstance(node, ast.FunctionDef):
            node.decorator_list, name = [], node.name
            source = ast.unparse(node)
        else:
            name, source = "function", f"function = {ast.unparse(node)}"
    names = sorted(global_reads(compile(source, "<suite>", "exec")) & known.keys())
    uses = {
        each: portable(known[each], f"`{each}`, which `{value.__name__}` uses,", (*users, value))
        for each in names
        if not (each == name and known[each] is value) and each != "__name__"
    }
    return ShippedCode(name, source, uses)


def _refuse_private_import(node: ast.AST) -> None:
    modules = [each.name for each in node.names] if isinstance(node, ast.Import) else []
    if isinstance(node, ast.ImportFrom):
        modules = ["." * node.level + (node.module or "")]
    for module in modules:
        if module.startswith(".") or is_engine(module):
            raise SuiteError(
                f"students get this code, but not `{module}`, which it imports. Import what it "
                "needs by name, at the top of a suite file other than rules*.py and pictures.py."
            )


def is_engine(module: str) -> bool:
    """Whether it is a part of the kit that students do not get."""
    return module.split(".")[0] == "autograder" and not module.startswith("autograder.checker")


def _imported(module: str, name: str) -> ShippedCode:
    if is_engine(module):
        raise SuiteError(f"students get this code, but not `{name or module}`. Do without it.")
    if getattr(sys.modules.get(module), "__file__", None) in SUITE_FILES:
        short = module.rpartition(".")[2]
        raise SuiteError(f"students do not get {short}.py. Write `from .{short} import ...`.")
    if not name:
        return ShippedCode("module", f"import {module} as module", {})
    # A private module of a library may be called something else in a student's version.
    public = module.partition("._")[0]
    is_public = getattr(sys.modules.get(public), name, None) is getattr(sys.modules[module], name)
    return ShippedCode(name, f"from {public if is_public else module} import {name}", {})


def _variables_around(value: Any) -> dict[str, Any]:
    known = dict(vars(sys.modules[value.__module__]))
    for each in vars(value).values() if isinstance(value, type) else [value]:
        if isinstance(each, FunctionType):
            cells = zip(each.__code__.co_freevars, each.__closure__ or (), strict=True)
            known |= {name: cell.cell_contents for name, cell in cells}
    return known


def _take_defaults(arguments: ast.arguments, function: FunctionType) -> dict[str, Any]:
    """Replace each default by a name for its value: its text may mean something else by now."""
    values = {f"_default_{n}": each for n, each in enumerate(function.__defaults__ or ())}
    arguments.defaults = [ast.Name(name) for name in values]
    for place, each in enumerate(arguments.kwonlyargs):
        if each.arg in (defaults := function.__kwdefaults__ or {}):
            values[f"_default_{each.arg}"] = defaults[each.arg]
            arguments.kw_defaults[place] = ast.Name(f"_default_{each.arg}")
    return values
