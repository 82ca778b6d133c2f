"""`export` writes only final marks, and lists every student who has none."""

import shutil
import zipfile
from datetime import datetime

import pytest
from courses import run, submit, tiny_cells, write_master
from downloads import (
    RULES,
    Blackboard,
    Canvas,
    Moodle,
    Sample,
    as_csv,
    download,
    give_mark,
    rows_of,
)
from exports import (
    FILL,
    WORK,
    feedback_files,
    final_grades,
    imported,
    marked_class,
    nbgrader_export,
    record,
)

from autograder.errors import UserError
from autograder.gradebook.autograded_folder import RESULT_FILE
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.renamed_students import move_marks


def samples(*marks):
    return [Sample(n, f"No{n}", "Sample", WORK, mark=mark) for n, mark in enumerate(marks, 1)]


def marks(course, lms, count):
    return [row[lms.column] for row in imported(course)[-count:]]


def test_what_the_sheet_holds_is_never_blanked_and_an_excuse_stays(tmp_path):
    absent = Sample(5, "Di", "Absent", mark="6.00")
    course = marked_class(tmp_path, Canvas(), [*samples("EX", "4", "9.50", "3"), absent])
    give_mark(course, "4", "why", None)
    said = run(course, *FILL)
    assert marks(course, Canvas(), 5) == ["EX", "9.5", "9.50", "3", "6.00"]
    assert "Wrote 2 marks" in said and "9.5 replaces the sheet's 4." in said
    assert "Mark why in the formgrader. The sheet keeps its 3." in said
    assert len(zipfile.ZipFile(tmp_path / "tiny-feedback.zip").namelist()) == 2


def test_no_mark_is_written_after_the_submission_changes(tmp_path):
    course = marked_class(tmp_path, Canvas(), samples("", ""))
    submit(course, "1", {"sums.ipynb": "other work"})
    assert "The submission has changed" in run(course, *FILL)
    assert marks(course, Canvas(), 2) == ["", "9.5"]


def test_no_mark_is_written_after_the_assignment_changes(tmp_path):
    course = marked_class(tmp_path, Canvas(), samples("", ""))
    cells = tiny_cells()
    cells[2].source += "\nassert double(0) == 0"
    write_master(tmp_path, cells)
    assert "The assignment has changed" in run(course, *FILL)
    assert marks(course, Canvas(), 2) == ["", ""]


def test_doubts_are_listed_and_a_held_student_waits_for_a_person(tmp_path):
    course = marked_class(tmp_path, Canvas(), samples("", "", ""))
    give_mark(course, "1", "test_square", 4)
    record(course, "1", square=0)
    record(course, "2", gaps=["more"])
    record(course, "3", square=None, problems=["It is a PDF."])
    said = run(course, *FILL)
    assert marks(course, Canvas(), 3) == ["8.5", "9.5", ""]
    for words in ("after you marked test_square", "counted as 0: more", "person: It is a PDF."):
        assert words in said
    give_mark(course, "3", "test_square", 1)
    run(course, *FILL)
    assert marks(course, Canvas(), 1) == ["5.5"]


@pytest.fixture(scope="module")
def out_of_25(tmp_path_factory):
    course = marked_class(tmp_path_factory.mktemp("course"), Canvas(), samples(""))
    sheet = course.root / "sheet.csv"
    sheet.write_text(sheet.read_text().replace("10.00", "25.00"))
    return course


def test_another_maximum_needs_a_choice(out_of_25):
    with pytest.raises(UserError, match="out of 25.00, but the assignment is out of 10"):
        run(out_of_25, *FILL[:-1], "refused.csv")
    assert not (out_of_25.root / "refused.csv").exists()


@pytest.mark.parametrize(("option", "mark"), [("--scale", "23.75"), ("--no-scale", "9.5")])
def test_marks_are_scaled_only_on_request(out_of_25, option, mark):
    run(out_of_25, *FILL, option, "--no-feedback")
    assert marks(out_of_25, Canvas(), 1) == [mark]


def test_a_mark_above_moodles_maximum_is_listed(tmp_path):
    course = marked_class(tmp_path, Moodle(), samples(""))
    give_mark(course, "s_1@example.edu", "why", 2, extra=1)
    assert "Moodle will skip 11" in run(course, *FILL, "--no-feedback")


def test_another_assignments_worksheet_is_refused(tmp_path):
    course = marked_class(tmp_path, Moodle(), samples(""))
    (tmp_path / "sheet.csv").write_text(as_csv(Moodle(offset=7000).sheet(samples(""))))
    with pytest.raises(UserError, match="another assignment's worksheet"):
        run(course, *FILL)


