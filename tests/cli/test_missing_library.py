"""After a `git pull`, the new code may need a library that the environment lacks."""

import subprocess
import sys

import pytest
from learner import primers_course, snapshot


def update_without(module, course):
    program = f"import sys; sys.modules[{module!r}] = None; from autograder.cli import main; main()"
    command = [sys.executable, "-c", program, "study", "--update"]
    return subprocess.run(command, cwd=course, capture_output=True, text=True)


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course.toml").write_text("seed = 'sample'")
    return primers_course(tmp_path)


def test_a_missing_dependency_is_named_with_the_next_step(course):
    before = snapshot(course)
    done = update_without("msgspec", course)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "`msgspec` is not installed" in done.stderr
    assert "`make` command again" in done.stderr and "pip install -e ." in done.stderr
    assert snapshot(course) == before


def test_a_missing_module_of_our_own_is_not_called_a_library(course):
    done = update_without("autograder.selfstudy.git_pull", course)
    assert "ModuleNotFoundError" in done.stderr and "pip install" not in done.stderr
