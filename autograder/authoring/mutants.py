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
STYLES = {"alpha", "figsize", "fontsize", "linewidth", "lw", "markersize", "ms", "rotation"}
STYLES |= {"rot", "rwidth", "s", "width", "zorder"}


@dataclass(frozen=True)
class Mutant:
    source: str
    change: str  # "the line as it was -> the line as it is"


def mutants(source: str, name: str, draws: bool = False) -> Iterator[Mutant]:
    """Every version of the source with one change in the function or class `name`.

    In a cell that defines neither, it may be anywhere. If it `draws`, its style is left alone.
    """
    tree = ast.parse(source)
    before = ast.unparse(tree).splitlines()
    definitions = (n for n in tree.body if getattr(n, "name", None) == name)
    for node in list((_without_styles if draws else ast.walk)(next(definitions, tree))):
        for other in _alternatives(node):
            # deepcopy puts whatever its memo holds in the place of an object.
            mutated = ast.unparse(copy.deepcopy(tree, {id(node): other}))
            pairs = zip(before, mutated.splitlines(), strict=True)
            old, new = next((old, new) for old, new in pairs if old != new)
            yield Mutant(mutated, f"{old.strip()}  ->  {new.strip()}")


def _without_styles(tree: ast.AST) -> Iterator[ast.AST]:
    styles = (n for n in ast.walk(tree) if isinstance(n, ast.keyword) and n.arg in STYLES)
    skipped = {id(node) for style in styles for node in ast.walk(style) if _is_number(style.value)}
    return (node for node in ast.walk(tree) if id(node) not in skipped)


def _is_number(node: ast.AST) -> bool:
    """Or a tuple of them."""
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))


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
