"""Edits for a formula that has lost a piece, or has two of its letters in each other's places.

There are many of them, so they are tried only on decimal results, which none matches by chance.
"""

import ast
import itertools
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from .edit import LIKELY, POSSIBLE, UNLIKELY, Context, Edit, Slip, called_name, name, parsed
from .effort import NO_WORK
from .student_code import StudentCode, changed, names_read, parameters_of, substituted, variables_of

_missing = partial(Slip, credit=0.5, adds_work=True, needs_a_match=True)
NO_FUNCTION = _missing(
    "function_missing",
    POSSIBLE,
    says="`{0}` is used as it is, but the formula first takes a power, a root, an exponential or "
    "a logarithm of it. That step is missing.",
)
LEFT_OUT = _missing(
    "variable_left_out", POSSIBLE, says="`{1}` is never used, and it is missing from `{0}`."
)
NO_FACTOR = _missing(
    "factor_missing",
    UNLIKELY,
    says="`{0}` has to be multiplied by something more. Compare this line with the formula.",
)
NO_MINUS = _missing(
    "subtraction_missing",
    UNLIKELY,
    says="`{0}` is used as it is in `{1}`, but the formula negates it or subtracts it first.",
)
NOT_INVERTED = _missing(
    "reciprocal_missing",
    POSSIBLE,
    credit=0.55,
    says="`{1}` is given `{0}` as it is, but expects its reciprocal. Read what that argument "
    "means in the function's documentation.",
)
NO_TERM = _missing(
    "term_missing",
    UNLIKELY,
    says="something has to be added to `{0}`. Compare this line with the formula.",
)
EXCHANGED = Slip(
    "variables_exchanged",
    UNLIKELY,
    0.5,
    "`{0}` and `{1}` are in each other's places in `{2}`.",
    needs_a_match=True,
)
NO_TOTAL = _missing(
    "total_missing",
    POSSIBLE,
    says="`{0}` has a value for each entry, and nothing gathers them into one number.",
)
INSIDE = Slip(
    "brackets",
    POSSIBLE,
    0.62,
    "look at the brackets in `{0}`: `{1}` is inside them, so it acts before `{2}` does.",
    needs_a_match=True,
)
HALF_A_POWER = Slip(
    "brackets",
    LIKELY,
    0.7,
    "look at the brackets in `{0}`. Python takes a power before it divides.",
)
FUNCTIONS = {"sqrt": "np.sqrt({})", "** 2": "({}) ** 2", "exp": "np.exp({})", "log": "np.log({})"}
MOST_TO_EXCHANGE = 6


def formula_edits(code: StudentCode, context: Context) -> Iterator[Edit]:
    for node in code.nodes:
        match node:
            case ast.Call() if context.has_arrays:
                yield from _moved_out(node)
            case ast.BinOp(ast.BinOp(_, ast.Pow(), ast.Constant(1) as one) as power, ast.Div()):
                root = changed(power, right=changed(node, left=one))
                yield Edit(HALF_A_POWER, node, root, (node,))
    if context.crash or not context.gives_decimals:
        return
    is_one_number = all(isinstance(right, float) for _, right in context.samples)
    for node in code.nodes if is_one_number and context.has_arrays else ():
        if isinstance(node, ast.Return) and node.value and not re.search("sum|mean", code.text):
            for total in ("sum", "mean")[: 1 + ("/" not in code.text)]:
                new = parsed(f"np.{total}({ast.unparse(node.value)})", node.value)
                yield Edit(NO_TOTAL, node.value, new, (node.value,))
    values = [node for node in code.nodes if _is_a_value(code, node)]
    unused = _unused(code)
    for node in values:
        text, parent = ast.unparse(node), code.parent(node)
        yield from _with_a_function(code, node)
        for other, symbol in itertools.product(unused, "*/-+"):
            yield Edit(LEFT_OUT, node, parsed(f"({text}) {symbol} {other}", node), (node, other))
        if not _is_a_product(parent):
            for other in _known_before(code, node):
                for factor in (other, f"(1 - {other})"):
                    yield Edit(NO_FACTOR, node, parsed(f"({text}) * {factor}", node), (node,))
        if isinstance(parent, ast.Call) or (_is_a_product(parent) and isinstance(node, ast.Name)):
            for form in ("1 - ({})", "-({})")[: 1 + isinstance(parent, ast.Call)]:
                yield Edit(NO_MINUS, node, parsed(form.format(text), node), (node, parent))
        if called_name(node) == "exp" and _is_a_product(parent):
            yield Edit(NO_TERM, node, parsed(f"1 + {text}", node), (node,))
        if isinstance(node, ast.BinOp) and not isinstance(parent, ast.BinOp):
            yield from _exchanged(node)
    for node, call in _handed_on(code):
        inverted = parsed(f"1 / {node.id}", node)
        yield Edit(NOT_INVERTED, node, inverted, (node, called_name(call)))
        yield from _with_a_function(code, node)


