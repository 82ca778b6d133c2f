"""What a solution does when it is simply called: return, yield, print or change an argument."""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checker.probe import probe
from autograder.checker.serialization import serialize


@dataclass
class PlainCall:
    outcome: dict[str, Any] = field(default_factory=dict)  # serialized
    yields: bool = False
    prints: bool = False
    changed: list[int] = field(default_factory=list)  # the places of those arguments

    @property
    def has_result(self) -> bool:
        """A crash and a plot count as one."""
        return self.outcome.get("value", "crash") is not None or bool(self.outcome["panels"])


def plain_call(solution: Any, serialized_args: list[Any]) -> PlainCall:
    call = PlainCall()

    def watched(*args: Any) -> Any:
        before = _contents(args)
        with redirect_stdout(io.StringIO()) as output:
            value = solution(*args)
        call.yields, call.prints = isinstance(value, Iterator), bool(output.getvalue().strip())
        call.changed = [n for n, after in enumerate(_contents(args)) if after != before[n]]
        return value

    call.outcome = probe(solution, serialized_args, None, lambda use: use(watched))
    return call


def _contents(args: tuple[Any, ...]) -> list[str]:
    """Drawing from a random generator is no change."""
    return ["" if isinstance(a, np.random.Generator) else repr(serialize(a)) for a in args]
