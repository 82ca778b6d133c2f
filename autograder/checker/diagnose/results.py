"""A function's outcomes on some cases, and what the exercise's rules say about them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from ..compare import Wrong
from ..crash import Crash
from ..key import KeyCase, trial
from ..probe import Outcome
from .structure import ValuePath, forms, leaves, same, with_leaves

Caller = Callable[[list[Any]], Outcome]  # from serialized arguments
ARRAYS = np.ndarray, pd.Series, pd.DataFrame
CHANGES: tuple[Callable[[Any], Any], ...] = (
    lambda x: -x,
    lambda x: x[::-1],
    lambda x: 2 * x,
    lambda x: x + 1,
)
MAX_RULINGS = 5000
_RULINGS: dict[tuple[KeyCase | bytes, ...], Wrong | None] = {}  # by the case and the digests


class CallStopped(Exception):
    """A call did not come back, so there are no results."""

    def __init__(self, outcome: Outcome, case: KeyCase) -> None:
        super().__init__(outcome.stopped)
        self.outcome, self.case = outcome, case


@dataclass(frozen=True)
class Sample:
    """The first call of one case."""

    got: Any
    expected: Any
    args: list[Any]


@dataclass(frozen=True, eq=False)
class Results:
    """The cases are the first ones of the key, so their numbers are the key's."""

    cases: Sequence[KeyCase]
    outcomes: Sequence[Sequence[Outcome]]

    @classmethod
    def of(cls, cases: Sequence[KeyCase], call: Caller) -> "Results":
        return cls(cases, [run_case(case, call) for case in cases])

    @classmethod
    def judged(
        cls,
        cases: Sequence[KeyCase],
        outcomes: Sequence[Sequence[Outcome]],
        objections: dict[int, Wrong],
    ) -> "Results":
        """Where the rules have been asked already. Some are slow."""
        results = cls(cases, outcomes)
        vars(results)["objections"] = objections
        return results

    def followed_by(self, rest: "Results") -> "Results":
        later = {len(self.cases) + number: wrong for number, wrong in rest.objections.items()}
        cases, outcomes = [*self.cases, *rest.cases], [*self.outcomes, *rest.outcomes]
        return Results.judged(cases, outcomes, self.objections | later)

    def starting_at(self, number: int) -> "Results":
        """With this failing case treated as the first."""
        first = {number: self.objections[number]}
        return Results.judged(self.cases, self.outcomes, first | self.objections)

    @cached_property
    def objections(self) -> dict[int, Wrong]:
        found = (objection(case, got) for case, got in zip(self.cases, self.outcomes, strict=True))
        return {number: wrong for number, wrong in enumerate(found) if wrong}

    @property
    def passes(self) -> bool:
        return not self.objections

    @property
    def first_failure(self) -> int:
        return next(iter(self.objections))

    @property
    def first_described(self) -> int:
        """The first failure that the rule has words for, and not only the name of a mistake."""
        described = (number for number, wrong in self.objections.items() if wrong.message)
        return next(described, self.first_failure)

    @property
    def crash(self) -> Crash | None:
        """Only that of the first failure: a later one may have another cause."""
        return crash_in(self.outcomes[self.first_failure]) if self.objections else None

    @property
    def ever_crashes(self) -> bool:
        return any(map(crash_in, self.outcomes))

    @property
    def samples(self) -> list[Sample]:
        return [
            Sample(got[0].value, case.solved[0].value, case.args[0])
            for case, got in zip(self.cases, self.outcomes, strict=True)
            if not got[0].crash
        ]

    def visible(self) -> "Results":
        count = sum(not case.hidden for case in self.cases)
        if count == len(self.cases):
            return self
        objections = {n: wrong for n, wrong in self.objections.items() if n < count}
        return Results.judged(self.cases[:count], self.outcomes[:count], objections)

    def changed(self, change: Callable[[Any, Any], Any]) -> "Results":
        """With each returned value replaced by `change(value, expected)`."""

        def each(got: Outcome, solved: Outcome) -> Outcome:
            return got if got.crash else replace(got, value=change(got.value, solved.value))

        pairs = zip(self.cases, self.outcomes, strict=True)
        return Results(self.cases, [list(map(each, got, case.solved)) for case, got in pairs])


