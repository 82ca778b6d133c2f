"""The masters' own answers, graded once, when first needed.

A test that they fail is broken, or needs something that sandboxed code does not have.
"""

import math
import threading
from dataclasses import dataclass, field

from autograder.assignment.model import Assignment
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.grading.scoring.runner import Runner
from autograder.grading.scoring.score_notebook import NotebookScorer
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.grading.scoring.tricks import strict_runs
from autograder.log import log
from autograder.sandbox.cell_run import CellRun
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.time_budget import TimeBudget


@dataclass
class _TrialResults:
    scored: dict[str, ScoredNotebook]
    seconds: float
    strict: dict[str, dict[int, CellRun]] = field(default_factory=dict)


_RESULTS: dict[str, _TrialResults] = {}
_LOCK = threading.RLock()


@dataclass(frozen=True)
class MasterTrial:
    launcher: Launcher
    assignment: Assignment

    def scored(self, notebook: str) -> ScoredNotebook:
        return self._results().scored[notebook]

    def seconds(self) -> float:
        return self._results().seconds

    def value(self, notebook: str, grade_id: str) -> str:
        """The last value of a test cell."""
        scored = self.scored(notebook)
        cells = ((scored.rebuilt.parts[number].cell, run) for number, run in scored.runs.items())
        return next((run.value for cell, run in cells if cell and cell.id == grade_id), "")

    def strict_run(self, notebook: str, grade_id: str) -> CellRun:
        results, scored = self._results(), self.scored(notebook)
        with _LOCK:
            if notebook not in results.strict:
                results.strict[notebook] = strict_runs(self._runner(), scored)
        numbers = {name: number for number, name in scored.assert_tests.items()}
        return results.strict[notebook][numbers[grade_id]]

    def _results(self) -> _TrialResults:
        with _LOCK:
            if self.assignment.digest not in _RESULTS:
                runner = self._runner()
                scorer = NotebookScorer(runner, lambda notebook, grade_id: "")
                log("Grading the master's own answers, to compare with.")
                scored = {name: scorer.score(each) for name, each in runner.notebooks.items()}
                _RESULTS[self.assignment.digest] = _TrialResults(scored, runner.budget.spent)
            return _RESULTS[self.assignment.digest]

    def _runner(self) -> Runner:
        notebooks = {
            master.name: Rebuilt(
                master,
                [Part(c.graded["cell_type"], c.solution, c, c.is_answer) for c in master.cells],
                [],
            )
            for master in self.assignment.masters
        }
        budget = TimeBudget(self.assignment.settings.limits)
        budget.total = math.inf
        return Runner(self.launcher, self.assignment, notebooks, {}, budget)
