"""Credit for the steps that were right before a crash ended a suite's `steps` function."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..serialization import Observations
from .effort import MOST
from .finding import Diagnosis
from .parts import part_of
from .results import Results
from .structure import is_echo, same

WEIGHT_IF_CONSTANT = 0.5  # of a step whose right result never changes


@dataclass
class _YieldedLine:
    """One line of the steps, over all its rounds and all the cases."""

    total: int = 0
    right: list[Any] = field(default_factory=list)
    is_wrong: bool = False
    is_computed: bool = False  # whether a right result is more than an argument handed back

    @property
    def is_work(self) -> bool:
        return self.is_computed and not all(same(each, self.right[0]) for each in self.right)


def with_steps_before_crash(diagnosis: Diagnosis, seen: Results, results: Results) -> Diagnosis:
    """The visible cases, `seen`, decide what is named. All the cases decide the credit."""
    if not any(got[0].before_crash for got in results.outcomes):
        return diagnosis
    named = [
        name if len(line.right) == line.total else f"{name} before the crash"
        for name, line in _lines(seen).items()
        if name and line.right and not line.is_wrong
    ]
    credit = _credit(list(_lines(results).values()))
    return replace(
        diagnosis,
        credit=max(diagnosis.credit, credit),
        right_parts=diagnosis.right_parts or (named if credit else []),
    )


def _credit(lines: list[_YieldedLine]) -> float:
    """Nothing, if constants would have passed the same steps."""
    if not any(line.is_work and not line.is_wrong for line in lines):
        return 0
    earned = possible = 0.0
    for line in lines:
        is_constant = len(line.right) == line.total and not line.is_work
        weight = WEIGHT_IF_CONSTANT if is_constant else 1
        earned += 0 if line.is_wrong else weight * len(line.right) / line.total
        possible += weight
    return min(MOST, earned / possible)


def _lines(results: Results) -> dict[str, _YieldedLine]:
    """By name. The cases that have no steps share one line, whose name is empty."""
    lines: dict[str, _YieldedLine] = {}
    for case, (outcome, *_) in zip(results.cases, results.outcomes, strict=True):
        expected = case.solved[0].value
        got = outcome.before_crash if outcome.crash else outcome.value
        if not isinstance(expected, Observations):
            expected, got = Observations({"": expected}), None if outcome.crash else {"": got}
        for step, right in expected.items():
            line = lines.setdefault(part_of(expected, (step,), []), _YieldedLine())
            line.total += 1
            if not (isinstance(got, dict) and step in got):
                continue
            if same(got[step], right):
                line.right.append(right)
                line.is_computed |= not is_echo(right, case.args[0])
            else:
                line.is_wrong = True
    return lines
