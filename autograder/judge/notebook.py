"""Mark a submission's notebooks in turn, and find out what their student may be shown."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from autograder.assignment.master import Json
from autograder.assignment.model import Assignment
from autograder.checker.source import reachable, uses
from autograder.checker.verdict import Verdict
from autograder.checker.work.functions import earlier_work
from autograder.checker.work.parts import Rebuilt
from autograder.judge.asserts import judge_test
from autograder.judge.cells import Ran, late_answers, run_cells
from autograder.judge.remote import explain, is_unexplained, judge_exercises
from autograder.run.budget import TimeBudget
from autograder.run.cell_run import CellRun
from autograder.run.launcher import Launcher
from autograder.run.protocol import Prepare
from autograder.run.session import Session

Files = Mapping[str, bytes]


@dataclass(frozen=True)
class Marked:
    rebuilt: Rebuilt
    verdicts: dict[str, Verdict]  # by the test cell's grade_id
    runs: dict[int, CellRun]  # with the hidden tests, for the marker's eyes
    shown: dict[int, CellRun]  # from a child that had met nothing hidden


class Marker:
    """Once a child has met a hidden test, anything that it shows might repeat it.

    So where there is more to show, the notebook is run a second time as the student had it. An
    ordinary notebook may read what an earlier one wrote, so each kind of run keeps its own files.
    """

    def __init__(
        self,
        launcher: Launcher,
        assignment: Assignment,
        notebooks: Mapping[str, Rebuilt],
        own_files: Files,
        masters_value: Callable[[str, str], str],
        budget: TimeBudget,
    ) -> None:
        self._launcher, self._assignment, self._notebooks = launcher, assignment, notebooks
        self._masters_value, self._budget = masters_value, budget
        files = assignment.files_with(own_files)
        if not assignment.suite:
            files |= {f"{name}.ipynb": _as_released(each) for name, each in notebooks.items()}
        self._files: dict[bool, Files] = {True: files, False: files}  # with hidden tests; without
        self._passed: set[str] = set()

    def mark(self, rebuilt: Rebuilt) -> Marked:
        assignment, before = self._assignment, self._files[True]
        clean = before == self._files[False]
        with self._session(rebuilt, hidden=True) as session:
            ran = run_cells(session, rebuilt, hidden=True)
            exercises = {}
            if rebuilt.master.exercises:
                exercises = judge_exercises(session, assignment, rebuilt, ran, self._passed)
        self._passed |= {name for name, verdict in exercises.items() if verdict.status == "passed"}

        shown = ran.shown() if clean else {}
        # With a failed helper, the student's own check would only point at that helper.
        order = assignment.exercises
        unexplained = [
            name
            for name, verdict in exercises.items()
            if is_unexplained(verdict) and self._may_explain(rebuilt, name, order)
        ]
        withheld = [(rebuilt.parts[n], run) for n, run in ran.cells.items() if n not in shown]
        more = any(r.error or (r.outputs and not p.is_test) for p, r in withheld)
        if more or unexplained or (withheld and self._files[True] != before):
            with self._session(rebuilt, hidden=False) as session:
                shown = run_cells(session, rebuilt, hidden=False, before=ran).cells
                exercises |= {n: explain(session, assignment, exercises[n]) for n in unexplained}
        elif clean:
            self._files[False] = self._files[True]
        verdicts = self._verdicts(rebuilt, ran, shown, exercises)
        marked = Marked(rebuilt, verdicts, ran.cells, shown)
        self._try_other_orders(marked, ran, before)
        return marked

    def _try_other_orders(self, marked: Marked, ran: Ran, files: Files) -> None:
        """Try failed tests again: each after its answer, and in the order of the student."""
        rebuilt, verdicts = marked.rebuilt, marked.verdicts
        usual = list(range(len(rebuilt.parts)))
        tests = {
            n: p.cell.id
            for n, p in enumerate(rebuilt.parts)
            if p.cell and p.is_test and not p.cell.exercise
        }
        if not (failed := {n: name for n, name in tests.items() if verdicts[name].credit < 1}):
            return
        late = {n: after for n, after in late_answers(rebuilt).items() if n in failed}
        for order in (sorted(usual, key=lambda n: (late.get(n, n), n in late)), rebuilt.own_order):
            if not order or order == usual:
                continue
            with self._started(rebuilt, files) as session:
                again = run_cells(session, rebuilt, hidden=True, before=ran, order=order)
            for number, name in failed.items():
                verdict = self._judge_test(rebuilt, number, again.cells[number], None)
                if verdict.credit > verdicts[name].credit:
                    verdicts[name], marked.runs[number] = verdict, again.cells[number]
                    marked.shown.pop(number, None)

    def _may_explain(self, rebuilt: Rebuilt, name: str, order: list[str]) -> bool:
        called = reachable([name], uses(_code(rebuilt))) - {name}
        return called.intersection(order) <= self._passed

    def _verdicts(
        self, rebuilt: Rebuilt, ran: Ran, shown: dict[int, CellRun], exercises: dict[str, Verdict]
    ) -> dict[str, Verdict]:
        verdicts = {}
        for number, part in enumerate(rebuilt.parts):
            if not (cell := part.cell) or not cell.is_test:
                continue
            found = [exercises[cell.exercise]] if cell.exercise else []
            if run := ran.cells.get(number):
                found.append(self._judge_test(rebuilt, number, run, shown.get(number)))
            verdict = min(found, key=lambda each: each.credit)
            verdicts[cell.id] = replace(verdict, exercise=cell.exercise or cell.id)
        return verdicts

    def _judge_test(
        self, rebuilt: Rebuilt, number: int, run: CellRun, seen: CellRun | None
    ) -> Verdict:
        cell = rebuilt.parts[number].cell
        assert cell
        return judge_test(
            cell, run, seen, partial(self._masters_value, rebuilt.master.name, cell.id)
        )

    def _started(self, rebuilt: Rebuilt, files: Files) -> Session:
        assignment = self._assignment
        session = Session(self._launcher, files, assignment.settings.limits, self._budget)
        supplied = sorted(assignment.files.keys() - {*assignment.students_own})
        earlier = earlier_work(self._notebooks.values(), rebuilt) if assignment.suite else []
        session.tell(Prepare(supplied, assignment.exercises, earlier))
        return session

    @contextmanager
    def _session(self, rebuilt: Rebuilt, hidden: bool) -> Iterator[Session]:
        with self._started(rebuilt, self._files[hidden]) as session:
            yield session
            if not self._assignment.suite and rebuilt is not list(self._notebooks.values())[-1]:
                self._files[hidden] = session.files_left()


def _code(rebuilt: Rebuilt) -> list[str]:
    return [p.source for p in rebuilt.parts if p.code and not p.is_test]


def _as_released(rebuilt: Rebuilt) -> bytes:
    """For a notebook that runs or imports another. It has the student's code and no test."""
    blank: Json = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"source": source} for source in _code(rebuilt)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()
