"""Running the grader again: after a change to the master, a new submission, or a kill."""

import json
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest
from courses import (
    RIGHT,
    cell,
    every_file,
    filled,
    grade,
    mark_by_hand,
    released,
    run,
    submit,
    tested,
    tiny_cells,
    tiny_course,
    write_master,
)
from marked_classes import copy_of, work
from nbgrader.apps import NbGraderAPI

from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.database import open_gradebook, read_marks

NEARLY = RIGHT | {"double": "def double(x): return 2 * x if x < 100 else 0"}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Graded, with a manual mark and a comment on each student's written answer."""
    course = tiny_course(tmp_path_factory.mktemp("marked"))
    for student, answers in {"right": RIGHT, "nearly": NEARLY}.items():
        submit(course, student, work(course, **answers))
    grade(course)
    for student in ("right", "nearly"):
        mark_by_hand(course, student, 1.5, comment="Well put.")
    return course


@pytest.fixture
def course(marked, tmp_path):
    return copy_of(marked, tmp_path)


def test_a_second_run_grades_nobody_but_brings_manual_marks_to_the_feedback(course):
    rows = grade(course)
    assert [(row["regraded"], row["final"]) for row in rows.values()] == [
        (False, 6.5),
        (False, 9.5),
    ]
    assert "Well put." in (course.root / "feedback/right/tiny/sums.html").read_text()


def test_force_grades_everyone_again_and_flags_no_manual_mark(course):
    assert [row["regraded"] for row in grade(course, "--force").values()] == [True, True]
    assert grade(course)["right"]["stale"] == []


def test_a_fixed_test_a_new_test_and_new_points_are_noticed(course):
    cells = tiny_cells()
    cells[2] = tested("double", "assert double(1) == 2", "assert double(50) == 100", 3)
    cells[-1].metadata.nbgrader.points = 3
    cells.insert(5, cell("test", "negative", "assert square(-2) == 4", 1))
    write_master(course.root, cells)

    before = every_file(course)
    preview = grade(course, "--dry-run")["nearly"]
    assert every_file(course) == before
    row = grade(course)["nearly"]
    for each in (preview, row):
        assert (each["before"], each["automatic"], each["stale"]) == (5, 9, ["why"])
        assert each["moved"] == [
            "test_double: 0 -> 3 (its test or the grader's settings changed).",
            "why: it is now worth 3, not 2.",
            "negative: new, 1 of 1.",
        ]
    assert row["final"] == 10.5


def test_a_worse_resubmission_replaces_the_marks_and_flags_the_manual_one(course):
    worse = filled(released(course)["sums"], square=RIGHT["square"], why="Other words.")
    del worse["cells"][1:3]
    submit(course, "right", {"sums.ipynb": worse})
    table = run(course, "grade", "tiny")
    assert "right: 8 -> 5" in table and "a new submission" in table
    assert table.index("Look again at your manual mark for why") < table.index("nearly")
    assert read_marks(course, "tiny")["right"].raw_score == 6.5


def test_manual_marks_of_a_cell_that_leaves_the_master_are_kept(course):
    write_master(course.root, tiny_cells()[:-1])
    assert "removed-manual-marks.jsonl" in run(course, "grade", "tiny")
    lines = (course.root / "removed-manual-marks.jsonl").read_text().splitlines()
    kept = [json.loads(line) for line in lines if '"right"' in line]
    assert {entry.get("manual_score", entry.get("manual_comment")) for entry in kept} == {
        1.5,
        "Well put.",
    }
    assert read_marks(course, "tiny")["right"].raw_score == 8


def test_a_new_and_a_renamed_notebook_reach_the_gradebook(course):
    (course.root / "source/tiny/sums.ipynb").rename(course.root / "source/tiny/a.ipynb")
    write_master(course.root, [cell("test", "more", "assert True", 1)], notebook="b")
    row = grade(course)["right"]
    assert (row["automatic"], row["gaps"]) == (8, ["b"])
    assert {mark.notebook for mark in read_marks(course, "tiny")["right"].cells} == {"a", "b"}


def test_a_lost_gradebook_is_filled_again(course):
    (course.root / "gradebook.db").unlink()
    grade(course)
    assert [mark.auto for mark in read_marks(course, "tiny")["nearly"].cells] == [0, 5, None]


def test_two_graders_do_not_share_a_course(course):
    with course.locked(), pytest.raises(UserError, match="Another grader"):
        grade(course)


@pytest.mark.long
def test_a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one(tmp_path):
    whole, rng = tiny_course(tmp_path / "whole"), random.Random(0)
    notebook = released(whole)["sums"]
    for number in range(30):
        answers = rng.choice([RIGHT, NEARLY, {}])
        submit(whole, f"s{number}", {"sums.ipynb": filled(notebook, **answers)})
    broken = Course.open(shutil.copytree(whole.root, tmp_path / "broken"))
    grade(whole)

    # Killed a random moment after each of these appears, from the new gradebook to the feedback.
    for sign in ("gradebook.db", "autograded/s10", "autograded/s17", "autograded/s25", "feedback"):
        command = [sys.executable, "-m", "autograder", "grade", "tiny"]
        with subprocess.Popen(command, cwd=broken.root, stdout=subprocess.DEVNULL) as grader:
            while grader.poll() is None and not (broken.root / sign).exists():
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.03))
            grader.send_signal(signal.SIGINT if sign.endswith("17") else signal.SIGKILL)
    rows = grade(broken)
    assert not all(row["regraded"] for row in rows.values())
    assert read_marks(broken, "tiny") == read_marks(whole, "tiny")
    for step in ("autograded", "feedback"):
        ours, theirs = (
            {p.relative_to(c.root): p.read_bytes() for p in c.root.glob(f"{step}/*/*/*")}
            for c in (broken, whole)
        )
        assert ours == theirs


def test_a_tasks_manual_mark_is_flagged_by_a_new_submission_and_by_nothing_else(tmp_path):
    task = cell("written", "tidy", "Keep it tidy.", 1)
    task.metadata.nbgrader.update(task=True, grade=False, solution=False, locked=True)
    tiny_course(tmp_path, configured=True)
    write_master(tmp_path, [*tiny_cells(), task])
    course = Course.open(tmp_path)
    right = filled(released(course)["sums"], **RIGHT)
    submit(course, "s", {"sums (1).ipynb": right})
    grade(course)
    with open_gradebook(course) as gradebook:
        mark = gradebook.find_grade("tidy", "sums", "tiny", "s")
        mark.manual_score, mark.needs_manual_grade = 1, False
        gradebook.db.commit()
    api = NbGraderAPI(course.directory, config=course.directory.config)
    assert api.autograde("tiny", "s", force=True)["success"]
    assert grade(course)["s"]["stale"] == []
    submit(course, "s", {"sums (1).ipynb": filled(right, why="Other words.")})
    assert grade(course)["s"]["stale"] == ["tidy"]
