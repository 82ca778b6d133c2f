"""Small ordinary nbgrader courses, for tests that do not need the real lessons."""

import contextlib
import copy
import json
import shutil
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from typer.testing import CliRunner
from warm_commands import run_module

from autograder.assignment.load import load_assignment
from autograder.authoring.new_course import copy_course
from autograder.cli import app
from autograder.course import Course
from autograder.course.seed import KIT_SEED, SEED_FILE
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.database import open_gradebook

REPOSITORY = Path(__file__).parents[2]
RIGHT = {
    "double": "def double(x):\n    return 2 * x",
    "square": "def square(x):\n    return x * x",
    "why": "Because it is.",
}


def cell(kind, name, source, points=None):
    """`kind` is locked, answer, test or written."""
    made = (new_markdown_cell if kind == "written" else new_code_cell)(source, id=name)
    made.metadata.nbgrader = {
        "grade_id": name,
        "grade": points is not None,
        "solution": kind in ("answer", "written"),
        "locked": kind in ("locked", "test"),
        "schema_version": 3,
    } | ({} if points is None else {"points": points})
    return made


def answer(name, body):
    return cell(
        "answer", name, f"def {name}(x):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"
    )


def tested(name, visible, hidden, points):
    source = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return cell("test", f"test_{name}", source, points)


tested.__test__ = False


def tiny_cells():
    """10 points: test_double 3, test_square 5, and 2 for the written answer `why`."""
    return [
        cell("locked", "setup", "import math"),
        answer("double", "return 2 * x"),
        tested("double", "assert double(1) == 2", "assert double(4321) == 8642", 3),
        answer("square", "return x * x"),
        tested("square", "assert square(2) == 4", "assert square(1234) == 1522756", 5),
        new_markdown_cell("Why is $x^2$ never negative?", id="question"),
        cell("written", "why", "A model answer.", 2),
    ]


def write_master(root, cells, assignment="tiny", notebook="sums", language="python"):
    path = Path(root, "source", assignment, f"{notebook}.ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    kernel = {"name": "python3", "display_name": "Python 3", "language": language}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def tiny_course(root, configured=False):
    """A course with the assignment `tiny`; `configured` adds the kit's nbgrader_config.py."""
    write_master(root, tiny_cells())
    if configured:
        shutil.copy(REPOSITORY / "nbgrader_config.py", root)
    return Course.open(root)


def released(course, assignment="tiny"):
    return {m.name: m.released for m in load_assignment(course, assignment).masters}


def filled(notebook, **answers):
    """A copy of a released notebook, as JSON, with these cells filled in by grade_id."""
    notebook = copy.deepcopy(notebook)
    for each in notebook["cells"]:
        name = each["metadata"].get("nbgrader", {}).get("grade_id")
        each["source"] = answers.get(name, each["source"])
    return notebook


def submit(course, student, files, assignment="tiny"):
    """`files` maps names to notebooks, text or bytes."""
    folder = course.folder("submitted", assignment, student)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        text = json.dumps(content) if isinstance(content, dict) else content
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def run(course, *arguments):
    """Run `autograder ...` in the course folder, in this process. Errors are raised."""
    with contextlib.chdir(course.root):
        done = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def grade(course, *options, assignment="tiny"):
    """Run `autograder grade`, and return each student's row of its JSON."""
    rows = json.loads(run(course, "grade", assignment, "--json", *options))["students"]
    return {row["student"]: row for row in rows}


def grade_in_a_new_process(folder, assignment="tiny"):
    """The students' rows, from a command that remembers nothing of this process."""
    done = run_module("autograder", "grade", assignment, "--json", cwd=folder)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["students"]


def items(course, student, assignment="tiny"):
    return {item.title: item for item in read_result(course, assignment, student).items}


def mark_by_hand(course, student, score, name="why", notebook="sums", comment=None, extra=None):
    """As the formgrader saves a mark, and as its Resolve button does."""
    with open_gradebook(course) as gradebook:
        mark = gradebook.find_grade(name, notebook, "tiny", student)
        mark.manual_score, mark.extra_credit, mark.needs_manual_grade = score, extra, False
        if comment:
            gradebook.find_comment(name, notebook, "tiny", student).manual_comment = comment
        gradebook.db.commit()


def every_file(course):
    return {path: path.read_bytes() for path in course.root.rglob("*") if path.is_file()}


def with_cell(notebook, source, after=None, kind="code"):
    """A copy with a new cell after the one with this grade_id; by default, at the very top."""
    notebook = copy.deepcopy(notebook)
    place = 0 if after is None else place_of(notebook, after) + 1
    notebook["cells"].insert(place, {"cell_type": kind, "metadata": {}, "source": source})
    return notebook


def place_of(notebook, grade_id):
    ids = [each["metadata"].get("nbgrader", {}).get("grade_id") for each in notebook["cells"]]
    return ids.index(grade_id)


def stripped(notebook):
    """As Colab or copy and paste leave it."""
    cells = [{**each, "metadata": {}, "id": f"new{n}"} for n, each in enumerate(notebook["cells"])]
    return {**notebook, "cells": cells, "metadata": {}}


def settings(course, text):
    (course.root / "course.toml").write_text(text)
    return Course.open(course.root)


def kit_course(root):
    """A new course with the real lessons. All have one seed, so their keys are derived once."""
    copy_course(root)
    (root / SEED_FILE).write_text(KIT_SEED)
    return Course.open(root)


def nbgrader(course, *arguments, check=True):
    """Run the real `nbgrader` command in the course folder, and return all that it printed."""
    done = run_module("nbgrader", *arguments, cwd=course.root)
    assert not (check and done.returncode), done.stderr
    return done.stdout + done.stderr
