"""A resubmission changes something that a hand-marked cell names or uses, but not the cell."""

import pytest
from courses import (
    RIGHT,
    cell,
    filled,
    grade,
    mark_by_hand,
    released,
    submit,
    tiny_cells,
    with_cell,
    write_master,
)

from autograder.course import Course

HELD = {
    "picture": ["why"],
    "text file": ["why"],
    "unnamed photo": ["why", "table"],
    "cell below": ["why"],
    "named function": ["why"],
    "function": ["table"],
    "module": ["table"],
}


def submissions(blank, number):
    def notebook(**changes):
        return filled(blank, **RIGHT | {"table": "print(square(3))"} | changes)

    text, double = f"x = {number}", f"def double(x):\n    return {number} * x"
    return {
        "picture": {"sums.ipynb": notebook(why="![](my%20answer.png)"), "my answer.png": text},
        "text file": {"sums.ipynb": notebook(why="See Answer.txt."), "answer.txt": text},
        "unnamed photo": {"sums.ipynb": notebook(why="See the photo."), "IMG_1.jpg": text},
        "cell below": {"sums.ipynb": with_cell(notebook(why="See below."), text, after="why")},
        "named function": {"sums.ipynb": notebook(why="See `double`.", double=double)},
        "function": {"sums.ipynb": notebook(square="square = lambda x: double(x)", double=double)},
        "module": {"sums.ipynb": notebook(table="import mine\nprint(mine.x)"), "mine.py": text},
        "other function": {"sums.ipynb": notebook(double=double)},
        "other file": {
            "sums.ipynb": notebook(double=f"LOG = 'log.csv'\n{RIGHT['double']}"),
            "log.csv": text,
        },
    }


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    root = tmp_path_factory.mktemp("changed")
    table = cell("answer", "table", "### BEGIN SOLUTION\nprint(square(3))\n### END SOLUTION", 1)
    write_master(root, [*tiny_cells(), table])
    course = Course.open(root)
    blank = released(course)["sums"]
    for student, files in submissions(blank, 1).items():
        submit(course, student, files)
    for student in grade(course):
        mark_by_hand(course, student, 0)
        mark_by_hand(course, student, 0, "table")
    for student, files in submissions(blank, 2).items():
        submit(course, student, files)
    return grade(course)


@pytest.mark.parametrize(("student", "cells"), HELD.items())
def test_the_old_mark_is_held(rows, student, cells):
    assert (rows[student]["final"], set(rows[student]["stale"])) == (None, set(cells))


@pytest.mark.parametrize("student", ["other function", "other file"])
def test_a_change_elsewhere_keeps_the_mark(rows, student):
    assert (rows[student]["final"], rows[student]["stale"]) == (8, [])