def _with_a_function(code: StudentCode, node: ast.expr) -> Iterator[Edit]:
    for word, form in FUNCTIONS.items():
        if not re.search(rf"{re.escape(word)}\b", code.text):
            yield Edit(NO_FUNCTION, node, parsed(form.format(ast.unparse(node)), node), (node,))


def _handed_on(code: StudentCode) -> Iterator[tuple[ast.Name, ast.Call]]:
    """The arguments that go unchanged into a library's function, which then does the work."""
    parameters = parameters_of(code.function)
    for call in code.nodes:
        is_library = isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)
        if is_library and called_name(call) not in NO_WORK:
            for node in (*call.args, *(each.value for each in call.keywords)):
                is_argument = isinstance(node, ast.Name) and node.id in parameters
                if is_argument and not _is_a_value(code, node):
                    yield node, call


def _moved_out(node: ast.Call) -> Iterator[Edit]:
    """`f(a + b)` for `f(a) + b`."""
    if node.args and isinstance(last := node.args[-1], ast.BinOp) and called_name(node) != "range":
        new = changed(last, left=changed(node, args=[*node.args[:-1], last.left]))
        yield Edit(INSIDE, node, new, (node, last.right, called_name(node)))


def _is_a_value(code: StudentCode, node: Any) -> bool:
    """A number or an array that a formula works with, and not a position or a count."""
    parent = code.parent(node)
    if not isinstance(node, ast.Name | ast.Attribute | ast.BinOp | ast.Call | ast.Subscript):
        return False
    if isinstance(getattr(node, "ctx", None), ast.Store) or any(
        isinstance(each, ast.Subscript | ast.JoinedStr) or called_name(each) in ("range", "print")
        for each in code.ancestors(node)
    ):
        return False
    if isinstance(parent, ast.Call):
        return node in parent.args and called_name(parent) in ("sum", "mean", *FUNCTIONS)
    is_whole = isinstance(parent, ast.Assign | ast.AugAssign | ast.Return | ast.Tuple)
    return isinstance(parent, ast.BinOp | ast.UnaryOp) or (
        is_whole and isinstance(node, ast.BinOp | ast.Call)
    )


def _is_a_product(node: Any) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div)


def _unused(code: StudentCode) -> list[str]:
    """Arguments and attributes that nothing reads."""
    attributes = [node for node in code.nodes if isinstance(node, ast.Attribute)]
    read = {ast.unparse(node) for node in attributes if isinstance(node.ctx, ast.Load)}
    given = dict.fromkeys([*parameters_of(code.function), *map(ast.unparse, attributes)])
    read |= {"self", *names_read(code.function)}
    return [each for each in given if each not in read]


def _known_before(code: StudentCode, node: ast.expr) -> list[str]:
    """In a method, where there are many, only those of its own line."""
    function = code.scope(node)
    if isinstance(code.definition, ast.ClassDef):
        on_line = (
            n for n in code.nodes if isinstance(n, ast.Attribute) and n.lineno == node.lineno
        )
        return list(dict.fromkeys(map(ast.unparse, on_line)))
    above = (each for each in function.body if each.lineno < node.lineno)
    own = [*parameters_of(function), *(name for each in above for name in variables_of(each))]
    return list(dict.fromkeys(own))


def _exchanged(formula: ast.BinOp) -> Iterator[Edit]:
    letters = [node for node in ast.walk(formula) if isinstance(node, ast.Name) and node.id != "np"]
    for one, other in itertools.combinations(letters[:MOST_TO_EXCHANGE], 2):
        if one.id != other.id:
            new = substituted(formula, {id(one): name(other.id), id(other): name(one.id)})
            yield Edit(EXCHANGED, formula, new, (one, other, formula))
