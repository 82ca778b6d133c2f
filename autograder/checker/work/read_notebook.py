"""The cells of a submitted notebook, however it was saved; or what the file is instead."""

import contextlib
import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

MAX_CELLS, MAX_CHARACTERS = 2000, 2_000_000
MAX_PICTURE = 8 * 2**20
SIGNATURES = {
    rb"\Z": "an empty file",
    rb"%PDF": "a PDF",
    rb"PK\x03\x04": "a zip archive or an Office document",
    rb"(?i)<(!doctype|html|head|\?xml|!--)": "an HTML page",
    rb"\{": "a notebook that is cut short or damaged",
    rb"(?ms).*^(def|import|from) ": "a Python script",
}


class NotANotebook(Exception):
    """The message says what the file is."""


@dataclass(frozen=True)
class SubmittedCell:
    kind: str  # code, markdown or raw
    source: str
    grade_id: str = ""
    id: str = ""
    untouched: bool = False  # whether it still matches the checksum that it was released with
    attachments: Any = None
    explores: bool = False  # only `hand_in` looks at this, to save time
    outputs: Any = None  # as saved; shown to a marker where a question asks about them
    execution_count: int = 0  # 0 if it was not run
    python: str = ""  # the version that the notebook says it ran on

    @property
    def code(self) -> str:
        return self.source if self.kind == "code" else ""

    def with_pictures(self, text: str) -> str:
        """The text with the pictures that were pasted into this cell written into it."""
        with contextlib.suppress(AttributeError, TypeError):
            pictures = {
                f"attachment:{name}": f"data:{kind};base64,{''.join(''.join(data).split())}"
                for name, bundle in self.attachments.items()
                for kind, data in bundle.items()
            }
            fitting = {name: data for name, data in pictures.items() if len(data) < MAX_PICTURE}
            text = re.sub(r"attachment:[^)\"\n]+", lambda m: fitting.pop(unquote(m[0]), m[0]), text)
        return text


def read_cells(data: bytes) -> list[SubmittedCell]:
    """Outputs, tags and other metadata never earn or cost points."""
    try:
        notebook = json.loads(data)
        sheets = notebook.get("worksheets") or [notebook]  # nbformat 3 has worksheets
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        python = _python_version(notebook)
        found = [_cell(cell, python) for cell in cells[: MAX_CELLS + 1] if isinstance(cell, dict)]
    except (ValueError, RecursionError):
        start = data[:4000].removeprefix(b"\xef\xbb\xbf").lstrip()
        kinds = (kind for pattern, kind in SIGNATURES.items() if re.match(pattern, start))
        raise NotANotebook(next(kinds, "a file of an unknown kind")) from None
    except (KeyError, TypeError, AttributeError):
        raise NotANotebook("JSON without a notebook's cells") from None
    if len(found) > MAX_CELLS or sum(len(cell.source) for cell in found) > MAX_CHARACTERS:
        raise NotANotebook(f"over the limit of {MAX_CELLS} cells or {MAX_CHARACTERS:,} characters")
    return found


def trimmed(source: str) -> str:
    """The source without the white space that editors add and drop."""
    return "\n".join(line.rstrip() for line in source.strip().splitlines())


def _python_version(notebook: Any) -> str:
    with contextlib.suppress(KeyError, TypeError):
        return str(notebook["metadata"]["language_info"]["version"])
    return ""


def _cell(cell: dict[str, Any], python: str) -> SubmittedCell:
    source = "".join(cell.get("source") or cell.get("input") or "")
    source = source.encode(errors="replace").decode().replace("\r\n", "\n")
    kind = cell.get("cell_type")
    kind = kind if kind in ("code", "raw") else "markdown"
    grade_id, untouched = "", False
    with contextlib.suppress(KeyError, TypeError, ValueError, AttributeError):
        marks = cell["metadata"]["nbgrader"]
        grade_id = str(marks["grade_id"])
        untouched = marks["checksum"] == _checksum(kind, source, marks)
    cell_id = str(cell.get("id", ""))
    explores = False
    with contextlib.suppress(KeyError, TypeError):
        explores = "explore" in cell["metadata"]["tags"]
    attachments, outputs = cell.get("attachments"), cell.get("outputs")
    count = cell["execution_count"] if isinstance(cell.get("execution_count"), int) else 0
    return SubmittedCell(
        kind, source, grade_id, cell_id, untouched, attachments, explores, outputs, count, python
    )


def _checksum(kind: str, source: str, marks: dict[str, Any]) -> str:
    """The checksum that nbgrader gives a cell. Students need not have nbgrader."""
    graded, solution = marks.get("grade", False), marks.get("solution", False)
    locked = False if solution else graded or marks.get("locked", False)
    fields = [source, kind, graded, solution, locked, marks["grade_id"]]
    if graded:
        fields.append(float(marks["points"]))
    return hashlib.md5("".join(map(str, fields)).encode(), usedforsecurity=False).hexdigest()
