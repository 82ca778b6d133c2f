"""Which outputs of a run with hidden tests its student may see, and which need a run without them.

Once a process has run a hidden test, any of its output might reveal that test. But a supplied cell
gives most students the same output, and one that a run without hidden tests has given is harmless.
"""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.sandbox.cell_run import CellRun


@dataclass(frozen=True)
class FeedbackOutputs:
    folder: Path  # of this run; an empty file in it tells every worker that an output is harmless
    assignment_digest: str
    rebuilt: Rebuilt

    def remember(self, runs: Mapping[int, CellRun]) -> None:
        """These runs are from a process that has seen no hidden test."""
        with suppress(OSError):
            for _, file in self._files(runs):
                file.touch()

    def harmless(self, runs: Mapping[int, CellRun]) -> dict[int, CellRun]:
        """What can be shown of these runs. One that was stopped has only the grader's own words."""
        known = {number for number, file in self._files(runs) if file.exists()}
        # Of a test that fails only in its hidden part, that the visible part gave no error.
        passed = {n: CellRun() for n, run in runs.items() if run.error and not self._wants(n, run)}
        return passed | {n: run for n, run in runs.items() if n in known or run.stopped}

    def wanted(self, runs: Mapping[int, CellRun]) -> list[int]:
        """The cells of which the feedback would show something."""
        return [n for n, run in runs.items() if self._wants(n, run)]

    def _files(self, runs: Mapping[int, CellRun]) -> Iterator[tuple[int, Path]]:
        """Never for a student's own cells: with many, they could spell out a test."""
        for number, run in runs.items():
            part = self.rebuilt.parts[number]
            if part.cell and not part.own and self._wants(number, run):
                text = ascii([self.assignment_digest, part.cell.source, run])
                yield number, self.folder / hashlib.sha256(text.encode()).hexdigest()

    def _wants(self, number: int, run: CellRun) -> bool:
        part = self.rebuilt.parts[number]
        if run.draws or run.drawing_error or (part.own and run.outputs):
            return True
        return run.error is not None and run.error.line not in _last_hidden_lines(part)


def _last_hidden_lines(part: Part) -> range:
    """The lines after all that is visible. A test that fails there has passed its visible part."""
    if part.own or not (part.cell and part.is_test):
        return range(0)
    whole, visible = part.cell.runnable(True), part.cell.runnable(False)
    if not whole.startswith(visible):
        return range(0)
    return range(len(visible.splitlines()) + 1, len(whole.splitlines()) + 1)
