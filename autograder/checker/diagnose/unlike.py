"""What a function plainly lacks, or plainly does otherwise, beside the right answers."""

import ast
import re

from ..key import Key
from .edit import called_name
from .effort import COMMON_NUMBERS
from .finding import Finding
from .results import Results
from .structure import has_fractions
from .student_code import StudentCode

PICTURES = {
    **dict.fromkeys(("hist", "boxplot"), "shows how the values are spread, and not each of them"),
    **dict.fromkeys(("bar", "barh"), "draws bars"),
    "plot": "draws lines",
    "scatter": "draws dots",
    "pie": "draws a pie chart",
}
HEATMAPS = {"imshow", "matshow", "pcolor", "pcolormesh", "heatmap"}


def unlike_the_task(key: Key, code: StudentCode, results: Results) -> Finding | None:
    """Only where no case passes: one that does shows that the answer's own way can work."""
    if not key.steps or len(results.objections) < len(results.cases):
        return None
    if results.cases[0].solved[0].panels:
        return _single_points(code, results) or _other_picture(key, code)
    if any(has_fractions(each.expected) for each in results.samples):
        return _rounds_down(code) or _lacks_a_constant(key, code)
    return None


def _other_picture(key: Key, code: StudentCode) -> Finding | None:
    usual = frozenset().union(*key.steps)
    calls = [node for node in code.nodes if called_name(node) in {*PICTURES, *HEATMAPS}]
    if not calls or any(called_name(each) in {*usual, *HEATMAPS} for each in calls):
        return None
    kind = called_name(calls[0])
    says = f"`{kind}` {PICTURES[kind]}, but the exercise asks for another kind of picture."
    return Finding("wrong_kind_of_plot", says, 0, code.line(calls[0].lineno))


def _single_points(code: StudentCode, results: Results) -> Finding | None:
    curves = [curve for panel in results.outcomes[0][0].panels for curve in panel.curves]
    calls = [node for node in code.nodes if called_name(node) == "plot"]
    if not (calls and curves[2:]) or any(len(each["y"]) > 2 or each["dots"] for each in curves):
        return None
    says = (
        "it draws many lines of one or two points each. One call of `plot` needs all the values "
        "of one curve, and no others."
    )
    return Finding("line_for_each_point", says, 0, code.line(calls[0].lineno))


def _rounds_down(code: StudentCode) -> Finding | None:
    floors = [node for node in code.nodes if isinstance(getattr(node, "op", None), ast.FloorDiv)]
    if len(floors) != 1 or not isinstance(code.parent(floors[0]), ast.Return):
        return None
    says = "`//` rounds down to a whole number, but the right results have decimals."
    return Finding("floor_division", says, 0, code.line(floors[0].lineno))


def _lacks_a_constant(key: Key, code: StudentCode) -> Finding | None:
    """Tiny guards, which are written with an exponent, are no part of a formula."""
    usual = {float(step) for step in key.steps[0] if re.fullmatch(r"\d+\.\d+", step)}
    own = {node.value for node in code.nodes if isinstance(node, ast.Constant)}
    has_none = all(each in COMMON_NUMBERS for each in own if isinstance(each, int | float))
    calls_others = any(called_name(node) in key.earlier for node in code.nodes)
    if not (usual - COMMON_NUMBERS and has_none) or calls_others:
        return None
    says = "the exercise's formula has a constant factor, and it is nowhere in your code."
    return Finding("constant_missing", says, 0)
