"""Run each saved notebook as the grader will, and find the versions to hand in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..work.master import Master
from ..work.read_notebook import trimmed
from ..work.versions import MAX_VERSIONS, Version, best, earned, other_writing
from .dry_run import Run, run_fresh
from .saved_notebooks import Folder


@dataclass(frozen=True)
class Surveyed:
    version: Version  # the one that earns most on the visible checks
    run: Run
    rivals: list[Version] = field(default_factory=list)  # that the grader must see too


def survey(
    folder: Folder, seconds: float, starting: Callable[[str], None] = lambda file: None
) -> Iterator[tuple[Master, Surveyed | None]]:
    chosen: list[Version] = []
    for master in folder.edition.masters:
        versions, runs = folder.versions(master), {}
        for version in versions[:MAX_VERSIONS]:
            starting(version.file)
            runs[version] = run_fresh(folder, [*chosen, version], seconds)
        if not runs:
            yield master, None
            continue
        winner = best({version: earned(master, run.statuses) for version, run in runs.items()})
        chosen.append(winner)
        rivals = [
            other
            for other in versions
            if other is not winner
            and (other_writing(winner, other) or _may_earn_more(other, winner, runs))
        ]
        yield master, Surveyed(winner, runs[winner], rivals)


def _may_earn_more(other: Version, winner: Version, runs: dict[Version, Run]) -> bool:
    """Hidden tests and part marks can favour a version that the visible checks do not."""
    theirs = runs[other].statuses if other in runs else {}
    for name in winner.rebuilt.master.tests:
        wins, other_passes = (
            runs[winner].statuses.get(name) == "passed",
            theirs.get(name) == "passed",
        )
        if not wins and theirs.get(name) != "not started":
            return True
        if wins and other_passes and _answer(name, other) != _answer(name, winner):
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
