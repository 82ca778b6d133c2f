"""Where a student's functions are called for marking, beside their own or correct helpers."""

from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any
from unittest.mock import patch

from autograder.checker.libraries import Libraries
from autograder.checker.probe import name_use, probe
from autograder.checker.source import global_reads, reachable
from autograder.checker.work.extract import define


class FunctionRunner:
    """Lives in the student's process. It is told inputs, and never what they should give."""

    def __init__(self, namespace: dict[str, Any], exercises: Sequence[str]) -> None:
        self.namespace, self.exercises = namespace, exercises
        self._functions: dict[str, Any] = {}
        self._correct: dict[str, Any] = {}
        self.keep_functions()

    def keep_functions(self) -> None:
        """Undo `accuracy = accuracy(...)`: a result stored under a function's name."""
        for name in self.exercises:
            if callable(self.namespace.get(name)):
                self._functions[name] = self.namespace[name]
        self.namespace.update(self._functions)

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
        return {"calls": calls, **name_use(self._functions[name])}

    def learn(self, sources: Mapping[str, str]) -> None:
        """Take in correct versions of earlier exercises, in their order."""
        for name, source in sources.items():
            self._correct |= define([source], [name], self._correct, module="correct")

    def call(
        self, name: str, args: list[Any], correct: Sequence[str], libraries: Libraries | None = None
    ) -> Any:
        """The packed outcome, with the helpers named in `correct` replaced."""
        with patch.dict(self.namespace, {helper: self._correct[helper] for helper in correct}):
            return probe(self.namespace[name], args, libraries)
