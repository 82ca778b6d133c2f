"""The text by which a solution, a hidden test or a mark scheme is recognised somewhere else."""

import re
from collections.abc import Iterable, Iterator

from autograder.assignment.master_forms import Cell

# What saving, escaping and rendering add or remove. NUL is here for UTF-16.
IGNORED = bytes(c for c in range(128) if not (chr(c).isalnum() or chr(c) in "+-/=()[]@.:"))
# Shorter text could be anywhere by chance.
MIN_PIECE, MIN_NAMED_CODE, MIN_CODE, MIN_PROSE = 10, 16, 30, 40
DEFINITION_START = re.compile(r"(?m)^(?=def |class )")
Secret = tuple[bytes, ...]  # a text holds it if it holds every piece, in any order


def secrets_of(cells: Iterable[Cell], public: Iterable[Cell]) -> list[Secret]:
    """A line that one of the `public` cells shows to students is no secret."""
    shown = squeeze("\n".join(cell.released for cell in public))
    hiding = (cell for cell in cells if cell.solution != cell.released)
    found = (secret for cell in hiding for secret in _secrets(cell, shown + squeeze(cell.released)))
    return list(dict.fromkeys(found))


def holds(squeezed: bytes, secret: Secret) -> bool:
    return all(piece in squeezed for piece in secret)


def _secrets(cell: Cell, public: bytes) -> Iterator[Secret]:
    """Line by line, since a swap file stores lines backwards, and a copy may lack the comments."""
    if not cell.is_code:
        hidden = [line for line in map(squeeze, cell.worked.splitlines()) if line not in public]
        yield from _secret(hidden, MIN_PROSE)
        return
    if not cell.is_answer:
        lines = [squeeze_code(line) for line in cell.worked.splitlines()]
        hidden = [line for line in lines if line not in public]
        yield from _secret(hidden, MIN_CODE)
        for line in hidden:
            if b"assert" in line:
                yield from _secret([line], MIN_NAMED_CODE)
        return
    for block in DEFINITION_START.split(cell.worked):
        lines = [squeeze_code(line) for line in block.splitlines()]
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


def squeeze_code(line: str) -> bytes:
    return squeeze(line.partition("#")[0])


def squeeze(text: str) -> bytes:
    return text.encode(errors="ignore").translate(None, IGNORED)
