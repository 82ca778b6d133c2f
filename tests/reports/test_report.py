from dataclasses import replace
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest
from bs4 import BeautifulSoup
from courses import mark_by_hand, run, submit, tiny_cells, tiny_course, write_master
from exports import final_grades
from pages import HOSTILE_HTML, Tab, png

from autograder.assignment.load import load_assignment
from autograder.errors import UserError
from autograder.gradebook.autograded_folder import RESULT_FILE, write_autograded
from autograder.gradebook.database import open_gradebook, save_students
from autograder.gradebook.recorder import Recorder
from autograder.reports.class_statistics import Distribution
from autograder.reports.feedback_folder import write_feedback
from autograder.reports.thumbnails import thumbnail
from autograder.result import Item, Result
from autograder.submissions.submission_files import read_submission

DOUBLE = Item("sums", "test_double", "double", "test", 3, 3, "passed")
SQUARE = Item("sums", "test_square", "square", "test", 5, 5, "passed")
WHY = Item("sums", "why", "why", "written", 2, None, "to be marked")
ADDS = replace(SQUARE, score=1, status="wrong", mistake="adds_instead", message="It adds.")
CRASHES = replace(SQUARE, score=0, status="crashed", behaviour="raises NameError", answer="x * y")
ODD_ID = "é #1?%41"


def result(student, double=DOUBLE, square=SQUARE, **more):
    return Result("tiny", student, [double, square, WHY], **more)


def record(course, *results):
    """Keep these results as the grader would."""
    assignment = load_assignment(course, "tiny")
    with open_gradebook(course) as gradebook:
        recorder = Recorder(course, gradebook, assignment)
        for each in results:
            folder = submit(course, each.student, {"sums.ipynb": "work"})
            digest = read_submission(each.student, folder).digest
            each = replace(each, submission_digest=digest, assignment_digest=assignment.digest)
            write_autograded(course, each, {})
            recorder.record(each, None, None)
    everyone = final_grades(course, "tiny")
    for each in results:
        write_feedback(course, each, everyone[each.student])


def mark(course, student, cell, score):
    mark_by_hand(course, student, score, cell)


def report(course):
    path = course.root / "reports" / "tiny.html"
    assert str(path) in run(course, "report", "tiny")
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def concerns(page):
    return {
        box.h3.text: [" ".join(row.text.split()) for row in box("li")]
        for box in page.select("#people div.note")
    }


@pytest.fixture
def course(tmp_path):
    return tiny_course(tmp_path)


def test_everyone_who_needs_a_person_is_listed_with_the_reason(course):
    unjudged = [replace(item, score=None, status="unjudged") for item in (DOUBLE, SQUARE, WHY)]
    record(
        course,
        Result("tiny", "pdf", unjudged, problems=["It is a PDF."]),
        Result("tiny", "blank", [replace(i, score=0, status="not started") for i in unjudged]),
        result("part", gaps=["second"]),
        *map(result, ["fine", "again", "stale", "over"]),
    )
    mark(course, "stale", "test_square", 4)
    record(course, result("stale", square=ADDS))
    mark(course, "over", "test_double", 30)
    submit(course, "again", {"sums.ipynb": "better work"})
    submit(course, "new", {"sums.ipynb": "work"})
    submit(course, "void", {})
    submit(course, "staff", {"sums.ipynb": "work"})
    (course.root / "nbgrader_config.py").write_text("c.CourseDirectory.student_id_exclude='staff'")
    save_students(course, {"absent": {"first_name": "Sample", "last_name": "Absentee"}})

    page = report(course)
    found = concerns(page)
    assert "above its points" in found.pop("Waiting for your decision")[0]
    assert found == {
        "Could not be graded": ["pdf: It is a PDF."],
        "Waiting to be graded": [
            "again: The submission has changed since it was graded.",
            "new: Not graded yet.",
        ],
        "Manual mark to look at again": ["stale: square in sums"],
        "Handed in only in part": ["part: second is missing."],
        "Handed in blank": ["blank"],
        "No submission": ["Sample Absentee (absent) · void"],
    }
    assert "5 written answers from 5 students still to mark" in words(page.find(id="people"))
    assert "9 need your attention 8 of 10 handed in" in words(page.header)
    shown = {row.th.text: row("td")[-1].text for row in page.select("#students tbody tr")}
    assert shown["fine"] == "8 so far"
    assert {shown[name] for name in ("pdf", "again", "new", "void")} == {"–"}
    assert "– / 2" in page.find(id="sums/why").text


