"""Show a marker the real files of a submission that the grader could not read."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

from autograder.checker.work.read_notebook import NotANotebook, read_cells
from autograder.safe_markdown import inert_markdown

FOLDER = "submitted-files"
# The formgrader serves these files, so any kind that could run a script is renamed to plain text.
HARMLESS = re.compile(
    r"(?i)\.(pdf|png|jpe?g|gif|webp|heic|bmp|tiff?|zip|docx?|xlsx?|pptx?|od[tsp]|rtf|pages|txt|csv)"
)
MAX_FILES, MAX_SHOWN = 20, 15_000


def copies(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """For `autograded/`, numbered, under names that are safe on any system and in a link."""
    found = {}
    for number, (name, data) in enumerate(list(files.items())[:MAX_FILES], 1):
        path = PurePosixPath(
            re.sub(r"[^\w.-]", "_", PurePosixPath(name).name, flags=re.ASCII)[-80:]
        )
        ending = "" if HARMLESS.fullmatch(path.suffix) else ".txt"
        found[f"{FOLDER}/{number}-{path}{ending}"] = data
    return found


def previews(files: Mapping[str, bytes]) -> list[str]:
    """Markdown cells: a link to each file, and its content where that is text."""
    cells = []
    for name, (copy, data) in zip(files, copies(files).items(), strict=False):
        link = f'<a href="{quote(copy)}" target="_blank">Open this file</a>'
        if copy.endswith(".txt") and not name.endswith(".txt"):
            link += " (as text; for its own program, save it without the added `.txt`)"
        cells.append(f"**Submitted file**\n\n{inert_markdown(_as_code(name))}\n\n{link}")
        cells += map(inert_markdown, _content(data))
    if len(files) > MAX_FILES:
        cells.append(f"**{len(files) - MAX_FILES} more files** are in the student's `submitted/`.")
    return cells


def _content(data: bytes) -> list[str]:
    try:
        return [
            _as_code(cell.source) if cell.kind == "code" else cell.with_pictures(cell.source)
            for cell in read_cells(data)
        ]
    except NotANotebook:
        text = data[:MAX_SHOWN].decode(errors="replace")
        return [] if "\0" in text or data.startswith(b"%PDF") else [_as_code(text)]


def _as_code(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())
