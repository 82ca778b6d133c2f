"""Withhold the mark of a failed test where the failure may not be the student's."""

import ast
import threading

from autograder.assignment.model import Assignment
from autograder.checker.source import reachable, reads, statements, uses
from autograder.checker.verdict import Verdict
from autograder.checker.work.parts import Part, Rebuilt
from autograder.judge.notebook import Marked, Marker
from autograder.run.budget import TimeBudget
from autograder.run.launcher import Launcher

_TRIALS: dict[str, dict[str, Marked]] = {}
_LOCK = threading.Lock()


def withhold_doubtful(launcher: Launcher, assignment: Assignment, marked: Marked) -> None:
    for grade_id, verdict in marked.verdicts.items():
        if not _is_fault(verdict):
            continue
        if library := _missing_library(marked, grade_id, verdict):
            says = f"it needs {library}, which the grader does not have."
            marked.verdicts[grade_id] = Verdict(grade_id, "unjudged", says=says)
        elif not verdict.mistake:
            masters = _trial(launcher, assignment)[marked.rebuilt.master.name].verdicts[grade_id]
            if _is_fault(masters) and masters.credit <= verdict.credit:
                says = "the course's own answer fails this test too, so it says nothing of yours."
                detail = f"The master's answer: {masters.says}"
                marked.verdicts[grade_id] = Verdict(grade_id, "unjudged", says=says, detail=detail)


def masters_value(launcher: Launcher, assignment: Assignment, notebook: str, grade_id: str) -> str:
    """The last value of a test cell, given the master's own answers."""
    trial = _trial(launcher, assignment)[notebook]
    cells = ((trial.rebuilt.parts[number].cell, run) for number, run in trial.runs.items())
    return next((run.value for cell, run in cells if cell and cell.id == grade_id), "")


def _is_fault(verdict: Verdict) -> bool:
    return verdict.status in ("wrong", "crashed", "stopped")


def _missing_library(marked: Marked, grade_id: str, verdict: Verdict) -> str:
    """An answer that works on its student's machine is not wrong for what is installed here."""
    kind, parts = verdict.crash and verdict.crash.kind, marked.rebuilt.parts
    if kind != "NameError":
        return "a module" if kind == "ModuleNotFoundError" else ""
    test = next(part.source for part in parts if part.cell and part.cell.id == grade_id)
    needed = reachable([verdict.exercise, *reads(test)], uses(p.code for p in parts if p.own))
    for number, run in marked.runs.items():
        if run.error and run.error.kind == "ModuleNotFoundError":
            for statement in statements(parts[number].code):
                if statement.node.lineno == run.error.line and statement.binds & needed:
                    return f"`{ast.unparse(statement.node)}`"
    return ""


def _trial(launcher: Launcher, assignment: Assignment) -> dict[str, Marked]:
    """The masters' own answers, graded once, when first needed.

    A test that they fail is broken, or needs something that a contained process does not have.
    """
    with _LOCK:
        if assignment.digest not in _TRIALS:
            notebooks = {
                master.name: Rebuilt(
                    master,
                    [Part(c.graded["cell_type"], c.solution, c, c.is_answer) for c in master.cells],
                    [],
                )
                for master in assignment.masters
            }
            budget = TimeBudget(assignment.settings.limits, lambda: 0)
            budget.total = float("inf")
            marker = Marker(launcher, assignment, notebooks, {}, lambda notebook, cell: "", budget)
            _TRIALS[assignment.digest] = {n: marker.mark(each) for n, each in notebooks.items()}
        return _TRIALS[assignment.digest]
