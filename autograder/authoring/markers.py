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


class Markers:
    def __init__(self, configured: Pairs) -> None:
        self._pairs = configured
        self._right = list(itertools.chain(*configured))
        # In a course with delimiters of its own, nbgrader's usual ones hide nothing.
        usual = zip(itertools.chain(*delimiters()), self._right, strict=True)
        spellings = [*usual, *((each, each) for each in self._right)]
        self._spellings = {"".join(_words(text)): right for text, right in spellings}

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


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
