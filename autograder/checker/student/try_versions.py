"""Run each saved notebook as the grader will, and find the versions to hand in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..work.master import Master
from ..work.read_notebook import trimmed
from ..work.versions import MAX_VERSIONS, Version, best, earned, other_writing
from .dry_run import DryRun, try_notebook
from .saved_notebooks import SavedFolder


@dataclass(frozen=True)
class BestVersion:
    version: Version  # the one with the most points on the visible checks
    run: DryRun
    alternatives: list[Version] = field(default_factory=list)  # that the grader must see too


def try_versions(
    folder: SavedFolder, seconds: float, starting: Callable[[str], None] = lambda file: None
) -> Iterator[tuple[Master, BestVersion | None]]:
    chosen: list[Version] = []
    for master in folder.edition.masters:
        versions, runs = folder.versions(master), {}
        for version in versions[:MAX_VERSIONS]:
            starting(version.file)
            runs[version] = try_notebook(folder, [*chosen, version], seconds)
        if not runs:
            yield master, None
            continue
        winner = best({version: earned(master, run.statuses) for version, run in runs.items()})
        chosen.append(winner)
        alternatives = [
            other
            for other in versions
            if other is not winner
            and (other_writing(winner, other) or _may_earn_more(other, winner, runs))
        ]
        yield master, BestVersion(winner, runs[winner], alternatives)


def _may_earn_more(other: Version, winner: Version, runs: dict[Version, DryRun]) -> bool:
    """Hidden tests and part marks can favour a version that the visible checks do not."""
    theirs = runs[other].statuses if other in runs else {}
    for name in winner.rebuilt.master.tests:
        winner_passes = runs[winner].statuses.get(name) == "passed"
        other_passes = theirs.get(name) == "passed"
        if not winner_passes and theirs.get(name) != "not started":
            return True
        if winner_passes and other_passes and _answer(name, other) != _answer(name, winner):
            return True
    return False


def _answer(test: str, version: Version) -> str:
    """The text of the last answer above a test."""
    text = ""
    for part in version.rebuilt.parts:
        if part.cell and part.is_test and part.cell.test_name == test:
            break
        if part.is_answer and part.code:
            text = trimmed(part.code)
    return text
