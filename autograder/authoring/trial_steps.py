"""The steps of a release's trial, and the process that runs them."""

import ast
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autograder.assignment.master_forms import Cell, Master, cells_of
from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.authoring.build import notebook_bytes
from autograder.checker.source import dispensable, statements
from autograder.checker.work.master import CHECKER_LINES
from autograder.files import write_folder

PROGRAM = Path(__file__).with_name("trial_process.py")
PATIENCE = 4  # times the grader's limit for a cell, since this machine may be busy
STUB, PRINT, NUMBER = "raise NotImplementedError()", 'print("hi")', "-12345.678"
BLANK = "the blank answer"


@dataclass(frozen=True)
class TrialStep:
    master: Master
    number: int  # of the cell, from 0
    action: Literal["restart", "run", "judge", "repeat"]
    source: str = ""
    exercise: str = ""
    junk: str = ""  # for a message, the answer that must not pass

    @property
    def cell(self) -> Cell:
        return self.master.cells[self.number]


@dataclass(frozen=True)
class TrialReply:
    error: str = ""  # or why the check does not pass
    line: int = 0
    value: str = ""
    status: str = ""  # of a check that does not pass, or `ended` if the process did


def trial_steps(assignment: Assignment, solved: bool) -> Iterator[TrialStep]:
    """Each notebook from top to bottom, with its hidden tests, and with every answer or none."""
    for master in assignment.masters:
        if not master.tests and assignment.suite:
            continue
        yield TrialStep(master, 0, "restart")
        code = [(cell.solution if cell.is_code else "", cell.explores) for cell in master.cells]
        skipped = dispensable(code, master.exercises) if master.exercises else set()
        last = max((n for n, cell in enumerate(master.cells) if cell.is_test), default=0)
        for number, cell in enumerate(master.cells):
            is_needed = number <= last or not assignment.suite  # it may write a later one's file
            if cell.is_code and is_needed and number not in skipped:
                yield from _steps_of(assignment, master, number, solved)


def _steps_of(
    assignment: Assignment, master: Master, number: int, solved: bool
) -> Iterator[TrialStep]:
    cell = master.cells[number]
    if not solved:
        yield TrialStep(master, number, "run", cell.runnable(hidden=True))
        if cell.exercise and suite_of(assignment).is_variable(cell.exercise):
            yield TrialStep(master, number, "judge", exercise=cell.exercise, junk=BLANK)
    elif cell.is_answer:
        for name in master.exercises:
            if assignment.answer_cell(name) is cell:
                for junk, source in _junk(assignment, name).items():
                    yield TrialStep(master, number, "judge", source, name, junk)
        yield TrialStep(master, number, "run", cell.solution)
    elif name := cell.exercise:
        yield TrialStep(master, number, "run", "\n".join(CHECKER_LINES.findall(cell.released)))
        yield TrialStep(master, number, "judge", exercise=name)
        yield TrialStep(master, number, "run", cell.runnable(hidden=True))
        if f"def {name}(" in assignment.answer_cell(name).solution:
            junk = "an answer that always returns the same result"
            yield TrialStep(master, number, "repeat", exercise=name, junk=junk)
    else:
        yield TrialStep(master, number, "run", cell.source)


def _junk(assignment: Assignment, name: str) -> dict[str, str]:
    """These are tried among the solutions, so they must not change what later cells get."""
    suite, blank = suite_of(assignment), assignment.answer_cell(name).released
    if suite.is_variable(name):
        is_secret = suite.key(name, None).is_secret  # then its check only records an answer
        return {} if is_secret else {f"`{name} = {NUMBER}`": f"{name} = {NUMBER}"}
    blank = "\n".join(ast.unparse(each.node) for each in statements(blank) if each.only_defines)
    return {
        BLANK: blank,
        f"`{PRINT}`": blank.replace(STUB, PRINT),
        f"`return {NUMBER}`": f"def {name}(*args, **kwargs):\n    return {NUMBER}",
    }


def has_blank_run(assignment: Assignment) -> bool:
    """A function's blank is tried among the solutions. Any other needs the whole blank notebook."""
    tests = (cell for cell in cells_of(assignment.masters) if cell.is_test)
    return any(not t.exercise or suite_of(assignment).is_variable(t.exercise) for t in tests)


def run_steps(assignment: Assignment, steps: Sequence[TrialStep], solved: bool) -> list[TrialReply]:
    """In a new process and folder. If the process ends early, so does the list."""
    seconds = PATIENCE * assignment.settings.limits.seconds
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder, asked, answered = (Path(scratch, name) for name in ("release", "steps", "replies"))
        write_folder(folder, {**assignment.files, **_notebooks(assignment, solved)})
        asked.write_text(json.dumps([[s.action, s.source, s.exercise] for s in steps]), "utf-8")
        answered.touch()
        # With the first of these, `hand_in()` does nothing, as at grading.
        variables = {"NBGRADER_EXECUTION": "trial", "MPLBACKEND": "agg", "IPYTHONDIR": scratch}
        subprocess.run(
            [sys.executable, "-P", PROGRAM, asked, answered, str(seconds)],
            cwd=folder,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        lines = answered.read_text("utf-8").splitlines()
    replies = [TrialReply(**json.loads(line)) for line in lines]
    if len(replies) < len(steps):
        why = f"it ends Python, or takes more than {seconds:g} seconds"
        replies.append(TrialReply(why, status="ended"))
    return replies


def _notebooks(assignment: Assignment, solved: bool) -> Mapping[str, bytes]:
    """As a student would have saved them. A later notebook reads the earlier ones."""
    files = {}
    for master in assignment.masters:
        cells = [
            theirs | {"source": cell.worked} if solved and cell.is_answer else theirs
            for cell, theirs in zip(master.cells, master.released["cells"], strict=True)
        ]
        files[f"{master.name}.ipynb"] = notebook_bytes(master.released | {"cells": cells})
    return files
