"""Cut code and prose into small features that survive renaming, reformatting and rewording."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Literal

Kind = Literal["code", "structure", "comments", "names", "text", "mistake"]
Feature = tuple[str, int, int]  # with where it starts and ends
FeatureGroup = tuple[Kind, int, tuple[Feature, ...]]  # its features are placed from this offset

STRING = (
    r"""'''(?s:.*?)(?:'''|\Z)|\"\"\"(?s:.*?)(?:\"\"\"|\Z)|"(?:\\.|[^"\n])*"?|'(?:\\.|[^'\n])*'?"""
)
BOUNDARY = re.compile(rf"#.*|{STRING}|\\\n|[(\[{{}}\])\n;:]|\Z")
TOKEN = re.compile(
    rf"#.*|[rRfFbB]{{0,2}}(?P<string>{STRING})|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|(?P<name>\w+)(?=\s*(?P<next>\(|=(?!=))?)|[-+*/<>=!@]=|\*\*|//|[^\s,\\]"
)
BLOCK = re.compile(r"\s*(if|elif|else|for|while|def|class|with|try|except|finally)\b")
DOCSTRING = re.compile(r"""[rR]?["']""")
WORD = re.compile(r"[\u3040-\u9fff]|\d+(?:\.\d+)?|[^\W\d_]+")  # Chinese and Japanese have no spaces
FILLER = re.compile(
    "a|an|the|and|or|but|so|of|to|in|on|at|by|for|with|as|from|is|are|was|were|be|been|it|its|"
    "this|that|these|those|which|we|i|you|they|s|t|will|would|can|do|does|has|have|then|just|very"
)
KEYWORDS, BUILTINS = frozenset(keyword.kwlist), frozenset(vars(builtins))
BLANK = re.compile(r"_{3,}")
RUN = 4  # tokens in a feature of code
STEM = 5  # letters that count in a word


@lru_cache(maxsize=4096)
def word_features(text: str) -> tuple[Feature, ...]:
    """Runs of up to three words, without their endings or the small words between them."""
    words = [
        (word[:STEM].rstrip("s"), *match.span())
        for match in WORD.finditer(text)
        if not FILLER.fullmatch(word := match[0].casefold())
    ]
    return (*words, *_runs(words, 2), *_runs(words, 3))


class CodeReader:
    """Reads tokens, not a syntax tree, so that code with a syntax error is compared too.

    `functions` keep their names. A statement that only fills in the `____` of one of the `hints`
    counts only in the structure: a feature for each statement, and one for all in any order.
    """

    def __init__(self, functions: Collection[str], hints: Iterable[str]) -> None:
        self._functions = BUILTINS.union(functions)
        self._hinted = re.compile("|".join(self._patterns(hints)))
        self._statement = lru_cache(maxsize=20_000)(self._read_statement)

    def pieces(self, source: str) -> Iterator[FeatureGroup]:
        statements: list[Feature] = []
        for start, text in _statements_and_comments(source):
            if text.startswith("#") or DOCSTRING.match(text):
                yield "comments", start, word_features(text)
                continue
            if text.startswith(("import ", "from ", "%", "!")):
                continue
            shape, code, names = self._statement(text)
            yield "code", start, code
            yield "names", start, names
            if not shape.startswith("def "):
                statements.append((f"{shape}\n", start, start + len(text)))
        whole = "".join(sorted(shape for shape, _, _ in statements)) + "."
        yield "structure", 0, (*statements, *((whole, start, end) for _, start, end in statements))

    def _read_statement(self, text: str) -> tuple[str, tuple[Feature, ...], tuple[Feature, ...]]:
        tokens = self._tokens(text)
        shape = " ".join(token for token, _, _ in tokens)
        if self._hinted.fullmatch(shape):
            return shape, (), ()
        names = tuple((f"`{text[a:b]}`", a, b) for token, a, b in tokens if token == "_")
        return shape, ((f"{shape};", 0, len(text)), *_runs(tokens, RUN)), names

    def _tokens(self, text: str) -> list[Feature]:
        """Every name that a student may choose becomes `_`. Parentheses and commas are left out."""
        tokens: list[Feature] = []
        depth = 0
        for match in TOKEN.finditer(text):
            token = match[0]
            if token in "()" or token[0] == "#":
                depth += (token == "(") - (token == ")")
                continue
            if match["name"]:
                is_fixed = (
                    token in KEYWORDS
                    or (tokens and tokens[-1][0] == ".")
                    or (match["next"] == "=" and depth > 0)
                    or (match["next"] == "(" and token in self._functions)
                )
                token = token if is_fixed else "_"
            elif match["number"]:
                token = str(float(token))
            elif match["string"]:
                token = '"' + re.sub(r"\{[^{}]*\}", "{}", match["string"].strip("'\""))
            tokens.append((token, *match.span()))
        return tokens

    def _patterns(self, hints: Iterable[str]) -> Iterator[str]:
        for hint in hints:
            for _, text in _statements_and_comments(hint):
                tokens = [
                    ".{1,30}" if BLANK.fullmatch(text, start, end) else re.escape(token)
                    for token, start, end in self._tokens(text)
                ]
                if sum(token not in ("_", "=", ".{1,30}") for token in tokens) >= 2:
                    body = re.sub(r"^(_ )+= |^return ", "", " ".join(tokens))
                    yield f"(?:(?:_ )+= |return )?{body}(?: :)?"


def _statements_and_comments(source: str) -> Iterator[tuple[int, str]]:
    """Each with its offset. A statement is the same on one line or on several."""
    start = depth = 0
    for match in BOUNDARY.finditer(source):
        mark = match[0]
        if mark.startswith("#"):
            yield match.start(), mark
        elif mark and mark in "([{":
            depth += 1
        elif mark and mark in ")]}":
            depth = max(depth - 1, 0)
        elif not mark or (
            not depth and (mark in "\n;" or (mark == ":" and BLOCK.match(source, start)))
        ):
            text = source[start : match.start()].lstrip()
            if text and not text.startswith("#"):
                yield match.start() - len(text), text
            start = match.end()


def _runs(tokens: list[Feature], length: int) -> list[Feature]:
    texts = [text for text, _, _ in tokens]
    return [
        (" ".join(texts[first : first + length]), tokens[first][1], last[2])
        for first, last in enumerate(tokens[length - 1 :])
    ]
