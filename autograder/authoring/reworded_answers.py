"""Find copies of answers that the search for a whole cell's text misses.

Only a release looks for these, since the search is too slow to repeat at each grading.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from autograder.assignment.file_contents import Unreadable, texts_in
from autograder.assignment.master_forms import Cell, Master, cells_of
from autograder.assignment.pasted_solutions import Pasted
from autograder.assignment.secret_text import IGNORED, MIN_PROSE, squeeze, squeeze_code
from autograder.assignment.solution_shapes import holds_shape, shapes_of

GUIDE = re.compile(r"(?im)^.*(?:marking guide\W*|mark scheme\W*)$|\*\*marking guide\W*")
MAX_ANSWER_SHEET = 10_000  # bytes


def in_plain_cells(masters: Sequence[Master]) -> Iterator[Pasted]:
    """A function under other names, or a model answer without its marking guide."""
    cells = cells_of(masters)
    passages = _passages(cells)
    shapes = shapes_of(
        [c for c in cells if c.is_answer and c.functions], [c for c in cells if c.id]
    )
    for master in masters:
        for number, cell in enumerate(master.cells, 1):
            text = "" if cell.id else cell.released
            is_copy = "def " in text and holds_shape(text.encode(), shapes)
            if is_copy or any(each in squeeze(text) for each in passages):
                yield Pasted(master.name, f"cell {number}", [cell])


def in_files(masters: Sequence[Master], files: Mapping[str, bytes]) -> dict[str, str]:
    """Why each file with a model answer, or with a line such as `choice = "b"`, is withheld."""
    cells = cells_of(masters)
    passages, lines, found = _passages(cells), _short_answers(cells), {}
    for name, data in files.items():
        own = map(squeeze, data.decode(errors="ignore").replace(":", "=").splitlines())
        if len(data) < MAX_ANSWER_SHEET and lines.intersection(own):
            found[name] = "holds the answer to a question"
        with suppress(Unreadable):
            texts = (text.translate(None, IGNORED) for text in texts_in(data)) if passages else ()
            if any(each in text for text in texts for each in passages):
                found[name] = "holds a model answer or a marking guide"
    return found


def _passages(cells: Sequence[Cell]) -> list[bytes]:
    """Each model answer, and each marking guide."""
    public = squeeze("\n".join(cell.released for cell in cells if cell.id))
    found: list[bytes] = []
    for cell in (cell for cell in cells if not cell.is_code and cell.solution != cell.released):
        hidden = [line for line in cell.worked.splitlines() if line not in cell.released]
        found += map(squeeze, GUIDE.split("\n".join(hidden)))
    return [each for each in found if len(each) >= MIN_PROSE and each not in public]


def _short_answers(cells: Sequence[Cell]) -> set[bytes]:
    """The answers that are a single assignment."""
    public = {squeeze(line) for cell in cells for line in cell.released.splitlines()}
    found = set()
    for cell in (cell for cell in cells if cell.is_code and cell.is_answer):
        lines = {squeeze_code(line) for line in cell.worked.splitlines()}
        hidden = lines - public - {b""}
        found |= {line for line in hidden if len(hidden) == 1 and re.match(rb"\w+=.", line)}
    return found
