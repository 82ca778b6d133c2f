"""`autograder new` makes an assignment that works as it is, and overwrites nothing."""

import subprocess

import pytest
from courses import every_file, grade, run, submit, tiny_course

from autograder.assignment.load import load_assignment
from autograder.authoring.sample_class import sample_submission
from autograder.course import Course
from autograder.errors import UserError

NAME = "2-météo"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("new"))
    run(course, "new", f"{NAME}/")
    return course


def test_it_passes_its_audit(course):
    assert run(course, "audit", NAME).count("✓") == 3


def test_it_builds_and_grades(course):
    run(course, "build", NAME)
    assignment = load_assignment(course, NAME)
    wrong = {"mean_error": "def mean_error(f, a):\n    return np.sum(np.abs(f - a))"}
    submit(course, "right", sample_submission(assignment, {}), NAME)
    submit(course, "wrong", sample_submission(assignment, wrong | {"spread": None}), NAME)
    rows = grade(course, assignment=NAME)
    assert (rows["right"]["automatic"], rows["right"]["to_mark"]) == (8, 2)
    assert rows["wrong"]["automatic"] == 4.4


@pytest.mark.parametrize(
    ("name", "says"),
    [
        (NAME, "already exists"),
        ("2_Météo", "already exists"),
        ("tiny", "already exists"),
        ("Week 3: Trees", "`autograder new week-3-trees`"),
        ("../outside", "`autograder new outside`"),
        ('a"b+c.ipynb', "`autograder new a-b-c-ipynb`"),
        ("", "`autograder new week-1`"),
        ("NUL", "`autograder new week-1`"),
        ("x" * 300, "up to 60"),
    ],
    ids=lambda text: text[:20],
)
def test_an_unusable_name_changes_nothing(course, name, says):
    before = every_file(course)
    with pytest.raises(UserError, match=says):
        run(course, "new", name)
    assert every_file(course) == before


def test_it_leaves_a_folder_of_other_things_alone(tmp_path):
    (tmp_path / "letter.txt").touch()
    with pytest.raises(UserError, match=r"not a course folder.*mkdir source"):
        run(Course.open(tmp_path), "new", "week-1")
    assert [path.name for path in tmp_path.iterdir()] == ["letter.txt"]


def test_it_starts_a_course_in_an_empty_folder(tmp_path):
    (tmp_path / ".DS_Store").touch()
    run(Course.open(tmp_path), "new", "week-1")
    assert Course.open(tmp_path).assignments() == ["week-1"]


@pytest.mark.parametrize("own_rules", ["", "*.bak\n"])
def test_a_course_that_it_starts_keeps_students_out_of_git(tmp_path, own_rules):
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    if own_rules:
        (tmp_path / ".gitignore").write_text(own_rules)
    run(Course.open(tmp_path), "new", "week-1")
    private = ["submitted/ann/a.ipynb", "gradebook.db", "extensions.toml", ".autograder-seed"]
    asked = ["git", "check-ignore", *private, "source/week-1/week-1.ipynb", "suites/week_1/a.py"]
    assert subprocess.check_output(asked, cwd=tmp_path, text=True).split() == private
    assert own_rules in (tmp_path / ".gitignore").read_text()
