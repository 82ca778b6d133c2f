"""A key: all that it takes to judge one exercise. It holds outputs, never an implementation."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from functools import cache, cached_property
from typing import Any

from .compare import expect
from .figures import Panel
from .probe import Outcome
from .serialization import deserialize, serialize

# Raise this when a change to the checker gives the same suite another key, or changes the layout
# of checker.zip. The checker refuses a zip of any other format.
KEY_FORMAT = 4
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
    """The default rule."""
    expect(trial.got, trial.expected)


@dataclass(frozen=True)
class KeyCase:
    title: str
    calls: list[list[Any]]  # the serialized arguments of each call
    expected: list[dict[str, Any]]  # the solution's serialized outcome of each call
    rule: Rule
    facts: dict[str, Any]
    hidden: bool

    @cached_property
    def args(self) -> list[list[Any]]:
        return deserialize(self.calls)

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


@dataclass(frozen=True)
class KeyPair:
    """Two mistakes at once. A release has their fingerprints for the first few cases only."""

    names: list[str]
    fingerprint: Callable[[int], list[Any] | None]  # by the number of the case


@dataclass(frozen=True)
class Key:
    name: str
    parameters: Sequence[str]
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

    def serialized(self) -> dict[str, Any]:
        numbers = range(len(self.cases))
        cases = [
            _fields(c) | {"rule": c.rule.__name__, "facts": serialize(c.facts)} for c in self.cases
        ]
        mistakes = [_fields(m) | {"outcomes": [*map(m.outcomes, numbers)]} for m in self.mistakes]
        prints = ((p.names, [*map(p.fingerprint, numbers[:PAIR_CASES])]) for p in self.pairs)
        pairs = [[names, each] for names, each in prints if all(each)]
        return _fields(self) | {"cases": cases, "mistakes": mistakes, "pairs": pairs, "steps": []}

    @classmethod
    def deserialized(cls, data: dict[str, Any], rules: Mapping[str, Rule]) -> "Key":
        rules = {"same_values": same_values, **rules}
        cases = [
            KeyCase(**case | {"rule": rules[case["rule"]], "facts": deserialize(case["facts"])})
            for case in data["cases"]
        ]
        mistakes = [
            KeyMistake(**mistake | {"outcomes": mistake["outcomes"].__getitem__})
            for mistake in data["mistakes"]
        ]
        pairs = [KeyPair(names, dict(enumerate(prints)).get) for names, prints in data["pairs"]]
        return replace(cls(**data), cases=cases, mistakes=mistakes, pairs=pairs)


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
