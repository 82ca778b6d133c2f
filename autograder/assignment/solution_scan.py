"""Whether a file beside the masters holds a solution or a hidden test, by its content alone."""

import re
from collections.abc import Sequence
from typing import Any

from autograder.assignment.delimiters import delimiters
from autograder.assignment.file_contents import Unreadable, texts_in
from autograder.assignment.master_forms import Master, cells_of
from autograder.assignment.pasted_solutions import find_pasted
from autograder.assignment.secret_text import IGNORED, MIN_PIECE, holds, secrets_of, squeeze
from autograder.assignment.solution_shapes import holds_shape, shapes_of


class Solutions:
    """An assignment's solutions, hidden tests and mark schemes, and nbgrader's delimiters."""

    def __init__(self, masters: Sequence[Master], config: Any) -> None:
        cells = cells_of(masters)
        self._released = "\n".join(cell.released for cell in cells)
        self._released_code = "\n".join(cell.released for cell in cells if cell.is_code)
        self.pasted = find_pasted(masters)
        leaking = {id(cell) for pasted in self.pasted for cell in pasted.cells}
        public = [cell for cell in cells if id(cell) not in leaking]
        self._shapes = shapes_of(cells, public)
        pairs = [(squeeze(begin), squeeze(end)) for begin, end in delimiters(config)]
        self._secrets = [
            *(pair for pair in pairs if len(pair[0]) >= MIN_PIECE),
            (squeeze("from autograder.declare import"),),
            *secrets_of(cells, public),
        ]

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
        return any(holds(text, each) for each in self._secrets) or holds_shape(data, self._shapes)