def test_a_reason_that_the_class_shares_is_stated_once(course):
    record(course, *(result(f"s{number}") for number in range(9)))
    cells = tiny_cells()
    cells[2].source += "\nassert double(0) == 0"
    write_master(course.root, cells)
    [row] = concerns(report(course))["Waiting to be graded"]
    assert row.startswith("The assignment has changed since it was graded.")
    assert "9 students" in row


def test_marks_from_another_grader_are_counted(course):
    record(course, result("ada", square=ADDS))
    (course.folder("autograded", "tiny", "ada") / RESULT_FILE).unlink()
    page = report(course)
    assert concerns(page) == {"Marked by another grader": ["ada"]}
    assert "out of 8: median 4" in words(page.find(id="marks"))


def test_open_lateness_shows_while_written_answers_wait(course):
    rules = "[late.tiny]\ndue = 2026-01-01T12:00:00Z\npercent_per_day = 10\n"
    record(course, result("ada"))
    (course.root / "course.toml").write_text(rules)
    [row] = concerns(report(course))["Waiting for your decision"]
    assert "The time of the submission is not known" in row


def test_the_distribution_is_of_automatic_marks_until_all_are_final(course):
    record(course, result("a"), result("b", square=ADDS), result("c", square=CRASHES))
    mark(course, "a", "why", 2)
    marks = words(report(course).find(id="marks"))
    assert "without written answers" in marks
    assert "3 students, out of 8: median 4, mean 5, lowest 3, highest 8" in marks

    mark(course, "b", "why", 1)
    mark(course, "c", "why", 0)
    page = report(course)
    assert "Final marks of 3 students, out of 10: median 5, mean 6" in words(page.find(id="marks"))
    assert "".join(size.text for size in page.select(".histogram b")) == "0001010001"
    assert "Nobody" in page.find(id="people").text
    assert [cell.text for cell in page.select("#students td.figure")] == ["10", "5", "3"]


@pytest.mark.parametrize(
    ("scores", "points", "step", "bins"),
    [
        ([0, 9.99, 10, 100, 105], 100, 10, [2, 1, 0, 0, 0, 0, 0, 0, 0, 2]),
        ([-1, 84], 84, 10, [1, 0, 0, 0, 0, 0, 0, 0, 1]),
        ([0.3, 0.7], 1, 0.1, [0, 0, 0, 1, 0, 0, 0, 1, 0, 0]),
        ([0], 0, 0.1, [1]),
    ],
)
def test_bins_are_round_and_hold_every_score(scores, points, step, bins):
    distribution = Distribution(scores, points, final=True)
    assert (distribution.step, distribution.bins) == (step, bins)


def test_failures_are_grouped_and_a_hard_exercise_is_pointed_out(course):
    hangs = replace(CRASHES, status="stopped", behaviour="never ends")
    squares = [hangs, SQUARE, ADDS, ADDS, CRASHES, replace(CRASHES, answer="x * y  # longer")]
    record(course, *(result(f"s{n}", square=square) for n, square in enumerate(squares)))
    page = report(course)
    [named], unnamed = page.select("#mistakes .group"), page.select("#unnamed .group")
    assert words(named).startswith("2 students square : adds instead It adds.")
    assert [words(group.h3) for group in unnamed] == [
        "square : raises NameError",
        "square : never ends",
    ]
    assert unnamed[0].pre.text == "x * y"
    assert {link.text for link in unnamed[0]("a")} == {"s4", "s5"}

    [hard] = page.select(".hard")
    assert "failed square : 1 of 6 got full marks" in words(hard)
    row = page.find(id="sums/test_square")
    assert "1.2 / 5" in row.text
    shares = [share["title"] for share in row.select(".bar span")]
    assert shares == ["1: full marks", "2: some marks", "3: no marks"]


BOTH = replace(ADDS, mistake="adds_instead+wrong_sign", message="It adds, and the sign is wrong.")


def test_a_student_with_two_mistakes_is_counted_under_each(course):
    record(course, result("a", square=BOTH), result("b", square=BOTH), result("c", square=ADDS))
    adds, sign = map(words, report(course).select("#mistakes .group"))
    assert adds.startswith("3 students square : adds instead It adds. ")
    assert "sign" not in adds
    assert sign.startswith(f"2 students square : wrong sign {BOTH.message}")


UNEXPLAINED = "Serious attempt with 0 and no explanation"
ATTEMPT = replace(CRASHES, is_attempt=True)


