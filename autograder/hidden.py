"""`marks`, the hidden line of each check cell, for a kernel that nbgrader itself has started.

This is how the masters grade in a course with an empty `nbgrader_config.py`. Nothing is
sandboxed there. The kit's own engine never runs this line: it judges from outside.
"""

import json
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from autograder.assignment.master_forms import master_of
from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.assignment.suite_files import suite_files
from autograder.checker.in_process import LIBRARIES
from autograder.checker.probe import Outcome
from autograder.checker.source import last_to_bind
from autograder.checker.subject import Description, Edited
from autograder.checker.variables import READ, judge_variable
from autograder.checker.verdict import Verdict
from autograder.checker.views import verdict_text
from autograder.course import Settings
from autograder.errors import UserError
from autograder.grading.scoring.best_verdict import best_verdict
from autograder.sandbox.inside.function_runner import FunctionRunner

_verdicts: dict[str, Verdict] = {}


def marks(assignment: str, exercise: str) -> float:
    """The points that the notebook's answer earns. nbgrader reads a cell's last value."""
    loaded = _assignment(assignment)
    suite, order = suite_of(loaded), loaded.exercises
    key = suite.key(exercise, loaded.settings.seed)
    runner = FunctionRunner(vars(sys.modules["__main__"]), order)
    LIBRARIES.restore()

    def call(correct: Sequence[str], args: list[Any], edited: Edited | None) -> Outcome:
        edited_copy = (edited.source, edited.steps) if edited else None
        return Outcome.deserialized(runner.call(exercise, args, correct, edited_copy, LIBRARIES))

    verdict = Verdict(exercise, "not started", says=f"there is no {key.kind} of that name.")
    runner.load_solutions({name: suite.sources[name] for name in key.earlier})
    if key.kind == "variable":
        held = call([], READ, None) if exercise in runner.namespace else None
        cell = last_to_bind(exercise, runner.namespace.get("In", []))
        verdict = judge_variable(key, held, cell, call)
    elif described := runner.describe(exercise):
        verdict = best_verdict(key, call, Description.deserialized(described), _verdicts)
    _verdicts[exercise] = verdict
    if verdict.status != "passed":
        says = verdict.says or f"it fails on this case: {verdict.case}."
        print(verdict_text(Verdict(exercise, verdict.status, says=says)))
    points = next(m.exercises[exercise] for m in loaded.masters if exercise in m.exercises)
    return verdict.score(points)


@cache
def _assignment(name: str) -> Assignment:
    """Found from the kernel's folder, and read without nbgrader, which is slow to import."""
    root = next((p for p in Path.cwd().parents if (p / "source" / name).is_dir()), None)
    if root is None:
        raise UserError(f"No source/{name} is above {Path.cwd()}. Run this in a course folder.")
    folder = root / "source" / name
    notebooks = {
        path.stem: json.loads(path.read_bytes()) for path in sorted(folder.glob("*.ipynb"))
    }
    masters = tuple(master_of(stem, each, each, each) for stem, each in notebooks.items())
    files = {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }
    return Assignment(
        name, masters, files, suite_files(root, name, quiet=True), Settings.read(root)
    )
