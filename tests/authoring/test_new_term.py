"""`autograder new-term`: the old term stays whole, and none of it reaches the new one."""

import errno
import os
import re
import shutil
from pathlib import Path

import pytest
from courses import every_file, run
from exports import final_grades
from learner import git
from small_kit import course_and_kit, interrupt_at, marked_submission, write

from autograder.authoring.term import carry_out, gradebook
from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.database import read_marks

RULES = """\
# The hidden cases are drawn from this. Keep it from students.
seed = "old"

[late.tiny]  # as in the syllabus
due = 2020-10-05T23:59:59Z
percent_per_day = 10

[late.tiny.extensions]
ada = 1  # was ill
"""
OUTSIDE = """
c.CourseDirectory.submitted_directory = "{folder}/work"
c.CourseDirectory.feedback_directory = "pages/out"
c.CourseDirectory.db_url = "sqlite:///{folder}/marks.db"
"""
LAYOUTS = {
    "usual": "",
    "outside": OUTSIDE,
    "by student": "c.CourseDirectory.directory_structure = "
    "'{{student_id}}/{{nbgrader_step}}/{{assignment_id}}'",
}


def marked_term(folder, monkeypatch, config="", rules=RULES):
    """Ada has 10, and is one day late after her extension."""
    root = course_and_kit(folder, monkeypatch)[0].root
    write(root, "course.toml", rules)
    with (root / "nbgrader_config.py").open("a") as file:
        file.write(config.format(folder=folder))
    course = Course.open(root)
    marked_submission(course, "ada", "2020-10-07 12:00")
    write(course.folder("feedback", "tiny", "ada"), "sums.html", "ada")
    for name in ("reports/tiny.html", "filled.csv", "download.zip", "earlier-hand-ins/tiny/ada/a"):
        write(root, name, "ada")
    return course


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        return marked_term(tmp_path_factory.mktemp("term"), monkeypatch)


@pytest.fixture
def course(marked, tmp_path):
    return Course.open(shutil.copytree(marked.root, tmp_path / "course"))


def assert_archived(course):
    old, new = Course.open(course.root / "archive/old"), Course.open(course.root)
    assert old.settings.seed == "old" != new.settings.seed
    assert final_grades(old, "tiny")["ada"].score == 9
    assert (old.folder("feedback", "tiny", "ada") / "sums.html").exists()
    assert new.students("submitted", "tiny") == [] and read_marks(new, "tiny") == {}
    left = [p for p, data in every_file(new).items() if re.search(rb"\bada\b", data)]
    assert [path for path in left if "archive" not in path.parts and path.suffix != ".gz"] == []


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_archive_gives_the_same_mark_and_the_new_term_is_empty(tmp_path, monkeypatch, layout):
    course = marked_term(tmp_path, monkeypatch, LAYOUTS[layout], f'readable = ["data"]\n{RULES}')
    run(course, "new-term", "--name", "old")
    assert_archived(course)


def test_the_archive_keeps_the_masters_as_they_were(course):
    before = (course.root / "source/tiny/sums.ipynb").read_bytes()
    run(course, "new-term", "--name", "old")
    write(course.root, "source/tiny/sums.ipynb", "changed")
    assert (course.root / "archive/old/source/tiny/sums.ipynb").read_bytes() == before


def test_a_seed_in_its_own_file_is_archived(course):
    write(course.root, "course.toml", "")
    seed = Course.open(course.root).settings.seed
    run(course, "new-term", "--name", "old")
    assert Course.open(course.root / "archive/old").settings.seed == seed
    assert Course.open(course.root).settings.seed != seed


def test_the_rules_stay_without_the_old_date(course):
    assert "[late.tiny] needs a new `due`" in run(course, "new-term")
    text = (course.root / "course.toml").read_text()
    assert "as in the syllabus" in text and "ill" not in text and "hidden cases" not in text
    with pytest.raises(UserError, match="add the due date"):
        final_grades(Course.open(course.root), "tiny")


def test_a_date_that_is_still_to_come_stays(course):
    write(course.root, "course.toml", RULES.replace("2020", "2999"))
    run(course, "new-term")
    assert Course.open(course.root).settings.late["tiny"]["due"].year == 2999


@pytest.mark.parametrize("command", ["new-term", "upgrade"])
def test_an_archive_stays_as_it_is(course, command):
    run(course, "new-term", "--name", "old")
    with pytest.raises(UserError, match="is an archived term"):
        run(Course.open(course.root / "archive/old"), command)


