from dataclasses import replace
from functools import partial

import pytest
from bs4 import BeautifulSoup
from courses import tiny_course
from pages import BAIT, HOSTILE_HTML, HOSTILE_MARKDOWN, Tab, png

from autograder.gradebook.final_grade import FinalGrade, decide_grade
from autograder.gradebook.marks import CellMark, StudentMarks
from autograder.reports.feedback import feedback_page
from autograder.reports.feedback_folder import feedback_files, page_path, write_feedback
from autograder.result import Item, Result

CODE = 'def square(x):\n    # if x < 0 & "so"\n    return x + x  # \'\'\'\n"""unclosed <b>'
RIGHT = Item("sums", "test_double", "double", "exercise", 3, 3, "passed", figures=[png("red")])
WRONG = Item(
    *("sums", "test_square", "square", "exercise", 5, 1, "wrong", "It adds `x` to itself."),
    next_step="Multiply.",
    answer=CODE,
    answer_ids=["square"],
)
WRITTEN = Item(
    *("words", "why", "why", "written", 2, None, "to be marked", "A marker will read this."),
    prompt="That ends the sums.\n\n## Question\nWhy is $x^2$ never negative?",
    answer="Because *it is*.",
    answer_type="markdown",
    answer_ids=["why"],
)
RESULT = Result("tiny", "ada", [RIGHT, WRONG, WRITTEN])


def final_grade(result=RESULT, comments=None, **changes):
    cells = [
        CellMark(item.notebook, item.id, item.points, item.score, **changes.get(item.id, {}))
        for item in result.items
    ]
    marks = StudentMarks(result.student, cells=cells, comments=comments or {})
    return decide_grade("tiny", marks, None, None, result)


def parsed(result=RESULT, grade=None):
    return BeautifulSoup(feedback_page(result, grade or final_grade(result)), "html.parser")


def words(element):
    return " ".join(element.text.split())


def test_marks_come_first_and_what_is_open_is_never_zero():
    page = parsed()
    assert "4 out of 8 so far The other 2 points are not marked yet." in words(page.header)
    assert [words(row) for row in page.table.select("td.figure")] == [
        *("4 / 8", "3 / 3", "1 / 5"),
        *("– / 2", "– / 2"),
    ]
    why = words(page.find(id="words/why"))
    assert "Not marked yet – / 2" in why
    assert "Why is x2 never negative?" in why and "That ends the sums." not in why


def test_an_exercise_shows_the_code_the_figure_the_mistake_and_the_next_step():
    page = parsed()
    wrong = page.find(id="sums/test_square")
    assert wrong.select_one("details[open] pre").text == CODE
    assert "It adds x to itself. Next step: Multiply." in words(wrong)
    assert page.find(id="sums/test_double").img["src"] == f"data:image/png;base64,{png('red')}"


def test_manual_marks_comments_extra_credit_and_lateness_come_from_the_gradebook():
    comments = {("sums", "square"): "Close.", ("words", "why"): "See $y$.", ("sums", "x"): "Neat."}
    marked = final_grade(
        RESULT, comments, test_square={"manual": 4}, why={"manual": 2, "extra": 0.5}
    )
    page = parsed(RESULT, replace(marked, score=8.55, penalty=0.95, late_note="One day late."))
    assert "8.55 out of 10 One day late." in words(page.header)
    square, why = words(page.find(id="sums/test_square")), words(page.find(id="words/why"))
    assert "marker gave 4 points; the automatic check gave 1" in square and "Close." in square
    assert "2.5 / 2 This includes 0.5 points of extra credit" in why and "See y." in why
    assert "will read" not in why
    assert "Neat." in page.text


@pytest.mark.parametrize("items", [RESULT.items, []], ids=["unjudged items", "no items"])
def test_a_submission_that_needs_a_person_shows_no_mark(items):
    items = [replace(item, score=None, status="unjudged") for item in items]
    page = parsed(replace(RESULT, items=items, problems=["`sums.ipynb` is a PDF."]))
    assert words(page.select_one(".total")) == "Not marked yet"
    assert "This is not a zero" in page.text and "sums.ipynb is a PDF." in page.text
    assert "0 /" not in page.main.text


def test_marking_by_hand_settles_a_submission_that_needed_a_person():
    result = replace(RESULT, items=[RIGHT, WRONG], problems=["One test could not be judged."])
    assert words(parsed(result).select_one(".total")) == "Not marked yet"
    page = parsed(result, final_grade(result, test_square={"manual": 5}))
    assert words(page.select_one(".total")) == "8 out of 8"


def test_without_a_result_the_gradebooks_marks_are_shown():
    page = parsed(Result("tiny", "ada"), final_grade())
    assert words(page.select_one(".total")) == "4 out of 8 so far"
    assert "1 / 5" in page.find(id="sums/test_square").text


def test_with_no_result_and_no_marks_it_says_that_nothing_was_submitted():
    assert "No submission was found" in parsed(Result("tiny", "ada")).header.text


def test_repairs_and_gaps_are_told():
    text = parsed(replace(RESULT, repairs=["A cell was there twice."], gaps=["third"])).text
    assert "A cell was there twice." in text and "third" in text


def test_line_breaks_in_a_comment_are_kept():
    page = parsed(RESULT, final_grade(RESULT, {("words", "why"): "Sign: good\nUnits: missing"}))
    assert str(page.select_one(".note .prose p")) == "<p>Sign: good<br/>\nUnits: missing</p>"


