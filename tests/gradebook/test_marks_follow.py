"""Manual marks follow their cell and their student, and never go to anyone else."""

import shutil

import pytest
from courses import (
    cell,
    every_file,
    grade,
    mark_by_hand,
    run,
    submit,
    tiny_cells,
    tiny_course,
    write_master,
)
from marked_classes import copy_of, work

from autograder.errors import UserError
from autograder.gradebook.database import read_marks, save_students
from autograder.gradebook.moved_cells import follow_notebooks


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Ada and Bob handed in the same file. Ada has 9.5, and Bob 8.5."""
    course = tiny_course(tmp_path_factory.mktemp("marked"))
    for student in ("ada", "bob"):
        submit(course, student, work(course))
    grade(course)
    mark_by_hand(course, "ada", 1.5, comment="Well put.")
    mark_by_hand(course, "bob", 0.5)
    return course


@pytest.fixture
def course(marked, tmp_path):
    return copy_of(marked, tmp_path)


def finals(course, *options):
    return {student: row["final"] for student, row in grade(course, *options).items()}


def rename(course, old, new):
    (course.root / old).rename(course.root / new)


def assert_intact(course, notebook="sums"):
    rows = grade(course)
    assert {s: (row["final"], row["stale"]) for s, row in rows.items()} == {
        "ada": (9.5, []),
        "bob": (8.5, []),
    }
    assert read_marks(course, "tiny")["ada"].comments == {(notebook, "why"): "Well put."}


def test_a_master_is_renamed_and_renamed_back(course):
    rename(course, "source/tiny/sums.ipynb", "source/tiny/adding.ipynb")
    before = every_file(course)
    assert "sums is now adding. Its marks follow it." in run(course, "grade", "tiny", "--dry-run")
    assert every_file(course) == before
    assert_intact(course, "adding")
    rename(course, "source/tiny/adding.ipynb", "source/tiny/sums.ipynb")
    assert_intact(course)


def test_a_resubmission_is_noticed_across_a_rename_that_another_students_run_made(course):
    submit(course, "ada", work(course, why="Other words."))
    rename(course, "source/tiny/sums.ipynb", "source/tiny/adding.ipynb")
    grade(course, "--student", "bob")
    assert finals(course) == {"ada": None, "bob": 8.5}


def test_two_masters_with_the_same_ids_trade_names(course):
    other = [cell("test", "other", "assert True", 1), cell("written", "why", "Another.", 2)]
    write_master(course.root, other, notebook="words")
    grade(course)
    mark_by_hand(course, "ada", 0.25, notebook="words")
    for old, new in [("sums", "x"), ("words", "sums"), ("x", "words")]:
        rename(course, f"source/tiny/{old}.ipynb", f"source/tiny/{new}.ipynb")
    grade(course)
    marks = read_marks(course, "tiny")["ada"].cells
    assert {m.notebook: m.manual for m in marks if m.id == "why"} == {"words": 1.5, "sums": 0.25}


def test_a_master_is_taken_away_and_put_back(course):
    write_master(course.root, [cell("test", "other", "assert True", 0)], notebook="more")
    grade(course)
    rename(course, "source/tiny/sums.ipynb", "sums.ipynb")
    grade(course)
    rename(course, "sums.ipynb", "source/tiny/sums.ipynb")
    assert_intact(course)


def test_a_cell_moves_to_another_notebook(course):
    write_master(course.root, tiny_cells()[:-2])
    write_master(course.root, tiny_cells()[-2:], notebook="words")
    assert "sums/why is now in words" in run(course, "grade", "tiny")
    marks = read_marks(course, "tiny")["ada"]
    assert [(m.notebook, m.manual) for m in marks.cells if m.id == "why"] == [("words", 1.5)]
    assert marks.comments == {("words", "why"): "Well put."}


def test_a_cell_is_removed_and_restored(course):
    write_master(course.root, tiny_cells()[:-1])
    before = every_file(course)
    assert "sums/why left the master" in run(course, "grade", "tiny", "--dry-run")
    assert every_file(course) == before
    assert finals(course) == {"ada": 8, "bob": 8}
    write_master(course.root, tiny_cells())
    assert finals(course, "--dry-run") == {"ada": 9.5, "bob": 8.5}
    assert_intact(course)
    assert not (course.root / "removed-manual-marks.jsonl").exists()


def test_a_restored_mark_waits_if_the_student_handed_in_again_meanwhile(course):
    again = work(course, why="Other words.")
    write_master(course.root, tiny_cells()[:-1])
    submit(course, "ada", again)
    grade(course)
    write_master(course.root, tiny_cells())
    assert finals(course) == {"ada": None, "bob": 8.5}


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_a_marked_cell_with_a_new_id_stops_the_run(course, options):
    write_master(course.root, [*tiny_cells()[:-1], cell("written", "reason", "A model answer.", 2)])
    with pytest.raises(UserError, match="sums/why has manual marks.*sums/reason.*the id `why`"):
        grade(course, *options)
    write_master(course.root, tiny_cells())
    assert_intact(course)


@pytest.mark.parametrize(
    ("new", "names"),
    [
        ({"a": {"q", 2}, "b": {"q", 1}}, {"a": "b", "b": "a"}),
        ({"c": {"q", 2}, "d": {"q", 1}}, {"a": "d", "b": "c"}),
        ({"a": {"q", 3}, "b": {"q", 1}, "c": {"q", 2}}, {"a": "b", "b": "c"}),
        ({"a": {"q", 1}, "b": {"q", 2}, "copy": {"q", 1}}, {"a": "a", "b": "b"}),
        ({"c": {"q"}, "d": {"q"}}, {}),
    ],
)
def test_notebooks_that_share_ids_are_told_apart_by_content(new, names):
    assert follow_notebooks({"a": {"q", 1}, "b": {"q", 2}}, new) == names


def test_a_students_folder_is_renamed(course):
    save_students(course, {"ada": {"first_name": "Sample"}})
    rename(course, "submitted/ada", "submitted/adah")
    before = every_file(course)
    assert finals(course, "--dry-run") == {"adah": 9.5, "bob": 8.5}
    assert every_file(course) == before
    rows = grade(course)
    assert {s: row["final"] for s, row in rows.items()} == {"adah": 9.5, "bob": 8.5}
    assert rows["adah"]["name"] == "Sample"
    assert "Well put." in (course.root / "feedback/adah/tiny/sums.html").read_text()
    assert course.students("feedback", "tiny") == course.students("autograded", "tiny")
    assert "No mark written" not in run(course, "export", "tiny")


def test_before_the_next_grading_export_does_not_mention_the_old_folder(course):
    rename(course, "submitted/ada", "submitted/eve")
    said = run(course, "export", "tiny")
    assert "Run `autograder grade tiny`.\n    eve" in said and "ada" not in said.split()


def test_two_students_with_the_same_work_are_both_renamed(course):
    rename(course, "submitted/ada", "submitted/zoe")
    rename(course, "submitted/bob", "submitted/abe")
    assert finals(course) == {"zoe": 9.5, "abe": 8.5}


def test_a_new_student_with_the_same_work_gets_nobodys_marks(course):
    shutil.rmtree(course.root / "submitted/ada")
    submit(course, "cy", work(course))
    rows = grade(course)
    assert (rows["cy"]["final"], rows["ada"]["state"]) == (None, "missing")
    assert "--renamed ada NEW_ID" in rows["ada"]["open"]


def test_an_ungraded_student_with_the_same_work_gets_nobodys_marks(course):
    shutil.copytree(course.root / "submitted/ada", course.root / "submitted/cy")
    grade(course, "--student", "ada")
    shutil.rmtree(course.root / "submitted/ada")
    assert finals(course) == {"ada": None, "bob": 8.5, "cy": None}


def test_a_rename_that_cannot_be_seen_can_be_stated(course):
    shutil.rmtree(course.root / "submitted/ada")
    submit(course, "adah", work(course))
    grade(course)
    with pytest.raises(UserError, match="bob has manual marks"):
        grade(course, "--renamed", "ada", "bob")
    assert finals(course, "--renamed", "ada", "adah") == {"adah": 9.5, "bob": 8.5}


def test_a_folder_whose_name_starts_with_a_dot_is_a_student(course):
    submit(course, ".cy", work(course))
    assert grade(course)[".cy"]["automatic"] == 8
    assert ".cy" in run(course, "export", "tiny").split()
