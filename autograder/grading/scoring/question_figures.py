"""The figures and counts that a written question asks about.

They come from the `explore` cells between the question and the last cell with points above it.
Grading skips those, so the marker gets the outputs that the student saved, which are the ones
that they wrote about. Where they saved none, the cells are run.
"""

import ast
from collections.abc import Collection
from dataclasses import replace

from autograder.checker.source import dispensable, reachable, reads, syntax_tree, uses
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.grading.scoring.run_cells import NotebookRun, run_cells
from autograder.grading.scoring.runner import Runner, code_of
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.sandbox.cell_run import CellRun, saved_run
from autograder.sandbox.session import TooManyStops
from autograder.sandbox.time_budget import TimeBudget


def add_question_figures(runner: Runner, scored: ScoredNotebook, passed: Collection[str]) -> None:
    """A figure is drawn only if all the exercises that it needs are in `passed`."""
    rebuilt = scored.rebuilt
    to_run: list[int] = []
    scored.question_cells = _cells_of_questions(rebuilt) if rebuilt.master.exercises else {}
    for question, numbers in scored.question_cells.items():
        saved = {number: saved_run(rebuilt.parts[number].saved_outputs) for number in numbers}
        if any(run.draws for run in saved.values()):
            scored.shown |= saved
        elif rebuilt.parts[question].own and _exercises_used(runner, rebuilt, numbers) <= {*passed}:
            to_run += numbers
    if to_run:
        scored.shown |= _run(runner, scored, to_run)


def _cells_of_questions(rebuilt: Rebuilt) -> dict[int, list[int]]:
    found = {}
    above: list[int] = []
    for number, part in enumerate(rebuilt.parts):
        if part.cell and part.cell.explores:
            above.append(number)
        elif part.cell and part.cell.has_points:
            if above and not part.is_test:
                found[number] = above
            above = []
    return found


def _exercises_used(runner: Runner, rebuilt: Rebuilt, numbers: list[int]) -> set[str]:
    graph = uses(source for each in runner.notebooks.values() for source in code_of(each))
    names = (name for number in numbers for name in reads(rebuilt.parts[number].code))
    return reachable(names, graph).intersection(runner.assignment.exercises)


def _run(runner: Runner, scored: ScoredNotebook, numbers: list[int]) -> dict[int, CellRun]:
    """In a session and on a budget of its own, since no mark depends on it."""
    rebuilt = scored.rebuilt
    code = [(part.code, bool(part.cell and part.cell.explores)) for part in rebuilt.parts]
    names = [name for number in numbers for name in reads(code[number][0])]
    skipped = dispensable(code, [*names, *rebuilt.master.exercises]) - set(numbers)
    runner = replace(runner, budget=TimeBudget(runner.assignment.settings.limits))
    order = [number for number in range(max(numbers) + 1) if number not in skipped]
    parts = [p if n in numbers else _without_pictures(p) for n, p in enumerate(rebuilt.parts)]
    rebuilt = replace(rebuilt, parts=parts)
    files = runner.without_hidden(scored.files)
    try:
        with runner.start(rebuilt, files, "to draw the figures of its questions") as session:
            notebook_run = run_cells(
                session, rebuilt, False, NotebookRun(scored.runs), order, exploring=numbers
            )
    except TooManyStops:
        return {}
    return {
        number: notebook_run.cells[number] for number in numbers if number in notebook_run.cells
    }


def _without_pictures(part: Part) -> Part:
    """A supplied cell that is run only for its variables need not draw."""
    is_supplied = part.cell and part.cell.explores and not part.own
    if not is_supplied or "pictures" not in reads(part.code):
        return part
    tree = syntax_tree(part.code)
    return Part(part.kind, ast.unparse(_WithoutPictures().visit(tree)))


class _WithoutPictures(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        return node  # a later cell may call it to draw

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        match node.value:
            case ast.Call(ast.Attribute(ast.Name("pictures"))):
                return ast.Pass()
        return node
