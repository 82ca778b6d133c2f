"""What `new-term` and `upgrade` keep from git and the exchange, and save from `release/`."""

import pytest
from courses import run
from learner import git
from nbgrader.exchange import ExchangeFactory, default
from small_kit import TINY, change, course_and_kit, write

from autograder.authoring import release_trial
from autograder.authoring.term.comments import without_private_comments
from autograder.course import Course


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(release_trial, "try_releases", lambda course, plans: [])
    course, kit = course_and_kit(tmp_path, monkeypatch)
    change(kit, TINY, "never negative", "never below zero")
    return course


def test_the_archive_has_no_way_to_the_exchange(course, tmp_path):
    with (course.root / "nbgrader_config.py").open("a") as file:
        file.write(f"c.Exchange.root = c.ExchangeCollect.root = '{tmp_path}/exchange'\n")
        file.write("c.ExchangeFactory.collect = 'plugin.Collect'\n")
    run(course, "new-term", "--name", "old")
    archive = Course.open(course.root / "archive/old")
    factory = ExchangeFactory(config=archive.directory.config)
    assert factory.collect is default.ExchangeCollect
    for kind in (factory.collect, factory.release_assignment, factory.release_feedback):
        assert kind(config=archive.directory.config).root.startswith(f"{archive.root}/")


def test_what_was_added_or_edited_in_the_release_is_listed_and_saved(course):
    run(course, "build")
    write(course.root, "release/tiny/README.txt", "MINE")
    change(course.root, "release/tiny/sums.ipynb", "never negative", "MINE")
    said = run(course, "upgrade")
    for name in ("release/tiny/README.txt", "release/tiny/sums.ipynb"):
        [saved] = course.root.glob(f"upgrades/*/before/{name}")
        assert name in said and "MINE" in saved.read_text()


def test_a_release_without_edits_is_not_listed(course):
    run(course, "build")
    assert "release/tiny/sums.ipynb" not in run(course, "upgrade")


@pytest.mark.parametrize("command", ["upgrade", "new-term"])
def test_an_older_course_gives_git_only_its_parts_and_what_it_tracks(course, command):
    write(course.root, ".gitignore", "/data/\n!/mine.md\n")
    write(course.root, "slides [1]/one.md", "")
    git(course.root, "init", "-q")
    git(course.root, "add", "slides*")
    private = ["submissions/ada/a.ipynb", "course.toml.bak", "ada.html", "subs.tar.gz"]
    for name in (*private, "slides [1]/two.md", "mine.md"):
        write(course.root, name, "")
    assert "Ignored: ada.html, course.toml.bak, submissions, subs.tar.gz." in run(course, command)
    git(course.root, "add", "-A")
    tracked = set(git(course.root, "ls-files").splitlines())
    assert not tracked & {*private, "data/table.csv"}
    assert tracked >= {"slides [1]/two.md", "mine.md", "course.toml", TINY}


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("# in hospital\n[late.a.extensions]\n", "[late.a.extensions]\n"),
        ("a = 1\n# [late.a.extensions]\n# bo = 2\n", "a = 1\n"),
        ("# Ask ADA.\n# She was ill.\n\n# adapt\n", "\n# adapt\n"),
        ('a = "# ada"  # for ada\n', 'a = "# ada"\n'),
        ('# seed = "old"\n', ""),
    ],
)
def test_comments_about_students_go(text, left):
    assert without_private_comments(text, ["ada"]) == left


def test_a_comment_that_names_a_student_moves_to_the_archive(course):
    write(course.root, "submitted/ada/tiny/sums.ipynb", "{}")
    write(course.root, "course.toml", "# ada was ill\n\n# other\n")
    run(course, "new-term", "--name", "old")
    assert (course.root / "course.toml").read_text().strip() == "# other"
    assert "ada was ill" in (course.root / "archive/old/course.toml").read_text()
