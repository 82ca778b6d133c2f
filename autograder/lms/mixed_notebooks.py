"""Recognise a folder that may hold the same notebook from several people, as `late/` may.

Versions of one notebook count as one student's only if their names account for the difference:
they are equal but for the words that students give to their own copies.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from pathlib import PurePosixPath

from autograder.checker.work.read_notebook import NotANotebook, read_cells, trimmed
from autograder.lms.sheets.layout import words
from autograder.submissions.archive import FileEntry, Refused, is_notebook, list_student_zip

MAX_COMPARED, MAX_BYTES = 100, 50 * 2**20
# Alone, `a`, `7` or `s2` is as likely to stand for a student as for a version.
BARE_LABEL = re.compile(r"[a-uw-z]?\d*")


@dataclass(frozen=True)
class _Notebook:
    file: str  # within the folder; for a notebook in a zip, the zip
    owner: frozenset[str]  # the words of that path that may say whose it is
    ids: set[str]
    texts: set[str]

    def is_version_of(self, other: "_Notebook") -> bool:
        """Half of the cells have the same grade_id or, as an editor may drop those, text."""
        pairs = (self.ids, other.ids), (self.texts, other.texts)
        return any(a & b and len(a & b) >= min(len(a), len(b)) / 2 for a, b in pairs)


def unrelated_versions(work: Sequence[FileEntry], is_usual: Callable[[str], bool]) -> set[str]:
    """Two of one folder's notebooks and zips that may be different students' versions.

    `is_usual` says which words tell nothing about whose file it is.
    """
    owners = [_owner(entry, is_usual) for entry in work]
    if len(set(owners)) < 2:
        return set()
    every = (each for pair in zip(work, owners, strict=True) for each in _notebooks(*pair))
    notebooks = list(islice(every, MAX_COMPARED + 1))
    if len(notebooks) > MAX_COMPARED:
        return {each.file for each in notebooks}
    for one, other in combinations(notebooks, 2):
        if one.owner != other.owner and one.is_version_of(other):
            return {one.file, other.file}
    return set()


def _owner(entry: FileEntry, is_usual: Callable[[str], bool]) -> frozenset[str]:
    names = [words(name) for name in (*entry.parts[1:-1], PurePosixPath(entry.name).stem)]
    return frozenset(
        word
        for name in names
        for word in name
        if not is_usual(word) or (len(name) == 1 and BARE_LABEL.fullmatch(word))
    )


def _notebooks(entry: FileEntry, owner: frozenset[str]) -> Iterator[_Notebook]:
    if entry.is_link or entry.size > MAX_BYTES:
        return
    try:
        members = [entry] if is_notebook(entry.name) else list_student_zip(entry.read())
    except (Refused, OSError):
        return
    for member in members:
        if is_notebook(member.name) and not member.is_clutter and member.size <= MAX_BYTES:
            try:
                cells = read_cells(member.read())
            except (NotANotebook, Refused, OSError):
                cells = []
            ids = {cell.grade_id for cell in cells} - {""}
            texts = {trimmed(cell.source) for cell in cells} - {""}
            yield _Notebook("/".join(entry.parts[1:]), owner, ids, texts)
