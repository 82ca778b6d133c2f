"""A gradebook that is restored from a backup, and an assignment whose folders are renamed."""

import shutil

import pytest
from courses import every_file, grade, mark_by_hand, run, submit, tiny_course
from exports import final_grades
from marked_classes import copy_of, run_nbgrader, work
from nbgrader.apps import AutogradeApp

from autograder.errors import UserError
from autograder.gradebook.database import read_marks
from autograder.gradebook.outdated import OTHER_MARKS


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Ada had 5 + 1 at the time of the backup. She has handed in again, and has 8 + 1.5."""
    course = tiny_course(tmp_path_factory.mktemp("marked"), configured=True)
    submit(course, "ada", work(course, double="", why="At first."))
    grade(course)
    mark_by_hand(course, "ada", 1)
    shutil.copy(course.root / "gradebook.db", course.root / "backup.db")
    submit(course, "ada", work(course))
    grade(course)
    mark_by_hand(course, "ada", 1.5, comment="Well put.")
    return course


@pytest.fixture
def course(marked, tmp_path):
    return copy_of(marked, tmp_path)


@pytest.mark.parametrize("command", ["autograder", "nbgrader"])
def test_a_restored_gradebook_is_outdated_until_the_next_run(course, command):
    shutil.copy(course.root / "backup.db", course.root / "gradebook.db")
    before = final_grades(course, "tiny")["ada"]
    assert (before.score, before.outdated) == (None, OTHER_MARKS)

    if command == "nbgrader":
        run_nbgrader(course, AutogradeApp, "tiny")
    else:
        grade(course)

    assert "after you marked why" in final_grades(course, "tiny")["ada"].open_reason
    mark_by_hand(course, "ada", 2)
    assert final_grades(course, "tiny")["ada"].score == 10


def rename(course, *folders):
    for folder in ("source", "submitted/ada", *folders):
        (course.root / folder / "tiny").rename(course.root / folder / "hw1")


@pytest.mark.parametrize("also", [(), ("autograded/ada", "feedback/ada")])
def test_marks_follow_a_renamed_assignment(course, also):
    rename(course, *also)
    before = every_file(course)
    assert "tiny is now hw1" in run(course, "grade", "hw1", "--dry-run")
    assert every_file(course) == before
    assert grade(course, assignment="hw1")["ada"]["final"] == 9.5
    assert read_marks(course, "hw1")["ada"].comments == {("sums", "why"): "Well put."}


def test_grading_stops_if_the_files_do_not_prove_the_rename(course):
    submit(course, "ada", work(course, why="Other words."))
    rename(course)
    with pytest.raises(UserError, match="If you renamed it"):
        grade(course, assignment="hw1")


def test_a_copy_of_an_assignment_takes_no_marks(course):
    for folder in ("source", "submitted/ada"):
        shutil.copytree(course.root / folder / "tiny", course.root / folder / "hw1")
    assert grade(course, assignment="hw1")["ada"]["final"] is None
    assert final_grades(course, "tiny")["ada"].score == 9.5
