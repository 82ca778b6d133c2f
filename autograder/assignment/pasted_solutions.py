"""Find solutions and hidden tests that were pasted into a notebook where nothing removes them.

The text of a cell with an nbgrader id, such as a read-only one, is released on purpose.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.assignment.master_forms import Cell, Master, cells_of
from autograder.assignment.secret_text import Secret, holds, secrets_of, squeeze
from autograder.assignment.solution_shapes import holds_shape, shapes_of

MAX_LINE = 100  # anything longer is a paragraph


@dataclass(frozen=True)
class Pasted:
    notebook: str
    where: str  # for a message
    cells: Sequence[Cell]  # those whose text must not count as public


def find_pasted(masters: Sequence[Master]) -> list[Pasted]:
    cells = cells_of(masters)
    secrets = secrets_of(cells, public=[cell for cell in cells if cell.id])
    found = [pasted for master in masters for pasted in _pasted_in(master, secrets)]
    # A lesson may show an example that is like a solution. A notebook of code alone is no lesson.
    for master in masters:
        if all(cell.is_code and not cell.id for cell in master.cells):
            public = [cell for other in masters if other is not master for cell in other.cells]
            code = "\n".join(cell.released for cell in master.cells)
            if holds_shape(code.encode(), shapes_of(cells, public)):
                found.append(Pasted(master.name, "its cells", master.cells))
    return found


def _pasted_in(master: Master, secrets: Sequence[Secret]) -> Iterator[Pasted]:
    texts = {}
    for number, cell in enumerate(master.cells):
        outputs = master.released["cells"][number].get("outputs")  # if the course keeps them
        texts[f"cell {number + 1}"] = _text([outputs, "" if cell.id else cell.released]), [cell]
    texts["its saved widgets"] = _text(master.released["metadata"].get("widgets")), []

    if any(cell.has_points or cell.is_answer for cell in master.cells):
        # A lesson may show one line of a solution, or its lines in different cells.
        secrets = [secret for secret in secrets if not _is_one_line(secret)]
        for where, (text, cells) in texts.items():
            if any(holds(text, secret) for secret in secrets):
                yield Pasted(master.name, where, [cell for cell in cells if not cell.id])
        return

    # A notebook that asks for nothing is searched as a whole, like any other file.
    whole = b"".join(text for text, _ in texts.values())
    found = [secret for secret in secrets if holds(whole, secret)]
    is_lesson = any(not cell.is_code for cell in master.cells)
    if found and not (is_lesson and len(found) == 1 and _is_one_line(found[0])):
        places = (where for where, (text, _) in texts.items() if found[0][0] in text)
        yield Pasted(master.name, next(places, "its cells"), [c for c in master.cells if not c.id])


def _is_one_line(secret: Secret) -> bool:
    """One line of an answer. A test is not, nor is a function whose short lines were joined."""
    is_short = len(secret) == 1 and len(secret[0]) <= MAX_LINE
    return is_short and not re.match(rb"def\w*\(|.*assert", secret[0])


def _text(value: Any) -> bytes:
    """All the strings in a piece of JSON."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return b"".join(map(_text, value))
    return squeeze(value) if isinstance(value, str) else b""
