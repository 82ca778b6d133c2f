"""The files that code finds without naming them: by a pattern, or by listing its own folder."""

import ast
import re
from collections.abc import Iterable, Iterator

from ..source import statements

LISTINGS = {"listdir": "*", "scandir": "*", "iterdir": "*", "walk": "**/*"}
GLOBS = {"glob": "", "iglob": "", "rglob": "**/"}
HERE = ("", ".", "./")
FINDS_HERE = ("cwd", "getcwd", "curdir", "__file__")
WILDCARD_FIRST = re.compile(r"(?:\.?/)?((?:\*\*/)?(?:\*(?!\*)|[?\[])(?:[\w.?\[\]/-]|\*(?!\*))*)")
EXTENSION = re.compile(r"\*?(\.[A-Za-z]\w{0,7})")


def listed_patterns(code: Iterable[str]) -> set[str]:
    """Patterns for `Path.glob`, as narrow as the code allows: the folder may be Downloads.

    A path that starts with a name, such as `data/*.csv`, is left to `used_entries`.
    """
    code = list(code)
    if not any(name in source for source in code for name in (*LISTINGS, *GLOBS)):
        return set()
    trees = [statement.node for source in code for statement in statements(source)]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    strings = [text for tree in trees for text in _strings(tree)]
    extensions = [found[1] for text in strings if (found := EXTENSION.fullmatch(text))]
    names_here = any(map(_means_here, nodes))
    shown = {value for tree in trees for value in _only_shown(tree)}
    patterns: set[str] = set()
    for call in nodes:
        if not isinstance(call, ast.Call) or call in shown:
            continue
        name, owner = _name(call.func), getattr(call.func, "value", None)
        if name not in LISTINGS and name not in GLOBS:
            continue
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        if owner is None or _name(owner) in ("os", "glob"):
            owner = arguments[0] if arguments and name in LISTINGS else None
        if owner is not None:
            folders = list(_strings(owner))
            if not (set(folders) <= set(HERE) if folders else names_here):
                continue
        if name in LISTINGS:
            patterns.update(LISTINGS[name] + extension for extension in extensions or [""])
        elif arguments:
            given = [text for text in _strings(arguments[0]) if text not in HERE]
            for text in given[:1] or strings:  # the pattern may be in a variable
                if ".." not in text and (found := WILDCARD_FIRST.fullmatch(text)):
                    patterns.add(GLOBS[name] + found[1])
                elif name == "rglob" and re.fullmatch(r"\w[\w.-]*\*?[\w.]*", text):
                    patterns.add(f"**/{text}")
    return patterns


def _name(node: ast.AST) -> str:
    return str(getattr(node, "attr", "") or getattr(node, "id", ""))


def _strings(node: ast.AST) -> Iterator[str]:
    """In the order of the code. Each computed part of an f-string becomes `*`."""
    waiting = [node]
    while waiting:
        match waiting.pop():
            case ast.Constant(value=str(text)):
                yield text
            case ast.JoinedStr(values=pieces):
                yield "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in pieces)
            case other:
                waiting.extend(reversed(list(ast.iter_child_nodes(other))))


def _means_here(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value="." | "./"):
            return True
        case ast.Call(function, []) if _name(function) == "Path":
            return True
    return _name(node) in FINDS_HERE


def _only_shown(statement: ast.stmt) -> list[ast.expr]:
    """As in `print(os.listdir())`, which looks around and reads nothing."""
    match statement:
        case ast.Expr(ast.Call(ast.Name("print" | "display" | "list" | "sorted"), arguments)):
            return arguments
        case ast.Expr(value):
            return [value]
    return []
