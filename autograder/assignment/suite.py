"""Import an assignment's suite, and derive each exercise's key from it."""

import importlib.machinery
import importlib.util
import sys
import tempfile
import threading
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder.assignment.model import Assignment
from autograder.checker.key import Key, KeyCase, KeyMistake
from autograder.checker.probe import probe
from autograder.checker.serialization import serialize
from autograder.checker.work.extract import define, needed_source
from autograder.course import TEMPLATE
from autograder.declare import LOADING, Case, Exercise, Loading, Mistake
from autograder.errors import UserError

VISIBLE_SEED = "visible"
PUBLIC_MODULES = ("rules.py", "pictures.py")  # the only files of a suite that students get,
MORE_RULES = "rules_*.py"  # with these, from which a long rules.py may import its rules
_LOCK = threading.RLock()  # a probe borrows pyplot, the random state and stdout
_SUITES: dict[str, "Suite"] = {}


def suite_files(root: Path, assignment: str) -> dict[str, bytes]:
    """The course's own suite. An assignment that was copied alone finds its suite in the kit."""
    name = assignment.replace("-", "_")
    for course in (root, TEMPLATE):
        paths = sorted((course / "suites" / name).glob("*.py"))
        if paths:
            return {path.name: path.read_bytes() for path in paths}
    raise UserError(f"{assignment} calls `marks`, but has no suite. Add {root / 'suites' / name}.")


def suite_of(assignment: Assignment) -> "Suite":
    with _LOCK:
        if assignment.content_digest not in _SUITES:
            _SUITES[assignment.content_digest] = Suite(assignment)
        return _SUITES[assignment.content_digest]


class Suite:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.sources: dict[str, str] = {}  # each solution, with its imports and helpers
        self.solutions: dict[str, Any] = {}
        self._keys: dict[tuple[str, str | None], Key] = {}
        for master in assignment.masters:
            cells = [c.solution for c in master.cells if c.is_code and not c.is_test]
            for name in master.exercises:
                others = set(assignment.exercises) - {name}
                self.sources[name] = needed_source(cells, name, others)
                self.solutions |= define([self.sources[name]], [name], self.solutions)
                if name not in self.solutions:
                    raise UserError(f"{master.name}.ipynb marks `{name}`. Define it there.")
        self.exercises = self._import()

    def function(self, name: str, source: str) -> Callable[..., Any]:
        """An answer to the exercise, set among the solutions of the earlier ones."""
        order = self.assignment.exercises
        earlier = {other: self.solutions[other] for other in order[: order.index(name)]}
        return define([source], [name], {"np": np, "pd": pd, "plt": plt, **earlier})[name]

    def key(self, name: str, seed: str | None) -> Key:
        """The visible cases and, given a seed, the hidden ones after them."""
        with _LOCK:
            if (name, seed) not in self._keys:
                self._keys[name, seed] = self._derive(self.exercises[name], seed)
            return self._keys[name, seed]

    def _derive(self, exercise: Exercise, seed: str | None) -> Key:
        name, solution = exercise.name, self.solutions[exercise.name]
        visible = self.key(name, None) if seed is not None else None
        assert exercise.make_cases
        rng = np.random.default_rng(zlib.crc32(f"{name} {seed or VISIBLE_SEED}".encode()))
        cases = [*visible.cases] if visible else []
        for case in exercise.make_cases(rng, seed is not None):
            cases.append(self._case(exercise, case, hidden=seed is not None))
        mistakes = [self._mistake(name, mistake, cases) for mistake in exercise.mistakes]
        parameters = solution.__code__.co_varnames[: solution.__code__.co_argcount]
        return Key(name, parameters, cases, mistakes, list(exercise.hints))

    def _case(self, exercise: Exercise, case: Case, hidden: bool) -> KeyCase:
        calls = [serialize(list(args)) for args in case.calls]
        if case.expected is None:
            expected = [probe(self.solutions[exercise.name], args) for args in calls]
        else:
            expected = [{"value": serialize(case.expected)}] * len(calls)
        if crash := next((outcome["crash"] for outcome in expected if "crash" in outcome), None):
            raise UserError(
                f"The solution of `{exercise.name}` in {self.assignment.name} fails on the case "
                f"'{case.title}' with {crash[0]}: {crash[1]}. Fix the master or the case."
            )
        return KeyCase(case.title, calls, expected, case.rule or exercise.rule, case.facts, hidden)

    def _mistake(self, name: str, mistake: Mistake, cases: list[KeyCase]) -> KeyMistake:
        @cache  # and lazy: most mistakes are told apart at the first case
        def outcomes(number: int) -> list[dict[str, Any]]:
            if mistake.sign:
                return []
            with _LOCK:
                function = self.function(name, mistake.source)
                found = [probe(function, args) for args in cases[number].calls]
            # A crash quotes the line where it happened, which may be a line of a solution.
            return [{"crash": [*o["crash"][:2], "", 0, ""]} if "crash" in o else o for o in found]

        return KeyMistake(mistake.name, mistake.says, mistake.credit, mistake.sign, outcomes)

    def _import(self) -> dict[str, Exercise]:
        """Import every module of the suite but its pictures, as one package."""
        assignment = self.assignment
        package = f"suite_{assignment.content_digest[:16]}"
        loading = Loading(self.solutions, assignment.files)
        LOADING.set(loading)
        with tempfile.TemporaryDirectory() as folder:
            for name, data in assignment.suite.items():
                Path(folder, name).write_bytes(data)
            spec = importlib.machinery.ModuleSpec(package, None, is_package=True)
            spec.submodule_search_locations = [folder]
            sys.modules[package] = importlib.util.module_from_spec(spec)
            for name in sorted(assignment.suite.keys() - {"__init__.py", "pictures.py"}):
                try:
                    importlib.import_module(f"{package}.{Path(name).stem}")
                except Exception as error:
                    raise UserError(
                        f"{name} in the suite of {assignment.name} fails: {error!r}. Fix it."
                    ) from error
        for name in assignment.exercises:
            if name not in loading.exercises or not loading.exercises[name].make_cases:
                raise UserError(
                    f"The suite of {assignment.name} has no cases for `{name}`. Declare "
                    f"`Exercise({name!r}, ...)` and its cases there."
                )
        return {name: loading.exercises[name] for name in assignment.exercises}
