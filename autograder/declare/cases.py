"""A case: the arguments on which an answer is tried."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checker.key import Rule
from autograder.checker.serialization import ShippedCode
from autograder.declare import arguments
from autograder.declare.loading import SuiteError, here
from autograder.declare.shipping import portable, shipped

Array = np.ndarray[Any, Any]
Rng = np.random.Generator


class Case:
    """One requirement, tried on these arguments.

    `title` is shown to students, so it describes the case and quotes none of its values. `also`
    lists the arguments of more calls, for a rule that compares calls. `expected` replaces the
    solution's result, for an independent oracle. `steps` is as for `Exercise.steps`, for this
    case alone. Other keywords reach the rule as `trial.facts`.
    """

    def __init__(
        self,
        title: str,
        *args: Any,
        also: Sequence[Sequence[Any]] = (),
        rule: Rule | None = None,
        expected: Any = None,
        **facts: Any,
    ) -> None:
        if not isinstance(title, str):
            raise SuiteError('a case starts with its title. Write `Case("what it tries", ...)`.')
        if rule is not None:
            arguments.check_function("`rule`", rule)
        are_calls = arguments.is_list(also) and all(map(arguments.is_list, also))
        arguments.require(are_calls, "`also`", also, "Write a tuple for each call: `also=[(1,)]`.")
        self.title, self.place = title, here()
        self.calls = [portable(list(each), "an argument") for each in [args, *also]]
        self.driver = as_driver(facts.pop("steps")) if callable(facts.get("steps")) else None
        self.rule, self.expected, self.facts = rule, expected, facts


Cases = Callable[[Rng, bool], Iterable[Case]]


def as_driver(steps: Callable[..., Any]) -> ShippedCode:
    return replace(shipped(steps), role="driver")


def of_examples(examples: Iterable[Any], first: int = 1) -> list[Case]:
    """A tuple holds several arguments. Anything else is the only one."""
    if not isinstance(examples, list | tuple):
        raise SuiteError("examples go in a list, such as `examples=[(1, 2), (3, 4)]`.")
    return [
        each
        if isinstance(each, Case)
        else Case(f"example {number}", *(each if isinstance(each, tuple) else [each]))
        for number, each in enumerate(examples, first)
    ]
