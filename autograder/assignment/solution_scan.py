"""Whether a file beside the masters holds a solution or a hidden test, by its content alone."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

from autograder.assignment.file_contents import Unreadable, texts_in
from autograder.assignment.master_forms import Cell, Master

# What saving, escaping and rendering add or remove. NUL is here for UTF-16.
IGNORED = bytes(c for c in range(128) if not (chr(c).isalnum() or chr(c) in "+-/=()[]@.:"))
# Shorter text could be anywhere by chance.
MIN_PIECE, MIN_NAMED_CODE, MIN_CODE, MIN_PROSE = 10, 16, 30, 40
Secret = tuple[bytes, ...]  # a text holds it if it holds every piece, in any order


class Solutions:
    """An assignment's solutions, hidden tests and mark schemes, and nbgrader's delimiters."""

    def __init__(self, masters: Sequence[Master], config: Any) -> None:
        cells = [cell for master in masters for cell in master.cells]
        self._released = "\n".join(cell.released for cell in cells)
        self._released_code = "\n".join(cell.released for cell in cells if cell.is_code)
        public = _squeeze(self._released)
        own = [secret for cell in cells for secret in _secrets(cell, public)]
        markers = [*_delimiters(config), (_squeeze("from autograder.declare import"),)]
        self._secrets = list(dict.fromkeys([*markers, *own]))

    def reason_to_withhold(self, name: str, data: bytes) -> str:
        """Empty if students may have the file."""
        if ".git" in name.split("/"):
            return "is part of the masters' history"
        try:
            if any(map(self._found_in, texts_in(data))):
                return "holds a solution or a hidden test"
        except Unreadable:
            if name.rpartition("/")[2] not in self._released:
                return "cannot be searched for solutions, and no notebook mentions it"
        return ""

    def is_needed(self, name: str) -> bool:
        """Whether the students' own code imports or opens the file."""
        uses = rf"""["'/]{re.escape(name.rpartition("/")[2])}["']"""
        if name.endswith(".py"):
            module = re.escape(name.removesuffix(".py").replace("/", "."))
            uses += rf"|^ *(from|import|%run) {module}\b"
        return bool(re.search(uses, self._released_code, re.MULTILINE))

    def _found_in(self, data: bytes) -> bool:
        text = data.translate(None, IGNORED)
        # nbgrader adds a checksum to each cell that it releases, so this is a master.
        if b"solution:true" in text and b"gradeid:" in text and b"checksum:" not in text:
            return True
        return any(all(piece in text for piece in secret) for secret in self._secrets)


def _delimiters(config: Any) -> list[Secret]:
    solutions, tests = ClearSolutions(config=config), ClearHiddenTests(config=config)
    scheme = ClearMarkScheme(config=config)
    pairs = [
        (solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
        (tests.begin_test_delimeter, tests.end_test_delimeter),
        (scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
    ]
    squeezed = [(_squeeze(begin), _squeeze(end)) for begin, end in pairs]
    return [pair for pair in squeezed if len(pair[0]) >= MIN_PIECE]


def _secrets(cell: Cell, public: bytes) -> Iterator[Secret]:
    """Line by line, since a swap file stores lines backwards, and a copy may lack the comments."""
    if not cell.is_code:
        hidden = [line for line in map(_squeeze, cell.worked.splitlines()) if line not in public]
        yield from _secret(hidden, MIN_PROSE)
        return
    if not cell.is_answer:
        lines = [_code(line) for line in cell.worked.splitlines()]
        hidden = [line for line in lines if line not in public]
        yield from _secret(hidden, MIN_CODE)
        for line in hidden:
            if b"assert" in line:
                yield from _secret([line], MIN_NAMED_CODE)
        return
    for block in re.split(r"(?m)^(?=def |class )", cell.worked):
        lines = [_code(line) for line in block.splitlines()]
        hidden = [line for line in lines if line not in public]
        if hidden and block.startswith(("def ", "class ")):
            yield from _secret([lines[0], *hidden], MIN_NAMED_CODE)
        else:
            yield from _secret(hidden, MIN_CODE)


def _secret(lines: list[bytes], least: int) -> Iterator[Secret]:
    """Longest piece first: most files are cleared by looking for that one."""
    if sum(map(len, lines)) >= least:
        pieces = lines if max(map(len, lines)) >= MIN_PIECE else [b"".join(lines)]
        yield tuple(sorted(pieces, key=len, reverse=True))


def _code(line: str) -> bytes:
    return _squeeze(line.partition("#")[0])


def _squeeze(text: str) -> bytes:
    return text.encode(errors="ignore").translate(None, IGNORED)
