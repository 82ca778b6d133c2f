"""The code that a test depends on, and the cells whose failure left some of it undone."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.checker.source import Statement, binds, reachable, reads, statements, uses
from autograder.checker.work.rebuilt import Part
from autograder.grading.scoring.newer_syntax import newer_syntax
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.sandbox.cell_run import CellError

SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TokenError")


@dataclass(frozen=True)
class NeededCode:
    test: int  # the number of its part
    names: set[str]
    failures: list[tuple[Part, CellError]]


def needed_code(scored: ScoredNotebook, grade_id: str) -> NeededCode:
    parts, verdict = scored.rebuilt.parts, scored.verdicts[grade_id]
    test = next(n for n, part in enumerate(parts) if part.cell and part.cell.id == grade_id)
    errors = {n: run.error for n, run in scored.runs.items() if run.error}
    code = {n: part.code for n, part in enumerate(parts) if not part.is_test}
    for number in errors.keys() & code.keys():
        if errors[number].kind in SYNTAX_ERRORS and (newer := newer_syntax(code[number])):
            code[number] = newer.source
    names = reachable([verdict.exercise, *reads(parts[test].source)], uses(code.values()))
    variables = names.difference(
        *(each.binds for source in code.values() for each in statements(source) if each.imports)
    )
    failed = [number for number in errors if number in code]
    needed = [
        number
        for number in failed
        if _is_unreadable_answer(parts[number], code[number], errors[number], names)
        or any(
            each.binds & names or (each.imports and not each.binds) or changes(each) & variables
            for each in _undone(parts[number], code[number], errors[number], names)
        )
    ]
    kinds = [errors[number].kind for number in needed]
    if verdict.crash:
        kinds.append(verdict.crash.kind)
    if "FileNotFoundError" in kinds:  # any cell that failed may have been about to write the file
        needed = failed
    return NeededCode(test, names, [(parts[number], errors[number]) for number in needed])


def _is_unreadable_answer(part: Part, code: str, error: CellError, names: set[str]) -> bool:
    asked = part.cell.asks_for if part.cell else frozenset()
    return error.kind in SYNTAX_ERRORS and bool((asked & names) - binds(code))


def _undone(part: Part, code: str, error: CellError, names: set[str]) -> Sequence[Statement]:
    """After an error, a session still runs the cell's definitions and assignments."""
    every = statements(code)
    if not error.line:  # the cell did not compile
        kept = {(each.node.lineno, each.node.end_lineno) for each in statements(part.code)}
        lost = [s for s in every if (s.node.lineno, s.node.end_lineno) not in kept]
        return lost if code != part.code else []
    rest = [each for each in every if (each.node.end_lineno or 0) >= error.line]
    if not any(each.binds & names for each in every) and not part.is_answer:
        return [each for each in rest if each.imports]  # an experiment
    if rest and rest[0].imports:  # nothing is lost but its names, and the statements not run
        return [rest[0], *(each for each in rest if not each.binds)]
    return rest[:1] + [each for each in rest if not each.only_defines]


def changes(statement: Statement) -> set[str]:
    """The variables that it may change in place, as `x[0] = 1` and `x.sort()` do."""
    if statement.only_defines and statement.binds:
        return set()
    targets = _targets(statement.node)
    return {node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)}


def _targets(statement: ast.stmt) -> Iterator[ast.expr]:
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(value, ctx=ast.Store()) | ast.Attribute(value, ctx=ast.Store()):
                yield value
            case ast.Expr(ast.Call(ast.Attribute(value))):
                yield value
