"""Find files that hold another assignment's solutions, as a copy of last week's folder may."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from autograder.assignment.delimiters import delimiters
from autograder.assignment.file_contents import Unreadable, texts_in
from autograder.assignment.master_forms import Cell, Master, cells_of, without_markers
from autograder.assignment.secret_text import IGNORED, holds, secrets_of
from autograder.assignment.solution_shapes import holds_shape, shapes_of
from autograder.course import Course


def from_other_assignments(
    course: Course, name: str, masters: Sequence[Master], files: Mapping[str, bytes]
) -> dict[str, str]:
    """Why each file that holds a secret of another assignment is withheld."""
    texts = {file: _texts(data) for file, data in files.items()}
    own = cells_of(masters)
    pairs = delimiters(course.directory.config)
    found: dict[str, str] = {}
    for other in course.assignments() if files else []:
        if other == name:
            continue
        cells = list(_cells(course.folder("source", other), pairs))
        secrets = secrets_of(cells, public=cells + own)
        has_code = any(file.endswith(".py") for file in files)
        shapes = shapes_of(cells, public=cells + own) if has_code else []
        for file in files.keys() - found.keys():
            if any(holds(text, secret) for text in texts[file] for secret in secrets) or (
                file.endswith(".py") and holds_shape(files[file], shapes)
            ):
                found[file] = (
                    f"holds a solution or a hidden test of the assignment `{other}`. If students "
                    f"should have it, import it in a visible cell, or write `{file}` in the "
                    "lesson's text"
                )
    return dict(sorted(found.items()))


def _texts(data: bytes) -> list[bytes]:
    try:
        return [text.translate(None, IGNORED) for text in texts_in(data)]
    except Unreadable:  # the search for this assignment's own solutions has dealt with it
        return []


def _cells(folder: Path, pairs: Sequence[tuple[str, str]]) -> Iterator[Cell]:
    """Read without nbgrader, which is slow, and refuses a master that is not finished."""
    regions = "|".join(f"{re.escape(begin)}.*?(?:{re.escape(end)}|\\Z)" for begin, end in pairs)
    markers = [marker for pair in pairs for marker in pair]
    for path in sorted(folder.glob("*.ipynb")):
        # A damaged notebook is reported when its own assignment is built.
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            for cell in json.loads(path.read_bytes())["cells"]:
                source = "".join(cell["source"])
                released, count = re.subn(regions, "", source, flags=re.DOTALL)
                if cell["metadata"].get("nbgrader", {}).get("solution") and not count:
                    released = ""  # nbgrader replaces the whole of such an answer
                worked = without_markers(source, markers) if count else source.strip()
                graded = {"cell_type": cell["cell_type"], "metadata": cell["metadata"]}
                yield Cell(graded, released, source, worked)
