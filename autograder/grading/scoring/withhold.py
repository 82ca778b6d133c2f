"""Withhold a mark if a failure may not be the student's fault, or a pass may come from a trick."""

from functools import partial

from autograder.checker.verdict import Verdict
from autograder.checker.work.other_questions import tests_of_other_questions
from autograder.errors import GraderFailure
from autograder.grading.scoring.assert_tests import judge_test
from autograder.grading.scoring.changed_supplied_files import hold_for_changed_files
from autograder.grading.scoring.exceeded_limits import limit_in_the_way
from autograder.grading.scoring.library_use import libraries_run_into
from autograder.grading.scoring.master_trial import MasterTrial
from autograder.grading.scoring.missing_files import missing_file
from autograder.grading.scoring.missing_library import describe, missing_imports, unreported_imports
from autograder.grading.scoring.needed_code import SYNTAX_ERRORS, NeededCode, needed_code
from autograder.grading.scoring.other_environment import other_environment
from autograder.grading.scoring.other_versions import newer_python, other_version
from autograder.grading.scoring.runner import Runner
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.grading.scoring.self_contained import is_self_contained
from autograder.grading.scoring.tricks import needs_a_strict_run, old_outputs, strict_runs
from autograder.sandbox.cell_run import CellRun

SANDBOX = "it uses something that the grader does not allow, such as the network or outside files."
MASTER_FAILS = "the course's own answer fails this test too, so it says nothing about yours."
OTHER_QUESTION = (
    "the notebook has another question in this place. It may be from another assignment, or from "
    "before the question was changed."
)
OLD_OUTPUT = "it passes with the `{}` that you handed in, but not with what your code writes."
TRICKED = (
    "this test passes only because of an object that equals everything, or because the code "
    "replaces something that the test relies on."
)


def withhold_doubtful(runner: Runner, trial: MasterTrial, scored: ScoredNotebook) -> None:
    if needs_a_strict_run(runner, scored):
        _compare_with_a_strict_run(runner, trial, scored)
    for grade_id, verdict in scored.verdicts.items():
        if verdict.status == "unjudged":
            if verdict.detail.startswith("SystemError("):  # from Python 3.11's parser, in threads
                raise GraderFailure("Python itself failed while the answers were being judged.")
            scored.try_again = True
        elif verdict.status != "passed" and runner.budget.ran_out:
            scored.withhold(grade_id, runner.budget.reason, detail=verdict.says)
        elif _is_fault(verdict):
            _look_for_another_cause(runner, trial, scored, grade_id)
        elif verdict.status == "not started":
            _look_for_an_unread_answer(runner, scored, grade_id)
    _hold_other_questions(scored)
    hold_for_changed_files(runner, trial, scored)
    _note_missing_figures(trial, scored)


def _hold_other_questions(scored: ScoredNotebook) -> None:
    lost = {name for name, v in scored.verdicts.items() if v.status not in ("passed", "unjudged")}
    if lost:
        rebuilt = scored.rebuilt
        for name in lost.intersection(tests_of_other_questions(rebuilt.master, rebuilt.submitted)):
            scored.withhold(name, OTHER_QUESTION, scored.verdicts[name].says)


def _look_for_another_cause(
    runner: Runner, trial: MasterTrial, scored: ScoredNotebook, grade_id: str
) -> None:
    verdict = scored.verdicts[grade_id]
    needed = needed_code(scored, grade_id)
    causes = {verdict.cause, *(error.cause for _, error in needed.failures)}
    if "machine" in causes:
        raise GraderFailure("The disk is full or failing. Make room in the temporary folder.")
    if failure := next((run.stopped for run in scored.runs.values() if run.grader_failed), ""):
        scored.withhold(grade_id, failure, try_again=True)
    elif "sandbox" in causes:
        scored.withhold(grade_id, SANDBOX, verdict.says, try_again=True)
    elif says := (
        _missing_library(runner, trial, scored, grade_id, needed)
        or missing_file(runner, scored, needed)
        or newer_python(runner, scored, needed)
        or other_version(runner, scored, needed, verdict.cause)
        or other_environment(runner, scored, needed, verdict)
    ):
        scored.withhold(grade_id, says, verdict.says, try_again=True)
    elif says := limit_in_the_way(scored, grade_id, needed):
        scored.withhold(grade_id, says)
    elif not verdict.diagnosis.is_complete:
        masters = trial.scored(scored.rebuilt.master.name).verdicts[grade_id]
        if _is_fault(masters) and masters.credit <= verdict.credit:
            scored.withhold(grade_id, MASTER_FAILS, f"The master's answer: {masters.says}", True)


