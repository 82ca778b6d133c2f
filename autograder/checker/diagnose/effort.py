"""How much of an exercise's real work an answer does, where no mistake explains its failure."""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..compare import agrees
from ..distribution import same_distribution
from ..printed_text import same_text
from ..probe import Outcome
from .edit import LOOPS, called_name
from .edit_names import LIBRARIES
from .results import Results, crash_in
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
FEWEST_OPERATIONS, FEWEST_LINES, MANY_OPERATIONS = 0.4, 4, 6
# A single line has a few of any answer's operations by chance. It needs this share, or this many.
FEWEST_IN_ONE_LINE, ENOUGH_IN_ONE_LINE = 0.7, 4
FEWEST_WITHOUT_AN_ARGUMENT = 3  # of those operations, for a line that leaves one argument out
COMMON_NUMBERS = {0, 0.5, 1, 2}
FOR_AN_ATTEMPT, FOR_ALL_STEPS, MOST = 0.28, 0.43, 0.76
FOR_A_START, FEWEST_IF_CONSTANT = 0.25, 0.5
SPECIAL_CASE = 0.3  # its weight, beside other cases


def is_attempt(code: StudentCode) -> bool:
    """Whether it computes something from its arguments. A stub or a returned argument does not."""
    inputs = set(parameters_of(code.function))
    for node in code.nodes:
        if isinstance(node, ast.Assign | ast.For) and names_read(node) & inputs:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            inputs |= {n.id for each in targets for n in ast.walk(each) if isinstance(n, ast.Name)}
    work = _work(code)
    if not inputs:  # such as the throw of a die
        return any(isinstance(node, ast.Call) for node in work)
    on_variables = [node for node in work if names_read(node) - LIBRARIES.keys()]
    return any(names_read(node) & inputs for node in work) or bool(on_variables and work[1:])


def returns_its_arguments(results: Results) -> bool:
    """Whether every case gives back only what it was given, or a copy of it."""

    def is_given(got: Any, args: list[Any]) -> bool:
        own = got if isinstance(got, tuple) else [got]
        return all(any(is_a_copy(x, arg) for arg in args) for x in own)

    def is_a_copy(got: Any, arg: Any) -> bool:
        has_more = isinstance(got, dict) and got.keys() != getattr(arg, "keys", list)()
        return type(got) is type(arg) and not has_more and agrees(got, arg)

    samples = results.samples
    with suppress(TypeError, ValueError):
        return not results.ever_crashes and all(is_given(each.got, each.args) for each in samples)
    return False


def gives_one_value(results: Results) -> bool:
    return not results.ever_crashes and _are_alike([each.got for each in results.samples])


def gives_nothing_new(results: Results) -> bool:
    return gives_one_value(results) or returns_its_arguments(results)


def credit_unrun(code: StudentCode, right_answers: Sequence[frozenset[str]]) -> float:
    """For what can be read of a cell that does not run."""
    own = steps_of(code)
    is_like = any(len(own & each) >= FEWEST_IF_CONSTANT * len(each) for each in right_answers)
    return FOR_A_START * (is_like and len(_work(code)) > 1)


def steps_of(code: StudentCode) -> frozenset[str]:
    """The operations, constants and arguments that it uses, however it is written."""
    used = names_read(code.function)
    parameters = parameters_of(code.function)
    arguments = {f"argument {n}" for n, name in enumerate(parameters) if name in used}
    return frozenset(arguments | set(map(_step, code.nodes)) - NO_WORK - {""})


@dataclass(frozen=True)
class Effort:
    credit: float = 0  # if no mistake is found
    is_work: bool = False  # whether it has enough of the work to keep what a loose finding leaves


def effort_of(
    code: StudentCode | None, right_answers: Sequence[frozenset[str]], results: Results
) -> Effort:
    for_cases = _credit_for_cases(results)
    if not code:
        return Effort(for_cases, is_work=True)
    by_steps = _by_steps(code, right_answers, results)
    is_work = by_steps.is_work or for_cases > 0 or not right_answers
    return Effort(max(by_steps.credit, for_cases), is_work)


