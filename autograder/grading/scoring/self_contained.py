"""Whether a test runs only arithmetic, so that no other code in the submission can affect it."""

import ast
import builtins
import re
from collections import defaultdict

from autograder.checker.source import Statement, reachable, statements
from autograder.grading.scoring.needed_code import NeededCode
from autograder.grading.scoring.runner import Runner
from autograder.grading.scoring.scored import ScoredNotebook

ARITHMETIC = {"math", "numpy"}
# A word that may reach a file, the state of a library, or a name that the text does not show.
REACHES_OUT = re.compile(
    r"\b(open|input|eval|exec|globals?|vars|getattr|get_ipython|__\w+|default_rng"
    r"|random|\w*load\w*|read\w*|\w*from(file|txt|regex)|\w*memmap|DataSource)\b"
)
# Code with these can replace a name without showing it.
HIDDEN_WRITES = re.compile(r"\b(exec|globals?|vars|setattr|__\w+__\s*\[|import \*)|%run\b")


def is_self_contained(runner: Runner, scored: ScoredNotebook, needed: NeededCode) -> bool:
    """Every name that the test reaches is a builtin, NumPy, `math`, or a plain function of those.

    No other statement of any notebook may bind such a name, or assign to a part of it.
    """
    test = scored.rebuilt.parts[needed.test].cell
    assert test
    parts = (part for notebook in runner.notebooks.values() for part in notebook.parts)
    cells = [part.code for part in parts if not part.is_test]
    if needed.failures or any(map(HIDDEN_WRITES.search, [*cells, *runner.own_code])):
        return False
    sources: dict[str, list[Statement]] = defaultdict(list)
    for statement in (each for cell in cells for each in statements(cell)):
        for name in statement.binds | _assigned_into(statement):
            sources[name].append(statement)
    own = statements(test.runnable(hidden=True))
    uses = {name: {read for s in found for read in s.reads} for name, found in sources.items()}
    start = {test.exercise, *(name for each in own for name in each.reads)} - {""}
    names = reachable(start, uses)
    if names - {*sources, *vars(builtins), *(name for each in own for name in each.binds)}:
        return False
    code = [each for name in names for each in sources.get(name, ())]
    return all(map(_is_plain_definition, code)) and all(map(_stays_inside, [*own, *code]))


def _assigned_into(statement: Statement) -> set[str]:
    """The global names in the targets of `a.b = 1` and `a[0] = 1`."""
    targets = (
        node.value
        for node in ast.walk(statement.node)
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
    )
    names = {node.id for each in targets for node in ast.walk(each) if isinstance(node, ast.Name)}
    return names & statement.reads


def _is_plain_definition(statement: Statement) -> bool:
    node = statement.node
    is_function = isinstance(node, ast.FunctionDef) and not node.decorator_list
    return (is_function and not _assigned_into(statement)) or statement.imports


def _stays_inside(statement: Statement) -> bool:
    for node in ast.walk(statement.node):
        match node:
            case ast.Import(aliases):
                modules = [alias.name for alias in aliases]
                words = modules
            case ast.ImportFrom(module, aliases):
                modules = [module or ""]
                words = [*modules, *(alias.name for alias in aliases)]
            case ast.Name(word) | ast.Attribute(attr=word):
                modules, words = [], [word]
            case ast.Try():  # which may hide that a library is missing
                return False
            case _:
                continue
        if any(each.partition(".")[0] not in ARITHMETIC for each in modules):
            return False
        if any(map(REACHES_OUT.search, words)):
            return False
    return True
