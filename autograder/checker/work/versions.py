"""Several files that are the same notebook. The version with the most points is graded."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass

from ..verdict import Status
from .master import Master
from .read_notebook import trimmed
from .rebuilt import Rebuilt

MAX_VERSIONS = 5  # of one notebook that are tried
EARLIER_ZIPS = "earlier-submissions"  # a folder of `hand_in`, whose zips are not versions


@dataclass(frozen=True, eq=False)
class Version:
    file: str
    rebuilt: Rebuilt

    @property
    def master(self) -> str:
        return self.rebuilt.master.name

    @property
    def work(self) -> tuple[tuple[str, str], ...]:
        """The grade_id, if any, and the text of each cell that the student wrote or changed."""
        own = (part for part in self.rebuilt.parts if part.own)
        return tuple((part.cell.id if part.cell else "", trimmed(part.source)) for part in own)


def distinct(versions: Iterable[Version], beside: Callable[[str], Hashable]) -> list[Version]:
    """Without repeats and blank copies. Most answers first; then the right name; then by name.

    `beside` stands for the other files in a notebook's folder, which may hold some of the work.
    """

    def rank(version: Version) -> tuple[int, bool, str]:
        misnamed = version.file != f"{version.master}.ipynb"
        return -version.rebuilt.answered, misnamed, version.file

    ranked = sorted(versions, key=rank)
    if len(ranked) < 2:
        return ranked
    by_work: dict[Hashable, Version] = {}
    for version in [each for each in ranked if each.rebuilt.answered] or ranked:
        work = version.work if version.rebuilt.answered else ()
        by_work.setdefault((work, beside(version.file)), version)
    return list(by_work.values())


def earned(master: Master, statuses: Mapping[str, Status]) -> float:
    """The points of the visible tests that pass."""
    return sum(points for name, points in master.tests.items() if statuses.get(name) == "passed")


def best(points: Mapping[Version, float]) -> Version:
    """Of versions in the order of `distinct`, the first that earns most."""
    return max(points, key=lambda version: points[version])


def other_writing(chosen: Version, other: Version) -> dict[str, str]:
    """The answers for a person to mark that only the other version has, by grade_id."""
    ours, theirs = (
        {cell.id: text for cell, text in version.rebuilt.answers if cell.has_points}
        for version in (chosen, other)
    )
    return {name: text for name, text in theirs.items() if _words(text) not in _words(ours[name])}


def _words(text: str) -> str:
    return " ".join(text.split())
