"""Run a notebook again where something other than an answer may have made it fail."""

import ast
from collections.abc import Callable, Mapping

from autograder.checker.source import DEFINITIONS, Statement, reads, statements
from autograder.checker.verdict import Verdict
from autograder.checker.work.cell_orders import other_orders
from autograder.checker.work.dependencies import DependencyGraph
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.grading.scoring.judge_exercises import ExerciseJudge
from autograder.grading.scoring.run_cells import NotebookRun, run_cells
from autograder.grading.scoring.runner import Files, Runner
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.sandbox.cell_run import CellRun

CHECKER_CALLS = {"check", "hint", "progress", "hand_in"}  # these do nothing during grading


def at_their_checks(
    runner: Runner,
    rebuilt: Rebuilt,
    files: Files,
    notebook_run: NotebookRun,
    verdicts: Mapping[str, Verdict],
    earlier: Mapping[str, Verdict],
) -> dict[str, Verdict]:
    """Exercises are judged after the last cell. Judge failed ones again, with no later code run."""
    checks = {
        number: part.cell.exercise
        for number, part in enumerate(rebuilt.parts)
        if part.cell
        and part.cell.exercise
        and verdicts[part.cell.exercise].status != "passed"
        and _may_be_disturbed(rebuilt, notebook_run, number, verdicts[part.cell.exercise])
    }
    best = dict(verdicts)
    if not checks:
        return best
    with runner.start(
        rebuilt, files, "again, to judge failed exercises at their checks"
    ) as session:
        judge = ExerciseJudge(session, runner.assignment, rebuilt)

        def try_again(number: int) -> None:
            if (name := checks.get(number)) and (description := judge.describe(name)):
                first = best[name]
                again = judge.judge(
                    name, description, {**earlier, **best}, brief=first.status == "stopped"
                )
                if again.credit > first.credit or first.status == "unjudged":
                    best[name] = again

        order = range(max(checks) + 1)
        run_cells(session, rebuilt, False, notebook_run, order, before_test=try_again, draw=False)
    return best


def in_other_orders(
    runner: Runner,
    scored: ScoredNotebook,
    notebook_run: NotebookRun,
    judge: Callable[[int, CellRun], Verdict],
) -> None:
    """Try failed tests again: each after its answer, and in the order of the student."""
    rebuilt, tests = scored.rebuilt, scored.assert_tests
    failed = [number for number, name in tests.items() if scored.verdicts[name].credit < 1]
    if not failed:
        return
    for order in other_orders(rebuilt, failed):
        with runner.start(rebuilt, scored.files, "again, in another order") as session:
            again = run_cells(session, rebuilt, True, notebook_run, order, draw=False).cells
        for number in failed:
            if scored.improve(number, judge(number, again[number]), again[number]):
                scored.orders[number] = order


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
