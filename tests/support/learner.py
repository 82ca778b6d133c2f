"""What a learner does to notebooks on disk, for the tests of hand_in and of self-study."""

import shutil
import subprocess
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import patch

import nbformat
from typer.testing import CliRunner

from autograder.cli import app

ROOT = Path(__file__).parents[2]
ARRAYS, SLOPES = "1_arrays_tables_and_plots.ipynb", "2_slopes_and_the_chain_rule.ipynb"
ANSWER = "def slope_between(x1, y1, x2, y2):\n    return (y1 - y2) / (x1 - x2)  # mine"
MASTER, MINE = f"source/primers/{SLOPES}", f"notebooks/primers/{SLOPES}"


@contextmanager
def editing(path):
    """The notebook, which is saved afterwards."""
    notebook = nbformat.read(path, as_version=4)
    yield notebook
    nbformat.write(notebook, path)


def cell(notebook, cell_id):
    return next(each for each in notebook.cells if each.id == cell_id)


def sources(path):
    return {each.id: each.source for each in nbformat.read(path, as_version=4).cells}


def type_in(path, **typed):
    """Replace the source of the cells with these ids."""
    with editing(path) as notebook:
        for cell_id, source in typed.items():
            cell(notebook, cell_id).source = source


def add_after(path, cell_id, new):
    with editing(path) as notebook:
        notebook.cells.insert(notebook.cells.index(cell(notebook, cell_id)) + 1, new)


def solve(path):
    """Fill in a primer with the master's answers."""
    master = nbformat.read(ROOT / "source/primers" / path.name, as_version=4)
    answers = [each for each in master.cells if each.metadata.get("nbgrader", {}).get("solution")]
    type_in(path, **{each.id: each.source for each in answers})


def written_question(cell_id, source):
    marks = {"grade": True, "solution": True, "locked": False, "task": False, "points": 2}
    metadata = {"nbgrader": marks | {"grade_id": cell_id, "schema_version": 3}}
    return nbformat.v4.new_markdown_cell(source, id=cell_id, metadata=metadata)


def primers_course(folder):
    """A course of just the primers and the start page, with nothing built."""
    shutil.copytree(ROOT / "source/primers", folder / "source/primers")
    shutil.copy(ROOT / "source/start.ipynb", folder / "source")
    return folder


def autograder(course, *arguments):
    """A build here only prepares a test, so its release is not tried. `courses.run` tries it."""
    tried = patch("autograder.authoring.release_trial._was_tried", return_value=True)
    with chdir(course), tried:
        return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def blank_edition(folder):
    """A new notebooks/. The checkout's own may hold a learner's answers."""
    autograder(primers_course(folder), "build")
    return folder / "notebooks"


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "__pycache__" not in path.parts}


def git(folder, *arguments):
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.org"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)


def publish(course):
    autograder(course, "build")
    git(course, "add", ".")
    git(course, "commit", "-m", "Change")
