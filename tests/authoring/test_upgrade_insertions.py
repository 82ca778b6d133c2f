"""Text that the instructor added beside the kit's changes, and assignments that they copied."""

import shutil

import pytest
from courses import run
from learner import sources
from small_kit import MISTAKE, SUITE, TINY, change, course_and_kit

from autograder.authoring import release_trial
from autograder.authoring.upgrade import trial
from autograder.authoring.upgrade.merge_text import merge_text


@pytest.mark.parametrize(
    ("base", "own", "kit", "merged"),
    [
        ("a|b|", "a|b|mine|", "a|B|", "a|B|mine|"),
        ("a|b|", "a|mine|b|", "a|B|", "a|mine|B|"),
        ("a|", "a|mine|", "a|new|", "a|new|mine|"),
        ("a|", "a|mine(|)|", "a|new(|)|", "a|new(|)|mine(|)|"),
        ("a|", "a|  mine|", "a|new|", "a|  mine|new|"),
        ("a|b|", "a|# mine|b|", "A|B|", "A|B|# mine|"),
        ("a||b|", "a||mine||b|", "A|", "A|mine||"),
        ("a|b|", "A|B|mine|", "A|B|", "A|B|mine|"),
        ("a|b|c|", "A|B|mine|", "A|B|C|", "A|B|mine|"),
        ("a|b|=|c|", "A|B|mine|=|c|", "A|B|=|C|", "A|B|mine|=|C|"),
    ],
)
def test_added_text_is_merged(base, own, kit, merged):
    text, left_out = merge_text(*(side.replace("|", "\n") for side in (base, own, kit)))
    assert (text.split(), left_out) == (merged.replace("|", "\n").split(), [])


@pytest.mark.parametrize(
    ("base", "own", "kit"),
    [("f:|  a|z", "f:|  a|  mine|z", "z"), ("f:|  a", "f:|  mine|  a", "g"), ("a", "mine", "A")],
)
def test_text_that_depends_on_what_the_kit_replaced_is_a_conflict(base, own, kit):
    text, left_out = merge_text(*(side.replace("|", "\n") for side in (base, own, kit)))
    assert text == own.replace("|", "\n") and left_out


def test_of_two_matching_assignments_the_second_is_named_and_can_follow(tmp_path, monkeypatch):
    monkeypatch.setattr(release_trial, "try_releases", lambda course, plans: [])
    course, kit = course_and_kit(tmp_path, monkeypatch)
    change(kit, TINY, "never negative", "never below zero")
    source = course.root / "source"
    shutil.copytree((source / "tiny").rename(source / "warmup"), source / "resit")
    assert "only resit. For warmup, run `autograder upgrade warmup`" in run(course, "upgrade")
    assert "never negative" in sources(source / "warmup/sums.ipynb")["question"]
    run(course, "upgrade", "warmup")
    for name in ("resit", "warmup"):
        assert "below zero" in sources(source / name / "sums.ipynb")["question"]
    assert "Nothing to change" in run(course, "upgrade")


def test_a_fault_that_the_suite_had_before_does_not_hold_it_back(tmp_path, monkeypatch):
    for module in (release_trial, trial):
        monkeypatch.setattr(module, "try_releases", lambda course, plans: [])
    course, kit = course_and_kit(tmp_path, monkeypatch, suite=True)
    not_right = "@double.right\ndef mine(x):\n    return [x, x]\n"
    change(course.root, SUITE, MISTAKE, MISTAKE + not_right)
    change(kit, SUITE, "uniform(3, 9)", "uniform(13, 19)")
    assert "Conflicts" not in run(course, "upgrade")
    text = (course.root / SUITE).read_text()
    assert "def mine" in text and "uniform(13, 19)" in text