def test_a_dry_run_writes_nothing(course):
    before = every_file(course)
    assert "filled.csv" in run(course, "new-term", "--dry-run") and every_file(course) == before


@pytest.mark.parametrize("options", [[], ["--name", "old"]])
def test_a_second_run_changes_nothing(course, options):
    run(course, "new-term", *options)
    write(course.root, "extensions.toml", "[late.tiny.extensions]\nbo = 1")
    before = every_file(course)
    assert "new already" in run(course, "new-term", *options) and every_file(course) == before


@pytest.mark.parametrize(("name", "message"), [("old", "holds an earlier"), ("../x", "cannot be")])
def test_a_name_that_is_taken_or_is_a_path_is_refused(course, name, message):
    write(course.root, "archive/old/README.txt", "")
    with pytest.raises(UserError, match=message):
        run(course, "new-term", "--name", name)


@pytest.mark.parametrize(("name", "call"), [("_copy", 3), ("_move", 3), ("write_file", 7)])
def test_an_interrupted_run_is_finished_by_the_next(course, monkeypatch, name, call):
    interrupt_at(monkeypatch, carry_out, name, call)
    with pytest.raises(InterruptedError):
        run(course, "new-term", "--name", "old")
    with pytest.raises(UserError, match="`autograder new-term` has not finished"):
        Course.open(course.root)
    run(course, "new-term")
    assert_archived(course)


def test_an_interrupted_move_to_another_disk_is_finished(course, monkeypatch):
    def rename(source, target):
        if ("archive" in source.parts) != ("archive" in target.parts):
            raise OSError(errno.EXDEV, "another disk")
        os.rename(source, target)

    monkeypatch.setattr(Path, "rename", rename)
    interrupt_at(monkeypatch, carry_out, "_move", 4)
    with pytest.raises(InterruptedError):
        run(course, "new-term", "--name", "old")
    run(course, "new-term")
    assert_archived(course)


def test_the_rows_of_a_database_server_move_to_a_file(course, monkeypatch):
    monkeypatch.setattr(gradebook, "is_on_server", lambda course: True)
    run(course, "new-term", "--name", "old")
    assert (course.root / "gradebook.db").exists()
    (course.root / "gradebook.db").rename(course.root / "archive/emptied.db")
    with (course.root / "nbgrader_config.py").open("a") as file:
        file.write("c.CourseDirectory.db_url = 'sqlite:///archive/emptied.db'")
    assert_archived(course)


def test_a_database_that_another_course_uses_is_refused(tmp_path, monkeypatch):
    course = marked_term(tmp_path, monkeypatch, OUTSIDE)
    with gradebook.open_gradebook(course) as shared:
        shared.check_course("physics")
        shared.add_assignment("waves", course_id="physics")
    with pytest.raises(UserError, match="also holds the course physics"):
        run(course, "new-term")


def test_the_exchange_no_longer_offers_the_old_submissions(course, tmp_path):
    write(tmp_path, "exchange/backprop-course/inbound/ada+tiny+2020/sums.ipynb", "{}")
    with (course.root / "nbgrader_config.py").open("a") as file:
        file.write(f"c.Exchange.root = '{tmp_path}/exchange'")
    run(course, "new-term", "--name", "old")
    assert [path.name for path in tmp_path.glob("exchange/*/*")] == ["inbound-old"]


def tracked(root):
    git(root, "init", "-q")
    git(root, "add", ".")
    return git(root, "ls-files").split()


def test_git_tracks_no_student_and_no_seed_in_a_new_course(course):
    for name in ("extensions.toml", "grades.xls", "unzipped/ada/sums.ipynb", "archive/old/a"):
        write(course.root, name, "ada")
    assert tracked(course.root) == [
        *(".gitignore", "course.toml", "data/table.csv", "nbgrader_config.py"),
        *("original-kit.tar.gz", "source/tiny/sums.ipynb", "suites/__init__.py"),
    ]


def test_a_new_course_has_no_seed_in_its_settings(tmp_path, monkeypatch):
    course, _ = course_and_kit(tmp_path, monkeypatch)
    assert course.settings.seed == (course.root / ".autograder-seed").read_text().strip()
    assert course.settings.seed not in (course.root / "course.toml").read_text()


def test_an_older_course_learns_what_to_ignore(course):
    write(course.root, ".gitignore", "/submitted/")
    run(course, "new-term")
    write(course.root, "extensions.toml", "")
    private = ("archive", "extensions", ".autograder-")
    assert [name for name in tracked(course.root) if name.startswith(private)] == []
