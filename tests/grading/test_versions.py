"""Which file is which notebook, and which of several versions the grader counts."""

import json

import nbformat
import pytest
from courses import (
    RIGHT,
    cell,
    filled,
    grade,
    items,
    mark_by_hand,
    released,
    stripped,
    submit,
    tiny_course,
    write_master,
)
from marked_classes import copy_of
from nbgrader.utils import compute_checksum

from autograder.checker.work.read_notebook import read_cells
from autograder.checker.work.versions import MAX_VERSIONS
from autograder.course import Course

WRONG = {"square": "def square(x):\n    return x + x"}
USES_MINE = {"square": "from mine import square"}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("versions"))
    blank = released(course)["sums"]

    def version(**changes):
        return filled(blank, **RIGHT | changes)

    early, many = version(**WRONG, why="No idea."), range(MAX_VERSIONS + 1)
    students = {
        "early": {"sums.ipynb": early, "sums (1).ipynb": version()},
        "code differs": {
            "a.ipynb": version(),
            "b.ipynb": version(square="square = lambda x: x**2"),
        },
        "words differ": {"sums.ipynb": version(), "b.ipynb": version(why="On second thoughts.")},
        "words in the worse": {"sums.ipynb": version(why=""), "b.ipynb": early},
        "split": {"q1.ipynb": version(**WRONG), "q2.ipynb": version(double="double = abs")},
        "too many": {f"{n}.ipynb": version(square=f"square = lambda x: {n}") for n in many},
        "two folders": {
            "a/sums.ipynb": version(**USES_MINE),
            "a/mine.py": WRONG["square"],
            "b/sums.ipynb": version(square="from mine import square  # fixed"),
            "b/mine.py": RIGHT["square"],
        },
    }
    for student, files in students.items():
        submit(course, student, files)
    return course, grade(course)


@pytest.mark.parametrize("student", ["early", "code differs", "two folders"])
def test_the_version_that_earns_most_counts(graded, student):
    assert (graded[1][student]["automatic"], graded[1][student]["problems"]) == (8, [])


def test_the_marker_is_told_what_a_worse_version_wrote(graded):
    assert items(graded[0], "early")["why"].answer == RIGHT["why"]
    assert "No idea." in " ".join(graded[1]["early"]["repairs"])


@pytest.mark.parametrize(
    ("student", "words"),
    [("words differ", "On second thoughts."), ("words in the worse", "No idea.")],
)
def test_written_answers_that_marks_cannot_settle_are_held_and_shown(graded, student, words):
    why = items(graded[0], student)["why"]
    assert "different versions" in graded[1][student]["problems"][0]
    assert words in why.answer and why.score is None


def test_a_test_that_only_another_version_passes_waits_for_its_own_mark(graded, tmp_path):
    (problem,) = graded[1]["split"]["problems"]
    assert all(f"`{name}`" in problem for name in ("q1.ipynb", "q2.ipynb", "test_double"))
    course = copy_of(graded[0], tmp_path)
    mark_by_hand(course, "split", 2)
    assert grade(course, "--student", "split")["split"]["final"] is None
    mark_by_hand(course, "split", 3, "test_double")
    assert grade(course, "--student", "split")["split"]["final"] == 10


def test_more_versions_than_are_tried_are_held(graded):
    assert "different versions" in graded[1]["too many"]["problems"][0]
    assert f"Not run: `{MAX_VERSIONS}.ipynb`." in graded[1]["too many"]["problems"][0]


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two masters that differ only in their cells' ids and their answers."""
    root = tmp_path_factory.mktemp("twins")
    for name, value in {"one": 1, "two": 2}.items():
        hidden = f"### BEGIN HIDDEN TESTS\nassert x == {value}\n### END HIDDEN TESTS"
        cells = [
            cell("locked", "setup", "import math"),
            cell("answer", f"q{value}", f"### BEGIN SOLUTION\nx = {value}\n### END SOLUTION"),
            cell("test", f"t{value}", f"assert x\n{hidden}", value),
        ]
        write_master(root, cells, notebook=name)
    course = Course.open(root)
    one, two = (filled(each, q1="x = 1", q2="x = 2") for each in released(course).values())
    submit(course, "named", {"one.ipynb": one, "two.ipynb": two})
    submit(course, "renamed", {"b.ipynb": one, "a.ipynb": two})
    submit(course, "swapped", {"two.ipynb": one, "one.ipynb": two})
    submit(course, "stripped", {"one (1).ipynb": stripped(one), "two.ipynb": stripped(two)})
    return course, grade(course)


@pytest.mark.parametrize("student", ["named", "renamed", "swapped", "stripped"])
def test_masters_that_differ_only_in_ids_and_answers_are_graded(twins, student):
    assert (twins[1][student]["automatic"], twins[1][student]["problems"]) == (3, [])


def test_the_checksum_is_nbgraders(graded):
    notebook = nbformat.from_dict(released(graded[0])["sums"])
    marked = [each for each in notebook.cells if "nbgrader" in each.metadata]
    assert all(each.metadata.nbgrader.checksum == compute_checksum(each) for each in marked)
    assert sum(each.untouched for each in read_cells(json.dumps(notebook).encode())) == len(marked)
