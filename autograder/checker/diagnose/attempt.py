"""A student's code after some edits, and what counts as evidence that those edits are right."""

import ast
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..key import KeyCase
from ..probe import Outcome
from .edit import LIKELY, POSSIBLE, SURE, UNLIKELY, Edit
from .effort import gives_nothing_new
from .results import Results, right_leaves
from .scale import is_a_multiple
from .structure import ValuePath, has_fractions, is_echo, leaves, same
from .student_code import StudentCode, names_read, parameters_of, variables_of

# How many cases an edit has to fix, where some still fail.
FEWEST_FIXED = {SURE: 0, LIKELY: 2, POSSIBLE: 3, UNLIKELY: 4}
SHAPE_ERROR = "broadcast|not aligned|mismatch in its core"
SHAPE_SLIPS = "dimension_dropped", "wrong_axis", "transpose_missing", "entrywise_product"


@dataclass(frozen=True)
class Attempt:
    code: StudentCode
    results: Results
    history: tuple["Step", ...] = ()
    rival: Edit | None = None  # as likely an edit, to another line, that repairs it too

    @property
    def failures(self) -> int:
        return len(self.results.objections)

    @property
    def first_outcome(self) -> Outcome:
        """Of the first failing case."""
        return self.results.outcomes[self.results.first_failure][0]

    @property
    def gives_decimals(self) -> bool:
        return any(has_fractions(case.solved[0].value) for case in self.results.cases)

    def after(self, edit: Edit, code: StudentCode, results: Results) -> "Attempt":
        return Attempt(code, results, (*self.history, Step(self, edit, code, results)))

    @property
    def crash_line(self) -> int:
        """In the tree's numbering; 0 if it did not crash in the student's own code."""
        if not (crash := self.results.crash):
            return 0
        if crash.in_copy:
            return self.code.number_in_copy(crash.line)
        return self.code.number_in_cell(crash.function, crash.line)

    @property
    def crashing_lines(self) -> range:
        """All the lines of the statement that crashed."""
        at = self.crash_line
        simple = (n for n in self.code.nodes if isinstance(n, ast.stmt) and not hasattr(n, "body"))
        spans = (range(node.lineno, (node.end_lineno or node.lineno) + 1) for node in simple)
        return next((span for span in spans if at in span), range(at, at + 1))


