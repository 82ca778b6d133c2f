"""`nbgrader autograde` zeroes a notebook that has no file of its name. That must leave no trace."""

import pytest
from courses import grade, mark_by_hand, submit, tiny_course
from exports import final_grades
from marked_classes import copy_of, run_nbgrader, work
from nbgrader.apps import AutogradeApp

from autograder.grading import grade_class

FINALS = {"ann": None, "bob": None, "cy": None, "di": 9}


@pytest.fixture(scope="module")
def resubmitted(tmp_path_factory):
    """Everyone but Di handed in again after being marked. Cy's file has another name."""
    course = tiny_course(tmp_path_factory.mktemp("resubmitted"), configured=True)
    submit(course, "ann", work(course, why="No idea."))
    submit(course, "bob", {"sums.ipynb": '{"cells"'})
    submit(course, "cy", {"mine.ipynb": work(course, why="No idea.")["sums.ipynb"]})
    submit(course, "di", work(course))
    grade(course)
    for student, score in {"ann": 0, "bob": 0, "cy": 0, "di": 1}.items():
        mark_by_hand(course, student, score)
    for name in ("test_double", "test_square"):
        mark_by_hand(course, "bob", 0, name)
    submit(course, "ann", work(course))
    submit(course, "bob", work(course))
    submit(course, "cy", {"mine.ipynb": work(course)["sums.ipynb"]})
    grade(course)
    return course


def finals(course):
    return {student: each.score for student, each in final_grades(course, "tiny").items()}


def test_holds_outlast_a_renamed_master(resubmitted, tmp_path):
    course = copy_of(resubmitted, tmp_path)
    (course.root / "source/tiny/sums.ipynb").rename(course.root / "source/tiny/adding.ipynb")
    run_nbgrader(course, AutogradeApp, "tiny")
    assert finals(course) == FINALS


def test_a_hold_outlasts_a_forced_run_on_a_renamed_submission(resubmitted, tmp_path):
    course = copy_of(resubmitted, tmp_path)
    run_nbgrader(course, AutogradeApp, "tiny", "--force", "--student", "cy")
    assert finals(course) == FINALS


@pytest.mark.parametrize("ending", [SystemExit, KeyboardInterrupt])
def test_a_hold_outlasts_a_run_that_is_killed(resubmitted, tmp_path, monkeypatch, ending):
    def killed(*arguments):
        raise ending

    course = copy_of(resubmitted, tmp_path)
    monkeypatch.setattr(grade_class, "grade_submission", killed)
    with pytest.raises((SystemExit, KeyboardInterrupt)):
        run_nbgrader(course, AutogradeApp, "tiny", "--force", "--student", "cy")
    assert {student: row["final"] for student, row in grade(course).items()} == FINALS
