"""The masters' answers to an assignment's exercises, and other answers run in their place."""

import ast
import contextlib
import copy
import re
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder.assignment.master_forms import Master, cell_label
from autograder.assignment.model import Assignment
from autograder.checker.figures import recording
from autograder.checker.source import defined_functions, statements
from autograder.checker.work.extract import Defined, define, needed_source, run_needed
from autograder.errors import UserError

LOCK = threading.RLock()  # a probe borrows pyplot, the random state and stdout
USUAL_IMPORTS: dict[str, Any] = {"np": np, "pd": pd, "plt": plt}


class MasterAnswers:
    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.sources: dict[str, str] = {}  # each solution, with its imports and helpers
        self.solutions: dict[str, Any] = {}
        self.written: dict[str, str] = {}  # as in its cell, without docstrings and comment lines
        self._namespaces: dict[str, dict[str, Any]] = {}
        self._is_in_folder = False
        for master in assignment.masters:
            for name in master.exercises:
                self._define(master, name)

    def function(self, name: str, source: str) -> Any:
        """An answer to the exercise, set among the solutions of the earlier ones."""
        return define([source], [name], self.namespace(name))[name]

    def value(self, name: str, cell: str) -> Any:
        """What a variable holds with this text in its cell. None if that does not define it."""
        return self.run_cell(name, cell)[0].get(name)

    def namespace(self, name: str) -> dict[str, Any]:
        order = self.assignment.exercises
        given = {key: value for key, value in self._namespaces[name].items() if key not in order}
        return given | USUAL_IMPORTS | self._earlier(name)

    def run_cell(self, name: str, cell: str) -> Defined:
        """Run the master as far as a variable's cell, with this text in that cell."""
        master = next(each for each in self.assignment.masters if name in each.exercises)
        answer = master.cells.index(self.assignment.answer_cell(name))
        earlier = {n: v for n, v in self._earlier(name).items() if n not in master.exercises}
        with self.in_folder(), recording():
            return run_needed([*_code(master, answer), cell], [name], USUAL_IMPORTS | earlier)

    @contextlib.contextmanager
    def in_folder(self) -> Iterator[None]:
        """A cell may read the assignment's files. This changes the folder of the whole process."""
        with LOCK, contextlib.ExitStack() as stack:
            if not self._is_in_folder:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                for name, data in self.assignment.files_in_use().items():
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name).write_bytes(data)
                stack.enter_context(contextlib.chdir(folder))
                stack.callback(setattr, self, "_is_in_folder", False)
                self._is_in_folder = True
            yield

    def _earlier(self, name: str) -> dict[str, Any]:
        solutions = {other: self.solutions[other] for other in self.assignment.before(name)}
        return {n: each if callable(each) else copy.deepcopy(each) for n, each in solutions.items()}

    def _define(self, master: Master, name: str) -> None:
        others, cells = set(self.assignment.exercises) - {name}, _code(master, len(master.cells))
        if not any(name in each.binds for cell in cells for each in statements(cell)):
            number = [cell.exercise for cell in master.cells].index(name)
            raise UserError(
                f"source/{self.assignment.name}/{master.name}.ipynb, "
                f"{cell_label(number, master.cells[number].id)}: it marks `{name}`, which no cell "
                "defines. Correct the name in `check` and `marks`, or define it in an answer cell."
            )
        answer = self.assignment.answer_cell(name)
        if name in defined_functions(answer.solution):
            self.sources[name] = needed_source(cells, name, others)
            namespace, errors = run_needed([self.sources[name]], [name], self._earlier(name))
            nodes = [each.node for each in statements(answer.worked) if name in each.binds]
            text = "\n".join(ast.get_source_segment(answer.worked, node) or "" for node in nodes)
            has_failed = name not in namespace
        else:
            cells = _code(master, master.cells.index(answer) + 1)
            self.sources[name], text = needed_source(cells, name, others), answer.worked
            namespace, errors = self.run_cell(name, text)
            has_failed = name not in namespace or any(n == len(cells) - 1 for n, _ in errors)
        if has_failed:
            error = f"{type(errors[0][1]).__name__}: {errors[0][1]}" if errors else "no error"
            is_file = errors and isinstance(errors[0][1], FileNotFoundError)
            raise UserError(
                f"In {master.name}.ipynb, the solution of `{name}` (cell `{answer.id}`) fails with "
                f"{error}. "
                + (
                    "Put that file beside the master, or in data/ and run `autograder build`."
                    if is_file
                    else "Fix it, or a cell that it needs."
                )
            )
        self.solutions[name], self._namespaces[name] = namespace[name], namespace
        self.written[name] = re.sub(r"(?m)\n *#.*|\A#.*\n", "", _without_docstrings(text))


def _code(master: Master, end: int) -> list[str]:
    return [cell.solution for cell in master.cells[:end] if cell.is_code and not cell.is_test]


def _without_docstrings(text: str) -> str:
    """A docstring stays where it is all of a method."""
    return re.sub(r'(?s)(?<=:)\n( *)"""(?:(?!""").)*"""(?=\s*\n\1\S)', "", text)
