"""Whether a piece of a notebook names a file, and what its code does with that file."""

import ast
import fnmatch
import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from autograder.checker.source import statements

PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[sd]|\*+")
WRITERS = re.compile(r"to_\w+|save\w*|dump|imsave|imwrite|write_\w+")
VIEWERS = ("Image", "SVG", "HTML", "Markdown", "IFrame", "Video", "Audio", "FileLink")


def names(text: str, file: str) -> bool:
    """Whether the text has the file's name, or imports it."""
    folder, name = posixpath.split(file)
    if name in text:
        paths = re.findall(rf"((?:[\w.-]+/)*)(?<![\w-]){re.escape(name)}(?![\w-]|\.\w)", text)
        ends = (posixpath.normpath(path) for path in paths)
        if any(end == "." or not folder or f"/{end}".endswith(f"/{folder}") for end in ends):
            return True
    if not file.endswith(".py"):
        return False
    parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
    lines = re.findall(r"(?m)^[ >]*(?:from|import|%run) .*|`(?:from|import) .*`", text)
    return any({*parts} <= {*re.findall(r"\w+", line)} for line in lines)


def may_name(text: str, file: str, is_code: bool) -> bool:
    """Whether the text has the file's folder, or a pattern such as `f"part{n}.csv"` that fits."""
    *folders, _ = file.split("/")
    if is_code:
        patterns = _paths_in(text)
    else:
        quoted = re.findall(r"`([^`\n]+)`|([\w-]+)(?:/(?![\w-])| folder| directory)", text)
        patterns = frozenset(PLACEHOLDER.sub("*", one or other) for one, other in quoted)
    for pattern in patterns:
        pattern = pattern.removeprefix("./").rstrip("/")
        if pattern in folders or pattern == "/".join(folders) != "":
            return True
        is_specific = "*" in pattern and re.search(r"\w\w", pattern)
        if is_specific and fnmatch.fnmatchcase(file, pattern):
            return True
    return False


def first_use(code: str, file: str) -> str:
    """`writes`, `shows` or `reads`. Empty if no string in the code names the file."""
    found = [(each, call) for each, call in _strings(code) if names(str(each.value), file)]
    if not found:
        return ""
    _, call = min(found, key=lambda pair: (pair[0].lineno, pair[0].col_offset))
    if call is None:
        return "reads"
    function = getattr(call.func, "attr", "") or getattr(call.func, "id", "")
    modes = [*call.args[1:2], *(each.value for each in call.keywords if each.arg == "mode")]
    creates = any(str(getattr(mode, "value", "")).startswith(("w", "x")) for mode in modes)
    if WRITERS.fullmatch(function) or (function == "open" and creates):
        return "writes"
    return "shows" if function in VIEWERS else "reads"


def _strings(code: str) -> Iterator[tuple[ast.Constant, ast.Call | None]]:
    """Each string, with the call that it is an argument of."""
    for statement in statements(code):
        calls: dict[ast.AST, ast.Call] = {}
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Call):
                calls |= dict.fromkeys([*node.args, *(k.value for k in node.keywords)], node)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node, calls.get(node)


@lru_cache(maxsize=2048)
def _paths_in(code: str) -> frozenset[str]:
    """The strings that may be paths, with `*` for each part that is computed."""
    found = set()
    for node in (node for statement in statements(code) for node in ast.walk(statement.node)):
        if isinstance(node, ast.JoinedStr | ast.BinOp):
            found |= {_pattern(node), *map(_pattern, ast.iter_child_nodes(node))}
        elif isinstance(node, ast.Call):
            found |= {*map(_pattern, node.args), _pattern(getattr(node.func, "value", node))}
    return frozenset(PLACEHOLDER.sub("*", each) for each in found)


def _pattern(node: ast.AST) -> str:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(map(_pattern, parts))
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return _pattern(left) + _pattern(right)
    return "*"
