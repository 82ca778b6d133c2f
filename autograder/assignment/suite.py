"""Import an assignment's suite, and derive each exercise's key from it."""

import ast
import importlib.machinery
import importlib.util
import itertools
import re
import sys
import tempfile
import threading
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder.assignment.model import Assignment
from autograder.checker.diagnose.effort import steps_of
from autograder.checker.diagnose.fingerprint import fingerprint
from autograder.checker.diagnose.results import objection
from autograder.checker.diagnose.search import STEPS_TO_CONFIRM
from autograder.checker.diagnose.student_code import StudentCode
from autograder.checker.edited_copy import probe_copy
from autograder.checker.key import PAIR_CASES, Key, KeyCase, KeyMistake, KeyPair
from autograder.checker.probe import Outcome, probe
from autograder.checker.serialization import File, serialize
from autograder.checker.source import statements
from autograder.checker.subject import Edited, Source
from autograder.checker.work.extract import define, needed_source
from autograder.course import TEMPLATE
from autograder.declare import LOADING, Case, Exercise, Loading, Mistake, edited
from autograder.errors import UserError

VISIBLE_SEED = "visible"
TRIES, TRIES_ON_TABLES, TRIES_TO_DRAW = 400, 150, 20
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
        self.written = {name: _written(assignment, name) for name in assignment.exercises}
        self.exercises = self._import()

    def function(self, name: str, source: str) -> Callable[..., Any]:
        """An answer to the exercise, set among the solutions of the earlier ones."""
        return define([source], [name], self._namespace(name))[name]

    def _namespace(self, name: str) -> dict[str, Any]:
        order = self.assignment.exercises
        earlier = {other: self.solutions[other] for other in order[: order.index(name)]}
        imports = self.solutions[name].__globals__
        given = {key: value for key, value in imports.items() if key not in order}
        return {**given, "np": np, "pd": pd, "plt": plt, **earlier}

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
        order = self.assignment.exercises
        answers = [self.written[name], *exercise.right_answers.values()]
        return Key(
            name,
            parameters,
            cases,
            mistakes,
            list(exercise.hints),
            earlier=order[: order.index(name)],
            parts=_returned_names(self.written[name]),
            pairs=self._pairs(name, cases),
            tries=_tries(cases[0]),
            steps=[steps_of(code) for text in answers if (code := _as_code(name, text))],
        )

    def pairs(self, name: str) -> dict[tuple[str, str], str]:
        """The source for each two mistakes that are edits of different parts of the solution."""
        edits = [mistake for mistake in self.exercises[name].mistakes if mistake.edits]
        found = {}
        for one, other in itertools.combinations(edits, 2):
            source = edited(one.source, other.edits)
            if source and source == edited(other.source, one.edits):
                found[one.name, other.name] = source
        return found

    def _pairs(self, name: str, cases: list[KeyCase]) -> list[KeyPair]:
        sources = {mistake.name: mistake.source for mistake in self.exercises[name].mistakes}

        @cache
        def of_source(text: str, number: int) -> list[Any]:
            copy, args = Edited(text, STEPS_TO_CONFIRM), cases[number].calls[0]  # it may not end
            with _LOCK:
                outcome = probe_copy(self._namespace(name), name, copy, args, None)
            return fingerprint([Outcome.deserialized(outcome)])

        def of_pair(names: tuple[str, str], text: str, number: int) -> list[Any]:
            """Empty where one mistake hides the other, so that the outputs show only one."""
            first = range(min(PAIR_CASES, len(cases)))
            for alone in (sources[each] for each in names):
                if all(of_source(alone, n) == of_source(text, n) for n in first):
                    return []
            return of_source(text, number)

        pairs = self.pairs(name).items()
        return [KeyPair(list(names), partial(of_pair, names, text)) for names, text in pairs]

    def _case(self, exercise: Exercise, case: Case, hidden: bool) -> KeyCase:
        calls = [serialize(list(args)) for args in case.calls]
        if case.expected is None:
            expected = [probe(self.solutions[exercise.name], args) for args in calls]
        else:
            expected = [{"value": serialize(case.expected)}] * len(calls)
        if crash := next((outcome["crash"] for outcome in expected if "crash" in outcome), None):
            raise UserError(
                f"The solution of `{exercise.name}` in {self.assignment.name} fails on the case "
                f"'{case.title}' with {crash['kind']}: {crash['message']}. "
                "Fix the master or the case."
            )
        return KeyCase(case.title, calls, expected, case.rule or exercise.rule, case.facts, hidden)

    def _mistake(self, name: str, mistake: Mistake, cases: list[KeyCase]) -> KeyMistake:
        @cache  # and lazy: most mistakes are told apart at the first case
        def results(number: int) -> list[dict[str, Any]]:
            with _LOCK:
                function = self.function(name, mistake.source)
                found = [probe(function, args) for args in cases[number].calls]
            # A crash quotes the line where it happened, which may be a line of a solution.
            return [{"crash": _error_alone(o["crash"])} if "crash" in o else o for o in found]

        @cache
        def is_named_by_rule() -> bool:
            for number, case in enumerate(cases):
                got = [Outcome.deserialized(each) for each in results(number)]
                with _LOCK:
                    wrong = objection(case, got)
                if wrong:
                    return wrong.mistake == mistake.name
            return False

        def outcomes(number: int) -> list[dict[str, Any]]:
            """None where the rule needs none: they can be large, and students get the key."""
            return [] if is_named_by_rule() else results(number)

        is_edit = bool(mistake.edits)
        return KeyMistake(
            mistake.name, mistake.says, mistake.credit, mistake.sign, outcomes, is_edit
        )

    def _import(self) -> dict[str, Exercise]:
        """Import every module of the suite but its pictures, as one package."""
        assignment = self.assignment
        package = f"suite_{assignment.content_digest[:16]}"
        loading = Loading(self.solutions, self.written, assignment.files)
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


def _written(assignment: Assignment, name: str) -> str:
    """The solution's `def` as it stands in its cell, without its docstring and comment lines."""
    cell = assignment.answer_cell(name).worked
    nodes = (each.node for each in statements(cell) if name in each.binds)
    text = "\n".join(ast.get_source_segment(cell, node) or "" for node in nodes)
    return re.sub(r"\n *#.*", "", re.sub(r'(?s)\n *""".*?"""', "", text, count=1))


def _as_code(name: str, text: str) -> StudentCode | None:
    return StudentCode.parse([Source(name, text, 1)])


def _returned_names(source: str) -> list[str]:
    """Of `return dA_prev, dW, db`. An item that is no plain variable has no name."""
    returns = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Return))
    items = next((value.elts for value in returns if isinstance(value, ast.Tuple)), [])
    return [item.id if isinstance(item, ast.Name) else "" for item in items]


def _tries(case: KeyCase) -> int:
    """Fewer for the kinds of exercise whose calls are slow, so that a check answers in time."""
    if case.solved[0].panels:
        return TRIES_TO_DRAW
    is_table = any(isinstance(arg, pd.DataFrame | File) for arg in case.args[0])
    return TRIES_ON_TABLES if is_table or len(case.calls) > 1 else TRIES


def _error_alone(crash: dict[str, Any]) -> dict[str, Any]:
    return {"kind": crash["kind"], "message": crash["message"]}
