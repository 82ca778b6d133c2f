"""The limits of docs/security.md that no setting changes, and what stays out of `autograded/`."""

import pytest
from courses import RIGHT, filled, grade, released, submit, tiny_course, with_cell

from autograder.sandbox.session import MAX_STOPS
from autograder.submissions.submission_files import MAX_MB

PAST_A_LIMIT = {
    "files": "2000 files",
    "megabytes": "250 MB",
    "folders": "12 deep",
    "cells": "2000 cells",
    "characters": "2,000,000 characters",
    "restarts": "40 times",
}
ACTIVE = ("page.html", "picture.svg", "script.js")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("course"))
    right = filled(released(course)["sums"], **RIGHT)

    def with_cells(source, count):
        return right | {"cells": with_cell(right, source)["cells"][:1] * count + right["cells"]}

    for student, files in {
        "files": {f"{n}.txt": "" for n in range(2000)},
        "megabytes": {},
        "folders": {"d/" * 13 + "f": ""},
        "cells": {"sums.ipynb": with_cells("1", 2000)},
        "characters": {"sums.ipynb": with_cells("#" * 2_000_000, 1)},
        "restarts": {"sums.ipynb": with_cells("import os; os._exit(1)", MAX_STOPS)},
        "active": dict.fromkeys([*ACTIVE, "notes.txt"], "text"),
    }.items():
        submit(course, student, {"sums.ipynb": right} | files)
    for name in "abcde":  # each within nbgrader's `max_file_size`
        with (course.folder("submitted", "tiny", "megabytes") / name).open("wb") as file:
            file.truncate(MAX_MB // 5 * 2**20)
    return course, grade(course)


@pytest.mark.parametrize("student", PAST_A_LIMIT)
def test_past_a_fixed_limit_the_student_is_held_for_review(graded, student):
    row = graded[1][student]
    assert row["automatic"] is None
    assert PAST_A_LIMIT[student] in " ".join(row["problems"])


@pytest.mark.parametrize("name", ACTIVE)
def test_a_file_that_can_run_scripts_stays_out_of_autograded(graded, name):
    folder = graded[0].folder("autograded", "tiny", "active")
    assert (folder / "notes.txt").exists() and not (folder / name).exists()
