"""`autograder upgrade`, on courses that `init` made from a small kit."""

import hashlib
import shutil
import tarfile

import pytest
from courses import (
    REPOSITORY,
    every_file,
    run,
    submit,
    tested,
    tiny_cells,
    tiny_course,
    write_master,
)
from learner import sources
from small_kit import MASTER, MISTAKE, SUITE, TINY, change, course_and_kit, interrupt_at, write

from autograder.authoring import release_trial
from autograder.authoring.release_trial import try_releases
from autograder.authoring.upgrade import carry_out, kit_files, trial
from autograder.authoring.upgrade.kit_files import FIRST_KIT, ORIGINAL_KIT, installed_kit, within
from autograder.authoring.upgrade.plan import UpgradePlan
from autograder.course import Course
from autograder.errors import UserError


@pytest.fixture(autouse=True)
def quick_builds(monkeypatch):
    """Running each release takes most of a build's time. One test below switches it on again."""
    for module in (release_trial, trial):
        monkeypatch.setattr(module, "try_releases", lambda course, plans: [])


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The kit has reworded the question since the course was made."""
    course, kit = course_and_kit(tmp_path, monkeypatch)
    change(kit, TINY, "never negative", "never below zero")
    return course, kit


@pytest.fixture
def twice(tmp_path, monkeypatch):
    course, kit = course_and_kit(tmp_path, monkeypatch, suite=True)
    change(kit, MASTER, "Double a number.", "Double any number.")
    return course, kit


def question(course, path=TINY):
    return sources(course.root / path)["question"]


def test_the_kits_text_and_the_instructors_edit_reach_the_release(tiny):
    course, _ = tiny
    change(course.root, TINY, "import math", "import cmath")
    said = run(course, "upgrade")
    cells = sources(course.root / "release/tiny/sums.ipynb")
    assert "below zero" in cells["question"] and cells["setup"] == "import cmath"
    assert "If students already have it" in said and "Conflicts" not in said


def test_a_conflict_is_listed_with_the_kits_change_and_the_old_file_is_saved(tiny):
    course, kit = tiny
    change(kit, TINY, "import math", "import cmath")
    change(course.root, TINY, "never negative", "positive")
    before = (course.root / TINY).read_bytes()
    assert f"{TINY}, cell `question`" in run(course, "upgrade")
    [folder] = course.root.glob("upgrades/2*")
    assert "+Why is $x^2$ never below zero?" in (folder / "report.txt").read_text()
    assert (folder / "before" / TINY).read_bytes() == before
    assert "positive" in question(course) and "below zero" in question(
        course, f"upgrades/kit/{TINY}"
    )


def test_a_second_run_changes_nothing(tiny):
    course, _ = tiny
    change(course.root, TINY, "never negative", "positive")
    run(course, "upgrade")
    before = every_file(course)
    assert "Nothing to change" in run(course, "upgrade") and every_file(course) == before


def test_a_dry_run_names_the_files_and_writes_nothing(tiny):
    course, _ = tiny
    before = every_file(course)
    assert TINY in run(course, "upgrade", "--dry-run") and every_file(course) == before


def test_an_assignment_with_submissions_waits_until_it_is_named(tiny):
    course, kit = tiny
    change(kit, TINY, "square(2) == 4", "square(3) == 9")
    write_master(kit, [tested("cube", "assert True", "assert True", 1)], notebook="cubes")
    folder = submit(course, "ada", {"sums.ipynb": "{}"})
    assert "has submissions" in run(course, "upgrade") and "never negative" in question(course)
    said = run(course, "upgrade", "tiny")
    assert "below zero" in question(course) and (folder / "sums.ipynb").read_text() == "{}"
    assert "lack the new graded cells test_cube" in said and "grade tiny --dry-run" in said


def test_a_new_assignment_is_offered_and_added_only_when_named(tiny):
    course, kit = tiny
    write_master(kit, [tested("cube", "assert True", "assert True", 1)], "extra")
    assert "`autograder upgrade extra`" in run(course, "upgrade")
    assert course.assignments() == ["tiny"]
    run(course, "upgrade", "extra")
    assert (course.root / "release/extra/sums.ipynb").exists()


def test_an_own_assignment_is_untouched_even_if_the_kit_takes_its_name(tiny):
    course, kit = tiny
    write_master(kit, [tested("cube", "assert True", "assert True", 1)], "extra")
    path = write_master(course.root, [tested("own", "assert True", "assert True", 1)], "extra")
    before = path.read_bytes()
    assert "Your own assignment has that name" in run(course, "upgrade")
    assert path.read_bytes() == before and not (course.root / "release/extra").exists()


def test_a_removed_assignment_stays_removed(tiny):
    course, _ = tiny
    shutil.rmtree(course.root / "source/tiny")
    assert "tiny" not in run(course, "upgrade") and course.assignments() == []


def test_a_renamed_assignment_is_upgraded_under_its_new_name(tiny):
    course, _ = tiny
    (course.root / "source/tiny").rename(course.root / "source/hw1")
    run(course, "upgrade")
    assert course.assignments() == ["hw1"]
    assert "below zero" in question(course, "source/hw1/sums.ipynb")


def test_nbgraders_source_directory_is_followed(tiny):
    course, _ = tiny
    (course.root / "source").rename(course.root / "masters")
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.CourseDirectory.source_directory = 'masters'\n")
    change(course.root, "masters/tiny/sums.ipynb", "import math", "import cmath")
    run(course, "upgrade")
    assert "below zero" in question(course, "masters/tiny/sums.ipynb")


def test_data_that_an_own_assignment_uses_is_not_changed(tiny):
    course, kit = tiny
    write(kit, "data/table.csv", "a\n2\n")
    write_master(course.root, tiny_cells()[:1], "own")
    write(course.root, "source/own/table.csv", "a\n1\n")
    assert "--replace data/table.csv" in run(course, "upgrade")
    assert (course.root / "data/table.csv").read_text() == "a\n1\n"
    run(course, "upgrade", "--replace", "data/table.csv")
    assert (course.root / "data/table.csv").read_text() == "a\n2\n"


def test_a_damaged_master_is_left_until_it_is_replaced(tiny):
    course, _ = tiny
    write(course.root, TINY, "{")
    assert f"{TINY} is not a notebook" in run(course, "upgrade")
    run(course, "upgrade", "--replace", TINY)
    assert "below zero" in question(course)
    assert [p.read_text() for p in course.root.glob(f"upgrades/*/before/{TINY}")] == ["{"]


def test_an_edited_suite_is_merged_and_audited(twice):
    course, kit = twice
    change(course.root, SUITE, "Think of addition.", "My hint.")
    change(kit, SUITE, "That is the square.", "You squared it.")
    assert "Auditing double" in run(course, "upgrade")
    suite = (course.root / SUITE).read_text()
    assert "My hint." in suite and "You squared it." in suite


def test_a_suite_that_would_not_work_is_kept_back_and_offered_again(twice):
    course, kit = twice
    change(course.root, MASTER, "return 2 * x", "return 2 * x + 0")
    change(kit, SUITE, '{"2 * x": "x * x"}', '{"x * 2": "x * x"}')
    before = (course.root / SUITE).read_text()
    assert "your suite stays as it is" in run(course, "upgrade")
    assert (course.root / SUITE).read_text() == before
    assert sources(course.root / MASTER)["title"] == "Double any number."
    files = every_file(course)
    assert "your suite stays as it is" in run(course, "upgrade") and every_file(course) == files


def test_a_clean_merge_that_fails_the_audit_is_not_written(twice):
    course, kit = twice
    needs_a_negative = "@double.mistake('No abs.')\ndef absolute(x):\n    return 2 * abs(x)\n"
    change(course.root, SUITE, "-9, -3", "1, 2")
    change(kit, SUITE, MISTAKE, MISTAKE + needs_a_negative)
    assert "The audit of `double` fails" in run(course, "upgrade")
    assert "absolute" not in (course.root / SUITE).read_text()


@pytest.mark.parametrize("step", [1, 4, 6])
def test_an_interrupted_upgrade_blocks_the_course_until_it_is_finished(tiny, monkeypatch, step):
    course, kit = tiny
    (kit / TINY).rename(kit / "source/tiny/adding.ipynb")
    change(course.root, TINY, "import math", "import cmath")
    interrupt_at(monkeypatch, carry_out, "write_file", step)
    with pytest.raises(InterruptedError):
        run(course, "upgrade")
    with pytest.raises(UserError, match="`autograder upgrade` has not finished"):
        Course.open(course.root)
    run(course, "upgrade")
    [master] = course.root.glob("source/tiny/*.ipynb")
    assert master.name == "adding.ipynb" and sources(master)["setup"] == "import cmath"
    assert "Nothing to change" in run(course, "upgrade")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["tny"], "not one of the kit's assignments. Use: tiny"), (["--replace", "../x"], "has no")],
)
def test_a_wrong_name_is_refused(tiny, arguments, message):
    with pytest.raises(UserError, match=message):
        run(tiny[0], "upgrade", *arguments)


def test_a_course_that_init_did_not_make_is_refused(tmp_path):
    with pytest.raises(UserError, match="Run this in a folder that `autograder init` made"):
        run(tiny_course(tmp_path), "upgrade")


def test_a_merge_whose_solution_fails_its_test_is_not_written(tiny, monkeypatch):
    course, kit = tiny
    monkeypatch.setattr(trial, "try_releases", try_releases)
    change(course.root, TINY, "return x * x", "return x + x")
    change(course.root, TINY, "== 1522756", "== 2468")
    change(kit, TINY, "assert square(2) == 4", "assert square(3) == 9")
    before = (course.root / TINY).read_bytes()
    assert "would not work, so it stays as it is" in run(course, "upgrade")
    assert (course.root / TINY).read_bytes() == before


def test_a_damaged_record_is_named(tiny):
    course, _ = tiny
    write(course.root, ORIGINAL_KIT, "?")
    with pytest.raises(UserError, match=f"{ORIGINAL_KIT} is damaged"):
        run(course, "upgrade")


def test_an_older_kit_does_not_undo_a_newer_one(tiny, monkeypatch):
    monkeypatch.setattr(kit_files, "version", lambda name: "0.0.1")
    with pytest.raises(UserError, match="is from the newer version"):
        run(tiny[0], "upgrade")


def test_the_record_of_the_first_release_never_changes():
    assert hashlib.sha256(FIRST_KIT.read_bytes()).hexdigest().startswith("fa907b9db311f387")


def test_a_course_of_the_first_release_gets_todays_lessons_and_suites(tmp_path):
    """Only planned, since building the real lessons is slow. `primers` has submissions."""
    with tarfile.open(REPOSITORY / "tests/first_release/stored.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    for name in ("single-neuron", "deep-network"):
        shutil.rmtree(tmp_path / "course/submitted/sample-mistakes" / name)
    plan = UpgradePlan(Course.open(tmp_path / "course"), [], [], print)
    found = {each.name: each for each in plan.assignments}
    assert found["primers"].is_waiting and plan.conflicts == []
    kit = installed_kit()
    assert found["deep-network"].after == within(kit, "source/deep-network", "suites/deep_network")
    assert plan.changes["nbgrader_config.py"] == kit["nbgrader_config.py"]
