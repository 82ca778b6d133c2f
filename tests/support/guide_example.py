"""The worked example of docs/writing-exercises.md, as a course to test with."""

import re

from courses import REPOSITORY, cell, write_master

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.course import Course

GUIDE = (REPOSITORY / "docs/writing-exercises.md").read_text()
BLOCKS = re.findall(r"(?ms)^```(?:python (\w+)=(\S+)|sh)\n(.*?)^```", GUIDE)


def follow_the_guide(root):
    cells = []
    for kind, name, text in BLOCKS:
        if kind == "cell":
            cells.append(cell(name, name, text.strip(), 10 if name == "test" else None))
        elif kind == "file":
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("a") as file:
                file.write(f"\n\n{text}")
    write_master(root, cells, "recall", "1_recall")
    return Course.open(root)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def blocks(kind):
    return [(name, text) for each, name, text in BLOCKS if each == kind]


def write_assignment(root, name, setup, answers, suite, points=None):
    """One notebook, with an answer and a check for each of `answers`. Each has 10 points."""
    cells = [cell("locked", "setup", setup.strip())]
    for exercise, text in answers.items():
        check = dict(blocks("cell"))["test"].strip().replace('("recall", ', f'("{name}", ')
        worth = (points or {}).get(exercise, 10)
        cells.append(cell("answer", exercise, text.strip()))
        cells.append(cell("test", f"check_{exercise}", check.replace("recall", exercise), worth))
    write_master(root, cells, name, f"1_{name}")
    (root / "suites" / name).mkdir(parents=True, exist_ok=True)
    (root / "suites" / name / "suite.py").write_text(suite)
    return Course.open(root)


def every_kind(root):
    """The guide's example of each kind of exercise, as the assignment `kinds`."""
    suite = "\n\n".join(text for _, text in blocks("suite"))
    return write_assignment(root, "kinds", blocks("setup")[0][1], dict(blocks("answer")), suite)


def solution(head, body):
    """An answer cell: the first lines as they are, and then the solution, at its own indent."""
    indent = re.match(" *", body)[0]
    return f"{head}\n{indent}### BEGIN SOLUTION\n{body}\n{indent}### END SOLUTION"


def loaded_suite(root, answers, suite, setup="import numpy as np", points=None):
    text = f"import numpy as np\nfrom autograder.declare import *\n{suite}"
    course = write_assignment(root, "small", setup, answers, text, points)
    return suite_of(load_assignment(course, "small"))
