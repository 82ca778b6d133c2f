"""A course always has a secret seed."""

import shutil

import pytest
from courses import (
    REPOSITORY,
    every_file,
    grade,
    grade_in_a_new_process,
    kit_course,
    submit,
)

from autograder.assignment.load import load_assignment
from autograder.authoring.sample_class import sample_submission
from autograder.course import Course, Settings
from autograder.course.seed import KIT_SEED, SEED_FILE


@pytest.mark.parametrize("text", [None, "", 'seed = ""', 'seed = "SECRET"'])
def test_a_course_with_no_seed_gets_its_own(tmp_path, text):
    seeds = []
    for root in (tmp_path / "one", tmp_path / "two"):
        root.mkdir()
        if text is not None:
            (root / "course.toml").write_text(text)
        seeds.append(Settings.read(root).seed)
    assert len({*seeds, KIT_SEED}) == 3 and len(seeds[0]) == 32
    second_marker = shutil.copytree(tmp_path / "one", tmp_path / "copy")
    assert Course.open(second_marker).settings.seed == seeds[0]


def test_the_seed_is_stored_by_the_first_real_run_and_not_by_a_dry_one(tmp_path):
    kit_course(tmp_path)
    (tmp_path / "course.toml").unlink()
    course = Course.open(tmp_path)
    submit(course, "ada", sample_submission(load_assignment(course, "primers"), {}), "primers")
    before = every_file(course)
    grade(course, "--dry-run", assignment="primers")
    assert every_file(course) == before
    grade(course, assignment="primers")
    [row] = grade_in_a_new_process(tmp_path, "primers")
    assert not row["regraded"]


def test_git_ignores_the_seed_in_the_kits_own_checkout():
    assert f"{SEED_FILE}*" in (REPOSITORY / ".gitignore").read_text().split()
