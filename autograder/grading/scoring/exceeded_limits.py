"""Whether a test failed only because of a limit that nbgrader does not have.

Code that is stopped for its memory, disk or processes may have been about to give the right
result. It is known to be wrong only if it has a loop that cannot end.
"""

import ast
from collections.abc import Iterable

from autograder.checker.source import binds, reachable, reads, statements, uses
from autograder.grading.scoring.needed_code import NeededCode, changes
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.sandbox.enforce_limits import exceeded_limit

WAYS_OUT = (ast.Break, ast.Return, ast.Raise, ast.Yield, ast.YieldFrom, ast.Assert)
HIDDEN_WAYS_OUT = (ast.Try, ast.Global, ast.Nonlocal)


def limit_in_the_way(scored: ScoredNotebook, grade_id: str, needed: NeededCode) -> str:
    """Why the failure may not be the student's; empty if no limit was met, or by a runaway."""
    parts, verdict = scored.rebuilt.parts, scored.verdicts[grade_id]
    code = [part.code for part in parts if not part.is_test]
    imported = {
        name for each in code for line in statements(each) if line.imports for name in line.binds
    }
    lacks_file = bool(verdict.crash and verdict.crash.kind == "FileNotFoundError")
    stops = []  # each with the code that was running
    if verdict.status == "stopped":
        stops.append((verdict.says, "", needed.names))
    for number, run in scored.runs.items():
        source = parts[number].code
        if run.stopped and not parts[number].is_test:
            changed = set().union(*map(changes, statements(source))) - imported
            if lacks_file or (binds(source) - imported | changed) & needed.names:
                stops.append((run.stopped, source, reachable(reads(source), uses(code))))
    for reason, source, names in stops:
        if limit := exceeded_limit(reason):
            defined = (line for each in code for line in statements(each) if line.only_defines)
            ran = [line.node for line in defined if line.binds & names]
            ran += [line.node for line in statements(source) if not line.only_defines]
            if not any(map(runs_away, ran)):
                return f"{limit} The grader stopped it there, so it may still be right."
    return ""


def runs_away(statement: ast.stmt) -> bool:
    if any(isinstance(node, HIDDEN_WAYS_OUT) for node in ast.walk(statement)):
        return False
    loops = (node for node in ast.walk(statement) if isinstance(node, ast.While | ast.For))
    return any(map(_is_endless, loops))


def _is_endless(loop: ast.While | ast.For) -> bool:
    inside = [node for line in loop.body for node in ast.walk(line)]
    if any(isinstance(node, WAYS_OUT) for node in inside):
        return False
    if isinstance(loop, ast.For):  # it adds to the list that it goes through
        grows = f"{ast.unparse(loop.iter)}.append("
        return isinstance(loop.iter, ast.Name) and any(
            ast.unparse(line).startswith(grows) for line in loop.body
        )
    match loop.test:
        case ast.Constant(value):
            return bool(value)
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]):
            return _stays(left, inside) and _stays(right, inside)
    return False


def _stays(value: ast.expr, inside: Iterable[ast.AST]) -> bool:
    """Whether nothing inside the loop can change this side of a comparison."""
    names = [node for node in inside if isinstance(node, ast.Name)]
    match value:
        case ast.Constant():
            return True
        case ast.Name(name):
            return all(isinstance(each.ctx, ast.Load) for each in names if each.id == name)
        case ast.Call(ast.Name("len"), [ast.Name(name)]):
            read = [
                node.value
                for node in inside
                if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
            ]
            return all(each in read for each in names if each.id == name)
    return False
