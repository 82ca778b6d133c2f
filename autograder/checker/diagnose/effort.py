"""How much of an exercise's real work an answer does, where no mistake explains its failure."""

import ast
from collections.abc import Sequence

from .edit_names import LIBRARIES
from .results import Results
from .structure import is_echo, leaves, same
from .student_code import StudentCode, names_read, parameters_of

WORK = ast.BinOp | ast.AugAssign | ast.Compare | ast.Call | ast.Subscript | ast.For | ast.UnaryOp
NO_WORK = {"print", "NotImplementedError", "array", "asarray", "copy", "float", "list", "range"}
SYNONYMS = {
    **dict.fromkeys(("dot", "matmul"), "MatMult"),
    **dict.fromkeys(("Lt", "LtE", "Gt", "GtE", "maximum", "max", "min", "where"), "Compare"),
    **dict.fromkeys(("sum", "mean", "average"), "Total"),
    **dict.fromkeys(("Sub", "USub", "subtract"), "Minus"),
    **dict.fromkeys(("len", "shape", "size"), "Size"),
    **{"multiply": "Mult", "divide": "Div", "add": "Add", "transpose": "T", "While": "For"},
    **{"comprehension": "For", "NotEq": "Eq", "NotIn": "In", "IfExp": "If", "sorted": "sort"},
}
FEWEST_STEPS = 0.45  # the share of a right answer's steps below which an answer earns nothing
FOR_ALL_STEPS, FOR_ALL_CASES, MOST = 0.5, 0.8, 0.75


def is_attempt(code: StudentCode) -> bool:
    """Whether it computes something from its arguments. A stub or a returned argument does not."""
    inputs = set(parameters_of(code.function))
    for node in code.nodes:
        if isinstance(node, ast.Assign | ast.For) and names_read(node) & inputs:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            inputs |= {n.id for each in targets for n in ast.walk(each) if isinstance(n, ast.Name)}
    work = [node for node in code.nodes if isinstance(node, WORK) and _step(node) not in NO_WORK]
    on_variables = [node for node in work if names_read(node) - LIBRARIES.keys()]
    return any(names_read(node) & inputs for node in work) or len(on_variables) > 1


def steps_of(code: StudentCode) -> frozenset[str]:
    """The operations, constants and arguments that it uses, however it is written."""
    used = names_read(code.function)
    parameters = parameters_of(code.function)
    arguments = {f"argument {n}" for n, name in enumerate(parameters) if name in used}
    return frozenset(arguments | set(map(_step, code.nodes)) - NO_WORK - {""})


def credit_for_steps(code: StudentCode, right_answers: Sequence[frozenset[str]]) -> float:
    own = steps_of(code)
    shares = (len(own & steps) / len(steps) for steps in right_answers if steps)
    share = max(shares, default=0)
    return FOR_ALL_STEPS * share if share >= FEWEST_STEPS else 0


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
