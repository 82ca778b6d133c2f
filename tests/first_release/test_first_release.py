"""What the first release stored still opens whole. README.md says how the files were made."""

import csv
import json
import runpy
import shutil
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from courses import grade, items, run
from learner import ARRAYS, autograder, blank_edition, primers_course, sources
from student_kernel import code_of, run_cells

from autograder.course import Course

FINAL = {
    "sample-right": 11.5,
    "sample-late": 9.45,
    "sample-mistakes": 8.75,
    "sample-broken-file": 7,
}
COMMENTS = {
    "sample-right": "Clear and complete.",
    "sample-late": "Say what happens to the error.",
    "sample-mistakes": "Nearly: look at the axis.",
    "sample-broken-file": "Marked from your printout.",
}
MANUAL_WORK = """
    SELECT student_id, name, manual_score, extra_credit, needs_manual_grade, manual_comment
    FROM (
        SELECT notebook_id, cell_id, manual_score, extra_credit, needs_manual_grade,
            NULL AS manual_comment FROM grade WHERE manual_score IS NOT NULL
        UNION ALL
        SELECT notebook_id, cell_id, NULL, NULL, NULL, manual_comment
            FROM comment WHERE manual_comment IS NOT NULL
    ) AS given
    JOIN base_cell ON base_cell.id = given.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = given.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
"""


def unpack(folder):
    with tarfile.open(Path(__file__).with_name("stored.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


def manual_work(course):
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        return set(database.execute(MANUAL_WORK))


def submitted_files(course):
    paths = (course.root / "submitted").rglob("*")
    return {path: path.read_bytes() for path in paths if path.is_file()}


def sheet(path):
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    return {row["student_id"]: row for row in rows}


def text_of(page):
    return " ".join(BeautifulSoup(page.read_bytes(), "html.parser").text.split())


def first_check(notebook):
    """What the check of `as_column` shows, after the cells above it have run."""
    cells = code_of(notebook)
    last = [cell_id for cell_id, _ in cells].index("check_as_column")
    return run_cells(notebook.parent, *cells[: last + 1], notebook=str(notebook))[-1]


@pytest.fixture
def stored(tmp_path):
    return unpack(tmp_path)


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The old course after the changelog's steps: build, grade, and then export and report."""
    folder = unpack(tmp_path_factory.mktemp("first-release"))
    course = Course.open(folder / "course")
    before = SimpleNamespace(
        manual=manual_work(course),
        submitted=submitted_files(course),
        sheet=sheet(folder / "primers-marks.csv"),
    )
    run(course, "build", "primers")
    rows = grade(course, assignment="primers")
    run(course, "export", "primers")
    run(course, "report", "primers")
    return SimpleNamespace(folder=folder, course=course, before=before, rows=rows)


def test_an_old_suite_passes_the_audit(upgraded):
    """One exercise with the default comparison, and one with a rule of the suite's own."""
    said = run(upgraded.course, "audit", "primers", "--exercise=as_column", "--exercise=warm_days")
    assert said.count("✓ primers: ") == 2


def test_the_rebuilt_release_checks_an_old_notebook(upgraded, tmp_path):
    shutil.copytree(upgraded.course.root / "release/primers", tmp_path, dirs_exist_ok=True)
    shutil.copy(upgraded.course.folder("submitted", "primers", "sample-right") / ARRAYS, tmp_path)
    assert first_check(tmp_path / ARRAYS).startswith("✓ as_column")


@pytest.mark.parametrize("student", FINAL)
def test_a_regrade_moves_no_mark_and_flags_none(upgraded, student):
    row = upgraded.rows[student]
    assert row["regraded"]
    assert (row["final"], row["moved"], row["stale"]) == (FINAL[student], [], [])


def test_a_regrade_keeps_every_manual_mark_and_comment(upgraded):
    assert len(upgraded.before.manual) == 11 + len(COMMENTS)
    assert manual_work(upgraded.course) == upgraded.before.manual


def test_submissions_and_their_receipts_are_unchanged(upgraded):
    assert sum(path.name == ".receipt.json" for path in upgraded.before.submitted) == len(FINAL)
    assert submitted_files(upgraded.course) == upgraded.before.submitted


@pytest.mark.parametrize("student", FINAL)
def test_the_export_has_the_same_numbers(upgraded, student):
    now = sheet(upgraded.course.root / "reports/primers-marks.csv")[student]
    was = upgraded.before.sheet[student]
    assert now | {"note": bool(now["note"])} == was | {"note": bool(was["note"])}


@pytest.mark.parametrize("student", FINAL)
def test_feedback_has_the_final_mark_and_the_comment(upgraded, student):
    text = text_of(Path(upgraded.rows[student]["feedback"]))
    assert f"{FINAL[student]} out of 11" in text and COMMENTS[student] in text


def test_the_report_has_every_student(upgraded):
    text = text_of(upgraded.course.root / "reports/primers.html")
    assert [student for student in FINAL if student not in text] == []


def test_an_export_before_the_regrade_writes_no_mark_and_says_what_to_do(stored):
    course = Course.open(stored / "course")
    assert "autograder grade primers" in run(course, "export", "primers")
    rows = sheet(course.root / "reports/primers-marks.csv").values()
    assert [row["score"] for row in rows] == [""] * len(FINAL)


def test_a_zip_from_the_old_release_is_collected_and_graded(stored):
    course, download = Course.open(stored / "course"), stored / "download.zip"
    with zipfile.ZipFile(download, "w") as archive:
        name = "primers_sample-new_attempt_2026-10-05-13-00-00_primers-hand-in.zip"
        archive.write(stored / "primers-hand-in.zip", name)
    run(course, "collect", "primers", download)
    row = grade(course, "--student", "sample-new", assignment="primers")["sample-new"]
    assert (row["state"], row["automatic"], row["to_mark"]) == ("graded", 9, 2)


@pytest.mark.parametrize("name", ["single-neuron", "deep-network"])
def test_the_other_old_suites_give_the_same_marks_and_name_the_same_mistakes(upgraded, name):
    grade(upgraded.course, assignment=name)
    graded = items(upgraded.course, "sample-mistakes", name).values()
    old = json.loads((upgraded.folder / "other-marks.json").read_text())[name]
    assert {item.id: [item.score, item.mistake] for item in graded} == old


@pytest.mark.parametrize("name", ["single_neuron", "deep_network"])
def test_the_other_old_suites_pictures_still_import(stored, name):
    assert runpy.run_path(str(stored / "course/suites" / name / "pictures.py"))["explore"]


@pytest.fixture(scope="module")
def learner(tmp_path_factory):
    """Old notebooks in today's course, after `autograder study --update`."""
    folder = primers_course(unpack(tmp_path_factory.mktemp("learner")) / "learner")
    notebook = folder / "notebooks/primers" / ARRAYS
    before = sources(notebook)
    autograder(folder, "study", "--update")
    return SimpleNamespace(folder=folder, notebook=notebook, before=before)


@pytest.mark.parametrize("cell_id", ["as_column", "my-note"])
def test_an_update_keeps_what_the_learner_typed(learner, cell_id):
    assert sources(learner.notebook)[cell_id] == learner.before[cell_id]


def test_an_update_brings_todays_text(learner, tmp_path):
    today = sources(blank_edition(tmp_path) / "primers" / ARRAYS)
    del today["as_column"]
    assert today.items() <= sources(learner.notebook).items()


def test_the_learners_answer_passes_its_check_after_an_update(learner):
    assert first_check(learner.notebook).startswith("✓ as_column")