def test_a_serious_attempt_with_0_is_listed_last_and_its_mark_is_final(course):
    record(course, result("ada", square=ATTEMPT), result("part", gaps=["second"]))
    mark(course, "ada", "why", 2)
    assert list(concerns(report(course)).items())[1:] == [(UNEXPLAINED, ["ada: square in sums"])]
    ada = final_grades(course, "tiny")["ada"]
    assert (ada.state, ada.score, ada.warnings) == ("graded", 5, ())


@pytest.mark.parametrize(
    "change",
    [
        {"is_attempt": False},
        {"mistake": "adds_instead"},
        {"score": 1},
        {"kind": "written"},
        {"points": 0},
    ],
    ids=str,
)
def test_other_items_are_not_listed_as_unexplained(course, change):
    record(course, result("ada", square=replace(ATTEMPT, **change)))
    assert UNEXPLAINED not in concerns(report(course))


def test_a_manual_mark_of_0_explains_an_attempt(course):
    record(course, result("ada", square=ATTEMPT))
    mark(course, "ada", "test_square", 0)
    assert UNEXPLAINED not in concerns(report(course))


def test_identical_figures_appear_once_and_wrong_ones_first(course):
    red, blue = replace(SQUARE, figures=[png("red")]), replace(ADDS, figures=[png("blue")])
    broken = replace(SQUARE, figures=[png("green")[:80], "not a picture"])
    squares = {"a": red, "b": red, "c": blue, "d": broken}
    record(course, *(result(name, square=square) for name, square in squares.items()))
    captions = report(course).select("#figures figcaption")
    assert [words(caption) for caption in captions] == ["✗ Lost marks c", "a · b"]


def test_figures_that_could_not_be_drawn_are_explained_once(course):
    undrawn = replace(SQUARE, figure_note="`double` raised an error.")
    record(course, result("a", square=undrawn), result("b", square=undrawn), result("c"))
    [note] = report(course).select("#figures .note")
    assert words(note) == "Not drawn. double raised an error. a · b"


def test_a_thumbnail_of_a_large_figure_is_small():
    small = thumbnail(png("red", (2800, 1400)))
    assert (small.width, small.height) == (280, 140) and len(small.data) < 3000


def test_a_thumbnail_of_a_thin_figure_is_one_pixel_wide():
    assert thumbnail(png("red", (1, 5000))).width == 1


def test_a_figure_with_too_many_pixels_has_no_thumbnail():
    assert thumbnail(png(0, (6000, 6000), "1")) is None


def test_before_collecting_it_says_what_to_run(course):
    with pytest.raises(UserError, match="no submissions.*autograder collect"):
        report(course)


def test_a_misspelled_assignment_is_named(course):
    with pytest.raises(UserError, match="Use: tiny"):
        run(course, "report", "tinny")


def test_before_grading_it_says_what_to_run(course):
    submit(course, "ada", {"sums.ipynb": "work"})
    assert "Run autograder grade tiny" in words(report(course).find(id="people"))


def test_in_a_browser_it_is_inert_and_every_link_leads_somewhere(browser, course):
    text = HOSTILE_HTML + "W" * 200
    hostile = dict.fromkeys(["title", "message", "behaviour", "answer", "figure_note"], text)
    double = replace(DOUBLE, score=0, status="wrong", figures=[png("red"), text], **hostile)
    square = replace(ADDS, mistake=text, **hostile)
    save_students(course, {ODD_ID: {"first_name": text}})
    record(course, result(ODD_ID, double, square, problems=[text], gaps=[text]), result("plain"))
    report(course)

    tab = Tab(browser, viewport={"width": 360, "height": 700})
    tab.page.goto((course.root / "reports" / "tiny.html").as_uri())
    tab.page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    tab.assert_inert()
    assert tab.refused == []
    assert HOSTILE_HTML in tab.page.inner_text("#students")
    assert tab.fits_its_window()

    for link in map(urlsplit, tab.page.locator("a").evaluate_all("all => all.map(a => a.href)")):
        with open(url2pathname(link.path), encoding="utf-8") as file:
            assert not link.fragment or f'id="{unquote(link.fragment)}"' in file.read()
    tab.page.locator("#figures img").scroll_into_view_if_needed()
    tab.page.wait_for_function("document.querySelector('#figures img').naturalWidth == 64")
    tab.page.click("#figures img")
    assert HOSTILE_HTML in tab.page.inner_text(":target h3")
