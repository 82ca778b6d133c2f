"""A course always has a secret seed."""

import shutil

import pytest
from courses import (
    REPOSITORY,
    every_file,
    grade,
    grade_in_a_new_process,
    submit,
)
from guide_example import follow_the_guide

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
    course = follow_the_guide(tmp_path)
    submit(course, "ada", sample_submission(load_assignment(course, "recall"), {}), "recall")
    before = every_file(course)
    grade(course, "--dry-run", assignment="recall")
    assert every_file(course) == before and tmp_path / SEED_FILE not in before
    grade(course, assignment="recall")
    [row] = grade_in_a_new_process(tmp_path, "recall")
    assert not row["regraded"]


def test_git_ignores_the_seed_in_the_kits_own_checkout():
    assert f"{SEED_FILE}*" in (REPOSITORY / ".gitignore").read_text().split()
