"""A notebook without the student's code that its answers do not need.

Such code may try out an answer, repeat a supplied cell, or be left from an earlier release. It
can change what a test finds, although every answer is right. The grader, `check` and `hand_in`
all give a failed test the second tries that are listed here.
"""

import ast
import builtins
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from ..source import (
    Statement,
    binds,
    defined_functions,
    reachable,
    reads,
    statements,
    uses,
)
from .dependencies import DependencyGraph
from .extract import is_stub
from .name_clashes import (
    called,
    may_define_function,
    with_answers_kept,
    with_builtins_kept,
    with_helpers_renamed,
)
from .rebuilt import Part, Rebuilt

STATELESS = re.compile(r"(import|from) (math|numpy|matplotlib|checker)\b")
# Words that point to state which no variable shows.
HIDDEN_STATE = re.compile(
    r"\b(globals?|exec|open|os|sys|Path|random|\w*(load|save|read|write)\w*|to_csv|set_?\w+)\b"
)
# The magics that change names or the working folder, which their text does not show.
CHANGES_THE_SESSION = re.compile(r"run_line_magic\('(reset\w*|xdel|cd|pushd|pylab|store)'")


@dataclass(frozen=True)
class Reduced:
    rebuilt: Rebuilt  # its parts keep their numbers
    removed: dict[int, list[Statement]]  # by the part's number
    is_guess: bool = False  # whether another value of an answer was removed, so that it had two
    is_rewritten: bool = False  # whether the `removed` code is still there, in another form

    def may_affect(self, test: int) -> bool:
        """Whether the removed code above the test shares any state with it."""
        removed = [each for n, found in self.removed.items() if n < test for each in found]
        if not removed:
            return False
        if self.is_rewritten or CHANGES_THE_SESSION.search(_text(removed)):
            return True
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


def without_experiments(
    rebuilt: Rebuilt, errors: Mapping[int, int] | None = None
) -> Iterator[Reduced]:
    """The notebook with ever less code. `errors` has the line at which each failed part stopped.

    1. Without the lines below an error, which Jupyter does not run.
    2. With the student's names kept safe from imports and tests that would overwrite them, and
       built-in names from the student's variables.
    3. Without what calls an answer, or spoils a supplied or built-in name. Other effects, such as
       a written file, stay, because an answer may rely on them.
    4. With only definitions.
    5. Without the other values that an answer's variables are given. This is a second guess.
    """
    errors = errors or {}
    as_in_jupyter = _without(rebuilt, lambda n, each: each.node.lineno > errors.get(n, math.inf))
    if as_in_jupyter.removed:
        yield as_in_jupyter
    for rewrite in (with_answers_kept, with_helpers_renamed, with_builtins_kept):
        if sources := rewrite(rebuilt):
            old = {number: list(statements(rebuilt.parts[number].code)) for number in sources}
            yield Reduced(rebuilt.with_sources(sources), old, is_rewritten=True)
    spare = _spare_code(rebuilt)
    if not spare:
        return
    roles, previous = _Roles(rebuilt), None
    for step in (_LeftOut.CALLS, _LeftOut.EFFECTS, _LeftOut.VALUES):

        def is_left_out(number: int, statement: Statement, step: _LeftOut = step) -> bool:
            is_spare = statement in spare.get(number, ())
            return is_spare and not roles.keeps(rebuilt.parts[number], statement, step)

        reduced = _without(rebuilt, is_left_out)
        if reduced.removed and reduced.removed != previous:
            yield replace(reduced, is_guess=step is _LeftOut.VALUES)
        previous = reduced.removed


class _LeftOut(Enum):
    """What is left out, in addition to that of the steps before."""

    CALLS, EFFECTS, VALUES = range(3)


def _without(rebuilt: Rebuilt, is_left_out: Callable[[int, Statement], bool]) -> Reduced:
    sources, removed = {}, {}
    for number, part in enumerate(rebuilt.parts):
        every = statements(part.code) if part.own else ()
        if left_out := [each for each in every if is_left_out(number, each)]:
            removed[number] = left_out
            sources[number] = _text(each for each in every if each not in left_out)
    return Reduced(rebuilt.with_sources(sources), removed)


