"""A mark needs evidence. Withhold it where a failure may not be the student's, or a pass earned."""

from collections.abc import Iterable, Iterator
from functools import partial

from autograder.checker.causes import Cause
from autograder.checker.source import reachable, reads, statements, uses
from autograder.checker.verdict import Verdict
from autograder.errors import GraderFailure
from autograder.grading.scoring.assert_tests import judge_test
from autograder.grading.scoring.imports import imported_modules, is_installed
from autograder.grading.scoring.master_trial import MasterTrial
from autograder.grading.scoring.runner import Runner
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.grading.scoring.tricks import needs_a_strict_run, strict_runs
from autograder.sandbox.cell_run import CellRun

SANDBOX = "it uses something that the grader does not allow, such as the network or outside files."
MASTER_FAILS = "the course's own answer fails this test too, so it says nothing about yours."
TRICKED = (
    "this test passes only because of an object that equals everything, or because the code "
    "replaces something that the test relies on."
)


def withhold_doubtful(runner: Runner, trial: MasterTrial, marked: ScoredNotebook) -> None:
    if needs_a_strict_run(runner, marked):
        _compare_with_a_strict_run(runner, trial, marked)
    for grade_id, verdict in marked.verdicts.items():
        if verdict.status == "unjudged":
            marked.try_again = True
        elif verdict.status != "passed" and runner.budget.ran_out:
            marked.withhold(grade_id, runner.budget.reason, detail=verdict.says)
        elif _is_fault(verdict):
            _look_for_another_cause(runner, trial, marked, grade_id)
    _note_missing_figures(trial, marked)


def _look_for_another_cause(
    runner: Runner, trial: MasterTrial, marked: ScoredNotebook, grade_id: str
) -> None:
    verdict = marked.verdicts[grade_id]
    causes = {verdict.cause, *_earlier_causes(marked, grade_id)}
    if "machine" in causes:
        raise GraderFailure("The disk is full or failing. Make room in the temporary folder.")
    if failure := next((run.stopped for run in marked.runs.values() if run.grader_failed), ""):
        marked.withhold(grade_id, failure, try_again=True)
    elif "sandbox" in causes:
        marked.withhold(grade_id, SANDBOX, verdict.says, try_again=True)
    elif "library" in causes and (says := _missing_library(runner, trial, marked, grade_id)):
        marked.withhold(grade_id, says, verdict.says, try_again=True)
    elif not verdict.diagnosis.is_complete:
        masters = trial.marked(marked.rebuilt.master.name).verdicts[grade_id]
        if _is_fault(masters) and masters.credit <= verdict.credit:
            marked.withhold(grade_id, MASTER_FAILS, f"The master's answer: {masters.says}", True)


def _is_fault(verdict: Verdict) -> bool:
    return verdict.status in ("wrong", "crashed", "stopped")


def _earlier_causes(marked: ScoredNotebook, grade_id: str) -> Iterator[Cause]:
    """Of statements that failed before they could define something that this test needs."""
    parts = marked.rebuilt.parts
    failed = [(parts[n], run.error) for n, run in marked.runs.items() if run.error]
    if not (failed := [(part, error) for part, error in failed if error.cause]):
        return
    test = next(part.source for part in parts if part.cell and part.cell.id == grade_id)
    graph = uses(part.code for part in parts if not part.is_test)
    needed = reachable([marked.verdicts[grade_id].exercise, *reads(test)], graph)
    for part, error in failed:
        for statement in statements(part.code):
            lines = range(statement.node.lineno, (statement.node.end_lineno or 0) + 1)
            imports_all = statement.imports and not statement.binds
            if error.line in lines and (statement.binds & needed or imports_all):
                yield error.cause


def _missing_library(
    runner: Runner, trial: MasterTrial, marked: ScoredNotebook, grade_id: str
) -> str:
    """Named from the source: an error's message could repeat a hidden test."""
    files = runner.assignment.files_with(runner.own_files)
    local = {name.removesuffix(".py").partition("/")[0] for name in files} | {"autograder"}

    def missing(sources: Iterable[str]) -> dict[str, str]:
        imports = (each for source in sources for each in imported_modules(source).items())
        return {name: line for name, line in imports if not (name in local or is_installed(name))}

    master = marked.rebuilt.master
    supplied = missing(cell.source for cell in master.cells if cell.is_code)
    own = {name: line for name, line in missing(runner.own_code).items() if name not in supplied}
    if supplied and not own and not _is_fault(trial.marked(master.name).verdicts[grade_id]):
        return ""  # the student was to write that module
    named = [f"`{name}` (`{line}`)" for name, line in sorted((own or supplied).items())[:4]]
    return f"it needs {' or '.join(named) or 'a module'}, which the grader does not have."


def _compare_with_a_strict_run(runner: Runner, trial: MasterTrial, marked: ScoredNotebook) -> None:
    notebook = marked.rebuilt.master.name
    for number, run in strict_runs(runner, marked).items():
        cell = marked.rebuilt.parts[number].cell
        assert cell
        judge = partial(judge_test, cell, masters_value=partial(trial.value, notebook, cell.id))

        def credit(strict: CellRun, judge: partial[Verdict] = judge) -> float:
            return 0 if strict.tricked else judge(strict, None).credit

        earned = marked.verdicts[cell.id].credit
        if credit(run) < earned and runner.budget.ran_out:
            marked.withhold(cell.id, runner.budget.reason)
        elif credit(run) < earned <= credit(trial.strict_run(notebook, cell.id)):
            marked.withhold(cell.id, TRICKED)
        elif not run.tricked:  # `max = 5` in a scratch cell should not break a test
            marked.improve(number, judge(run, None), run)


def _note_missing_figures(trial: MasterTrial, marked: ScoredNotebook) -> None:
    """A cell of the master's is known to draw if it does so for the master's own answers."""
    for number, run in marked.shown.items():
        part = marked.rebuilt.parts[number]
        if part.cell and not part.is_test and (run.error or run.stopped) and not run.draws:
            masters = trial.marked(marked.rebuilt.master.name)
            place = next(n for n, p in enumerate(masters.rebuilt.parts) if p.cell == part.cell)
            if masters.runs.get(place, CellRun()).draws:
                marked.undrawn.add(number)
