"""Find a mistyped delimiter. nbgrader ignores one, and releases what it was meant to hide."""

import itertools
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from autograder.assignment.delimiters import delimiters

Pairs = Sequence[tuple[str, str]]
# "BEGIN MARKING SCHEME" and any one typo are above this. "Begin your solution" is below it.
MIN_SIMILARITY = 0.88
MAX_WORDS = 6
MAX_OTHER_WORDS = 3  # with more beside a delimiter's noun, a line is a sentence
BOUNDARY = re.compile(r"(begin|start|stop|end|finish)(s|ning)?(of)?(the)?(here)?")


class Markers:
    def __init__(self, configured: Pairs) -> None:
        self._pairs = configured
        self._right = list(itertools.chain(*configured))
        # In a course with delimiters of its own, nbgrader's usual ones hide nothing.
        usual = zip(itertools.chain(*delimiters()), self._right, strict=True)
        spellings = [*usual, *((each, each) for each in self._right)]
        self._spellings = {"".join(_words(text)): right for text, right in spellings}
        pairs = zip([*configured, *delimiters()], [*configured, *configured], strict=True)
        self._nouns = {noun: right for pair, right in pairs if (noun := _noun(*pair))}

    def faults(self, source: str, is_code: bool) -> Iterator[str]:
        """What is wrong with a cell's markers, each with its fix. nbgrader finds a missing end."""
        lines = source.split("\n")
        for line in lines:
            is_exact = any(each in line for each in self._right)
            if not is_exact and (right := self._meant_by(line, is_code)):
                yield f"`{line.strip()}` is not a marker, so it hides nothing. Write `{right}`"
        for begin, end in self._pairs:
            is_open = False
            for line in lines:
                if begin in line:
                    is_open = True
                elif end in line:
                    if not is_open:
                        yield f"`{end}` has no start. Write `{begin}` above the lines to hide"
                    is_open = False

    def left_in(self, released: str, written: str, is_code: bool) -> Iterator[str]:
        """The lines that students would get, though they look like markers in other words."""
        for line in released.split("\n"):
            for noun, (begin, end) in self._nouns.items():
                if _looks_like_a_marker(line, noun, is_code) and line in written:  # not a stub
                    yield (
                        f"`{line.strip()}` is not a marker, so it hides nothing. Write `{begin}` "
                        f"and `{end}` around the lines to hide, or reword it if it is a comment"
                    )

    def _meant_by(self, line: str, is_code: bool) -> str:
        """The delimiter that the line nearly matches, if any."""
        if is_code and "#" in line:
            line = line.partition("#")[2]
        elif is_code and not re.fullmatch(r"[^=(.]*|\W.*", line.strip()):
            return ""  # a statement, such as `end_solution = 1`
        words = _words(line)
        # A remark may follow a marker, but a sentence may also start with a marker's words.
        may_have_remark = is_code or re.match(r"\W*[A-Z]{3}", line)
        counts = range(1, MAX_WORDS) if may_have_remark else [MAX_WORDS]
        starts = {"".join(words[:count]) for count in counts}
        scores = [(0.0, "")]
        for spelling, right in self._spellings.items():
            if len(words) > 1 and line.isupper() and spelling.startswith("".join(words)):
                return right  # cut short, as in "BEGIN HIDDEN"
            alike = (start for start in starts if start and start[0] == spelling[:1])
            scores += [(SequenceMatcher(None, start, spelling).ratio(), right) for start in alike]
        score, right = max(scores)
        return right if score >= MIN_SIMILARITY else ""


def _noun(begin: str, end: str) -> str:
    """A pattern for the words that both delimiters have, with any ending."""
    shared = [word.removesuffix("s") for word in _words(begin) if word in _words(end)]
    return r"[\W_]*".join(rf"{word}[^\W_]*" for word in shared)


def _looks_like_a_marker(line: str, noun: str, is_code: bool) -> bool:
    """A short line with the noun in capitals, after a rule like `###`, or with a word like end."""
    text = line.partition("#")[2] if is_code else line
    found = re.search(rf"(?<![^\W_]){noun}", text, re.IGNORECASE)
    if not found:
        return False
    others = _words(f"{text[: found.start()]} {text[found.end() :].partition('(')[0]}")
    if len(others) > MAX_OTHER_WORDS or "your" in others:  # it speaks to the student
        return False
    has_rule = re.match(r"\s*(##|==|--|<<|>>|\*\*)" if is_code else r"\s*(==|<!--)", text)
    return bool(found[0].isupper() or has_rule or BOUNDARY.fullmatch("".join(others)))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
