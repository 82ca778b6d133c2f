"""A new time, a folder that is gone, and an id that looks like a pattern, by either command."""

import shutil

import pytest
from courses import grade, mark_by_hand, settings, submit, tiny_course
from exports import final_grades
from marked_classes import copy_of, run_nbgrader, work
from nbgrader.apps import AutogradeApp, GenerateFeedbackApp
from nbgrader.converters import base

from autograder.gradebook.outdated import NEW_TIME

ON_TIME, LATE = "2026-10-05 10:00:00 UTC", "2026-10-08 10:00:00 UTC"
TIMES = {"a1": ON_TIME, "a[1]": LATE, "b[2]": ON_TIME}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("routes"), configured=True)
    settings(course, '[late.tiny]\ndue=2026-10-05 23:59:59\ntimezone="UTC"\npercent_per_day=10\n')
    for student, time in TIMES.items():
        submit(course, student, work(course, why=f"I am {student}.") | {"timestamp.txt": time})
    grade(course)
    for student in TIMES:
        mark_by_hand(course, student, 2)
    grade(course)
    return course


@pytest.fixture
def course(marked, tmp_path):
    return copy_of(marked, tmp_path)


def finals(course):
    return {student: each.score for student, each in final_grades(course, "tiny").items()}


def set_time(course, student, time):
    (course.folder("submitted", "tiny", student) / "timestamp.txt").write_text(time)


@pytest.mark.parametrize("command", ["autograder", "nbgrader"])
def test_a_new_time_is_not_exported_until_it_is_recorded(course, command):
    set_time(course, "a1", LATE)
    set_time(course, "a[1]", ON_TIME)
    assert finals(course) == {"a1": None, "a[1]": None, "b[2]": 10}
    assert final_grades(course, "tiny")["a1"].outdated == NEW_TIME
    if command == "nbgrader":
        run_nbgrader(course, AutogradeApp, "tiny")
    else:
        grade(course)
    assert finals(course) == {"a1": 7, "a[1]": 10, "b[2]": 10}
    assert "3 days late" in (course.folder("feedback", "tiny", "a1") / "sums.html").read_text()


def test_a_time_that_cannot_be_read_is_not_exported(course):
    set_time(course, "a1", "soon")
    assert finals(course)["a1"] is None


def test_a_student_who_is_gone_is_missing_after_autograded_is_deleted(course):
    shutil.rmtree(course.root / "autograded")
    (course.root / "submitted/a1").rename(course.root / "submitted/ann")
    row = grade(course)["a1"]
    assert (row["state"], finals(course)["a1"]) == ("missing", None)
    assert "--renamed a1 NEW_ID" in row["problems"][0]
    assert grade(course, "--renamed", "a1", "ann")["ann"]["final"] == 10


@pytest.mark.parametrize("only", [None, "a[1]"])
def test_a_feedback_folder_gets_only_its_students_page(course, monkeypatch, only):
    copied = []
    monkeypatch.setattr(base.shutil, "copy", lambda *paths: copied.append(paths))
    shutil.rmtree(course.root / "feedback")
    run_nbgrader(course, GenerateFeedbackApp, "tiny", *(["--student", only] if only else []))
    assert not copied
    assert course.students("feedback", "tiny") == ([only] if only else list(TIMES))
    for student in course.students("feedback", "tiny"):
        folder = course.folder("feedback", "tiny", student)
        assert {path.name for path in folder.iterdir()} == {"sums.html", "timestamp.txt", ".digest"}
        assert f"I am {student}." in (folder / "sums.html").read_text()
