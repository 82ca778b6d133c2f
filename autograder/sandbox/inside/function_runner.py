"""Call a student's functions, with their own helper functions or with correct ones."""

import copy
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, cast
from unittest.mock import patch

import autograder.checker.distribution  # noqa: F401  # a driver needs it, and cannot read it here
from autograder.checker.describe_function import class_source, describe_function
from autograder.checker.edited_copy import probe_copy
from autograder.checker.libraries import Libraries
from autograder.checker.probe import probe
from autograder.checker.source import traceable
from autograder.checker.subject import Edited
from autograder.checker.work.extract import define
from autograder.sandbox.protocol import CallReply, DescribeReply, SourceReply


class FunctionRunner:
    """Runs in the student's process. It never receives expected outputs."""

    def __init__(self, namespace: dict[str, Any], exercises: Sequence[str]) -> None:
        self.namespace, self.exercises = namespace, exercises
        self._functions: dict[str, Any] = {}
        self._correct: dict[str, Any] = {}
        self.restore_functions()

    def restore_functions(self) -> None:
        """Undo `accuracy = accuracy(...)`: a result stored under a function's name."""
        for name in self.exercises:
            if callable(self.namespace.get(name)):
                self._functions[name] = self.namespace[name]
        self.namespace.update(self._functions)

    def describe(self, name: str, is_variable: bool = False) -> DescribeReply | None:
        """What the function reads; None if there is no such function or variable."""
        if name not in (self.namespace if is_variable else self._functions):
            return None
        found = describe_function(self._functions.get(name), name, self.exercises)
        return DescribeReply(
            calls=found.calls,
            functions=found.functions,
            outside=found.outside,
            ignored=found.ignored,
            overwritten=found.overwritten,
            sources=[
                SourceReply(name=each.name, text=each.text, first_line=each.first_line)
                for each in found.sources
            ],
        )

    def load_solutions(self, sources: Mapping[str, str]) -> None:
        """Define correct versions of earlier exercises, in their order."""
        for name, source in sources.items():
            self._correct |= define([source], [name], self._correct, module="correct")

    def call(
        self,
        name: str,
        args: list[Any],
        correct: Sequence[str],
        edited: tuple[str, int] | None = None,
        libraries: Libraries | None = None,
    ) -> CallReply:
        """The serialized outcome, with the helpers named in `correct` replaced."""
        solutions = {name: _fresh(self._correct[name]) for name in correct if name in self._correct}
        if edited:
            outcome = probe_copy(self.namespace | solutions, name, Edited(*edited), args, libraries)
        else:
            with patch.dict(self.namespace, solutions):
                self._inherit_from(solutions, name)
                outcome = probe(self.namespace[name], args, libraries)
        return cast(CallReply, outcome)  # the checker is shipped alone, so it cannot name this type

    def _inherit_from(self, solutions: Mapping[str, Any], name: str) -> None:
        """A class keeps the base that it was made with, so it is made again on the correct one."""
        answer = self.namespace[name]
        is_derived = isinstance(answer, type) and any(
            b.__name__ in solutions for b in answer.__bases__
        )
        if is_derived and (source := class_source(name, answer)):
            text = "\n" * (source.first_line - 1) + source.text
            with suppress(Exception):
                exec(compile(text, traceable(text), "exec"), self.namespace)


def _fresh(solution: Any) -> Any:
    """A call may change a table or a list that an earlier exercise has made."""
    return solution if callable(solution) else copy.deepcopy(solution)