def _spare_code(rebuilt: Rebuilt) -> dict[int, Sequence[Statement]]:
    """By part: added cells, and what the functions that an answer cell asks for do not need.

    That is every line below them, and any variable above them that they do not use.
    """
    tested = {name for part in rebuilt.parts if part.is_test for name in reads(part.code)}
    tested |= rebuilt.master.exercises.keys()
    spare: dict[int, Sequence[Statement]] = {}
    for number, part in enumerate(rebuilt.parts):
        if not part.own or part.code.startswith("%%writefile"):
            continue
        every, cell = statements(part.code), part.cell
        if not (cell and cell.is_answer):
            spare[number] = every
        elif tested.isdisjoint(cell.asks_for - cell.functions):  # any line may work out a value
            ends = [
                index + 1
                for index, each in enumerate(every)
                if each.binds & cell.functions and may_define_function(each)
                if not is_stub(each.node)
            ]
            if ends:
                used = reachable(cell.functions, uses([part.code]))
                above = [each for each in every[: max(ends)] if not may_define_function(each)]
                unused = [each for each in above if each.binds and each.binds.isdisjoint(used)]
                spare[number] = [*unused, *every[max(ends) :]]
    return {number: found for number, found in spare.items() if found}


class _Roles:
    """What the names of a notebook are for."""

    def __init__(self, rebuilt: Rebuilt) -> None:
        cells, own = rebuilt.master.cells, [part.code for part in rebuilt.parts if part.own]
        slots = [part for part in rebuilt.parts if part.cell and not part.is_test]
        answers = [part.code for part in slots if part.is_answer]
        self._asked = rebuilt.master.answer_names
        self._supplied = {n for p in slots if not p.is_answer for n in binds(p.code)} - self._asked
        self._answered = {name for code in answers for name in binds(code)}
        self._answer_functions = {name for code in answers for name in defined_functions(code)}
        self._functions = {name for code in own for name in defined_functions(code)}
        self._needed = reachable(self._asked.union(*map(reads, answers)), uses(own))
        self._builtins = {n for p in rebuilt.parts if p.cell for n in called(p.code)}
        self._builtins &= vars(builtins).keys() - self._asked - self._answered
        self._released = {cell.source for cell in rebuilt.submitted if cell.untouched}
        blanks = (statements(cell.released) for cell in cells if cell.is_answer and cell.is_code)
        self._blanks = {ast.dump(each.node) for found in blanks for each in found}
        written = (each for code in own for each in statements(code) if not self._is_blank(each))
        self._first: dict[str, Statement] = {}  # of the student's statements that bind each name
        for each in written:
            self._first |= dict.fromkeys(each.binds - self._first.keys(), each)

    def keeps(self, part: Part, statement: Statement, step: _LeftOut) -> bool:
        """A later version of an answer's function always stays, unless it is blank."""
        keep_effects = step is _LeftOut.CALLS
        if statement.binds & self._asked & self._first.keys() and self._is_blank(statement):
            return False
        introduced = {name for name in statement.binds if self._first.get(name) == statement}
        if part.is_answer and (introduced - self._supplied - self._builtins) & self._needed:
            return True
        if _given_an_attribute(statement) & self._answer_functions:  # a new version of a method
            return step is not _LeftOut.VALUES
        replaced = set(self._supplied)
        if part.source in self._released:  # the cell is from an earlier release
            replaced |= self._answered
        elif not (statement.only_defines and may_define_function(statement)):  # `f = f()`
            replaced |= self._answer_functions
        if not keep_effects and not statement.only_defines:
            replaced |= self._answered - self._asked
        if not may_define_function(statement):  # as in `sum = total(DATA)`
            replaced |= self._builtins
            if step is _LeftOut.VALUES:
                replaced |= self._answered
        if (statement.binds - replaced) & self._needed:
            return True
        if _changes(statement) & replaced:
            return False
        if statement.binds and statement.only_defines:
            return True
        if CHANGES_THE_SESSION.search(_text([statement])):
            return False
        has_hidden_effects = bool(DependencyGraph([statement]).needed_by([])[0])
        return has_hidden_effects or (keep_effects and not _names([statement]) & self._functions)

    def _is_blank(self, statement: Statement) -> bool:
        """A line as it was released, or a placeholder."""
        match statement.node:
            case ast.Assign(value=ast.Constant(value)) if value in (None, ...):
                return True
        return is_stub(statement.node) or ast.dump(statement.node) in self._blanks


def _changes(statement: Statement) -> frozenset[str]:
    """The names that it binds or deletes."""
    deleted = statement.node.targets if isinstance(statement.node, ast.Delete) else []
    return statement.binds | {each.id for each in deleted if isinstance(each, ast.Name)}


def _given_an_attribute(statement: Statement) -> set[str]:
    """The `a` of `a.b = 1`."""
    targets = statement.node.targets if isinstance(statement.node, ast.Assign) else []
    owners = (each.value for each in targets if isinstance(each, ast.Attribute))
    return {each.id for each in owners if isinstance(each, ast.Name)}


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
    return "\n".join(statement.text for statement in code)
