"""Find each master's notebook among a student's files, by content rather than by name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from .master import Master
from .read_notebook import SubmittedCell, trimmed
from .rebuild import is_idle, rebuild
from .versions import Version, distinct

FUNCTION = re.compile(r"(?m)^(?:def|class) +(\w+)")
Clue = tuple[str, str]


class Matcher:
    """`handed` holds the cells of the student's notebooks, by file name."""

    def __init__(
        self, masters: Sequence[Master], handed: Mapping[str, list[SubmittedCell]]
    ) -> None:
        self._handed = handed
        self._rebuilt: dict[tuple[str, str], Version] = {}
        self._idle = {trimmed(c.released) for master in masters for c in master.cells if is_idle(c)}
        self._all = {master.name: _masters_clues(master) for master in masters}
        counts = Counter(clue for clues in self._all.values() for clue in clues)
        # What each master has, and no other. Where they are too alike, the file's name decides.
        self._telling = {
            name: {clue for clue in clues if counts[clue] == 1} or clues
            for name, clues in self._all.items()
        }
        self._theirs = {
            name: _clues((c.grade_id, c.source, FUNCTION.findall(c.code)) for c in cells)
            for name, cells in handed.items()
        }
        self.owners = {name: self._master_of(name) for name in handed}

    def files_of(self, master: Master) -> list[str]:
        return [name for name, owner in self.owners.items() if owner == master.name]

    def versions(self, master: Master, look_in_others: bool) -> list[Version]:
        """The different versions of this notebook, the one with the most answers first."""
        found = [self.version(master, name) for name in self.files_of(master)]
        if look_in_others and not any(version.rebuilt.answered for version in found):
            # It may have been pasted into another of the notebooks.
            found += [
                self.version(master, name)
                for name, theirs in self._theirs.items()
                if _holds_answers(self._telling[master.name], theirs)
            ]
        return distinct(found)

    def version(self, master: Master, name: str) -> Version:
        if (master.name, name) not in self._rebuilt:
            rebuilt = rebuild(master, self._handed[name], self._idle)
            self._rebuilt[master.name, name] = Version(name, rebuilt)
        return self._rebuilt[master.name, name]

    def _master_of(self, file: str) -> str | None:
        """The master that the file is named after, if it is at all like it; else the most alike."""
        stem, theirs, telling = PurePosixPath(file).stem, self._theirs[file], self._telling
        alike = [
            name
            for name, clues in telling.items()
            if _holds_answers(clues, theirs)
            or (_share(clues, theirs, "id") > 0.5 and _holds_answers(self._all[name], theirs))
        ]
        if stem in alike:
            return stem
        if alike:
            return max(alike, key=lambda n: (len(telling[n] & theirs) / len(telling[n]), n in stem))
        if any(kind != "id" for kind, _ in telling.get(stem, set()) & theirs):
            return stem
        named = [n for n in telling if n in stem and _holds_answers(self._all[n], theirs)]
        return max(named, key=len, default=None)


def _masters_clues(master: Master) -> set[Clue]:
    return _clues(
        (cell.id if cell.is_answer or cell.has_points else "", cell.released, cell.functions)
        for cell in master.cells
    )


def _clues(cells: Iterable[tuple[str, str, Iterable[str]]]) -> set[Clue]:
    """From each cell's grade_id, text, and functions."""
    return {
        clue
        for grade_id, text, functions in cells
        for clue in [("id", grade_id), ("text", trimmed(text))]
        + [("function", name) for name in functions]
        if clue[1]
    }


def _share(ours: set[Clue], theirs: set[Clue], kind: str) -> float:
    of_kind = {clue for clue in ours if clue[0] == kind}
    return len(of_kind & theirs) / max(len(of_kind), 1)


def _holds_answers(ours: set[Clue], theirs: set[Clue]) -> bool:
    """Ids alone do not count: last week's assignment may have had a `q1` too."""
    return _share(ours, theirs, "function") > 0.5 or _share(ours, theirs, "text") > 0.3
