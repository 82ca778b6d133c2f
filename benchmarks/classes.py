"""Classes of distinct, random submissions: for the kit's assignments and an ordinary one."""

import random
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.authoring.new_course import copy_course
from autograder.authoring.sample_class import random_answers, sample_submission, submit
from autograder.course import Course

ORDINARY = "ordinary"
WRONG = 0.15  # the chance that any one answer is a mistake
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


def make_class(folder: Path, name: str, students: int, seed: int) -> Course:
    copy_course(folder)
    if name == ORDINARY:
        (folder / "source" / name).mkdir()
        nbformat.write(_ordinary_master(), folder / "source" / name / "statistics.ipynb")
    course, rng = Course.open(folder), random.Random(seed)
    assignment = load_assignment(course, name)
    for number in range(students):
        answers = _answers(assignment, rng)
        # No two submissions have the same text, so nothing could be gained by remembering one.
        own = {exercise: f"# student {number}\n{source}" for exercise, source in answers.items()}
        submit(course, name, str(1000 + number), sample_submission(assignment, own))
    return course


def _answers(assignment: Assignment, rng: random.Random) -> dict[str, str]:
    if assignment.suite:
        return random_answers(assignment, rng, WRONG)
    answers = {}
    for name, (right, wrong, _) in FUNCTIONS.items():
        body = wrong if rng.random() < WRONG else right
        answers[name] = f"def {name}(x):\n    return {body}"
    return answers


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
