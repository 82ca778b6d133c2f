"""Recognise a folder that holds the same notebook from several people, as `late/` may."""

from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import PurePosixPath

from autograder.checker.work.read_notebook import NotANotebook, SubmittedCell, read_cells, trimmed
from autograder.lms.sheets.layout import words
from autograder.submissions.archive import FileEntry, Refused, is_notebook

MAX_COMPARED, MAX_BYTES = 20, 50 * 2**20


def unrelated_versions(entries: Sequence[FileEntry], is_usual: Callable[[str], bool]) -> set[str]:
    """Two files that are the same notebook, each with a word in its name that the other lacks.

    `is_usual` says which words tell nothing about whose file it is.
    """
    named: dict[frozenset[str], FileEntry] = {}
    for entry in entries:
        if is_notebook(entry.name) and not entry.is_link and entry.size <= MAX_BYTES:
            parts = words(PurePosixPath(entry.name).stem)
            if telling := frozenset(word for word in parts if not is_usual(word)):
                named.setdefault(telling, entry)
    if len(named) < 2:
        return set()
    cells = {name: _cells(named[name]) for name in list(named)[:MAX_COMPARED]}
    for one, other in combinations(cells, 2):
        if one - other and other - one and _are_versions(cells[one], cells[other]):
            return {named[one].parts[-1], named[other].parts[-1]}
    return set()


def _cells(entry: FileEntry) -> list[SubmittedCell]:
    try:
        return read_cells(entry.read())
    except (NotANotebook, Refused, OSError):
        return []


def _are_versions(one: list[SubmittedCell], other: list[SubmittedCell]) -> bool:
    """Half of the cells have the same grade_id or, as an editor may drop those, the same text."""
    ids = [{cell.grade_id for cell in cells} - {""} for cells in (one, other)]
    texts = [{trimmed(cell.source) for cell in cells} - {""} for cells in (one, other)]
    return any(a & b and len(a & b) >= min(len(a), len(b)) / 2 for a, b in (ids, texts))
