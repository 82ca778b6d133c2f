"""Equal notebooks whose modules differ: each runs with the files that came with it."""

import json

import pytest
from collecting import collect_files
from courses import (
    RIGHT,
    answer,
    filled,
    grade,
    released,
    submit,
    tested,
    tiny_course,
    write_master,
)
from downloads import zipped

CUBE, NO_CUBE = "def cube(x):\n    return x**3", "def cube(x):\n    return 0"
SQUARE, NO_SQUARE = RIGHT["square"], "def square(x):\n    return 0"
GOOD, BAD = f"{SQUARE}\n{CUBE}", f"{NO_SQUARE}\n{NO_CUBE}"
HELPERS = {
    "second": (BAD, GOOD),
    "first": (GOOD, BAD),
    "second for one notebook": (f"{NO_SQUARE}\n{CUBE}", GOOD),
    "one for each notebook": (f"{SQUARE}\n{NO_CUBE}", f"{NO_SQUARE}\n{CUBE}"),
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("folders"))
    cells = [answer("cube", "return x**3"), tested("cube", "assert cube(2) == 8", "pass", 1)]
    write_master(course.root, cells, notebook="cubes")
    answers = RIGHT | {name: f"from helper import {name}" for name in ("square", "cube")}
    notebooks = {
        f"{name}.ipynb": json.dumps(filled(blank, **answers))
        for name, blank in released(course).items()
    }
    for student, helpers in HELPERS.items():
        for folder, helper in zip(("v1", "v2"), helpers, strict=True):
            files = notebooks | {"helper.py": helper}
            submit(course, student, {f"{folder}/{name}": text for name, text in files.items()})
    zips = {
        "v1.zip": zipped(notebooks | {"helper.py": BAD}),
        "v2.zip": zipped(notebooks | {"helper.py": GOOD}),
    }
    submit(course, "zips", zips)
    collect_files(course, {"collected.zip": zipped(zips)})
    return grade(course)


@pytest.mark.parametrize("student", [*HELPERS, "zips", "collected"])
def test_the_folder_that_earns_most_counts(rows, student):
    assert (rows[student]["automatic"], rows[student]["problems"]) == (9, [])


def test_both_folders_are_named(rows):
    assert "`v2/sums.ipynb`, not `v1/sums.ipynb`" in " ".join(rows["second"]["repairs"])