@dataclass(frozen=True)
class Step:
    before: Attempt
    edit: Edit
    code: StudentCode
    results: Results

    @property
    def is_sure(self) -> bool:
        return self.edit.slip.rank == SURE

    @property
    def fails_less(self) -> bool:
        return self.results.objections.keys() < self.before.results.objections.keys()

    @property
    def helps(self) -> bool:
        """Whether it fixes too many cases for that to be chance. Rare slips need more.

        A common one needs only one case, if it changes no result that it leaves wrong.
        """
        left, slip = len(self.results.objections), self.edit.slip
        is_common = slip.rank == LIKELY and not (slip.is_blind or self.edit.moves_a_count)
        fewest = 1 if is_common and self.is_exact else max(left + 1, FEWEST_FIXED[slip.rank])
        return self.is_sure or self.before.failures - left >= fewest

    @property
    def rights_a_part(self) -> bool:
        """Whether it makes more decimals right in most failing cases, and spoils none."""
        was, now = self.before.results, self.results
        ran = [number for number in was.objections if not was.outcomes[number][0].crash]
        gains = [
            _worked_out(now.outcomes[n][0], now.cases[n])
            > _worked_out(was.outcomes[n][0], now.cases[n])
            for n in ran
        ]
        is_spoilt = any(now.outcomes[n][0].crash for n in ran) or self._spoils_a_part
        return sum(gains) > max(1, len(gains) / 2) and not is_spoilt

    @property
    def fits_the_shapes(self) -> bool:
        """Whether arrays did not fit together, and now every result has the right shape."""
        crashes = [got[0].crash for got in self.before.results.outcomes]
        clashes = [each for each in crashes if each and re.search(SHAPE_ERROR, each.message)]
        if not clashes[1:] or self.edit.slip.name not in SHAPE_SLIPS or self.results.ever_crashes:
            return False
        return all(_shapes(each.got) == _shapes(each.expected) for each in self.results.samples)

    def may_be_chance(self, last: Results) -> bool:
        """Whether a vague edit ends up fixing just one case, whose result is easy to hit."""
        slip, after = self.edit.slip, self.results if self.fails_less else last
        fixed = self.before.results.objections.keys() - after.objections.keys()
        easy = (isinstance(last.cases[n].solved[0].value, int | str | None) for n in fixed)
        moves_a_guard = self.edit.moves_a_count and not slip.moves_a_count and not self.is_sure
        is_vague = slip.is_blind or slip.takes_away or slip.is_one_way
        is_vague = is_vague or (moves_a_guard and bool(self.before.crash_line))
        if isinstance(last.cases[0].solved[0].value, bool):  # any change to it makes it right
            is_vague = is_vague or (slip.rank > LIKELY and not slip.has_no_line)
        return is_vague and len(fixed) == 1 and all(easy) and not last.cases[0].solved[0].panels

    def takes_back(self, original: StudentCode) -> bool:
        """Whether it only puts back what the student wrote, where an earlier edit changed it."""
        old, new = self.edit.old, self.edit.new
        if isinstance(new, ast.expr) and original.has(new, self.edit.line):
            return True
        theirs = (_operators(node) for node in original.nodes if _place(node) == _place(old))
        return _operators(old) != _operators(new) and _operators(new) in filter(None, theirs)

    @property
    def is_exact(self) -> bool:
        """Never for a yes-or-no answer, which cannot change and stay wrong."""
        was, now = self.before.results.outcomes, self.results.outcomes
        pairs = ((was[number][0], now[number][0]) for number in self.results.objections)
        return not isinstance(self.results.cases[0].solved[0].value, bool) and all(
            bool(old.crash) == bool(new.crash) and repr(old.value) == repr(new.value)
            for old, new in pairs
        )

    @property
    def is_credible(self) -> bool:
        """Almost any edit can trade a crash for a wrong result, or drop a needed term."""
        if self.is_sure:
            return True
        if not self.results.passes and (gives_nothing_new(self.results) or self._spoils_a_part):
            return False
        if self.before.crash_line:
            return self.edit.slip.rank == LIKELY and self.edit.line in self.before.crashing_lines
        outcomes = zip(self.results.outcomes, self.results.cases, strict=True)
        if self.before.gives_decimals and all(is_a_multiple(x[0], case) for x, case in outcomes):
            return True
        lost = _reads(self.before.code) - _reads(self.code)
        return self.fails_less or not lost.keys() & parameters_of(self.code.function)

    @property
    def _spoils_a_part(self) -> bool:
        was, now = self.before.results.outcomes, self.results.outcomes
        return any(
            right_leaves(now[number][0], case) < right_leaves(was[number][0], case)
            or _missing(now[number][0], case) > _missing(was[number][0], case)
            for number, case in enumerate(self.results.cases)
            if number in self.results.objections and not now[number][0].crash
        )

    @property
    def only_skips_a_step(self) -> bool:
        """Whether it fixes nothing, and puts a call's result into a name that is never read."""
        if self.fails_less or self.before.results.ever_crashes:
            return False
        return self.edit.slip.reorders_names and bool(
            set(variables_of(self.edit.old)) - names_read(self.code.function)
        )

    @property
    def is_further(self) -> bool:
        """A missing `return` is sure only if it returns the right kind of thing."""
        number = self.before.results.first_failure
        was, now = self.before.results.outcomes[number][0], self.results.outcomes[number][0]
        if was.crash or now.crash:
            return True
        right = self.results.cases[number].solved[0].value
        return _shapes(now.value) == _shapes(right) or self.fails_less


def _shapes(value: Any) -> list[Any]:
    return [x.shape if isinstance(x, np.ndarray) else type(x) for _, x in leaves(value)]


def cancels_out(before: StudentCode, after: StudentCode) -> bool:
    """Whether an edit has made such a thing as `a and a`, or `x != x`: it only drops a step."""
    return _same_sides(after) > _same_sides(before)


def _same_sides(code: StudentCode) -> int:
    pairs: list[list[ast.expr]] = []
    for node in code.nodes:
        match node:
            case ast.BoolOp(values=sides):
                pairs.append(sides)
            case ast.Compare(left, _, [right]) | ast.BinOp(left, ast.Sub() | ast.Div(), right):
                pairs += [] if isinstance(left, ast.Constant) else [[left, right]]
    return sum(len({_reduced(each) for each in sides}) < len(sides) for sides in pairs)


def _reduced(node: ast.expr) -> str:
    return ast.unparse(node).replace(" - 1 + 1", "").replace(" + 1 - 1", "")


def _place(node: ast.AST) -> list[int | None]:
    return [getattr(node, each, None) for each in ("lineno", "col_offset", "end_col_offset")]


def _operators(node: ast.AST) -> list[type]:
    return [type(each) for each in getattr(node, "ops", [getattr(node, "op", None)]) if each]


def _worked_out(outcome: Outcome, case: KeyCase) -> set[ValuePath]:
    """The right leaves that neither chance nor a copy of an argument gives."""
    got = dict(leaves(outcome.value))
    right = (x for x in leaves(case.solved[0].value) if x[0] in got and same(got[x[0]], x[1]))
    return {path for path, leaf in right if has_fractions(leaf) and not is_echo(leaf, case.args[0])}


def _missing(outcome: Outcome, case: KeyCase) -> int:
    return len(dict(leaves(case.solved[0].value)).keys() - dict(leaves(outcome.value)).keys())


def _reads(code: StudentCode) -> Counter[str]:
    return Counter(node.id for node in code.nodes if isinstance(node, ast.Name))
