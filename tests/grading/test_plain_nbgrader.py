"""nbgrader's own commands: with the kit's configuration, and with none."""

import csv
import json
import shutil

import pytest
from courses import (
    REPOSITORY,
    RIGHT,
    filled,
    grade,
    kit_course,
    nbgrader,
    released,
    submit,
    tiny_course,
)
from marked_classes import run_nbgrader
from nbgrader.apps import ExportApp, GenerateFeedbackApp, NbGraderAPI

from autograder.assignment.load import load_assignment
from autograder.authoring.sample_class import sample_submission
from autograder.course import Course
from autograder.gradebook.database import read_marks

NAME = "single-neuron"


def test_autograde_feedback_and_export_use_the_engine(tmp_path):
    course = tiny_course(tmp_path, configured=True)
    right = filled(released(course)["sums"], **RIGHT)
    twice = right | {"cells": right["cells"] + right["cells"][1:3]}
    nosy = (
        f"def double(x): return 2 * x + len(open('{tmp_path}/source/tiny/sums.ipynb').read()) * 0"
    )
    submit(course, "twice", {"sums.ipynb": twice, "timestamp.txt": "2027-01-01 10:00:00 UTC"})
    submit(course, "renamed", {"mine.ipynb": right})
    submit(course, "pdf", {"sums.pdf": "%PDF"})
    folder = submit(course, "nosy", {"sums.ipynb": filled(right, double=nosy)})
    (folder / "key.txt").symlink_to(tmp_path / "source/tiny/sums.ipynb")

    assert "pdf (needs a person)" in nbgrader(course, "autograde", "tiny")
    marks = {s: [mark.auto for mark in m.cells] for s, m in read_marks(course, "tiny").items()}
    full = [3, 5, None]
    assert marks == {"twice": full, "renamed": full, "nosy": [None, 5, None], "pdf": [None] * 3}
    run_nbgrader(course, GenerateFeedbackApp, "tiny")
    pages = [path for path in (tmp_path / "feedback").rglob("*") if path.is_file()]
    assert {path.name for path in pages} == {"sums.html", "timestamp.txt", ".digest"}
    assert not any("4321" in path.read_text() for path in pages)
    assert not list(tmp_path.glob("autograded/*/*/key.txt"))
    regraded = [student for student, row in grade(course).items() if row["regraded"]]
    assert regraded == ["nosy"]  # a refused read is tried again at every run
    run_nbgrader(course, ExportApp)
    exported = csv.DictReader((tmp_path / "grades.csv").read_text().splitlines())
    assert {row["student_id"]: row["score"] for row in exported} == dict.fromkeys(marks, "")


def test_a_resubmission_is_noticed_and_the_formgraders_directory_is_left_alone(tmp_path):
    course = tiny_course(tmp_path, configured=True)
    api, ignored = (
        NbGraderAPI(course.directory, config=course.directory.config),
        [*course.directory.ignore],
    )
    for answers, score in [(RIGHT, 3), ({}, 0)]:
        submit(course, "s", {"sums.ipynb": filled(released(course)["sums"], **answers)})
        assert api.autograde("tiny", "s", force=False)["success"]
        assert read_marks(course, "tiny")["s"].cells[0].auto == score
    assert course.directory.ignore == ignored


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """An existing course with an empty configuration, which our first assignment has joined."""
    root = tmp_path_factory.mktemp("stock")
    shutil.copytree(REPOSITORY / "source" / NAME, root / "source" / NAME)
    (root / "nbgrader_config.py").touch()
    course = Course.open(root)
    nbgrader(course, "generate_assignment", NAME)
    return course


def test_generate_assignment_makes_the_release_that_build_does(stock):
    ours, theirs = (
        {p.relative_to(r): p.read_bytes() for p in (r / "release" / NAME).rglob("*.*")}
        for r in (REPOSITORY, stock.root)
    )
    assert {path: data for path, data in ours.items() if "__pycache__" not in path.parts} == theirs


@pytest.mark.long
def test_the_masters_grade_correctly_under_stock_nbgrader(stock, tmp_path):
    assignment = load_assignment(stock, NAME)
    wrong = {"sigmoid": "def sigmoid(x): return 1 / (1 + np.exp(-x))", "split_data": None}
    wrong["forward"] = "def forward(i, w): return sigmoid(i @ w).ravel()"  # and training runs away
    ours = kit_course(tmp_path)
    (tmp_path / "course.toml").unlink()
    for course in (stock, ours):
        submit(course, "s", sample_submission(assignment, wrong), NAME)
    nbgrader(stock, "autograde", NAME)
    grade(ours, assignment=NAME)
    marks = read_marks(stock, NAME)["s"].cells
    assert marks == read_marks(ours, NAME)["s"].cells
    assert {m.id for m in marks if m.auto < m.points} == {f"check_{name}" for name in wrong}


def test_validate_names_the_one_wrong_answer(stock, tmp_path):
    folder = shutil.copytree(stock.root / "release" / NAME, tmp_path / "work")
    name = "1_read_and_impute.ipynb"
    notebook = json.loads(sample_submission(load_assignment(stock, NAME), {"impute": None})[name])
    (folder / name).write_text(json.dumps(notebook))
    said = nbgrader(stock, "validate", str(folder / name))
    assert "VALIDATION FAILED ON 1 CELL" in said and "impute: not started" in said
