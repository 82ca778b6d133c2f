"""The student's own modules and data files that their code uses."""

import ast
import fnmatch
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress

from ..source import statements
from .read_notebook import NotANotebook, read_cells

WRITERS = re.compile(r"save\w*|to_\w+")
ABOVE = re.compile(r"(\.\./){1,3}\w[\w .-]{0,99}(/\w[\w .-]{0,99}){0,9}")
ARGUMENT = re.compile(r""""[^"]+"|'[^']+'|\S+""")  # of a magic or a shell command
RUN_AS_MODULE = re.compile(r"(?<!\S)-m +([\w.]+)")
IMPORTERS = ("import_module", "__import__", "run_module")


def used_entries(
    code: Iterable[str],
    entries: Collection[str],
    modules_in: Callable[[str], Iterable[str]],
    with_outputs: bool = False,
) -> set[str]:
    """The files and subfolders of a folder that the code names, directly or not.

    `modules_in` gives the Python source that one of them holds. Files that the code only writes
    are left out, unless `with_outputs` is set.
    """
    used: set[str] = set()
    waiting = list(code)
    while waiting:
        for pattern in set(_patterns(waiting.pop(), with_outputs)):
            for entry in fnmatch.filter(entries, pattern) if "*" in pattern else [pattern]:
                if entry in entries and entry not in used:
                    used.add(entry)
                    waiting.extend(modules_in(entry))
    return used


def paths_above(code: Iterable[str]) -> set[str]:
    """The paths such as `../data/k.csv` that the code reads. They end with a name."""
    found = set()
    for source in (source for source in code if ".." in source):
        nodes = [node for statement in statements(source) for node in ast.walk(statement.node)]
        written = {node.args[0] for node in nodes if isinstance(node, ast.Call) and _writes(node)}
        for node in nodes:
            if isinstance(node, ast.Constant) and node not in written:
                path = str(node.value).replace("\\", "/").removeprefix("./").rstrip("/")
                found |= {path} if ABOVE.fullmatch(path) else set()
    return found


def code_in(name: str, data: bytes) -> list[str]:
    """The source of a module, or of a notebook's cells. Any other file has none."""
    if name.endswith(".ipynb"):
        with suppress(NotANotebook):
            return [cell.code for cell in read_cells(data)]
    return [data.decode("utf-8-sig", errors="replace")] if name.endswith(".py") else []


def _patterns(source: str, with_outputs: bool) -> Iterator[str]:
    nodes = [node for statement in statements(source) for node in ast.walk(statement.node)]
    calls = [] if with_outputs else [node for node in nodes if isinstance(node, ast.Call)]
    skipped = {call.args[0] for call in calls if _writes(call)}
    for node in nodes:
        match node:
            case _ if node in skipped:
                pass
            case ast.alias(name=module) | ast.ImportFrom(module=str(module)) if module != "*":
                yield from _module_names(module)
            case ast.Call(
                ast.Name(function) | ast.Attribute(attr=function), [ast.Constant(str(module)), *_]
            ) if function in IMPORTERS:
                yield from _module_names(module)
            case ast.Call(
                ast.Attribute(attr="run_line_magic" | "system"), [*_, ast.Constant(line)]
            ):
                for word in ARGUMENT.findall(str(line)):
                    yield from _first_names(word.strip("'\""))
                for module in RUN_AS_MODULE.findall(str(line)):
                    yield from _module_names(module)
            case ast.JoinedStr(values=pieces):
                skipped.update(pieces)
                texts = (str(p.value) if isinstance(p, ast.Constant) else "*" for p in pieces)
                yield from _first_names("".join(texts))
            case ast.Constant(value=str(text)):
                yield from _first_names(text)


def _module_names(module: str) -> Iterator[str]:
    """The entries that an import may need."""
    package = module.partition(".")[0]
    yield from (package, f"{package}.py", f"{module.rpartition('.')[2]}.ipynb")
    if package == "dotenv":
        yield ".env"


def _first_names(path: str) -> Iterator[str]:
    """The entries that a string may mean: as a path, a module's name, or `%run`'s argument."""
    name = re.split(r"[/\\]", re.sub(r"^(\.[/\\]|\*/)?", "", path))[0]
    # A pattern such as `*.csv` would take too much from a folder like Downloads.
    if re.match(r"\.?\w", name) and len(name) < 256 and "\n" not in name:
        yield from (name, f"{name}.py")


def _writes(call: ast.Call) -> bool:
    """Whether its first argument is a file that it only writes."""
    match call:
        case ast.Call(ast.Name("open"), [_, ast.Constant(str(mode)), *_]):
            return "w" in mode
        case ast.Call(ast.Attribute(attr=method), [_, *_]):
            return bool(WRITERS.fullmatch(method))
    return False
