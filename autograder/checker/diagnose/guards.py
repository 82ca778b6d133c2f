"""A tiny number that guards against 0, and in some cases decides the result."""

import ast

from ..subject import Edited, Subject
from .attempt import Attempt
from .finding import Finding
from .search import STEPS_TO_CONFIRM
from .structure import same

TINY = 1e-5
SAYS = (
    "it fails where a value is far smaller than the `{0}` in this line. That number then stands in "
    "for the value, and decides the result.\nFind a way to work it out that needs no such guard."
)


def tiny_guard(subject: Subject, attempt: Attempt) -> Finding | None:
    """The evidence: a smaller guard changes the result of every failing case, and of no other."""
    code, results = attempt.code, attempt.results
    if results.ever_crashes or attempt.failures == len(results.cases):
        return None
    for node in code.nodes:
        if isinstance(node, ast.Constant) and type(node.value) is float and 0 < node.value <= TINY:
            edited = Edited(code.replaced(node, ast.Constant(node.value**2)).text, STEPS_TO_CONFIRM)
            is_moved = (
                not same(subject.call(case.calls[0], edited).value, got[0].value)
                for case, got in zip(results.cases, results.outcomes, strict=True)
            )
            if all(moved == (n in results.objections) for n, moved in enumerate(is_moved)):
                return Finding(
                    "tiny_number_decides", SAYS.format(node.value), 0, code.line(node.lineno)
                )
    return None
