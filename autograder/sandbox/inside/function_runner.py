"""Call a student's functions, beside their own helpers or correct ones."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any
from unittest.mock import patch

from autograder.checker.describe_function import describe_function
from autograder.checker.edited_copy import probe_copy
from autograder.checker.libraries import Libraries
from autograder.checker.probe import probe
from autograder.checker.subject import Edited
from autograder.checker.work.extract import define


class FunctionRunner:
    """Runs in the student's process. It never receives expected outputs."""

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
        return asdict(describe_function(self._functions[name], name, self.exercises))

    def load_solutions(self, sources: Mapping[str, str]) -> None:
        """Take in correct versions of earlier exercises, in their order."""
        for name, source in sources.items():
            self._correct |= define([source], [name], self._correct, module="correct")

    def call(
        self,
        name: str,
        args: list[Any],
        correct: Sequence[str],
        edited: tuple[str, int] | None = None,
        libraries: Libraries | None = None,
    ) -> dict[str, Any]:
        """The serialized outcome, with the helpers named in `correct` replaced."""
        solutions = {helper: self._correct[helper] for helper in correct}
        if edited:
            return probe_copy(self.namespace | solutions, name, Edited(*edited), args, libraries)
        with patch.dict(self.namespace, solutions):
            return probe(self.namespace[name], args, libraries)
