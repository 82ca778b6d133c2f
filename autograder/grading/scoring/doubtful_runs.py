"""Ways to run a notebook that cannot earn a mark. A test that does better in one is held."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from autograder.checker.source import syntax_tree
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.grading.scoring.scored import Rerun

AS_SAVED = (
    "it does better when your notebook is run just as you saved it, where supplied cells are "
    "merged, changed or deleted."
)
LEFTOVER_RAISE = (
    "it does better without the line `raise NotImplementedError()`, which is still in your "
    "function, beside your code."
)


def as_saved(rebuilt: Rebuilt) -> Iterator[Rerun]:
    """The student's cells as they are, then the tests. For merged cells that stayed merged."""
    cells, parts = rebuilt.master.cells, rebuilt.parts
    if not any(cells[place].is_code and not cells[place].is_answer for place in rebuilt.missing):
        return
    tests = [number for number, part in enumerate(parts) if part.is_test]
    saved = [
        Part("code", cell.code, own=True, tagged=cell.explores)
        for cell in rebuilt.submitted
        if cell.code and not (cell.explores and cell.untouched)
    ]
    order = [*range(len(parts), len(parts) + len(saved)), *tests]
    yield Rerun(replace(rebuilt, parts=[*parts, *saved]), order, AS_SAVED)


def without_leftover_raises(rebuilt: Rebuilt) -> Iterator[Rerun]:
    own = {n: _without_raises(part.code) for n, part in enumerate(rebuilt.parts) if part.own}
    if sources := {number: source for number, source in own.items() if source}:
        yield Rerun(rebuilt.with_sources(sources), doubt=LEFTOVER_RAISE)


def _without_raises(code: str) -> str:
    """Empty if no function has such a line beside other code."""
    if "NotImplementedError" not in code:
        return ""
    tree, found = syntax_tree(code), False
    for function in (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)):
        kept = [
            line
            for line in function.body
            if not ast.unparse(line).startswith("raise NotImplementedError")
        ]
        if bool(ast.get_docstring(function)) < len(kept) < len(function.body):
            function.body, found = kept, True
    return ast.unparse(tree) if found else ""
