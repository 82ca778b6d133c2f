"""Classes of distinct, random submissions: for the kit's assignments and an ordinary one."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.authoring.new_course import copy_course
from autograder.authoring.sample_class import sample_submission, submit
from autograder.authoring.sample_outputs import run_samples, saved_after
from autograder.checker.compare import agrees
from autograder.checker.probe import Outcome, probe
from autograder.course import Course

ORDINARY = "ordinary"
WRONG = 0.15  # the chance that any one answer is a mistake
CLEARED = 0.05  # the chance that a submission has no saved outputs
RUNS = 3  # from which a class gets its saved outputs
SETUP = """\
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
rng = np.random.default_rng(0)
table = pd.DataFrame(rng.normal(size=(500, 4)), columns=list("abcd"))"""
# Each function's right and wrong body, and its test.
FUNCTIONS = {
    "mean": ("x.sum() / len(x)", "x.sum() / (len(x) - 1)", "x.mean()"),
    "spread": ("np.sqrt(((x - x.mean()) ** 2).mean())", "x.var()", "np.std(x)"),
    "centre": ("x - x.mean()", "x - x.min()", "x - np.mean(x)"),
    "span": ("x.max() - x.min()", "x.max()", "np.ptp(x)"),
    "positive": ("x[x > 0]", "x[x < 0]", "[v for v in x if v > 0]"),
    "running": ("np.cumsum(x)", "np.cumprod(x)", "np.add.accumulate(x)"),
    "unit": ("x / np.sqrt(x @ x)", "x / (x @ x)", "x / np.linalg.norm(x)"),
    "middle": ("np.sort(x)[len(x) // 2]", "x[len(x) // 2]", "np.median(x)"),
}
FIGURES = {"centre": "plt.hist(centre(table.a.values));", "running": "plt.plot(running(table.b));"}
Mistakes = Mapping[str, Sequence[str]]  # the wrong answers to draw from


class SampleStudents:
    """Students in many styles, whose saved outputs come from a few real runs.

    Each takes one run, and writes each function in a style that gives that run's results. So a
    notebook shows only what its own code would have shown.
    """

    def __init__(self, assignment: Assignment, seed: int, runs: int = RUNS) -> None:
        self._assignment, self._seed = assignment, seed
        rng, groups = random.Random(seed), _styles(assignment)
        self._styles = [
            {name: rng.choices(each, list(map(len, each)))[0] for name, each in groups.items()}
            for _ in range(runs)
        ]
        firsts = [{name: group[0] for name, group in each.items()} for each in self._styles]
        self._runs = run_samples(assignment, [sample_submission(assignment, x) for x in firsts])

    def submit(self, course: Course, students: int, mistakes: Mistakes, cleared: float) -> None:
        """With other `mistakes`, the class is the same but for its wrong answers."""
        rng, slips = random.Random(self._seed), random.Random(self._seed + 1)
        for number in range(students):
            place = number % len(self._runs)
            right = {name: rng.choice(group) for name, group in self._styles[place].items()}
            wrong = {
                n: slips.choice(each) for n, each in mistakes.items() if slips.random() < WRONG
            }
            # No two submissions have the same text, so nothing could be gained by remembering one.
            own = {name: f"# student {number}\n{text}" for name, text in (right | wrong).items()}
            files = sample_submission(self._assignment, own)
            if rng.random() >= cleared:
                files = saved_after(self._runs[place], files, wrong)
            submit(course, self._assignment.name, str(1000 + number), files)


def make_class(folder: Path, name: str, students: int, seed: int) -> Course:
    copy_course(folder)
    if name == ORDINARY:
        (folder / "source" / name).mkdir()
        nbformat.write(_ordinary_master(), folder / "source" / name / "statistics.ipynb")
    course = Course.open(folder)
    assignment = load_assignment(course, name)
    sample = SampleStudents(assignment, seed, min(students, RUNS))
    sample.submit(course, students, _known_mistakes(assignment), CLEARED)
    return course


def _known_mistakes(assignment: Assignment) -> Mistakes:
    if not assignment.suite:
        return {name: [_function(name, wrong)] for name, (_, wrong, _) in FUNCTIONS.items()}
    exercises = suite_of(assignment).exercises.items()
    return {name: [m.source for m in each.mistakes] for name, each in exercises if each.mistakes}


def _styles(assignment: Assignment) -> dict[str, list[list[str]]]:
    """Each function's right answers, in groups that give the same results."""
    if not assignment.suite:
        return {name: [[_function(name, right)]] for name, (right, _, _) in FUNCTIONS.items()}
    matplotlib.use("agg")
    suite, styles = suite_of(assignment), {}
    for name, exercise in suite.exercises.items():
        calls = [args for case in suite.key(name, None).cases for args in case.calls]
        groups: list[tuple[list[Outcome], list[str]]] = []
        for source in [assignment.answer_cell(name).worked, *exercise.right_answers.values()]:
            function = suite.function(name, source)
            ours = [Outcome.deserialized(probe(function, args)) for args in calls]
            same = next((group for theirs, group in groups if _are_alike(ours, theirs)), None)
            if same:
                same.append(source)
            else:
                groups.append((ours, [source]))
        styles[name] = [group for _, group in groups]
    return styles


def _are_alike(ours: Sequence[Outcome], theirs: Sequence[Outcome]) -> bool:
    """Two functions that draw are never taken to draw the same."""
    pairs = zip(ours, theirs, strict=True)
    return all(not one.panels and agrees(one.value, other.value) for one, other in pairs)


def _function(name: str, body: str) -> str:
    return f"def {name}(x):\n    return {body}"


def _ordinary_master() -> Any:
    """36 cells with two figures, as nbgrader's own documentation would have them written."""

    def graded(source: str, name: str, **flags: Any) -> Any:
        flags = {"grade": False, "solution": False, "locked": False, "schema_version": 3} | flags
        return new_code_cell(source, metadata={"nbgrader": flags | {"grade_id": name}})

    cells = [new_markdown_cell("# Statistics"), graded(SETUP, "setup", locked=True)]
    for name, (right, _, expected) in FUNCTIONS.items():
        body = f"    ### BEGIN SOLUTION\n    return {right}\n    ### END SOLUTION"
        same = f"np.testing.assert_allclose({name}(x), {expected})"
        hidden = f"for size in (5, 51, 501):\n    x = rng.normal(size=size)\n    {same}"
        hidden = f"### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        test = f"x = np.array([4.0, -1, 2])\n{same}\n{hidden}"
        cells += [
            new_markdown_cell(f"Write `{name}(x)` for a vector $x$."),
            graded(f"def {name}(x):\n{body}", name, solution=True),
            graded(test, f"test_{name}", grade=True, locked=True, points=5),
            new_code_cell(f"{name}(table.a.values[:5])"),
        ]
        if name in FIGURES:
            cells.append(new_code_cell(FIGURES[name]))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})
