"""How much of an exercise's real work an answer does, where no mistake explains its failure."""

import ast
from collections.abc import Sequence

from ..compare import agrees
from .edit_names import LIBRARIES
from .results import Results
from .structure import as_array, is_echo, leaves, same
from .student_code import StudentCode, names_read, parameters_of

WORK = ast.BinOp | ast.AugAssign | ast.Compare | ast.Call | ast.Subscript | ast.For | ast.UnaryOp
NO_WORK = {"print", "NotImplementedError", "array", "asarray", "copy", "float", "list", "range"}
NO_WORK |= {"zeros", "ones", "zeros_like", "ones_like", "full_like", "random", "rand", "DataFrame"}
SYNONYMS = {
    **dict.fromkeys(("dot", "matmul"), "MatMult"),
    **dict.fromkeys(("Lt", "LtE", "Gt", "GtE", "maximum", "max", "min", "where"), "Compare"),
    **dict.fromkeys(("sum", "mean", "average"), "Total"),
    **dict.fromkeys(("Sub", "USub", "subtract"), "Minus"),
    **dict.fromkeys(("len", "shape", "size"), "Size"),
    **{"multiply": "Mult", "divide": "Div", "add": "Add", "transpose": "T", "While": "For"},
    **{"comprehension": "For", "NotEq": "Eq", "NotIn": "In", "IfExp": "If", "sorted": "sort"},
}
# An answer earns something if it has this share of a right answer's operations, or, where it
# takes another way, if it is this long and returns the right kind of thing.
FEWEST_OPERATIONS, FEWEST_LINES = 0.4, 4
FEWEST_IN_ONE_LINE = 0.7  # a single line has a few of any answer's operations by chance
COMMON_NUMBERS = {0, 0.5, 1, 2}
FOR_AN_ATTEMPT, FOR_ALL_STEPS, FOR_ALL_CASES, MOST = 0.22, 0.4, 0.75, 0.75


def is_attempt(code: StudentCode) -> bool:
    """Whether it computes something from its arguments. A stub or a returned argument does not."""
    inputs = set(parameters_of(code.function))
    for node in code.nodes:
        if isinstance(node, ast.Assign | ast.For) and names_read(node) & inputs:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            inputs |= {n.id for each in targets for n in ast.walk(each) if isinstance(n, ast.Name)}
    work = [node for node in code.nodes if isinstance(node, WORK) and _step(node) not in NO_WORK]
    if not inputs:  # such as the throw of a die
        return any(isinstance(node, ast.Call) for node in work)
    on_variables = [node for node in work if names_read(node) - LIBRARIES.keys()]
    return any(names_read(node) & inputs for node in work) or bool(on_variables and work[1:])


def returns_an_argument(results: Results) -> bool:
    """Whether every case gives back a dictionary that it was given, or a copy of it."""
    echoes = [
        isinstance(each.got, dict) and any(agrees(each.got, arg) for arg in each.args[:1])
        for each in results.samples
    ]
    return bool(echoes) and all(echoes)


def steps_of(code: StudentCode) -> frozenset[str]:
    """The operations, constants and arguments that it uses, however it is written."""
    used = names_read(code.function)
    parameters = parameters_of(code.function)
    arguments = {f"argument {n}" for n, name in enumerate(parameters) if name in used}
    return frozenset(arguments | set(map(_step, code.nodes)) - NO_WORK - {""})


def credit_for_steps(
    code: StudentCode, right_answers: Sequence[frozenset[str]], results: Results
) -> float:
    own = steps_of(code)
    operations = frozenset(step for step in own if not step.startswith("argument"))
    arguments = frozenset(f"argument {n}" for n in range(len(parameters_of(code.function))))

    def share(ours: frozenset[str], theirs: list[frozenset[str]]) -> float:
        return max((len(ours & each) / len(each) for each in theirs if each), default=0)

    working = {n.lineno for n in code.nodes if isinstance(n, WORK) and _step(n) not in NO_WORK}
    if _quotes_a_result(code, results) or (len(working) < FEWEST_LINES and _is_constant(results)):
        return 0
    in_common = share(operations, [each - arguments for each in right_answers])
    if len(working) == 1 and (in_common < FEWEST_IN_ONE_LINE or not arguments <= own):
        return 0
    if in_common >= FEWEST_OPERATIONS:
        return max(FOR_AN_ATTEMPT, FOR_ALL_STEPS * share(own, list(right_answers)))
    is_right_kind = all(type(each.got) is type(each.expected) for each in results.samples[:1])
    is_long = len(working) >= FEWEST_LINES and arguments <= own
    return FOR_AN_ATTEMPT if is_long and is_right_kind and not _is_constant(results) else 0


def _quotes_a_result(code: StudentCode, results: Results) -> bool:
    """Whether it passes a visible case whose numbers are all typed into it."""
    constants = (node.value for node in code.nodes if isinstance(node, ast.Constant))
    typed = {abs(value) for value in constants if isinstance(value, int | float)}
    for number, case in enumerate(results.cases):
        if not case.hidden and number not in results.objections:
            drawn = [curve["y"] for panel in case.solved[0].panels for curve in panel.curves]
            arrays = [*drawn, *(as_array(leaf) for _, leaf in leaves(case.solved[0].value))]
            found = {abs(x) for each in arrays if each is not None for x in each.flat[:100]}
            if found - COMMON_NUMBERS and found <= typed | COMMON_NUMBERS:
                return True
    return False


def _is_constant(results: Results) -> bool:
    unseen = [
        got[0].value
        for case, got in zip(results.cases, results.outcomes, strict=True)
        if case.hidden and not got[0].crash
    ]
    arrays = [as_array(each) for each in unseen]
    if all(each is not None for each in arrays):
        unseen = [value for each in arrays if each is not None for value in each.flat[:20]]
    return len(unseen) > 1 and unseen[0] is not None and all(same(x, unseen[0]) for x in unseen)


def credit_for_cases(results: Results) -> float:
    """Only cases that the student has not seen count, and only beyond what guessing would pass."""
    counted = [n for n, case in enumerate(results.cases) if case.hidden or n in results.objections]
    samples = [(results.cases[n].solved[0].value, results.cases[n].args[0]) for n in counted]
    alike = max(sum(same(other, value) for other, _ in samples) for value, _ in samples)
    echoes = sum(all(is_echo(x, args) for _, x in leaves(value)) for value, args in samples)
    guessed = max(alike if alike > 1 else 0, echoes)
    passed = len(counted) - len(results.objections)
    if passed <= guessed:
        return 0
    return min(MOST, FOR_ALL_CASES * passed / len(counted))


def _step(node: ast.AST) -> str:
    match node:
        case (
            ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.UnaryOp(op=op) | ast.Compare(ops=[op, *_])
        ):
            step = type(op).__name__
        case ast.Call(func=ast.Name(id=step)) | ast.Attribute(attr=step):
            pass
        case ast.Call(func=ast.Attribute(attr=step)):
            pass
        case (
            ast.For() | ast.While() | ast.comprehension() | ast.If() | ast.IfExp() | ast.Subscript()
        ):
            step = type(node).__name__
        case ast.Constant(value=float(value)):
            step = repr(value)
        case _:
            step = ""
    return SYNONYMS.get(step, step)
