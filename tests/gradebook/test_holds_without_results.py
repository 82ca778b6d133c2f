"""A mark that is held for a changed answer stays held when the stored result is lost."""

import shutil

import pytest
from courses import grade, mark_by_hand, submit, tiny_course
from exports import final_grades
from marked_classes import copy_of, work


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("held"))
    submit(course, "ada", work(course, why="At first."))
    grade(course)
    mark_by_hand(course, "ada", 1)
    submit(course, "ada", work(course, why="Other words."))
    grade(course)
    return course


@pytest.fixture(params=["folder", "result"])
def course(held, tmp_path, request):
    course = copy_of(held, tmp_path)
    if request.param == "folder":
        shutil.rmtree(course.root / "autograded")
    else:
        (course.folder("autograded", "tiny", "ada") / ".result.json").unlink()
    return course


def test_the_mark_is_not_exported_before_the_next_run(course):
    assert final_grades(course, "tiny")["ada"].score is None


def test_the_mark_is_held_until_a_person_confirms_it(course):
    assert grade(course)["ada"]["final"] is None
    mark_by_hand(course, "ada", 1)
    assert final_grades(course, "tiny")["ada"].score == 9


def test_no_mark_is_exported_for_files_that_may_have_been_replaced(held, tmp_path):
    course = copy_of(held, tmp_path)
    mark_by_hand(course, "ada", 1)
    shutil.rmtree(course.root / "autograded")
    submit(course, "ada", work(course, square="def square(x): return 0"))
    final = final_grades(course, "tiny")["ada"]
    assert final.score is None and "autograder grade tiny" in final.open_reason
