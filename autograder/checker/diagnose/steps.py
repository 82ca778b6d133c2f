"""Say which of a driver's steps went wrong, and what came before it."""

import ast
import re

from ..drivers import as_shown
from ..key import KeyCase
from ..probe import Outcome
from ..serialization import Observations
from .structure import same

LONGEST = 200
CALLS_A_METHOD = re.compile(r"yield (?!np\.|pd\.)\w+\.\w+\(")  # which may change its object


def first_wrong_step(case: KeyCase, got: Outcome) -> str:
    """Its name, or nothing if the case has no steps."""
    expected = case.solved[0].value
    if not (isinstance(expected, Observations) and isinstance(got.value, dict)):
        return ""
    return next((step for step in expected if not same(got.value.get(step), expected[step])), "")


def lines_before(case: KeyCase, step: str) -> str:
    """The driver's statements above that step, without those that only look."""
    function = ast.parse(case.driver.source if case.driver else "pass").body[0]
    nodes = (node for node in ast.walk(function) if isinstance(node, ast.stmt))
    simple = (node for node in nodes if not hasattr(node, "body"))
    earlier: list[str] = []
    for line in map(ast.unparse, sorted(simple, key=lambda node: node.lineno)):
        if step.startswith(f"`{as_shown(line)}`"):
            shown = "`; `".join(earlier)
            return f"Before that, the check ran `{shown}`." if 0 < len(shown) <= LONGEST else ""
        if CALLS_A_METHOD.match(line) or not line.startswith(("yield", "import", "from")):
            earlier.append(line.removeprefix("yield "))
    return ""
