"""What a message may call the arguments of a case."""

import ast
from collections.abc import Sequence
from itertools import takewhile, zip_longest
from typing import Any

from autograder.checker.key import KeyCase
from autograder.checker.serialization import ShippedCode


def parameters(function: Any) -> list[str]:
    code = getattr(function, "__code__", None)
    return list(code.co_varnames[: code.co_argcount]) if code else []


def argument_names(solution: Any, steps: ShippedCode | None) -> list[str]:
    """Steps that take `*args` are taken to pass them on."""
    nodes = ast.walk(ast.parse(steps.source if steps else ""))
    own = next((node for node in nodes if isinstance(node, ast.arguments)), None)
    if not own or (own.vararg and not own.args[1:]):
        return parameters(solution)
    return [each.arg for each in own.args[1:]]


def shared_names(cases: Sequence[KeyCase]) -> list[str]:
    """The first names, as far as all the cases agree on them."""
    columns = zip_longest(*(case.parameters for case in cases))
    return [names[0] for names in takewhile(lambda names: len({*names}) == 1, columns)]
