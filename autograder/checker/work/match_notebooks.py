"""Find each master's notebook among a student's files, by content rather than by name."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Literal

from .master import Master
from .other_questions import is_another_assignment
from .read_notebook import NotANotebook, SubmittedCell, read_cells, trimmed
from .rebuild import can_drop_duplicates, rebuild
from .versions import Version, distinct

FUNCTION = re.compile(r"(?m)^(?:def|class) +(\w+)")
ClueKind = Literal["id", "text", "function"]
Clue = tuple[ClueKind, str]
# A file holds a master's answers if it has more than this share of its functions, or of its cells.
MIN_FUNCTIONS, MIN_TEXTS = 0.5, 0.3
MIN_IDS = 0.5


class Matcher:
    """`submitted` holds the cells of the student's notebooks, by file name."""

    def __init__(
        self, masters: Sequence[Master], submitted: Mapping[str, list[SubmittedCell]]
    ) -> None:
        self._submitted = submitted
        self._masters = {master.name: master for master in masters}
        self._rebuilt: dict[tuple[str, str], Version] = {}
        self._droppable = {
            trimmed(c.released)
            for master in masters
            for c in master.cells
            if can_drop_duplicates(c)
        }
        self._masters_clues = {master.name: _clues_of_master(master) for master in masters}
        counts = Counter(clue for clues in self._masters_clues.values() for clue in clues)
        # What each master has, and no other. Where they are too alike, the file's name decides.
        self._distinctive = {
            name: {clue for clue in clues if counts[clue] == 1} or clues
            for name, clues in self._masters_clues.items()
        }
        self._files_clues = {
            name: _clues((c.grade_id, c.source, FUNCTION.findall(c.code)) for c in cells)
            for name, cells in submitted.items()
        }
        self.owners = {name: self._master_of(name) for name in submitted}

    def files_of(self, master: Master) -> list[str]:
        return [name for name, owner in self.owners.items() if owner == master.name]

    def versions(
        self,
        master: Master,
        look_in_others: bool,
        beside: Callable[[str], Hashable] = lambda file: None,
    ) -> list[Version]:
        """The different versions of this notebook, the one with the most answers first."""
        found = [self.version(master, name) for name in self.files_of(master)]
        if look_in_others and not any(version.rebuilt.answered for version in found):
            # It may have been pasted into another of the notebooks.
            found += [
                self.version(master, name)
                for name, theirs in self._files_clues.items()
                if _holds_answers(self._distinctive[master.name], theirs)
                and not is_another_assignment(master, self._submitted[name])
            ]
        return distinct(found, beside)

    def version(self, master: Master, name: str) -> Version:
        if (master.name, name) not in self._rebuilt:
            rebuilt = rebuild(master, self._submitted[name], self._droppable)
            self._rebuilt[master.name, name] = Version(name, rebuilt)
        return self._rebuilt[master.name, name]

    def _master_of(self, file: str) -> str | None:
        candidates = dict(self._distinctive)
        while name := self._most_similar(file, candidates):
            if not is_another_assignment(self._masters[name], self._submitted[file]):
                return name
            del candidates[name]
        return None

    def _most_similar(self, file: str, distinctive: Mapping[str, set[Clue]]) -> str | None:
        """The master that the file is named after, if they are similar; else the most similar."""
        stem, theirs = PurePosixPath(file).stem, self._files_clues[file]
        alike = [
            name
            for name, clues in distinctive.items()
            if _holds_answers(clues, theirs)
            or (
                _share(clues, theirs, "id") > MIN_IDS
                and _holds_answers(self._masters_clues[name], theirs)
            )
        ]
        if stem in alike:
            return stem
        if alike:
            return max(
                alike, key=lambda n: (len(distinctive[n] & theirs) / len(distinctive[n]), n in stem)
            )
        if any(kind != "id" for kind, _ in distinctive.get(stem, set()) & theirs):
            return stem
        named = [
            n for n in distinctive if n in stem and _holds_answers(self._masters_clues[n], theirs)
        ]
        return max(named, key=len, default=None)


def versions_in(files: Mapping[str, bytes], masters: Sequence[Master]) -> dict[str, Version]:
    """Those of the files that are a notebook of the assignment."""
    submitted = {}
    for name, content in files.items():
        with suppress(NotANotebook):
            submitted[name] = read_cells(content)
    if not submitted:
        return {}
    matcher = Matcher(masters, submitted)
    return {name: matcher.version(m, name) for m in masters for name in matcher.files_of(m)}


def _clues_of_master(master: Master) -> set[Clue]:
    return _clues(
        (cell.id if cell.is_answer or cell.has_points else "", cell.released, cell.functions)
        for cell in master.cells
    )


def _clues(cells: Iterable[tuple[str, str, Iterable[str]]]) -> set[Clue]:
    """From each cell's grade_id, text, and functions."""
    clues: set[Clue] = set()
    for grade_id, text, functions in cells:
        clues.add(("id", grade_id))
        clues.add(("text", trimmed(text)))
        clues.update(("function", name) for name in functions)
    return {(kind, value) for kind, value in clues if value}


def _share(ours: set[Clue], theirs: set[Clue], kind: ClueKind) -> float:
    of_kind = {clue for clue in ours if clue[0] == kind}
    return len(of_kind & theirs) / max(len(of_kind), 1)


def _holds_answers(ours: set[Clue], theirs: set[Clue]) -> bool:
    """Ids alone do not count: last week's assignment may have had a `q1` too."""
    return (
        _share(ours, theirs, "function") > MIN_FUNCTIONS or _share(ours, theirs, "text") > MIN_TEXTS
    )
