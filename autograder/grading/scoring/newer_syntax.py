"""Recognise code that only a newer Python accepts, by rewriting it as Python 3.11.

The rewritten code keeps its line numbers and the names that it defines. It is never run.
"""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

PythonVersion = tuple[int, int]
OLDEST, NEWEST_KNOWN = (3, 11), (3, 14)
TYPE_PARAMETERS = r"\[(?:[^\[\]\n]|\[[^\[\]\n]*\])+\]"
REWRITES = [
    ((3, 12), rf"(?m)^([ \t]*)type +(\w+)(?:{TYPE_PARAMETERS})? *=", r"\1\2 ="),
    ((3, 12), rf"\b((?:def|class) +\w+){TYPE_PARAMETERS}", r"\1"),
    ((3, 14), r"(?m)^([ \t]*except\*? +)([\w.]+(?: *, *[\w.]+)+) *:", r"\1(\2):"),
]
COMMENT_OR_QUOTE = r"""#[^\n]*|(?:\b(?P<prefix>[A-Za-z]{1,2}))?(?P<quote>'''|\"\"\"|'|")"""
IN_CODE = re.compile(COMMENT_OR_QUOTE)
IN_FIELD = re.compile(COMMENT_OR_QUOTE + r"|[(\[{}\]):]")


@dataclass(frozen=True)
class Rewritten:
    source: str
    needs: PythonVersion


@lru_cache(maxsize=256)
def newer_syntax(source: str) -> Rewritten | None:
    """None if this Python accepts the code, or if no known Python does."""
    source = re.sub(r"\A%%(time|capture|writefile)\b.*", "", source)
    if compiles(source):
        return None
    strings = _Strings(source)
    try:
        text, needs = strings.emptied(), max((3, 12), strings.needs)
    except (SyntaxError, RecursionError):
        return None
    for version, pattern, replacement in REWRITES:
        text, count = re.subn(pattern, replacement, text)
        if count:
            needs = max(needs, version)
    return Rewritten(text, needs) if compiles(text) else None


def compiles(cell: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            python = TransformerManager().transform_cell(cell)
            compile(python, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    except (SyntaxError, ValueError, RuntimeError, MemoryError):
        return False
    return True


class _Strings:
    """Reads f-strings by the rules of 3.12, which allow any expression between the braces."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.needs: PythonVersion = OLDEST

    def emptied(self) -> str:
        """The source with an empty string for each f-string. Raises if one of them is invalid."""
        pieces, position = [], 0
        while found := IN_CODE.search(self._source, position):
            text, end = self._token(found)
            pieces += [self._source[position : found.start()], text]
            position = end
        return "".join(pieces) + self._source[position:]

    def _token(self, start: re.Match[str]) -> tuple[str, int]:
        """What replaces a comment or a string, and where that ends."""
        prefix, quote = (start["prefix"] or "").lower(), start["quote"]
        if not quote:
            return "", start.end()
        if prefix not in ("f", "fr", "rf", "t", "tr", "rt"):
            character = r"[^\\]" if len(quote) == 3 else r"[^\\\n]"
            rest = re.compile(rf"(?s)(?:\\.|{character})*?{quote}|[^\n]*")  # or a shell's `don't`
            found = rest.match(self._source, start.end())
            assert found
            return start[0] + found[0], found.end()
        if "t" in prefix:
            self.needs = (3, 14)
        end = self._text(start.end(), quote, "r" in prefix, until=quote)
        return 'r"""' + "\n" * self._source.count("\n", start.start(), end) + '""" ', end

    def _text(self, position: int, quote: str, is_raw: bool, until: str) -> int:
        """Pass over the text of an f-string, or of a format such as `.2f`, and its fields."""
        escapes = r"\\[^{}]" if is_raw else r"\\N\{[^{}]*\}|\\[^{}]"
        doubled = r"|\{\{|\}\}" if until == quote else ""
        newline = r"|\n" if len(quote) == 1 else ""
        special = re.compile(rf"{escapes}{doubled}|[{{}}]|{quote}{newline}")
        while found := special.search(self._source, position):
            if found[0] == until:
                return found.end()
            if found[0] in ("}", quote, "\n"):
                break
            position = self._field(found.end(), quote, is_raw) if found[0] == "{" else found.end()
        raise SyntaxError

    def _field(self, position: int, quote: str, is_raw: bool) -> int:
        """Pass over what follows a `{`, up to its `}`."""
        expression, depth = "", 0
        while found := IN_FIELD.search(self._source, position):
            expression += self._source[position : found.start()]
            if depth == 0 and found[0] in ("}", ":"):
                expression = re.sub(r"![rsa]\Z", "", expression.rstrip()).rstrip().removesuffix("=")
                if not (expression.strip() and compiles(f"async def f(): [({expression}\n,)]")):
                    break
                is_last = found[0] == "}"
                return found.end() if is_last else self._text(found.end(), quote, is_raw, "}")
            text, position = found[0], found.end()
            if text in "([{":
                depth += 1
            elif text in ")]}":
                depth -= 1
            elif text != ":":
                text, position = self._token(found)
            expression += text
        raise SyntaxError
