"""Lines that cannot do what they were written for, whatever else is wrong with the function."""

import ast
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .edit import called_name
from .finding import Finding
from .student_code import StudentCode, names_read, variables_of

Flaw = tuple[str, str, ast.AST]  # its name, its sentence and its place
GIVING = ("sorted", "upper", "lower", "strip", "replace", "reshape", "fillna", "dropna", "drop")
BLANK_ARRAYS = ("zeros", "zeros_like", "empty", "empty_like", "ones", "ones_like")


def first_flaw(code: StudentCode) -> Finding | None:
    for node in code.nodes:
        flaws = _of_a_loop(code, node) if isinstance(node, ast.For) else _of_a_line(node)
        for name, says, place in flaws:
            return Finding(name, says, 0, code.line(getattr(place, "lineno", 0)))
    return None


def placeholders(code: StudentCode) -> dict[str, int]:
    """The variables that are made empty and returned without being filled in, with their lines."""
    returned = {name for n in code.nodes if isinstance(n, ast.Return) for name in names_read(n)}
    uses = Counter(node.id for node in code.nodes if isinstance(node, ast.Name))
    found = {}
    for node in code.nodes:
        match node:
            case ast.Assign([ast.Name(id=name)], value) if name in returned and uses[name] == 2:
                is_blank = ast.unparse(value) in ("0", "None", "[]", "{}")
                if is_blank or called_name(value) in BLANK_ARRAYS:
                    found[name] = node.lineno
    return found


def _of_a_line(node: Any) -> Iterator[Flaw]:
    match node:
        case ast.Compare(_, [ast.Eq() | ast.NotEq()], [ast.Attribute(attr="nan")]):
            says = "`NaN` equals nothing, not even itself, so this comparison cannot find a gap."
            yield "compared_with_nan", says, node
        case ast.Expr(ast.BinOp() as value) | ast.Expr(ast.Call() as value) if _only_gives(value):
            says = "the result of this line is thrown away, so the line changes nothing."
            yield "result_not_kept", says, node
        case ast.If(ast.Compare() as first, _, [ast.If(ast.Compare() as second)]):
            if _covers(first, second):
                says = (
                    f"`{ast.unparse(first)}` is tested first, and is true whenever "
                    f"`{ast.unparse(second)}` is. So the second branch never runs."
                )
                yield "branches_out_of_order", says, second


def _only_gives(value: ast.BinOp | ast.Call) -> bool:
    is_in_place = any(each.arg == "inplace" for each in getattr(value, "keywords", ()))
    return isinstance(value, ast.BinOp) or (called_name(value) in GIVING and not is_in_place)


def _covers(first: ast.Compare, second: ast.Compare) -> bool:
    """As `age >= 18` covers `age >= 65`."""
    match first, second:
        case (
            ast.Compare(one, [op], [ast.Constant(int() | float() as low)]),
            ast.Compare(other, [same_way], [ast.Constant(int() | float() as high)]),
        ) if ast.dump(one) == ast.dump(other) and low != high:
            wider = ast.Gt | ast.GtE if low < high else ast.Lt | ast.LtE
            return isinstance(op, wider) and isinstance(same_way, wider)
    return False


def _of_a_loop(code: StudentCode, loop: ast.For) -> Iterator[Flaw]:
    counters, inside = set(variables_of(loop.target)), list(ast.walk(loop))
    is_cut_short = any(isinstance(each, ast.Continue | ast.Break) for each in inside)
    if _always_returns(loop.body) and not is_cut_short:
        says = (
            "every way through this loop ends at a `return`, so the function stops in the first "
            "round, and never sees the other items."
        )
        yield "returns_too_early", says, next(n for n in inside if isinstance(n, ast.Return))
    for each in [] if is_cut_short else loop.body:
        match each:
            case ast.Assign([ast.Name() | ast.Subscript() as target], value):
                text = ast.unparse(target)
                others = (n for n in inside if isinstance(n, ast.expr) and n is not target)
                is_fixed = not names_read(target) & set(variables_of(loop))
                is_lost = is_fixed and text not in map(ast.unparse, others)
                if is_lost and names_read(value) & counters and _is_used_later(code, loop, target):
                    says = (
                        f"this line replaces `{text}` in every round, so only the last one counts."
                    )
                    yield "overwrites_the_total", says, each
            case ast.For(iter=ast.Call(args=[ast.Call(args=[ast.Name(id=table)])]) as inner):
                pair = (ast.unparse(loop.target), ast.unparse(each.target))
                entries = (f"{table}[{join.join(pair)}]" for join in ("][", ", "))
                is_same = ast.dump(inner) == ast.dump(loop.iter)
                if is_same and any(entry in ast.unparse(each) for entry in entries):
                    says = (
                        f"both loops count the rows of `{table}`, so it works only if there are as "
                        "many columns as rows."
                    )
                    yield "counts_the_wrong_axis", says, each


def _always_returns(block: list[ast.stmt]) -> bool:
    last = block[-1] if block else None
    if isinstance(last, ast.If):
        return _always_returns(last.body) and _always_returns(last.orelse)
    return isinstance(last, ast.Return)


def _is_used_later(code: StudentCode, loop: ast.For, target: ast.expr) -> bool:
    """And not in the loop, as the whole of which `target` is an item."""
    name = ast.unparse(target).partition("[")[0]
    uses = [each for each in code.nodes if getattr(each, "id", "") == name]
    inside = [each for each in uses if loop in code.ancestors(each)]
    return len(inside) == 1 and uses[-1] is not inside[0]