def _by_steps(
    code: StudentCode, right_answers: Sequence[frozenset[str]], results: Results
) -> Effort:
    own = steps_of(code)
    arguments = frozenset(f"argument {n}" for n in range(len(parameters_of(code.function))))

    def share(ours: frozenset[str], theirs: Iterable[frozenset[str]]) -> float:
        return max((len(ours & each) / len(each) for each in theirs if each), default=0)

    working = {node.lineno for node in _work(code)}
    statements = [node for node in code.nodes if isinstance(node, ast.stmt)]
    repeats = any(isinstance(n, LOOPS) or called_name(n) == code.function.name for n in code.nodes)
    is_program = repeats and len(statements) > FEWEST_LINES and len(working) > 1
    in_common = share(own - arguments, (each - arguments for each in right_answers))
    if _quotes_a_result(code, results) or (returns_its_arguments(results) and not is_program):
        return Effort()
    is_work = in_common >= FEWEST_OPERATIONS or (in_common > 0 and len(_work(code)) > 2)
    most_shared = max((len((own - arguments) & each) for each in right_answers), default=0)
    is_telling = in_common >= FEWEST_IN_ONE_LINE or most_shared >= ENOUGH_IN_ONE_LINE
    if _is_constant(results) and len(working) < FEWEST_LINES and not is_program:
        is_work = in_common >= FEWEST_IF_CONSTANT and most_shared > 1 and arguments <= own
        return Effort(FOR_A_START * (is_work and (is_telling or len(working) > 1)), is_work)
    spare = 1 if arguments & own and most_shared >= FEWEST_WITHOUT_AN_ARGUMENT else 0
    if len(working) == 1 and not (is_telling and len(arguments - own) <= spare):
        has_the_call = in_common >= FEWEST_OPERATIONS and _shares_a_call(code, right_answers)
        is_serious = has_the_call or (in_common > 0 and _draws_prints_or_samples(results))
        if is_serious and arguments <= own and _is_of_kind(results):
            return Effort(FOR_AN_ATTEMPT, True)
        has_shape = (
            in_common >= FEWEST_OPERATIONS and arguments <= own and _makes_the_shape(results)
        )
        return Effort(FOR_A_START * has_shape, is_work)
    if in_common >= FEWEST_OPERATIONS:
        return Effort(max(FOR_AN_ATTEMPT, FOR_ALL_STEPS * share(own, right_answers)), True)
    is_right_kind = all(type(each.got) is type(each.expected) for each in results.samples[:1])
    is_long = len(working) >= FEWEST_LINES or len(_work(code)) >= MANY_OPERATIONS
    if is_program or (is_long and is_right_kind and arguments <= own and not _is_constant(results)):
        return Effort(FOR_AN_ATTEMPT, True)
    return Effort(0, is_work)


def _work(code: StudentCode) -> list[Any]:
    return [node for node in code.nodes if isinstance(node, WORK) and _step(node) not in NO_WORK]


def _shares_a_call(code: StudentCode, right_answers: Sequence[frozenset[str]]) -> bool:
    """Whether it calls a function that a right answer calls, and that few exercises need."""
    calls = {_step(node) for node in _work(code) if isinstance(node, ast.Call)}
    return any((calls & each) - set(SYNONYMS.values()) for each in right_answers)


def _draws_prints_or_samples(results: Results) -> bool:
    """Where the exercise asks for one of these, doing it is a part of the work."""
    rule, outcome = results.cases[0].rule, results.outcomes[0][0]
    if rule is same_distribution and isinstance(outcome.value, dict):
        return outcome.value.get("is_constant") is False
    return bool(outcome.value) if rule is same_text else bool(outcome.panels)


def _is_of_kind(results: Results) -> bool:
    """Whether it always gives the kind of thing that is asked for, in the right shape."""

    def kind(outcome: Outcome) -> tuple[Any, ...]:
        array = as_array(outcome.value)
        return bool(outcome.panels), type(outcome.value) if array is None else array.shape

    pairs = zip(results.outcomes, results.cases, strict=True)
    return not results.ever_crashes and all(kind(got[0]) == kind(c.solved[0]) for got, c in pairs)


def _makes_the_shape(results: Results) -> bool:
    """Whether every result is a matrix of the right shape, and not by copying an argument's."""
    shapes = [
        [getattr(value, "shape", ()) for value in (each.got, each.expected, *each.args)]
        for each in results.samples
    ]
    is_new = any(len(got) == 2 and min(got) > 1 and got not in given for got, _, *given in shapes)
    return is_new and not results.ever_crashes and all(got == right for got, right, *_ in shapes)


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
    return _are_alike(unseen)


def _are_alike(values: list[Any]) -> bool:
    arrays = [as_array(each) for each in values]
    if all(each is not None for each in arrays):
        values = [value for each in arrays if each is not None for value in each.flat[:20]]
    pairs = (same(x, values[0]) and same(values[0], x) for x in values)  # extra keys pass one way
    return len(values) > 1 and values[0] is not None and all(pairs)


def _credit_for_cases(results: Results) -> float:
    """Only cases that the student has not seen count, and only beyond what guessing would pass."""
    hidden = [number for number, case in enumerate(results.cases) if case.hidden]
    if not (passed := len({*hidden} - results.objections.keys())):
        return 0
    samples = [(results.cases[n].solved[0].value, results.cases[n].args[0]) for n in hidden]
    alike = max(sum(same(other, value) for other, _ in samples) for value, _ in samples)
    echoes = sum(all(is_echo(x, args) for _, x in leaves(value)) for value, args in samples)
    if passed <= max(alike if alike > 1 or len(hidden) > 2 else 0, echoes):
        return 0
    weights = {number: _weight(results, number) for number in (*hidden, *results.objections)}
    failed = sum(weights[n] for n in results.objections)
    return MOST * (1 - failed / sum(weights.values()))


def _weight(results: Results, number: int) -> float:
    """An empty input, or one that crashes a function which works on others, is a special case."""
    args = results.cases[number].args[0]
    is_empty = any(isinstance(x, list | tuple | str | dict) and not x for x in args)
    return SPECIAL_CASE if is_empty or crash_in(results.outcomes[number]) else 1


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
