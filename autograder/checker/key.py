"""A key: all that it takes to judge one exercise. It holds outputs, never an implementation."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Any, Literal

import pandas as pd

from .compare import ATOL, expect
from .drivers import built, driver_in
from .figures import Panel
from .labels import aligned, expect_no_more_keys, with_columns_of, with_groups_as_labels
from .probe import Outcome
from .serialization import ShippedCode, deserialize, serialize

# Raise this when a change to the checker gives the same suite another key, or changes the layout
# of checker.zip. The checker refuses a zip of any other format.
KEY_FORMAT = 10
PAIR_CASES = 3


@dataclass(frozen=True)
class Trial:
    """What a rule looks at: one call, the student's result and the solution's."""

    args: list[Any]
    got: Any
    expected: Any
    panels: list[Panel]
    expected_panels: list[Panel]
    facts: dict[str, Any]
    also: list["Trial"] = field(default_factory=list)  # the other calls of the same case


Rule = Callable[[Trial], None]


def same_values(trial: Trial) -> None:
    """The default rule. The facts that it reads are worked out from the solution."""
    labelled = trial.facts.get("labelled", ())
    got = with_groups_as_labels(trial.got, labelled)
    if trial.facts.get("any_column_order"):
        got = with_columns_of(got, trial.expected)
    got = aligned(got, trial.expected, labelled)
    tolerance = trial.facts.get("tolerance")
    expect(got, trial.expected, atol=tolerance or ATOL, exact=not tolerance)
    if trial.facts.get("exact_keys"):
        expect_no_more_keys(got, trial.expected)
    for path, scale in trial.facts.get("scales", ()):
        with suppress(LookupError, TypeError):  # this case's result has no such part
            name = f"item {path[-1]!r} of the result" if path else "the result"
            expect(_at(got, path), _at(trial.expected, path), name, atol=ATOL * scale)


def _at(value: Any, path: Sequence[Any]) -> Any:
    for step in path:
        value = value.iloc[step] if isinstance(value, pd.Series) else value[step]
    return value


@dataclass(frozen=True, eq=False)
class KeyCase:
    title: str
    calls: list[list[Any]]  # the serialized arguments of each call
    expected: list[dict[str, Any]]  # the solution's serialized outcome of each call
    rule: Rule
    facts: dict[str, Any]
    hidden: bool
    parameters: Sequence[str] = ()  # the names of its arguments

    @cached_property
    def args(self) -> list[list[Any]]:
        """Without the driver."""
        return [args[:-1] if driver_in(args) else args for args in deserialize(self.calls)]

    @cached_property
    def driver(self) -> ShippedCode | None:
        return driver_in(deserialize(self.calls[0][-1:]))

    @cached_property
    def solved(self) -> list[Outcome]:
        return [Outcome.deserialized(data) for data in self.expected]


@dataclass(frozen=True)
class KeyMistake:
    name: str
    says: str
    credit: float
    sign: str  # a pattern for the error or warning that gives it away
    outcomes: Callable[[int], list[dict[str, Any]]]  # by the number of the case
    is_edit: bool = False  # whether it was declared as an edit, and so can be one of two

    @cached_property
    def behaviour(self) -> Callable[[int], list[Outcome]]:
        return cache(lambda number: [Outcome.deserialized(data) for data in self.outcomes(number)])


def slip(name: str, credit: float, says: str) -> KeyMistake:
    """A mistake that one of the checker's own rules names."""
    return KeyMistake(name, says, credit, "", lambda number: [])


@dataclass(frozen=True)
class KeyPair:
    """Two mistakes at once. A release has their fingerprints for the first few cases only."""

    names: list[str]
    fingerprint: Callable[[int], list[Any] | None]  # by the number of the case


@dataclass(frozen=True)
class Question:
    """With answers as `normalized` gives them. A secret one has only its form."""

    options: list[Any]  # sorted; none for a short answer
    is_several: bool  # whether the answer is a list of options
    is_number: bool
    right: list[Any] = field(default_factory=list)
    wrong: list[Any] = field(default_factory=list)  # one for each of the key's mistakes
    tolerance: float | None = None
    explanation: str = ""
    is_exact: bool = False  # whether capital letters and spaces count


@dataclass(frozen=True)
class Key:
    name: str
    parameters: Sequence[str]  # as far as all its cases have the same
    cases: Sequence[KeyCase]
    mistakes: Sequence[KeyMistake]
    hints: Sequence[str]
    earlier: Sequence[str] = ()  # the exercises before it
    parts: list[str] = field(default_factory=list)  # the names of a returned tuple's items
    pairs: Sequence[KeyPair] = ()
    tries: int = 0  # how many calls a search for a repair may make
    steps: Sequence[frozenset[str]] = ()  # that right answers take; never released
    solution: str = ""  # in the self-study edition only
    explanation: str = ""
    kind: Literal["function", "class", "variable"] = "function"
    blank: str = ""  # a class as it was released, whose supplied lines are not the student's work
    question: Question | None = None
    is_secret: bool = False  # whether it lacks the answer, so that a check only records one
    needs: Sequence[str] = ()  # the earlier exercises that its steps call

    def serialized(
        self, pack: Callable[[Rule], str | ShippedCode] = lambda rule: rule.__name__
    ) -> dict[str, Any]:
        """`pack` gives a rule's name in the suite's `rules.py`, or its code."""
        numbers = range(len(self.cases))
        cases = [
            _fields(c) | {"rule": serialize(pack(c.rule)), "facts": serialize(c.facts)}
            for c in self.cases
        ]
        mistakes = [_fields(m) | {"outcomes": [*map(m.outcomes, numbers)]} for m in self.mistakes]
        prints = ((p.names, [*map(p.fingerprint, numbers[:PAIR_CASES])]) for p in self.pairs)
        pairs = [[names, each] for names, each in prints if all(each)]
        packed = {"cases": cases, "mistakes": mistakes, "pairs": pairs, "steps": []}
        return _fields(self) | packed | {"question": self.question and _fields(self.question)}

    @classmethod
    def deserialized(cls, data: dict[str, Any], rules: Mapping[str, Rule]) -> "Key":
        rules = {"same_values": same_values, **rules}

        def rule(packed: Any) -> Rule:
            return rules[packed] if isinstance(packed, str) else built(deserialize(packed))

        cases = [
            KeyCase(**case | {"rule": rule(case["rule"]), "facts": deserialize(case["facts"])})
            for case in data["cases"]
        ]
        mistakes = [
            KeyMistake(**mistake | {"outcomes": mistake["outcomes"].__getitem__})
            for mistake in data["mistakes"]
        ]
        pairs = [KeyPair(names, dict(enumerate(prints)).get) for names, prints in data["pairs"]]
        question = Question(**data["question"]) if data["question"] else None
        return replace(cls(**data), cases=cases, mistakes=mistakes, pairs=pairs, question=question)


def trial(case: KeyCase, got: Sequence[Outcome], expected: Sequence[Outcome]) -> Trial:
    """With copies, so that a rule cannot change the key for the next student."""
    first, *rest = (
        Trial(
            deepcopy(args),
            ours.value,
            deepcopy(theirs.value),
            ours.panels,
            theirs.panels,
            case.facts,
        )
        for args, ours, theirs in zip(case.args, got, expected, strict=True)
    )
    first.also.extend(rest)
    return first


def _fields(record: Any) -> dict[str, Any]:
    return {item.name: getattr(record, item.name) for item in fields(record)}