def run_case(case: KeyCase, call: Caller) -> list[Outcome]:
    outcomes = []
    for args in case.calls:
        outcomes.append(call(args))
        if outcomes[-1].stopped:
            raise CallStopped(outcomes[-1], case)
    return outcomes


def crash_in(outcomes: Sequence[Outcome]) -> Crash | None:
    return next((outcome.crash for outcome in outcomes if outcome.crash), None)


def objection(
    case: KeyCase, got: Sequence[Outcome], expected: Sequence[Outcome] = ()
) -> Wrong | None:
    """What the case's rule holds against these outcomes. A fault of the rule itself is raised.

    Many answers, and many edits of one, give the very same results. The rule sees those once.
    """
    if crash := crash_in(got):
        where = f" at line {crash.line} of `{crash.function}`:\n`{crash.text}`"
        message = " ".join(crash.message.split())
        return Wrong(f"it crashed{where if crash.line else '.'}\n{crash.kind}: {message}")
    expected = expected or case.solved
    question: tuple[KeyCase | bytes, ...] = (case, *(each.digest for each in (*got, *expected)))
    with suppress(KeyError):
        return _RULINGS[question]
    wrong = _ask_the_rule(case, got, expected)
    if len(_RULINGS) >= MAX_RULINGS:
        _RULINGS.clear()
    if all(question):
        _RULINGS[question] = wrong
    return wrong


def _ask_the_rule(
    case: KeyCase, got: Sequence[Outcome], expected: Sequence[Outcome]
) -> Wrong | None:
    try:
        with np.errstate(all="ignore"):
            case.rule(trial(case, got, expected))
    except Wrong as wrong:
        for each in (wrong, getattr(wrong, "last", None) or wrong):
            each.__traceback__ = each.__context__ = None  # which would keep the results in memory
        return wrong
    except Exception:
        if lack := _what_is_lacking(got[0].value, expected[0].value):
            return Wrong(lack)
        raise
    return None


def _what_is_lacking(got: Any, expected: Any) -> str:
    """A rule need not cope with these. Any other form may be a right answer in another style."""
    if got is None and expected is not None:
        return "the result is None."
    if isinstance(got, Number) and isinstance(expected, list | tuple) and expected[1:]:
        return "the result is a single number, but it should have several items."
    return ""


@lru_cache(maxsize=256)
def has_many_answers(*cases: KeyCase) -> bool:
    """Whether the rules never look at the solution's result, so a likeness to it shows nothing.

    A rule may work out the one right array by itself. So it must also accept another array.
    """
    if not all(accepts(case, case.solved, [Outcome()] * len(case.calls)) for case in cases):
        return False
    values = (leaf for case in cases for _, leaf in leaves(case.solved[0].value))
    return not any(isinstance(each, ARRAYS) for each in values) or any(
        _accepts_changed(cases[0], change) for change in CHANGES
    )


def _accepts_changed(case: KeyCase, change: Callable[[Any], Any]) -> bool:
    def leaf(path: ValuePath, value: Any) -> Any:
        with suppress(TypeError, IndexError):
            return change(value) if isinstance(value, ARRAYS) else value
        return value

    first, *rest = case.solved
    other = with_leaves(first.value, leaf)
    return not same(other, first.value) and accepts(case, [replace(first, value=other), *rest])


def accepts(case: KeyCase, got: Sequence[Outcome], expected: Sequence[Outcome] = ()) -> bool:
    """For made-up outcomes, which a rule need not cope with."""
    try:
        return objection(case, got, expected) is None
    except Exception:
        return False


def all_accepted(results: Results) -> bool:
    return all(map(accepts, results.cases, results.outcomes))


def right_leaves(outcome: Outcome, case: KeyCase) -> int:
    got = dict(leaves(outcome.value))
    wanted = leaves(case.solved[0].value)
    return sum(
        any(same(value, leaf) for _, value in forms(got[path], leaf))
        for path, leaf in wanted
        if path in got and not outcome.crash
    )
