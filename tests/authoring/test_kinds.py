"""The guide's example of each kind of exercise, from the audit to the mark."""

import io
import json
import shutil
import zipfile

import matplotlib
import pytest
from courses import grade, items, run, submit
from guide_example import blocks, every_kind, follow_the_guide
from kinds_answers import ANOTHER_STYLE, ONE_SLIP
from student_kernel import code_of, run_cells

from autograder.assignment.load import load_assignment
from autograder.authoring.audit import audit_exercise
from autograder.authoring.bundle import bundle
from autograder.authoring.sample_class import sample_submission

NOTEBOOK = "1_kinds.ipynb"
STUDENTS = {"style": ANOTHER_STYLE, "slip": ONE_SLIP, "blank": dict.fromkeys(ONE_SLIP)}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    matplotlib.use("agg")
    course = every_kind(tmp_path_factory.mktemp("kinds"))
    run(course, "build")
    return course


@pytest.fixture(scope="module")
def assignment(course):
    return load_assignment(course, "kinds")


@pytest.fixture(scope="module")
def marks(course, assignment):
    for student, answers in STUDENTS.items():
        submit(course, student, sample_submission(assignment, answers), "kinds")
    grade(course, assignment="kinds")
    return {student: items(course, student, "kinds") for student in STUDENTS}


def at_home(course, assignment, tmp_path, answers):
    folder = shutil.copytree(course.root / "release/kinds", tmp_path / "kinds")
    (folder / NOTEBOOK).write_bytes(sample_submission(assignment, answers)[NOTEBOOK])
    return folder


def test_the_simplest_exercise_passes_its_audit_with_suggestions(tmp_path):
    course = follow_the_guide(tmp_path)
    [(path, text)] = blocks("simplest")
    (tmp_path / path).write_text(text)
    audit = audit_exercise(load_assignment(course, "recall"), "recall")
    assert not audit.faults and audit.mutants
    assert [each.split()[:3] for each in audit.suggestions] == [
        ["give", "3", "hints:"],
        ["add", "2", "right"],
        ["list", "a", "mistake"],
    ]


@pytest.mark.parametrize("name", ONE_SLIP)
def test_each_example_passes_its_audit(assignment, name):
    assert list(ONE_SLIP) == assignment.exercises
    assert audit_exercise(assignment, name, quick=True).faults == []


@pytest.mark.parametrize("name", ONE_SLIP)
def test_another_style_gets_full_marks_and_a_blank_none(marks, name):
    assert marks["style"][name].score == 10
    assert (marks["blank"][name].score, marks["blank"][name].status) == (0, "not started")


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("Momentum", "Line 8 of `Momentum`"),
        ("plot_scores", "no legend"),
        ("clip", "change its argument in place"),
        ("mean_ages", "Line 2 of `mean_ages`"),
        ("derivative", "Line 2 of `derivative`"),
        ("error_rate", "Line 2 of `error_rate`"),
        ("rates", "Line 4 of `rates`"),
        ("report", "of `report`"),
        ("dropout", "Line 2 of `dropout`"),
        ("outliers", "Line 2 of `outliers`"),
    ],
)
def test_a_slip_is_named_and_earns_part_of_the_points(marks, name, said):
    item = marks["slip"][name]
    assert item.mistake and said in item.message and 4 < item.score < 9


def test_the_reply_to_a_wrong_answer_comes_in_the_feedback(marks):
    choice, number = marks["slip"]["tune_on"], marks["slip"]["first_cost"]
    assert (choice.score, number.score) == (0, 0)
    assert "no longer tests it" in choice.message and '"b"' not in choice.message
    assert "That is the probability" in number.message


@pytest.mark.long
def test_the_students_checks_agree_with_the_grader(course, assignment, marks, tmp_path):
    folder = at_home(course, assignment, tmp_path, ONE_SLIP)
    shown = "\n".join(run_cells(folder, *code_of(folder / NOTEBOOK)))
    for name in ONE_SLIP.keys() - {"tune_on", "first_cost"}:
        first_line = marks["slip"][name].message.splitlines()[0]
        assert f"✗ {name}: {first_line}".lower() in shown.lower()
    assert "The first wrong result is `weights` at step 1." in shown


@pytest.mark.long
def test_hand_in_passes_every_kind_and_does_not_vouch_for_a_question(course, assignment, tmp_path):
    folder = at_home(course, assignment, tmp_path, ANOTHER_STYLE)
    [shown] = run_cells(folder, "from checker import *\nhand_in()")
    assert "12 of 12 pass" in shown
    assert "`tune_on` and `first_cost`" in shown and "marked after you hand in" in shown


def test_the_check_says_the_same_of_every_option(course, tmp_path):
    folder = shutil.copytree(course.root / "release/kinds", tmp_path / "kinds")
    cells = [f"from checker import *\ntune_on = '{each}'\ncheck('tune_on')" for each in "abcd"]
    *options, other = run_cells(folder, *cells)
    assert len({text.replace(f'"{o}"', "") for o, text in zip("abc", options, strict=True)}) == 1
    assert other.startswith('✗ tune_on: the answer should be one of these: "a", "b", "c".')


def test_the_release_is_the_same_whichever_answer_is_right(course, tmp_path):
    other = every_kind(tmp_path)
    master, suite = tmp_path / "source/kinds" / NOTEBOOK, tmp_path / "suites/kinds/suite.py"
    text = master.read_text().replace('tune_on = \\"b', 'tune_on = \\"a')
    master.write_text(text.replace("0.693", "1234"))
    suite.write_text(suite.read_text().replace('"a": "The training', '"b": "Another'))

    def contents(course):
        assignment = load_assignment(course, "kinds")
        with zipfile.ZipFile(io.BytesIO(bundle(assignment, None)["checker.zip"])) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        return members | {NOTEBOOK: assignment.masters[0].released}

    assert contents(other) == contents(course)
    key = contents(course)["keys/mean_ages.json"]
    assert json.loads(key)["cases"][0]["expected"][0]["value"].keys() == {"opaque"}


def test_the_self_study_edition_replies_at_once(course, tmp_path):
    folder = shutil.copytree(course.root / "notebooks/kinds", tmp_path / "kinds")
    cells = [f"from checker import *\ntune_on = '{each}'\ncheck('tune_on')" for each in "ab"]
    wrong, right = run_cells(folder, *cells)
    assert wrong.startswith('✗ tune_on: "a" is not right. The training set rewards memorising.')
    assert right == "✓ tune_on: right."
