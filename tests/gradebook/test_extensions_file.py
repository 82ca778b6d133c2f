"""Extensions in a file that git ignores, and those that a clone has from an earlier term."""

import pytest
from courses import REPOSITORY, run, tiny_course
from exports import final_grades
from learner import git
from marked_classes import copy_of
from small_kit import marked_submission

from autograder.course import Course
from autograder.course.git_ignore import PRIVATE
from autograder.errors import UserError

RULES = "[late.tiny]\ndue = 2026-10-05T23:59:59Z\npercent_per_day = 10\n"
HEADING = "[late.tiny.extensions]\n"


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Both have 10. Ada is on time, and Bo is two days late."""
    course = tiny_course(tmp_path_factory.mktemp("class"))
    for student, day in (("ada", 1), ("bo", 7)):
        marked_submission(course, student, f"2026-10-0{day} 12:00")
    return course


@pytest.fixture
def with_files(marked, tmp_path):
    def with_files(settings, extensions="", committed=False):
        root = copy_of(marked, tmp_path).root
        (root / "course.toml").write_text(settings)
        (root / "extensions.toml").write_text(extensions)
        if committed:
            git(root, "init", "-q")
            git(root, "add", "course.toml")
            git(root, "commit", "-m", "Rules")
        return Course.open(root)

    return with_files


@pytest.mark.parametrize(
    ("settings", "extensions", "score"),
    [
        (RULES, "", 8),
        (RULES, f"{HEADING}bo = 1", 9),
        (RULES, "[late.tiny.decided]\nbo = 0", 10),
        (f"{RULES}{HEADING}bo = 1", f"{HEADING}ada = 3", 9),
        (f"{RULES}{HEADING}bo = 1", f"{HEADING}bo = 1", 9),
    ],
)
def test_both_files_count(with_files, settings, extensions, score):
    course = with_files(settings, extensions, committed=True)
    assert final_grades(course, "tiny")["bo"].score == score


@pytest.mark.parametrize(
    ("settings", "extensions", "message"),
    [
        (RULES, "bo = 1", "extensions.toml may have only tables"),
        (RULES, RULES, "extensions.toml may have only tables"),
        (RULES, "[late", "extensions.toml is not valid TOML"),
        (RULES, "[late.tny.extensions]\nbo = 1", "extensions.toml.* names no assignment"),
        (RULES, f"{HEADING}bo = 2026-01-01", "extensions.toml.*before the due date"),
        (RULES, f'{HEADING}bo = "2"', "extensions.toml.*Remove the quotes: write 2"),
        (RULES, f"{HEADING}bob = 1", r"no student has .* bob \(in extensions.toml\)"),
        ("", f"{HEADING}bo = 1", "has no rules for late work"),
        (f"{RULES}{HEADING}bo = 2", f"{HEADING}bo = 1", "bo has different lines"),
    ],
)
def test_a_bad_line_is_named(with_files, settings, extensions, message):
    with pytest.raises(UserError, match=message):
        run(with_files(settings, extensions), "export", "tiny")


@pytest.mark.parametrize("line", ["cy = 3", "cy = 2025-10-09"])
def test_a_clone_exports_despite_last_terms_extensions(with_files, line):
    """A late student waits, since the line might be theirs with a typing error."""
    said = run(with_files(f"{RULES}{HEADING}{line}", committed=True), "export", "tiny")
    assert "Wrote 1 mark" in said and "has lines for cy, who are not in this class" in said


def test_last_years_due_date_costs_nobody_their_mark(with_files):
    grade = final_grades(with_files(RULES.replace("2026", "2025")), "tiny")["ada"]
    assert grade.score is None and "from an earlier term" in grade.open_reason


@pytest.mark.parametrize(
    ("settings", "value"),
    [
        ('[limits]\nseconds = "6"', "6"),
        ("[limits]\nmemory_mb = '0.5'", "0.5"),
        (RULES.replace("= 10", '= "10"'), "10"),
        (f'{RULES}grace_minutes = " 15"', "15"),
        (f'{RULES}assume_on_time = "true"', "true"),
    ],
)
def test_a_number_in_quotes_is_explained(with_files, settings, value):
    with pytest.raises(UserError, match=f"course.toml.*Remove the quotes: write {value},"):
        final_grades(with_files(settings), "tiny")


def test_removing_the_quotes_is_advised_only_if_it_helps(with_files):
    with pytest.raises(UserError, match=r"Give a number above 0\.$"):
        with_files('[limits]\nseconds = "six"')


def test_this_repository_ignores_what_a_course_does():
    assert set(PRIVATE) <= set((REPOSITORY / ".gitignore").read_text().splitlines())
