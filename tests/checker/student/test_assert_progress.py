"""An assignment of `assert` tests has the checker too, and `progress` lists those tests."""

import re
import shutil
from types import SimpleNamespace

import pytest
from courses import (
    RIGHT,
    answer,
    cell,
    grade,
    items,
    run,
    submit,
    tested,
    tiny_cells,
    tiny_course,
    write_master,
)
from learner import type_in
from student_kernel import code_of, run_cells

from autograder.authoring.build import plan_build


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    """One answer is right, one is wrong, and two have only hidden tests, of which one is blank."""
    course = tiny_course(tmp_path_factory.mktemp("asserts"))
    cells = [cell("locked", "tools", "from checker import hand_in, progress"), *tiny_cells()]
    cells += [tested("part", "1.0 + (square(3) == 9)", "", 2)]
    for name in ("first", "last"):
        cells += [answer(name, "return x[0]"), tested(name, "", f"assert {name}([7]) == 7", 1)]
    write_master(course.root, [*cells, cell("locked", "progress", "progress()")])
    run(course, "build")
    folder = shutil.copytree(course.folder("release", "tiny"), course.root / "home")
    typed = {"square": "def square(x):\n    return 0", "first": "first = max"}
    type_in(folder / "sums.ipynb", **RIGHT | typed)
    code = code_of(folder / "sums.ipynb")
    *_, table, handed, _, unsaved = run_cells(
        folder, *code, "hand_in()", RIGHT["square"], "progress()", notebook="sums.ipynb"
    )
    return SimpleNamespace(course=course, folder=folder, table=table, handed=handed, later=unsaved)


def test_progress_lists_every_test(student):
    assert re.findall(r"(test_\w+) +(.*?) +(\d)\n", student.table) == [
        ("test_double", "✓ passed", "3"),
        ("test_square", "✗ wrong", "5"),
        ("test_part", "✗ wrong", "2"),
        ("test_first", "… answered, and marked later", "1"),
        ("test_last", "○ not started", "1"),
    ]


def test_progress_and_hand_in_count_the_same(student):
    assert "1 of 3 pass" in student.table and "1 of 3 pass" in student.handed


def test_progress_says_when_an_answer_is_not_saved(student):
    assert "You have changed an answer" not in student.table
    assert "You have changed an answer" in student.later


def test_the_grader_agrees(student):
    packed = (student.folder / "tiny-hand-in.zip").read_bytes()
    submit(student.course, "ann", {"tiny-hand-in.zip": packed})
    assert not grade(student.course)["ann"]["problems"]
    marks = items(student.course, "ann")
    scores = [marks[f"test_{name}"].score for name in ("double", "square", "first", "last")]
    assert scores == [3, 0, 1, 0]


def test_a_second_build_changes_nothing(student):
    assert plan_build(student.course, "tiny").outdated() == []


def test_a_courses_own_checker_is_left_alone(tmp_path):
    course = tiny_course(tmp_path)
    master = write_master(tmp_path, [cell("locked", "tools", "import checker"), *tiny_cells()])
    master.with_name("checker.py").write_text("OURS = 1")
    released = plan_build(course, "tiny").released
    assert released["checker.py"] == b"OURS = 1" and "checker.zip" not in released
