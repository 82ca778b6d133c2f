"""Every table, page and export shows the same state and final mark, and none is out of date."""

import csv
import json
import shutil

import pytest
from bs4 import BeautifulSoup
from courses import (
    RIGHT,
    grade,
    mark_by_hand,
    run,
    submit,
    tiny_cells,
    tiny_course,
    write_master,
)
from exports import final_grades
from marked_classes import copy_of, run_nbgrader, work
from nbformat.v4 import new_markdown_cell
from nbgrader.apps import ExportApp, NbGraderAPI

from autograder.assignment import model
from autograder.assignment.load import load_assignment
from autograder.course import PACKAGE
from autograder.errors import UserError
from autograder.gradebook.database import marks_in, open_gradebook
from autograder.gradebook.recorder import Recorder
from autograder.grading.grade_class import Options, grade_class
from autograder.result import Item, Result
from autograder.submissions.submission_files import Submission

FIRST_DIGEST = "3c67b77dfeac7d6db7a6fb505ebe553cd47922d38451872dc289a29bc5796397"  # as 0.1 gave it


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    course = tiny_course(tmp_path_factory.mktemp("marked"), configured=True)
    hand_in(course)
    grade(course)
    mark_by_hand(course, "ada", 1.5, comment="Well put.")
    return course


@pytest.fixture
def course(marked, tmp_path):
    """Ada has 9.5."""
    return copy_of(marked, tmp_path)


def hand_in(course, student="ada", **answers):
    submit(course, student, work(course, **answers))


