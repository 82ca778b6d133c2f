"""nbgrader's settings have the same effect in its commands and in ours."""

import csv
import os
import stat
from datetime import datetime

import pytest
from courses import (
    RIGHT,
    filled,
    grade,
    grade_in_a_new_process,
    mark_by_hand,
    nbgrader,
    run,
    submit,
    tiny_course,
)
from marked_classes import run_nbgrader, work
from nbgrader.apps import AutogradeApp, ExportApp

from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.database import open_gradebook
from autograder.submissions.submission_files import submitted_work


def configured(root, *lines):
    tiny_course(root, configured=True)
    with (root / "nbgrader_config.py").open("a") as config:
        config.writelines(f"{line}\n" for line in lines)
    return Course.open(root)


def scores(path):
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    return {row["student_id"]: row["score"] for row in rows}


@pytest.fixture(scope="module")
def autograded(tmp_path_factory):
    """By `nbgrader autograde`, with settings from a file and from the command line."""
    course = configured(
        tmp_path_factory.mktemp("autograded"),
        "c.LateSubmissionPlugin.penalty_method = 'zero'",
        "c.ExecutePreprocessor.timeout = 60",
    )
    for student, day in {"early": 1, "late": 3, "staff": 1}.items():
        submit(course, student, work(course) | {"timestamp.txt": f"2027-01-0{day} 10:00:00 UTC"})
    with open_gradebook(course) as gradebook:
        gradebook.add_assignment("tiny", duedate=datetime(2027, 1, 2))
    nbgrader(course, "autograde", "tiny", "--CourseDirectory.student_id_exclude=staff")
    for student in ("early", "late"):
        mark_by_hand(course, student, 1.5)
    return course


def test_nbgrader_autograde_shows_the_marking_guides(autograded):
    assert "A model answer." in (autograded.root / "autograded/early/tiny/sums.ipynb").read_text()


def test_both_exports_agree_on_a_time_limit_and_a_late_plugin(autograded):
    run_nbgrader(autograded, ExportApp)
    run(autograded, "export", "tiny")
    for name in ("grades.csv", "reports/tiny-marks.csv"):
        assert scores(autograded.root / name) == {"early": "9.5", "late": "0.0", "staff": ""}


def test_our_command_regrades_only_whom_the_command_line_left_out(autograded):
    rows = grade(autograded, "--dry-run")
    assert [student for student, row in rows.items() if row["regraded"]] == ["staff"]


def test_asking_for_an_excluded_student_names_the_setting(tmp_path):
    course = configured(tmp_path, "c.CourseDirectory.student_id_exclude = 'staff'")
    submit(course, "staff", work(course))
    with pytest.raises(UserError, match="`student_id_exclude` leaves out staff"):
        grade(course, "--student", "staff")


def test_a_time_limit_on_the_command_line_is_used_and_its_marks_stay_valid(tmp_path):
    course = configured(tmp_path, "c.ExecutePreprocessor.timeout = 1")
    slow = f"import time; time.sleep(1.5)\n{RIGHT['double']}"
    submit(course, "ada", {"sums.ipynb": filled(work(course)["sums.ipynb"], double=slow)})
    run_nbgrader(course, AutogradeApp, "tiny", "--ExecutePreprocessor.timeout=60")
    row = grade(course)["ada"]
    assert (row["regraded"], row["automatic"]) == (False, 8)


def test_guides_appear_once_the_configuration_keeps_them_private(tmp_path):
    course = tiny_course(tmp_path)
    submit(course, "ada", work(course))
    notebook = tmp_path / "autograded/ada/tiny/sums.ipynb"
    grade(course)
    assert "A model answer." not in notebook.read_text()
    grade(configured(tmp_path))
    assert "A model answer." in notebook.read_text()


def test_a_home_configuration_names_the_course_whose_own_file_is_read_too(tmp_path, monkeypatch):
    course = configured(
        tmp_path / "course",
        "c.CourseDirectory.student_id_exclude = 'staff'",
        "c.CourseDirectory.db_url = 'sqlite:///marks.db'",
    )
    for student in ("ada", "staff"):
        submit(course, student, work(course))
    home = tmp_path / "home"
    (home / ".jupyter").mkdir(parents=True)
    line = f"c.CourseDirectory.root = {str(course.root)!r}"
    (home / ".jupyter/nbgrader_config.py").write_text(line)
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(home / ".jupyter"))
    rows = grade_in_a_new_process(home)
    assert [row["student"] for row in rows] == ["ada"]
    assert list(tmp_path.rglob("*.db")) == [course.root / "marks.db"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("nbgrader_config.json", '{"CourseDirectory": {"source_directory": "masters"}}'),
        ("nbgrader_config.py", "c.NbGrader.source_directory = 'masters'"),
    ],
)
def test_nbgraders_other_spellings_are_read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert Course.open(tmp_path).folder("source", "tiny") == tmp_path / "masters/tiny"


@pytest.mark.parametrize("line", ["c.X.y = (", "1 / 0", "c.CourseDirectory.groupshared = 'maybe'"])
def test_a_broken_configuration_is_named(tmp_path, line):
    (tmp_path / "nbgrader_config.py").write_text(line)
    with pytest.raises(UserError, match="nbgrader_config.py failed"):
        Course.open(tmp_path)


@pytest.fixture
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.mark.parametrize("way", ["autograder", "nbgrader", "turned on later"])
def test_with_groupshared_a_second_marker_can_write_everything(tmp_path, usual_umask, way):
    course = configured(tmp_path)
    submit(course, "ada", work(course))
    if way == "turned on later":
        grade(course)
    with (tmp_path / "nbgrader_config.py").open("a") as config:
        config.write("c.CourseDirectory.groupshared = True\n")
    if way == "nbgrader":
        run_nbgrader(course, AutogradeApp, "tiny")
    else:
        grade(course)
        run(course, "report", "tiny")
    names = ("autograded", "feedback", "reports", "gradebook.db", ".autograder.lock")
    written = [p for p in tmp_path.rglob("*") if p.relative_to(tmp_path).parts[0] in names]
    assert len(written) > 6
    assert [path for path in written if not path.stat().st_mode & stat.S_IWGRP] == []


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("", ["big.csv", "data/small.txt", "sums.ipynb"]),
        ("max_file_size = 1", ["data/small.txt", "sums.ipynb"]),
        ("include = ['*.csv']", ["big.csv", "sums.ipynb"]),
        ("ignore = ['data', '*.pyc']", ["big.csv", "sums.ipynb"]),
    ],
)
def test_the_courses_rules_on_files_are_kept(tmp_path, line, kept):
    course = configured(tmp_path, line and f"c.CourseDirectory.{line}")
    submit(course, "ada", work(course) | {"big.csv": "1" * 1001, "data/small.txt": "1"})
    assert sorted(submitted_work(course, "tiny", "ada").files) == kept


def test_a_file_that_is_left_out_is_named(tmp_path):
    course = configured(tmp_path, "c.CourseDirectory.max_file_size = 1")
    submit(course, "ada", work(course) | {"big.csv": "1" * 1001})
    submit(course, "bob", {"big.pdf": "1" * 1001})
    rows = grade(course)
    assert rows["ada"]["automatic"] == 8 and "`big.csv` was left out" in rows["ada"]["repairs"][0]
    assert rows["bob"]["state"] == "needs a person"
    assert "max_file_size" in rows["bob"]["problems"][0]
