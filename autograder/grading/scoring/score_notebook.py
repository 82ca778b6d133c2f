"""Score a submission's notebooks in turn, and find out what their student may be shown."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from autograder.assignment.master_forms import Json
from autograder.checker.source import reachable, uses
from autograder.checker.verdict import Verdict
from autograder.checker.work.rebuilt import Rebuilt
from autograder.grading.scoring.assert_tests import judge_test
from autograder.grading.scoring.feedback_outputs import FeedbackOutputs
from autograder.grading.scoring.run_cells import NotebookRun, run_cells
from autograder.grading.scoring.runner import Files, Runner, code_of
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.grading.scoring.second_tries import at_their_checks, try_tests_again
from autograder.sandbox.cell_run import CellRun
from autograder.sandbox.session import Session


class NotebookScorer:
    """A notebook is run again, without hidden tests, if `FeedbackOutputs` says that it must be.

    An ordinary notebook may read what an earlier one wrote, so each kind of run has its own files.
    """

    def __init__(self, runner: Runner, masters_value: Callable[[str, str], str]) -> None:
        self._runner, self._assignment = runner, runner.assignment
        self._masters_value = masters_value
        files = runner.assignment.files_with(runner.own_files)
        if not runner.assignment.suite:
            files |= {
                f"{name}.ipynb": _as_released(each) for name, each in runner.notebooks.items()
            }
        self._grading_files: Files = files  # for the runs with hidden tests
        self._feedback_files = runner.without_hidden(files)  # for the runs without them
        self._judged: dict[str, Verdict] = {}  # by exercise

    def score(self, rebuilt: Rebuilt) -> ScoredNotebook:
        beside = self._runner.files_beside(rebuilt)
        self._grading_files = {**self._grading_files, **beside}
        self._feedback_files = {**self._feedback_files, **self._runner.without_hidden(beside)}
        before = self._grading_files
        same_files = before == self._feedback_files
        with self._runner.start(rebuilt, before, "with its hidden tests") as session:
            notebook_run, exercises = self._run(session, rebuilt)
            if self._passes_files_on(rebuilt):
                self._grading_files = session.files_left()
        if exercises:
            exercises = at_their_checks(
                self._runner, rebuilt, before, notebook_run, exercises, self._judged
            )
            self._judged |= exercises

        outputs = FeedbackOutputs(
            self._runner.launcher.server.folder, self._assignment.digest, rebuilt
        )
        shown = notebook_run.shown() if same_files else {}
        withheld = {n: run for n, run in notebook_run.cells.items() if n not in shown}
        shown |= outputs.harmless(withheld)
        wanted = [number for number in outputs.wanted(withheld) if number not in shown]
        # With a failed helper, the student's own check would only point at that helper.
        unexplained = [
            name
            for name, verdict in exercises.items()
            if verdict.lacks_detail and self._may_explain(rebuilt, name)
        ]
        if wanted or unexplained or (withheld and self._grading_files != before):
            why = "without hidden tests, for the feedback"
            with self._runner.start(rebuilt, self._feedback_files, why) as session:
                to_the_end = unexplained or self._passes_files_on(rebuilt)
                order = () if to_the_end else range(max(wanted) + 1)
                again = run_cells(session, rebuilt, False, notebook_run, order, drawn=shown).cells
                outputs.remember({n: run for n, run in again.items() if n not in shown})
                shown = again | shown
                exercises |= self._explained(session, [exercises[name] for name in unexplained])
                if self._passes_files_on(rebuilt):
                    self._feedback_files = session.files_left()
        elif same_files:
            self._feedback_files = self._grading_files
        exercises = {name: verdict.with_outline() for name, verdict in exercises.items()}
        verdicts = self._verdicts(rebuilt, notebook_run, shown, exercises)
        scored = ScoredNotebook(rebuilt, before, verdicts, notebook_run.cells, shown)
        try_tests_again(self._runner, scored, notebook_run, partial(self._judge_test, rebuilt))
        return scored

    def _run(self, session: Session, rebuilt: Rebuilt) -> tuple[NotebookRun, dict[str, Verdict]]:
        """Only exercises need pandas and matplotlib here, and those take a second to load."""
        if not rebuilt.master.exercises:
            return run_cells(session, rebuilt, True), {}
        from autograder.grading.scoring.judge_exercises import ExerciseJudge, judge_exercises

        judge = ExerciseJudge(session, self._assignment, rebuilt)
        notebook_run = run_cells(session, rebuilt, True, before_test=judge.variables.read)
        return notebook_run, judge_exercises(judge, rebuilt, notebook_run, self._judged)

    def _explained(self, session: Session, verdicts: list[Verdict]) -> dict[str, Verdict]:
        if not verdicts:
            return {}
        from autograder.grading.scoring.judge_exercises import with_detail

        return {each.exercise: with_detail(session, self._assignment, each) for each in verdicts}

    def _may_explain(self, rebuilt: Rebuilt, name: str) -> bool:
        called = reachable([name], uses(code_of(rebuilt))) - {name}
        verdicts = map(self._judged.get, called.intersection(self._assignment.exercises))
        return all(verdict and verdict.status == "passed" for verdict in verdicts)

    def _verdicts(
        self,
        rebuilt: Rebuilt,
        notebook_run: NotebookRun,
        shown: dict[int, CellRun],
        exercises: dict[str, Verdict],
    ) -> dict[str, Verdict]:
        verdicts = {}
        for number, part in enumerate(rebuilt.parts):
            if not (cell := part.cell) or not cell.is_test:
                continue
            found = [exercises[cell.exercise]] if cell.exercise else []
            if run := notebook_run.cells.get(number):
                found.append(self._judge_test(rebuilt, number, run, shown.get(number)))
            verdict = min(found, key=lambda each: each.credit)
            verdicts[cell.id] = replace(verdict, exercise=cell.exercise or cell.id)
        return verdicts

    def _judge_test(
        self, rebuilt: Rebuilt, number: int, run: CellRun, seen: CellRun | None = None
    ) -> Verdict:
        cell = rebuilt.parts[number].cell
        assert cell
        return judge_test(
            cell, run, seen, partial(self._masters_value, rebuilt.master.name, cell.id)
        )

    def _passes_files_on(self, rebuilt: Rebuilt) -> bool:
        """Whether a later notebook may read the files that this one leaves."""
        is_last = rebuilt is list(self._runner.notebooks.values())[-1]
        return not self._assignment.suite and not is_last


def _as_released(rebuilt: Rebuilt) -> bytes:
    """For a notebook that runs or imports another. It has the student's code and no test."""
    blank: Json = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"source": source} for source in code_of(rebuilt)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()