def _look_for_an_unread_answer(runner: Runner, scored: ScoredNotebook, grade_id: str) -> None:
    """An answer in a new cell is not found if that cell does not compile."""
    broken = any(run.error and run.error.kind in SYNTAX_ERRORS for run in scored.runs.values())
    if broken and (says := newer_python(runner, scored, needed_code(scored, grade_id))):
        scored.withhold(grade_id, says, try_again=True)


def _is_fault(verdict: Verdict) -> bool:
    return verdict.status in ("wrong", "crashed", "stopped")


def _missing_library(
    runner: Runner, trial: MasterTrial, scored: ScoredNotebook, grade_id: str, needed: NeededCode
) -> str:
    verdict, master = scored.verdicts[grade_id], scored.rebuilt.master
    causes = [verdict.cause, *(error.cause for _, error in needed.failures)]
    reported = [cause.split()[1:] for cause in causes if cause.startswith("library")]
    crashed = verdict.status == "crashed"
    unreported = unreported_imports(runner, needed.names, crashed)
    names = {name for each in reported for name in each} | unreported.keys()
    if not (reported or unreported):
        names = libraries_run_into(runner, scored, crashed)
        if not names or is_self_contained(runner, scored, needed):
            return ""
    supplied = missing_imports(runner, (cell.source for cell in master.cells if cell.is_code))
    imported = missing_imports(runner, runner.own_code)
    own = {name: line for name, line in imported.items() if name not in supplied}
    only_supplied = supplied and not own and {n.partition(".")[0] for n in names} <= supplied.keys()
    if only_supplied and not _is_fault(trial.scored(master.name).verdicts[grade_id]):
        return ""  # the student was to write that module
    return describe(runner, own or supplied, names)


def _compare_with_a_strict_run(runner: Runner, trial: MasterTrial, scored: ScoredNotebook) -> None:
    notebook = scored.rebuilt.master.name
    for number, run in strict_runs(runner, scored).items():
        cell = scored.rebuilt.parts[number].cell
        assert cell
        judge = partial(judge_test, cell, masters_value=partial(trial.value, notebook, cell.id))

        def credit(strict: CellRun, judge: partial[Verdict] = judge) -> float:
            return 0 if strict.tricked else judge(strict, None).credit

        earned = scored.verdicts[cell.id].credit
        if credit(run) < earned and runner.budget.ran_out:
            scored.withhold(cell.id, runner.budget.reason)
        elif credit(run) < earned <= credit(trial.strict_run(notebook, cell.id)):
            old = "`, `".join(sorted(old_outputs(runner, scored))[:5])
            scored.withhold(cell.id, OLD_OUTPUT.format(old) if old and not run.tricked else TRICKED)
        elif not run.tricked:  # `max = 5` in a scratch cell should not break a test
            scored.improve(number, judge(run, None), run)


def _note_missing_figures(trial: MasterTrial, scored: ScoredNotebook) -> None:
    """A cell of the master's is known to draw if it does so for the master's own answers."""
    for number, run in scored.shown.items():
        part = scored.rebuilt.parts[number]
        if part.cell and not part.is_test and (run.error or run.stopped) and not run.draws:
            masters = trial.scored(scored.rebuilt.master.name)
            place = next(n for n, p in enumerate(masters.rebuilt.parts) if p.cell == part.cell)
            if masters.runs.get(place, CellRun()).draws:
                scored.missing_figures.add(number)
