"""A notebook without the code in added cells that its answers do not need.

Such code may try out an answer, repeat a supplied cell, or be left from an earlier release. It
can change what a test finds, although every answer is right.
"""

import ast
import builtins
import contextlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from autograder.checker.source import (
    DEFINITIONS,
    Statement,
    binds,
    defined_functions,
    reachable,
    reads,
    statements,
    uses,
)
from autograder.checker.work.dependencies import DependencyGraph
from autograder.checker.work.rebuilt import Part, Rebuilt

STATELESS = re.compile(r"(import|from) (math|numpy|matplotlib|checker)\b")
# Words that point to state which no variable shows.
HIDDEN_STATE = re.compile(
    r"\b(globals?|exec|open|os|sys|Path|random|\w*(load|save|read|write)\w*|to_csv|set_?\w+)\b"
)


@dataclass(frozen=True)
class Reduced:
    rebuilt: Rebuilt  # its parts keep their numbers
    removed: dict[int, list[Statement]]  # by the part's number

    def may_affect(self, test: int) -> bool:
        """Whether the removed code above the test shares any state with it."""
        removed = [each for n, found in self.removed.items() if n < test for each in found]
        if not removed:
            return False
        parts = self.rebuilt.parts[: test + 1]
        kept = [each for part in parts for each in statements(part.code)]
        graph = uses(part.code for part in parts)
        cell, checks = parts[test].cell, statements(parts[test].code)
        assert cell
        tested = reachable({cell.exercise, *_names(checks)}, graph)
        touched = reachable(_names(removed), graph)
        variables = {name for each in kept if _has_state(each) for name in each.binds}
        if tested & touched & variables or any(_changes(each) & tested for each in removed):
            return True
        if _has_hidden_state([*removed, *(each for each in kept if each.binds & touched)]):
            used = [*checks, *(each for each in kept if each.binds & tested)]
            return bool(tested & variables) or _has_hidden_state(used)
        return False


def without_experiments(rebuilt: Rebuilt) -> Iterator[Reduced]:
    """First without what calls an answer or spoils a given name; then with only definitions.

    A given name is a supplied or a built-in one.
    The first keeps other effects, such as a written file, because an answer may rely on them.
    """
    added = {
        number: part
        for number, part in enumerate(rebuilt.parts)
        if not part.cell and part.code and not part.code.startswith("%%writefile")
    }
    if not added:
        return
    roles = _Roles(rebuilt)
    previous: dict[int, list[Statement]] = {}
    for keep_effects in (True, False):
        parts, removed = list(rebuilt.parts), {}
        for number, part in added.items():
            every = statements(part.code)
            kept = [each for each in every if roles.keeps(part, each, keep_effects)]
            if len(kept) < len(every):
                removed[number] = [each for each in every if each not in kept]
                parts[number] = replace(part, source=_text(kept))
        if removed != previous:
            yield Reduced(replace(rebuilt, parts=parts), removed)
        previous = removed


class _Roles:
    """What the names of a notebook are for."""

    def __init__(self, rebuilt: Rebuilt) -> None:
        cells, own = rebuilt.master.cells, [part.code for part in rebuilt.parts if part.own]
        slots = [part for part in rebuilt.parts if part.cell and not part.is_test]
        answers = [part.code for part in slots if part.is_answer]
        self._asked = {name for cell in cells for name in cell.asks_for | cell.functions}
        self._supplied = {n for p in slots if not p.is_answer for n in binds(p.code)} - self._asked
        self._answered = {name for code in answers for name in binds(code)}
        self._answer_functions = {name for code in answers for name in defined_functions(code)}
        self._functions = {name for code in own for name in defined_functions(code)}
        self._needed = reachable(self._asked.union(*map(reads, answers)), uses(own))
        self._builtins = {n for p in rebuilt.parts if p.cell for n in _called(p.code)}
        self._builtins &= vars(builtins).keys() - self._asked - self._answered
        self._released = {cell.source for cell in rebuilt.submitted if cell.untouched}

    def keeps(self, part: Part, statement: Statement, keep_effects: bool) -> bool:
        """A later definition of an answer always stays, so two guesses never both count."""
        replaced = set(self._supplied)
        if part.source in self._released:  # the cell is from an earlier release
            replaced |= self._answered
        elif not statement.only_defines:  # as in `total = total()`
            replaced |= self._answer_functions
        if not keep_effects and not statement.only_defines:
            replaced |= self._answered - self._asked
        if not _may_define_function(statement):  # as in `sum = total(DATA)`
            replaced |= self._builtins
        if (statement.binds - replaced) & self._needed:
            return True
        if _changes(statement) & replaced:
            return False
        if statement.binds and statement.only_defines:
            return True
        has_hidden_effects = bool(DependencyGraph([statement]).needed_by([])[0])
        return has_hidden_effects or (keep_effects and not _names([statement]) & self._functions)


def _changes(statement: Statement) -> frozenset[str]:
    """The names that it binds or deletes."""
    deleted = statement.node.targets if isinstance(statement.node, ast.Delete) else []
    return statement.binds | {each.id for each in deleted if isinstance(each, ast.Name)}


def _called(code: str) -> set[str]:
    nodes = (node for statement in statements(code) for node in ast.walk(statement.node))
    called = (node.func for node in nodes if isinstance(node, ast.Call))
    return {each.id for each in called if isinstance(each, ast.Name)}


def _may_define_function(statement: Statement) -> bool:
    """A student's own version of a built-in function is part of their answer."""
    if isinstance(statement.node, ast.Assign | ast.AnnAssign):
        return isinstance(statement.node.value, ast.Lambda | ast.Attribute | ast.Name)
    return isinstance(statement.node, DEFINITIONS)


def _names(code: Iterable[Statement]) -> set[str]:
    """The names that it reads, also under a magic such as `%timeit`."""
    names: set[str] = set()
    for statement in code:
        names |= statement.reads
        if "get_ipython" in statement.reads:
            names.update(re.findall(r"\w+", _text([statement]).replace("\\n", " ")))
    return names


def _has_state(statement: Statement) -> bool:
    if isinstance(statement.node, ast.FunctionDef):
        return bool(statement.node.decorator_list)
    return not (statement.imports and STATELESS.match(_text([statement])))


def _has_hidden_state(code: Iterable[Statement]) -> bool:
    return bool(HIDDEN_STATE.search(_text(code)))


def _text(code: Iterable[Statement]) -> str:
    lines = []
    for statement in code:
        with contextlib.suppress(RecursionError):  # a very long expression
            lines.append(ast.unparse(statement.node))
    return "\n".join(lines)
