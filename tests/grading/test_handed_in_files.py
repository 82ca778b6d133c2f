"""Code runs beside the files that were handed in, and a file that it lacks gives no zero."""

import json
from pathlib import PurePosixPath

import pytest
from courses import (
    RIGHT,
    filled,
    grade,
    released,
    run,
    submit,
    tested,
    tiny_cells,
    tiny_course,
    with_cell,
    write_master,
)
from downloads import zipped

from autograder.assignment.load import load_assignment
from autograder.submissions.layout import around
from autograder.submissions.sort_files import match
from autograder.submissions.submission_files import Submission, read_submission

HELPER = {
    "cells": [
        {"cell_type": "code", "source": "K = 2", "metadata": {}}
        | {"outputs": [], "execution_count": None}
    ],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 4,
}
FOUND = ["beside", "above", "collected"]
HELD = {
    "other folder": "could not find `k.csv`",
    "earlier cell": "could not find `gone.ipynb`",
    "forgotten": "could not find `k.csv`",
    "write above": "does not allow",
    "supplied": "your changed `utils.py`",
}
ZERO = ["never had it", "saw the error", "supplied and wrong"]


def reading(*paths):
    return "K = " + " * ".join(f"int(open({path!r}).read())" for path in paths)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("files"))
    (course.root / "source/tiny/utils.py").write_text("ONE = 1\n")
    return course


@pytest.fixture(scope="module")
def rows(course):
    blank = released(course)["sums"]

    def using(code, first="", **saved):
        notebook = filled(blank, **RIGHT | {"double": f"{code}\ndef double(x): return K * x"})
        notebook["cells"][1] |= saved
        return with_cell(notebook, first)

    writes = "open('out/log.txt', 'w').close()"
    beside = f"{writes}\n{reading('.env', '../tiny/k.csv')} * K"
    error = {"output_type": "error", "ename": "FileNotFoundError", "evalue": "'k.csv'"}
    students = {
        "beside": {"sums.ipynb": using(beside, "%run helpers.ipynb"), "helpers.ipynb": HELPER}
        | {".env": "1", "k.csv": "1", "out/.gitkeep": ""},
        "above": {"notebooks/sums.ipynb": using(reading("../data/k.csv")), "data/k.csv": "2"},
        "other folder": {"sums.ipynb": using(reading("k.csv")), "data/k.csv": "2"},
        "earlier cell": {"sums.ipynb": using("", "%run gone.ipynb", execution_count=1)},
        "forgotten": {"sums.ipynb": using(reading("k.csv"), execution_count=1)},
        "write above": {"a/sums.ipynb": using("import os\nK = os.rename('../a', '../b') or 2")},
        "supplied": {"sums.ipynb": using("from utils import K"), "utils.py": "K = 2"},
        "never had it": {"sums.ipynb": using(reading("k.csv"))},
        "saw the error": {
            "sums.ipynb": using(reading("k.csv"), execution_count=1, outputs=[error])
        },
        "supplied and wrong": {"sums.ipynb": using("from utils import K"), "utils.py": "K = 3"},
    }
    for student, files in students.items():
        submit(course, student, files)
    notebook = json.dumps(using(f"{writes}\n{reading('../data/.k')}"))
    upload = course.root / "class/collected/work.zip"
    upload.parent.mkdir(parents=True)
    upload.write_bytes(zipped({"p/n/sums.ipynb": notebook, "p/n/out/": "", "p/data/.k": "2"}))
    run(course, "collect", "tiny", "class")
    return grade(course)


@pytest.mark.parametrize("student", FOUND)
def test_the_code_finds_what_was_handed_in(rows, student):
    assert (rows[student]["automatic"], rows[student]["problems"]) == (8, [])


@pytest.mark.parametrize(("student", "reason"), HELD.items())
def test_the_test_that_needs_the_file_is_held(rows, student, reason):
    (problem,) = rows[student]["problems"]
    assert "`test_double`" in problem and reason in problem
    assert (rows[student]["state"], rows[student]["final"]) == ("needs a person", None)


@pytest.mark.parametrize("student", ZERO)
def test_the_students_own_error_is_not_held(rows, student):
    assert (rows[student]["automatic"], rows[student]["problems"]) == (5, [])


def test_a_file_that_only_the_grader_has_is_not_put_above_the_notebook(tmp_path):
    course = tiny_course(tmp_path)
    write_master(tmp_path, [*tiny_cells(), tested("more", "open('a.csv')", "open('b.csv')", 1)])
    for name in ("a.csv", "b.csv"):
        (tmp_path / "source/tiny" / name).write_text(name)
    files = around(load_assignment(course, "tiny"), {}, PurePosixPath("notebooks"))
    assert "../a.csv" in files and "../b.csv" not in files


def test_clutter_and_credentials_are_not_read(course, tmp_path):
    for name in (".git/config", ".ssh/id_rsa", ".DS_Store", ".receipt.json", ".threshold"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("1")
    assert list(read_submission("ann", tmp_path).files) == [".threshold"]


@pytest.mark.parametrize(
    "name", ["a.xlsx", "a.Rmd", "a.csv", "a.svg", "a", "a.py", "a.new_kind", "data/a", "utils.py"]
)
def test_any_file_that_the_code_does_not_name_may_hold_a_written_answer(course, name):
    notebook = filled(released(course)["sums"], double=reading("data/k.csv"))
    files = {"sums.ipynb": json.dumps(notebook).encode(), "data/k.csv": b"2", name: b"# Because."}
    matched = match(load_assignment(course, "tiny"), Submission("ann", files))
    assert [file.name for file in matched.other_work["sums"].documents] == [name]