def test_students_without_one_row_of_their_own(tmp_path):
    course = marked_class(tmp_path, Canvas(), samples("", "", ""))
    submit(course, "s_1", WORK)
    (tmp_path / "sheet.csv").write_text(as_csv(Canvas().sheet(samples("", ""))))
    said = run(course, *FILL)
    assert marks(course, Canvas(), 2) == ["", "9.5"]
    assert "Has submissions as 1 and s_1" in said
    assert "Has no row in the sheet. Their mark is 9.5.\n    No3 Sample (3)" in said


@pytest.mark.parametrize("lms", [Canvas(), Blackboard(), Moodle()], ids=lambda x: type(x).__name__)
def test_work_that_is_moved_or_copied_counts_for_the_student_whose_folder_it_is_in(tmp_path, lms):
    course = marked_class(tmp_path, lms, [*samples("", "", ""), Sample(4, "No4", "Sample")])
    ids = sorted(final_grades(course, "tiny"))
    one, two, three, four = (tmp_path / "submitted" / student for student in ids)
    for old, new in (one, four), (two, one), (four, two):
        old.rename(new)
    shutil.copytree(three, four)
    for square, student in enumerate(ids):
        record(course, student, square)
        give_mark(course, student, "why", 0)
    run(course, *FILL)
    assert [float(mark) for mark in marks(course, lms, 4)] == [3, 4, 5, 6]
    pages = feedback_files(course)
    assert len(pages) == 4 and {f"{each.name}.html" for each in (one, two, four)} <= pages.keys()


def test_marks_that_move_to_a_namesake_are_exported_in_the_namesakes_row(tmp_path):
    course = marked_class(tmp_path, Canvas(), [*samples(""), Sample(2, "No1", "Sample")])
    (tmp_path / "submitted/1").rename(tmp_path / "submitted/2")
    with open_gradebook(course) as gradebook:
        move_marks(course, gradebook, "tiny", "1", "2")
    record(course, "2")
    run(course, *FILL)
    assert marks(course, Canvas(), 2) == ["", "9.5"]


def test_an_extension_for_nobody_stops_the_export(tmp_path):
    course = marked_class(tmp_path, Canvas(), samples(""), RULES + "extensions.11 = 2")
    with pytest.raises(UserError, match="no student has the id or email address 11"):
        run(course, *FILL)


def test_a_plain_export_does_not_replace_the_lms_sheet(awkward):
    with pytest.raises(UserError, match="another sheet"):
        run(awkward, "export", "tiny", "--output", "sheet.csv")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    late = Sample(1, "=1+1", "Sample", WORK, time=datetime(2026, 10, 7))
    people = [late, Sample(2, "Bo", "Open", WORK), Sample(3, "Cy", "Absent")]
    course = marked_class(
        tmp_path_factory.mktemp("course"), Canvas(), people, RULES + "decided.1 = 2"
    )
    give_mark(course, "2", "why", None)
    return course


def test_the_plain_sheet_has_a_column_for_each_exercise(awkward):
    for _ in range(2):
        run(awkward, "export", "tiny")
    assert [row[2:-1] for row in rows_of(awkward.root / "reports/tiny-marks.csv")] == [
        ["first_name", "email", "test_double", "test_square", "why"]
        + ["raw_score", "late_penalty", "score", "max_score"],
        ["'=1+1", "", "3.0", "5.0", "1.5", "9.5", "1.9", "7.6", "10.0"],
        ["Bo", "", "3.0", "5.0", "", "", "", "", "10.0"],
        ["Cy", "", "", "", "", "", "", "", "10.0"],
    ]


def test_nbgrader_export_is_as_safe(awkward):
    ours = "autograder.grading.nbgrader_export.SafeCsvExport"
    header, *rows = nbgrader_export(awkward, ours)
    assert header == nbgrader_export(awkward, "nbgrader.plugins.CsvExportPlugin")[0]
    assert [row[5:] for row in rows] == [
        ["'=1+1", "", "9.5", "1.9", "7.6", "10.0"],
        ["Bo", "", "", "", "", "10.0"],
        ["Cy", "", "", "", "", "10.0"],
    ]
    assert nbgrader_export(awkward, ours, student=["2"])[1:] == [rows[1]]
    assert nbgrader_export(awkward, ours, assignment=["other"]) == [header]


def test_a_mark_from_stock_nbgrader_goes_out_until_the_submission_changes(tmp_path):
    course = marked_class(tmp_path, Canvas(), samples(""))
    submitted, graded = (course.folder(step, "tiny", "1") for step in ("submitted", "autograded"))
    (graded / RESULT_FILE).unlink()
    (graded / ".receipt.json").write_bytes((submitted / ".receipt.json").read_bytes())
    assert "Has no feedback page" in run(course, *FILL)
    assert marks(course, Canvas(), 1) == ["9.5"]
    run(course, *download(tmp_path, Canvas(), [Sample(1, "No1", "Sample", {"sums.ipynb": "new"})]))
    assert "The submission has changed" in run(course, *FILL)