def page(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def feedback(course, student="ada"):
    return " ".join(page(course.root / f"feedback/{student}/tiny/sums.html").main.text.split())


def assert_all_show(course, student, state, final):
    run(course, "report", "tiny")
    rows = page(course.root / "reports/tiny.html").select("#students tbody tr")
    [cells] = [[td.text for td in row("td")] for row in rows if row.td.text == student]
    assert cells[1] == state
    total = page(course.root / f"feedback/{student}/tiny/sums.html").select_one(".total").text
    if final is None:
        assert "so far" in total or total == "Not marked yet"
        assert "so far" in cells[-1] or cells[-1] == "–"
    else:
        assert (total, cells[-1]) == (f"{final:g} out of 10", f"{final:g}")
    run(course, "export", "tiny")
    run_nbgrader(course, ExportApp)
    for name in ("reports/tiny-marks.csv", "grades.csv"):
        lines = (course.root / name).read_text("utf-8-sig").splitlines()
        [score] = [row["score"] for row in csv.DictReader(lines) if row["student_id"] == student]
        assert (float(score) if score else None) == final
    for options in ([], ["--dry-run"]):
        row = grade(course, *options)[student]
        assert (row["state"], row["final"]) == (state, final)


def test_a_held_submission_that_is_marked_by_hand_is_graded(course):
    submit(course, "pdf", {"sums.pdf": "%PDF"})
    grade(course)
    mark_by_hand(course, "pdf", 3, "test_double")
    assert_all_show(course, "pdf", "needs a person", None)
    mark_by_hand(course, "pdf", 4, "test_square")
    mark_by_hand(course, "pdf", 1)
    assert_all_show(course, "pdf", "graded", 8)
    assert "needs a person" not in run(course, "grade", "tiny")


def test_a_mark_above_its_points_needs_a_person(course):
    mark_by_hand(course, "ada", 20)
    assert_all_show(course, "ada", "needs a person", None)


def test_the_report_brings_the_feedback_up_to_date(course):
    assert "8 out of 8 so far" in feedback(course)
    run(course, "report", "tiny")
    assert "9.5 out of 10" in feedback(course)


def test_during_a_grading_run_the_report_does_not_link_to_an_old_page(course):
    with course.locked():
        run(course, "report", "tiny")
    assert not page(course.root / "reports/tiny.html").select("#students a")


def test_the_autograde_button_holds_back_marks_given_before_a_resubmission(course):
    grade(course)
    hand_in(course, why="Other words.")
    done = NbGraderAPI(course.directory, config=course.directory.config).autograde("tiny", "ada")
    assert "handed in again after you marked why" in done["log"]
    assert "9.5" not in feedback(course) and "Well put." not in feedback(course)
    assert_all_show(course, "ada", "needs a person", None)
    assert grade(course, "--force")["ada"]["final"] is None
    mark_by_hand(course, "ada", 1.5)
    assert_all_show(course, "ada", "graded", 9.5)


def test_extra_credit_waits_after_a_resubmission_too(course):
    mark_by_hand(course, "ada", None, "test_double", extra=1)
    hand_in(course, double="def double(x):\n    return x + x")
    assert grade(course)["ada"]["stale"] == ["test_double"]
    assert final_grades(course, "tiny")["ada"].score is None


@pytest.mark.parametrize(("why", "final"), [(RIGHT["why"], 9.5), ("Other words.", None)])
def test_marks_given_under_nbgraders_own_grader_are_checked_too(course, why, final):
    graded = course.folder("autograded", "tiny", "ada")
    (graded / ".result.json").unlink()
    shutil.copy(course.folder("submitted", "tiny", "ada") / "sums.ipynb", graded)
    hand_in(course, why=why)
    assert final_grades(course, "tiny")["ada"].score == final
    assert grade(course)["ada"]["final"] == final


def test_when_the_graded_work_is_deleted_its_manual_marks_are_flagged(course):
    shutil.rmtree(course.root / "autograded")
    assert grade(course)["ada"]["stale"] == ["why"]
    assert "may look at it again" in feedback(course)


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_a_damaged_gradebook_is_named(course, options):
    (course.root / "gradebook.db").write_text("not a database " * 100)
    with pytest.raises(UserError, match="course/gradebook.db cannot be used"):
        grade(course, *options)


def reworded(cells):
    cells[5].source = "Why is a square never negative?"


def illustrated(cells):
    cells.insert(0, new_markdown_cell("![A square](figures/square.svg)"))


def commented(cells):
    cells[0].source += "  # for later"


@pytest.mark.parametrize("edit", [reworded, illustrated, commented])
def test_prose_outdates_nothing(course, edit):
    edit(cells := tiny_cells())
    folder = write_master(course.root, cells).parent
    if edit is illustrated:
        (folder / "figures").mkdir()
        (folder / "figures/square.svg").write_text("<svg/>")
    assert final_grades(course, "tiny")["ada"].score == 9.5
    assert not grade(course)["ada"]["regraded"]


def test_a_new_marking_guide_outdates_no_mark_and_reaches_the_marker(course):
    cells = tiny_cells()
    cells[-1].source = "A better guide."
    write_master(course.root, cells)
    assert final_grades(course, "tiny")["ada"].score == 9.5
    assert grade(course)["ada"]["stale"] == []
    assert "A better guide." in (course.root / "autograded/ada/tiny/sums.ipynb").read_text()


def test_a_data_file_outdates_the_marks(course):
    (course.root / "source/tiny/data.csv").write_text("1")
    assert "The assignment has changed" in final_grades(course, "tiny")["ada"].open_reason


@pytest.mark.parametrize(
    ("file", "final"), [("grading/scoring/result_items.py", None), ("reports/class_report.py", 9.5)]
)
def test_only_new_judging_code_outdates_the_marks(course, tmp_path, monkeypatch, file, final):
    package = shutil.copytree(PACKAGE, tmp_path / "new", ignore=shutil.ignore_patterns("*.pyc"))
    (package / file).write_text((package / file).read_text() + "NEW = 1\n")
    monkeypatch.setattr(model, "PACKAGE", package)
    monkeypatch.setattr(model, "grader_digest", model.grader_digest.__wrapped__)
    assert final_grades(course, "tiny")["ada"].score == final
    row = grade(course)["ada"]
    assert (row["regraded"], row["final"], row["stale"]) == (final is None, 9.5, [])


def as_the_first_release_stored_it(course):
    path = course.root / "autograded/ada/tiny/.result.json"
    stored = json.loads(path.read_text()) | {"assignment_digest": "5" * 64}
    for item in stored["items"]:
        del item["figure_note"], item["earlier_work"]
    path.write_text(json.dumps(stored))
    (course.root / "autograded/.folders-tiny.json").unlink()


def test_a_result_of_the_first_release_is_regraded_and_keeps_its_manual_marks(course):
    assert Submission("ada", {"sums.ipynb": b"work"}).digest == FIRST_DIGEST
    as_the_first_release_stored_it(course)
    assert "Another version of the grader" in run(course, "export", "tiny")
    row = grade(course)["ada"]
    assert (row["regraded"], row["final"], row["stale"], row["moved"]) == (True, 9.5, [], [])


def test_a_result_of_the_first_release_follows_a_renamed_folder(course):
    as_the_first_release_stored_it(course)
    (course.root / "submitted/ada").rename(course.root / "submitted/adah")
    assert {s: row["final"] for s, row in grade(course).items()} == {"adah": 9.5}


def test_feedback_is_written_as_each_student_finishes(course):
    for student in ("bob", "cy"):
        hand_in(course, student)
    written = []
    grade_class(
        course, "tiny", Options(1), lambda *_: written.append(course.students("feedback", "tiny"))
    )
    assert [len(students) for students in written] == [1, 2, 3]


def test_reading_one_students_marks_costs_the_same_in_a_larger_class(course):
    cells = ("test_double", "test_square", "why")
    items = [Item("sums", name, name, "test", 2, 2, "passed") for name in cells]

    def database_steps(gradebook):
        steps = []
        connection = gradebook.db.connection().connection.driver_connection
        connection.set_progress_handler(lambda: steps.append(1), 1)
        marks_in(gradebook, "tiny", ["ada"])
        connection.set_progress_handler(None, 1)
        return len(steps)

    with open_gradebook(course) as gradebook:
        recorder = Recorder(course, gradebook, load_assignment(course, "tiny"))
        alone = database_steps(gradebook)
        for number in range(40):
            recorder.record(Result("tiny", f"s{number}", items), None, None)
        assert database_steps(gradebook) < alone + 40
