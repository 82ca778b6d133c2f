"""Run a notebook again where something other than an answer may have made it fail."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping

from autograder.checker.source import DEFINITIONS, Statement, reads, statements
from autograder.checker.verdict import Verdict
from autograder.checker.work.cell_orders import other_orders
from autograder.checker.work.dependencies import DependencyGraph
from autograder.checker.work.experiments import without_experiments
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.grading.scoring.doubtful_runs import as_saved, without_leftover_raises
from autograder.grading.scoring.run_cells import NotebookRun, run_cells
from autograder.grading.scoring.runner import Files, Runner
from autograder.grading.scoring.scored import Rerun, ScoredNotebook
from autograder.sandbox.cell_run import CellRun

CHECKER_CALLS = {"check", "hint", "progress", "hand_in"}  # these do nothing during grading
WARNING_SETTING = re.compile(r"(?m)^[\w.]*\b(simplefilter|filterwarnings|resetwarnings|seterr)\(")
WITHOUT_EXPERIMENTS = "again, without the added code that its answers do not need"
AS_IT_WAS_SAVED = "again, just as it was saved"
TWO_VALUES = (
    "it does better with the values that your answer's own cell gives, but other code changes them "
    "before the test. The grader cannot tell which you meant."
)


def at_their_checks(
    runner: Runner,
    rebuilt: Rebuilt,
    files: Files,
    notebook_run: NotebookRun,
    verdicts: Mapping[str, Verdict],
    earlier: Mapping[str, Verdict],
) -> dict[str, Verdict]:
    """Exercises are judged after the last cell. Judge failed ones again, with no later code run.

    Those that still fail are judged without the experiments above them too.
    """
    from autograder.grading.scoring.judge_exercises import ExerciseJudge

    best = dict(verdicts)

    def failed() -> dict[int, str]:
        names = {n: part.cell.exercise for n, part in enumerate(rebuilt.parts) if part.cell}
        return {n: name for n, name in names.items() if name and best[name].status != "passed"}

    def judge_at(checks: dict[int, str], rerun: Rerun, why: str) -> None:
        if not checks:
            return
        notebook = rerun.rebuilt
        with runner.start(notebook, files, why) as session:
            judge = ExerciseJudge(session, runner.assignment, notebook)

            def try_again(number: int) -> None:
                if (name := checks.get(number)) and (description := judge.describe(name)):
                    first = best[name]
                    again = judge.judge(
                        name, description, {**earlier, **best}, brief=first.status == "stopped"
                    )
                    if rerun.doubt:
                        if again.credit > first.credit:
                            best[name] = Verdict(name, "unjudged", says=rerun.doubt)
                    elif again.credit > first.credit or first.status == "unjudged":
                        best[name] = again

            order = rerun.order or range(max(checks) + 1)
            run_cells(session, notebook, False, notebook_run, order, try_again, draw=False)

    disturbed = {
        number: name
        for number, name in failed().items()
        if _may_be_disturbed(rebuilt, notebook_run, number, best[name])
    }
    judge_at(disturbed, Rerun(rebuilt), "again, to judge failed exercises at their checks")
    for reduced in without_experiments(rebuilt, notebook_run.error_lines) if failed() else ():
        affected = {n: name for n, name in failed().items() if reduced.may_affect(n)}
        doubt = TWO_VALUES if reduced.is_guess else ""
        judge_at(affected, Rerun(reduced.rebuilt, doubt=doubt), WITHOUT_EXPERIMENTS)
    for rerun in as_saved(rebuilt):
        judge_at(failed(), rerun, AS_IT_WAS_SAVED)
    return best


def try_tests_again(
    runner: Runner,
    scored: ScoredNotebook,
    notebook_run: NotebookRun,
    judge: Callable[[int, CellRun], Verdict],
) -> None:
    """Each failed `assert` test gets the best result of its second tries."""
    for rerun, failed, why in _second_tries(scored, notebook_run):
        if not failed:
            continue
        with runner.start(rerun.rebuilt, scored.files, why) as session:
            again = run_cells(session, rerun.rebuilt, True, notebook_run, rerun.order, draw=False)
        for number in failed:
            verdict = judge(number, again.cells[number])
            first = scored.verdicts[verdict.exercise]
            if not rerun.doubt:
                if scored.improve(number, verdict, again.cells[number]):
                    scored.reruns[number] = rerun
            elif verdict.credit > first.credit and first.status != "unjudged":
                scored.withhold(verdict.exercise, rerun.doubt)


def _second_tries(
    scored: ScoredNotebook, notebook_run: NotebookRun
) -> Iterator[tuple[Rerun, list[int], str]]:
    """Each run, the tests that still fail and may do better in it, and a reason for the log."""
    rebuilt = scored.rebuilt
    if not _failed_tests(scored):
        return
    for order in other_orders(rebuilt, _failed_tests(scored)):
        yield Rerun(rebuilt, order), _failed_tests(scored), "again, in another order"
    for reduced in without_experiments(rebuilt, notebook_run.error_lines):
        order = [n for n, part in enumerate(reduced.rebuilt.parts) if part.cell or part.code]
        rerun = Rerun(reduced.rebuilt, order, TWO_VALUES if reduced.is_guess else "")
        yield rerun, list(filter(reduced.may_affect, _failed_tests(scored))), WITHOUT_EXPERIMENTS
    own = {number: part.code for number, part in enumerate(rebuilt.parts) if part.own}
    if filtering := [number for number, code in own.items() if WARNING_SETTING.search(code)]:
        # Such a setting can make a test fail by a warning about the test's own code.
        sources = {n: WARNING_SETTING.sub("(lambda *_, **__: None)(", own[n]) for n in filtering}
        why = "again, with the usual settings for warnings"
        yield Rerun(rebuilt.with_sources(sources)), _failed_tests(scored), why
    for rerun in without_leftover_raises(rebuilt):
        yield rerun, _failed_tests(scored), "again, without a leftover `raise`"
    for rerun in as_saved(rebuilt):
        yield rerun, _failed_tests(scored), AS_IT_WAS_SAVED


def _failed_tests(scored: ScoredNotebook) -> list[int]:
    return [n for n, name in scored.assert_tests.items() if scored.verdicts[name].credit < 1]


def _may_be_disturbed(
    rebuilt: Rebuilt, notebook_run: NotebookRun, check: int, verdict: Verdict
) -> bool:
    """Whether anything ran after the check but definitions of names that nothing before it uses.

    The lesson's own cells may run too, if they leave alone a function whose mistake is known.
    """
    before: list[Part] = rebuilt.parts[:check]
    after = [rebuilt.parts[number] for number in notebook_run.cells if number > check]
    name = verdict.exercise
    if after and verdict.diagnosis.is_complete and not _may_change(before, after, name):
        after = [part for part in after if part.own]
    later = [statement for part in after for statement in statements(part.code)]
    in_use = {name}.union(*(reads(part.code) for part in before)) if later else set()
    return not all(_is_harmless(statement, in_use) for statement in later)


def _may_change(before: list[Part], after: list[Part], name: str) -> bool:
    """Whether the later cells may define or change anything that the function needs."""
    above = [statement for part in before for statement in statements(part.code)]
    below = [statement for part in after for statement in statements(part.code)]
    needed, _ = DependencyGraph([*above, *below]).needed_by([name])
    return any(number >= len(above) for number in needed)


def _is_harmless(statement: Statement, in_use: set[str]) -> bool:
    if isinstance(statement.node, DEFINITIONS):
        return bool(statement.binds) and statement.binds.isdisjoint(in_use)  # `import *` has none
    return isinstance(statement.node, ast.Expr) and statement.reads <= CHECKER_CALLS
