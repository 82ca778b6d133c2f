"""`autograder study --update` away from a plain clone: archives, own branches and own commits."""

import os
import re
import shutil
import subprocess
import sysconfig

import pytest
from learner import (
    ANSWER,
    MASTER,
    MINE,
    ROOT,
    autograder,
    git,
    publish,
    snapshot,
    sources,
    type_in,
)
from warm_commands import run_module

from autograder.errors import UserError

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed.")
RENAMED = "notebooks/primers/2_descent.ipynb"


@pytest.fixture(scope="module")
def published(built_primers, tmp_path_factory):
    """A course whose last commit changes a lesson. The tag `renamed` then renames that lesson."""
    course = shutil.copytree(built_primers, tmp_path_factory.mktemp("published") / "course")
    shutil.copy(ROOT / ".gitattributes", course)
    git(course, "init", "--initial-branch=main")
    publish(course)
    type_in(course / MASTER, recap="A new recap.")
    publish(course)
    (course / MASTER).rename(course / "source/primers/2_descent.ipynb")
    publish(course)
    git(course, "tag", "renamed")
    git(course, "reset", "--hard", "HEAD~")
    return course


@pytest.fixture
def origin(published, tmp_path):
    git(tmp_path, "clone", "--bare", str(published), "origin")
    return tmp_path / "origin"


@pytest.fixture
def clone(origin, tmp_path):
    """One commit behind the course, with an answer in it."""
    git(tmp_path, "clone", str(origin), "clone")
    git(tmp_path / "clone", "reset", "--hard", "HEAD~")
    type_in(tmp_path / "clone" / MINE, slope_between=ANSWER)
    return tmp_path / "clone"


@pytest.fixture
def quick_restart(monkeypatch):
    """After a fetch, the command starts itself again. Here that process needs no imports."""
    monkeypatch.setattr(subprocess, "call", lambda args: run_module(*args[2:], cwd=".").returncode)


def is_updated(path):
    return (sources(path)["recap"], sources(path)["slope_between"]) == ("A new recap.", ANSWER)


@pytest.mark.parametrize(
    "commands",
    [
        ["switch -c mine"],
        ["switch --detach"],
        ["commit -am Mine"],
        ["switch -c mine", "commit -am Mine", "push -u origin mine"],
        ["remote rename origin upstream", "remote add origin .", "switch -c mine"],
    ],
    ids=["own branch", "no branch", "own commit", "own branch, pushed", "fork"],
)
@pytest.mark.usefixtures("quick_restart")
def test_an_update_fetches_whatever_the_learner_has_done_with_git(clone, commands):
    for command in commands:
        git(clone, *command.split())
    before = git(clone, "rev-parse", "HEAD").strip()

    assert "Fetched the newest course" in autograder(clone, "study", "--update")

    assert is_updated(clone / MINE)
    assert before in git(clone, "rev-list", "HEAD")
    assert git(clone, "status", "--short") == f" M {MINE}\n"
    assert len(git(clone, "worktree", "list").splitlines()) == 1


def test_committed_work_follows_a_renamed_notebook(clone, origin):
    git(clone, "commit", "-am", "Mine")
    git(origin, "update-ref", "refs/heads/main", "renamed")
    autograder(clone, "study", "--update")
    assert is_updated(clone / RENAMED) and not (clone / MINE).exists()


def test_a_notebook_that_the_learners_own_merge_renamed_is_not_called_damaged(clone, origin):
    git(clone, "commit", "-am", "Mine")
    git(origin, "update-ref", "refs/heads/main", "renamed")
    with pytest.raises(subprocess.CalledProcessError):
        git(clone, "pull", "--no-rebase")
    git(clone, "commit", "-am", "Merge")
    assert sources(clone / RENAMED)["slope_between"] == ANSWER

    said = autograder(clone, "study", "--update")

    assert "damaged" not in said and "up to date" in said
    assert is_updated(clone / RENAMED)


def test_a_conflict_outside_the_notebooks_is_named_and_changes_nothing(clone):
    type_in(clone / MASTER, recap="My own recap.")
    git(clone, "commit", "-m", "Mine", MASTER)
    head, master = git(clone, "rev-parse", "HEAD"), snapshot(clone / "source")
    with pytest.raises(UserError, match=f"not fetched.*{MASTER}.*git merge"):
        autograder(clone, "study", "--update")
    assert (git(clone, "rev-parse", "HEAD"), snapshot(clone / "source")) == (head, master)
    assert sources(clone / MINE)["slope_between"] == ANSWER


def test_an_archive_is_told_steps_that_work(clone, published, tmp_path):
    shutil.rmtree(clone / ".git")
    said = autograder(clone, "study", "--update")
    assert "Nothing was fetched" in said and "up to date" not in said

    new = shutil.copytree(published, tmp_path / "new", ignore=shutil.ignore_patterns(".git"))
    shutil.copytree(clone / "notebooks", new / "notebooks", dirs_exist_ok=True)
    autograder(new, "study", "--update")
    assert is_updated(new / MINE)


@pytest.mark.parametrize("activated", [True, False])
def test_a_message_names_a_command_that_can_be_run(clone, monkeypatch, activated):
    shutil.rmtree(clone / ".git")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") if activated else os.defpath)
    command = re.search(r"`\"?(.+?)\"? study`", autograder(clone, "study", "--update"))[1]
    assert shutil.which(command)
    assert (command == "autograder") == activated


@pytest.mark.parametrize("target", ["study", "update"])
@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed.")
def test_make_shows_the_command_the_learners_own_path(tmp_path, target):
    program = tmp_path / ".venv/bin/autograder"
    program.parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\necho "$PATH"')
    program.chmod(0o755)
    command = ["make", "-s", "--no-print-directory", "-f", ROOT / "Makefile", "-o", ".venv/.ready"]
    path = subprocess.check_output([*command, target], cwd=tmp_path, text=True)
    assert path.strip() == os.environ["PATH"]