@pytest.mark.parametrize(
    ("answer", "mark", "told"),
    [
        ("", {"manual": 0}, True),
        ("", {}, False),
        ("", {"manual": 1}, False),
        ("", {"manual": 0, "is_task": True}, False),
        ("No idea.", {"manual": 0}, False),
    ],
)
def test_a_blank_answer_that_a_marker_gave_nothing_has_a_reason(answer, mark, told):
    result = replace(RESULT, items=[replace(WRITTEN, answer=answer)])
    assert ("No answer was found" in parsed(result, final_grade(result, why=mark)).text) == told


def test_a_missing_figure_is_explained():
    result = replace(RESULT, items=[replace(WRITTEN, figure_note="`train` raised <Error>.")])
    assert "A figure is missing. train raised <Error>." in words(parsed(result).article)


@pytest.mark.parametrize("fetched", [["mine", "words"], ["mine"], ["mine", "other"], ["words"]])
def test_whichever_files_are_fetched_hold_the_page_and_no_dead_link(fetched):
    files, page = (
        feedback_files(RESULT, final_grade(), (), fetched),
        feedback_page(RESULT, final_grade()),
    )
    [home] = [name for name in fetched if files[name] == page]
    assert all(f'href="./{home}.html#' in files[name].decode() for name in {*fetched} - {home})


def test_only_a_png_of_a_sane_size_is_shown():
    figures = ['"><b>', "é", "", "PHN2Zy8+", png(0, (6000, 6000), "1"), png(0) + '"><b>']
    page = parsed(replace(RESULT, items=[replace(RIGHT, figures=figures)]))
    assert not page.img
    assert page.text.count("too large to show here, or is not a picture") == len(figures)


def test_the_page_is_named_after_a_notebook_that_was_handed_in():
    result = replace(RESULT, items=[replace(RIGHT, status="not handed in"), WRITTEN])
    files = feedback_files(result, final_grade(result))
    assert files["words"] == feedback_page(result, final_grade(result))
    assert b"words.html#sums" in files["sums"]


def test_the_folder_suits_nbgrader_and_is_rewritten_only_when_it_changes(tmp_path, monkeypatch):
    course = tiny_course(tmp_path)
    graded = course.folder("autograded", "tiny", "ada")
    graded.mkdir(parents=True)
    (graded / "timestamp.txt").write_text("2026-01-01 00:00:00 UTC")
    write_feedback(course, RESULT, final_grade())
    path = page_path(course, RESULT)
    others = {"timestamp.txt", ".digest"}
    assert {p.name for p in path.parent.iterdir()} == {"sums.html", "words.html", *others}

    page = path.read_bytes()
    for damage in (path.unlink, partial(path.write_text, "Edited"), path.with_name("x").touch):
        damage()
        write_feedback(course, RESULT, final_grade())
        assert (path.read_bytes(), path.with_name("x").exists()) == (page, False)

    first = path.stat()
    with monkeypatch.context() as patch:
        patch.delattr("autograder.reports.feedback_folder.feedback_page")  # nothing is rendered
        write_feedback(course, RESULT, final_grade())
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (first.st_ino, first.st_mtime_ns)

    for figure in (png(0), png(1)):
        drawn = replace(RESULT, items=[replace(RIGHT, figures=[figure]), *RESULT.items[1:]])
        write_feedback(course, drawn, final_grade())
        assert figure in path.read_text("utf-8")

    held = Result("tiny", "ada", problems=["Half a character: \ud800"])
    write_feedback(course, held, final_grade(held))
    assert "Half a character" in page_path(course, held).read_text("utf-8")
    assert {p.name for p in path.parent.iterdir()} == {"sums.html", *others}


@pytest.fixture
def hostile_page(tmp_path):
    text, markdown = HOSTILE_HTML + "W" * 200, "\n\n".join(HOSTILE_MARKDOWN)
    fields = dict.fromkeys(["id", "title", "message", "next_step", "answer", "output"], text)
    items = [
        replace(WRONG, notebook="1 sums #é%20", figures=[text, png("red", (2000, 50))], **fields),
        replace(WRITTEN, notebook="2 words; 'x'", answer=markdown, prompt=markdown),
    ]
    result = Result("tiny", "ada", items, [text], [text], [text])
    marks = replace(final_grade(result, {(text, text): markdown}).marks, first_name=text)
    course = tiny_course(tmp_path)
    write_feedback(course, result, FinalGrade(marks, None, late_note=text))
    return page_path(course, result)


def test_in_a_browser_it_is_inert_and_fits_a_phone(browser, hostile_page):
    tab = Tab(browser, viewport={"width": 360, "height": 700})
    tab.page.goto(hostile_page.as_uri())
    tab.assert_inert()
    assert tab.refused == []
    assert HOSTILE_HTML in tab.page.inner_text("header")
    assert tab.page.locator("img").evaluate("image => image.naturalWidth") == 2000
    assert tab.fits_its_window()
    tab.page.locator(".marks a").first.click()
    assert HOSTILE_HTML in tab.page.inner_text(":target h3")


def test_another_notebooks_page_leads_to_its_section(browser, hostile_page):
    tab = Tab(browser, policy=True)
    tab.page.goto(hostile_page.with_name("2 words; 'x'.html").as_uri(), wait_until="commit")
    assert tab.page.inner_text(":target h2") == "2 words; 'x'"


def test_the_policy_alone_would_stop_scripts_and_requests(browser, hostile_page):
    with hostile_page.open("a") as file:
        file.write(f"<script>window.ran=1</script><img src={BAIT}>")
    tab = Tab(browser, policy=True)
    tab.page.goto(hostile_page.as_uri())
    assert (tab.page.evaluate("window.ran"), tab.refused) == (None, [])


def test_a_mark_that_was_raised_to_full_has_no_advice_on_fixing_it():
    part, full = (parsed(grade=final_grade(test_square={"manual": mark})).text for mark in (4, 5))
    assert "Multiply." in part and "Multiply." not in full
