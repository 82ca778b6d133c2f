"""Small mechanical changes to a solution: operators, constants, axes and transposes."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

SWAPS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}


@dataclass(frozen=True)
class Mutant:
    source: str
    change: str  # "the line as it was -> the line as it is"


def mutants(source: str, name: str) -> Iterator[Mutant]:
    """Every version of the source with one change in the function `name`."""
    tree = ast.parse(source)
    before = ast.unparse(tree).splitlines()
    function = next(n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == name)
    for node in list(ast.walk(function)):
        for other in _alternatives(node):
            # deepcopy puts whatever its memo holds in the place of an object.
            mutated = ast.unparse(copy.deepcopy(tree, {id(node): other}))
            pairs = zip(before, mutated.splitlines(), strict=True)
            old, new = next((old, new) for old, new in pairs if old != new)
            yield Mutant(mutated, f"{old.strip()}  ->  {new.strip()}")


def _alternatives(node: ast.AST) -> list[ast.AST]:
    def changed(**fields: object) -> ast.AST:
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            return [changed(op=other()) for other in SWAPS.get(type(op), [])]
        case ast.Compare(ops=[op]):
            return [changed(ops=[other()]) for other in SWAPS.get(type(op), [])]
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            return [inner]
        case ast.Constant(value=bool(value)):
            return [ast.Constant(not value)]
        case ast.Constant(value=int(value)):
            return [ast.Constant(value + 1), ast.Constant(value - 1)]
        case ast.Constant(value=float(value)):
            return [ast.Constant(value * 1.1 or 0.1), ast.Constant(value * 0.9 or -0.1)]
    return []
