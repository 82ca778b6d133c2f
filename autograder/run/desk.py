"""Where a student's functions are called for marking, beside their own or correct helpers."""

from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any
from unittest.mock import patch

from autograder.checker.earlier import define
from autograder.checker.probe import probe, strays
from autograder.checker.source import global_reads, reachable


class Desk:
    """Lives in the student's process. It is told inputs, and never what they should give."""

    def __init__(self, namespace: dict[str, Any], exercises: Sequence[str]) -> None:
        self.namespace, self.exercises = namespace, exercises
        self._functions: dict[str, Any] = {}
        self._at_check: dict[str, dict[str, Any]] = {}
        self._correct: dict[str, Any] = {}
        self.keep_functions()

    def keep_functions(self) -> None:
        """Undo `accuracy = accuracy(...)`: a result stored under a function's name."""
        for name in self.exercises:
            if callable(self.namespace.get(name)):
                self._functions[name] = self.namespace[name]
        self.namespace.update(self._functions)

    def reach_check(self, name: str) -> None:
        """Remember the notebook as the student's own check saw it."""
        self._at_check[name] = dict(self.namespace)

    def describe(self, name: str) -> dict[str, Any] | None:
        """What the function reads; None if there is no such function."""
        if name not in self._functions:
            return None
        uses = {
            n: global_reads(f.__code__)
            for n, f in self.namespace.items()
            if isinstance(f, FunctionType) and f.__module__ == "__main__"
        }
        reached = reachable([name], uses) - {name}
        calls = [other for other in self.exercises if other in reached]
        checked = self._at_check.get(name, {}).get(name)
        redefined = [name] if callable(checked) and checked is not self._functions[name] else []
        return {"calls": calls, "redefined": redefined, **strays(self._functions[name])}

    def learn(self, sources: Mapping[str, str]) -> None:
        """Take in correct versions of earlier exercises, in their order."""
        for name, source in sources.items():
            self._correct |= define([source], [name], self._correct, module="correct")

    def call(self, name: str, args: list[Any], correct: Sequence[str], rewind: bool) -> Any:
        """The packed outcome, with the helpers named in `correct` replaced.

        With `rewind`, the notebook is as its check saw it: before any later cell overwrote `np`
        or `max`, or redefined the function as an experiment.
        """
        saved = self._at_check.get(name, {})
        state = saved if rewind and callable(saved.get(name)) else self.namespace
        changes = {helper: self._correct[helper] for helper in correct}
        with patch.dict(self.namespace, {**state, **changes}, clear=True):
            return probe(self.namespace[name], args)
