"""nbgrader's own formgrader, in a real JupyterLab, on work that this kit has graded."""

import csv
import json
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from courses import (
    RIGHT,
    filled,
    nbgrader,
    released,
    run,
    submit,
    tiny_cells,
    tiny_course,
    write_master,
)
from exports import final_grades
from marked_classes import run_nbgrader
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell
from nbgrader.apps import ExportApp
from pages import BAIT, HOSTILE_HTML, HOSTILE_MARKDOWN, SCRIPT, Tab, png

ANSWER = rf"Since $x^2 \geq 0$ for a<b, as {SCRIPT} shows. ![sketch](attachment:a.png)"
OUTPUTS = {
    "text/html": HOSTILE_HTML,
    "text/markdown": HOSTILE_HTML,
    "text/plain": HOSTILE_HTML,
    "image/svg+xml": '<svg onload="window.ran=1"/>',
    "application/javascript": "window.ran=1",
    "image/png": png("red"),
}
DISPLAYS = f"""
from IPython.display import display
for kind, data in {OUTPUTS!r}.items():
    display({{kind: data}}, raw=True, metadata={{"filenames": {{"image/png": "{BAIT}"}}}})
print("printed", {HOSTILE_HTML!r})
raise ValueError({HOSTILE_HTML!r})
"""


def hostile(notebook):
    notebook = filled(notebook, **RIGHT | {"why": ANSWER})
    notebook["cells"][-1]["attachments"] = {"a.png": {"image/png": png("blue")}}
    saved = [new_output("display_data", {kind: data}) for kind, data in OUTPUTS.items()]
    notebook["cells"][1:1] = [
        *map(new_markdown_cell, HOSTILE_MARKDOWN),
        new_raw_cell(HOSTILE_HTML, metadata={"raw_mimetype": "text/html"}),
        new_code_cell(DISPLAYS, outputs=saved, metadata={"tags": [HOSTILE_HTML]}),
    ]
    return notebook


def enter(page, selector, text):
    with page.expect_response(lambda response: response.request.method == "PUT") as saved:
        page.fill(selector, text)
        page.locator(selector).blur()
    assert saved.value.ok


def press(page, student, button):
    page.locator("tr", has_text=student).locator(f".{button} a").click()
    page.wait_for_selector("#success-modal, #error-modal")
    assert page.locator("#success-modal").count(), page.inner_text("#error-modal")
    page.reload()


def feedback(course, student):
    path = course.folder("feedback", "tiny", student) / "sums.html"
    return " ".join(BeautifulSoup(path.read_bytes(), "html.parser").main.text.split())


@pytest.mark.long
def test_a_marker_reads_marks_and_regrades_in_the_formgrader(browser, jupyterlab, tmp_path):
    course = tiny_course(tmp_path, configured=True)
    blank = released(course)["sums"]
    work = hostile(blank)
    submit(course, "ada", {"sums.ipynb": work})
    run(course, "grade", "tiny")
    assert "8 out of 8 so far" in feedback(course, "ada")

    home = jupyterlab(course.root)
    tab = Tab(browser, home)
    page = tab.page
    page.set_default_timeout(120_000)
    page.goto(f"{home}formgrader/gradebook/tiny/sums")
    page.get_by_role("link", name="Submission #1").click()
    page.wait_for_selector("#test_square[placeholder='5']")

    tab.assert_inert("#notebook")
    assert f"printed {HOSTILE_HTML}" in page.inner_text("#notebook")
    answer = page.locator(".nbgrader_cell", has=page.locator("#why"))
    assert f"for a<b, as {SCRIPT} shows." in answer.inner_text()
    assert answer.locator("math msup").is_visible()
    assert answer.get_by_alt_text("sketch").evaluate("image => image.naturalWidth") == 64

    enter(page, "#why", "1.5")
    enter(page, "#why-comment", "Nearly: say why.")
    run(course, "grade", "tiny", "--force")
    assert "9.5 out of 10" in feedback(course, "ada")
    assert "Nearly: say why." in feedback(course, "ada")

    submit(course, "ada", {"sums.ipynb": filled(work, double="def double(x):\n    return 2")})
    submit(course, "bob", {"sums (1).ipynb": filled(blank, **RIGHT)})
    page.goto(f"{home}formgrader/manage_submissions/tiny")
    press(page, "ada", "autograde")
    press(page, "bob", "autograde")
    page.locator("tr", has_text="bob").get_by_text("8 / 10").wait_for()
    assert final_grades(course, "tiny")["ada"].score == 6.5

    press(page, "ada", "generate-feedback")
    assert "6.5 out of 10" in feedback(course, "ada")
    assert "Nearly: say why." in feedback(course, "ada")


def test_from_the_buttons_to_fetch_feedback_with_a_renamed_notebook(browser, jupyterlab, tmp_path):
    course, student_folder = tiny_course(tmp_path / "course", configured=True), tmp_path / "ada"
    write_master(course.root, tiny_cells()[:5])
    write_master(course.root, tiny_cells()[5:], notebook="words")
    exchange = (
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
        f"c.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
        "c.CourseDirectory.course_id = 'sample'\n"
    )
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(f"{exchange}c.ExecutePreprocessor.timeout = 60\n")
    for folder in (student_folder, tmp_path / "exchange"):
        folder.mkdir()
    (student_folder / "nbgrader_config.py").write_text(
        f"{exchange}c.CourseDirectory.student_id = 'ada'\n"
    )
    student = SimpleNamespace(root=student_folder)

    home = jupyterlab(course.root)
    page = Tab(browser, home).page
    page.set_default_timeout(120_000)
    page.goto(f"{home}formgrader/manage_assignments")
    press(page, "tiny", "assign")
    with page.expect_response(lambda response: response.url.endswith("/release")):
        page.locator("tr", has_text="tiny").locator(".release a").click()

    nbgrader(student, "fetch_assignment", "tiny")
    for path in (student_folder / "tiny").glob("*.ipynb"):
        path.write_text(json.dumps(filled(json.loads(path.read_text()), **RIGHT)))
    (student_folder / "tiny/sums.ipynb").rename(student_folder / "tiny/my work.ipynb")
    nbgrader(student, "submit", "tiny")

    page.reload()
    press(page, "tiny", "collect")
    page.goto(f"{home}formgrader/manage_submissions/tiny")
    press(page, "ada", "autograde")
    page.goto(f"{home}formgrader/gradebook/tiny/words")
    page.get_by_role("link", name="Submission #1").click()
    page.wait_for_selector("#why.needs_manual_grade")
    page.wait_for_load_state("networkidle")
    assert "A model answer." in page.inner_text("#notebook")
    enter(page, "#why", "1.5")
    enter(page, "#why-comment", "Nearly.\nSay why.")
    page.goto(f"{home}formgrader/manage_submissions/tiny")
    press(page, "ada", "generate-feedback")
    press(page, "ada", "release-feedback")

    nbgrader(student, "fetch_feedback", "tiny")
    fetched = {path.name: path for path in student_folder.glob("tiny/feedback/*/*")}
    assert set(fetched) == {"my work.html", "words.html"}
    reader = Tab(browser, policy=True).page
    reader.goto(fetched["words.html"].as_uri(), wait_until="commit")
    assert reader.inner_text(":target h2") == "words"
    text = reader.inner_text("main")
    assert "9.5 out of 10" in text and "Nearly.\nSay why." in text
    assert "A model answer." not in text

    run_nbgrader(course, ExportApp)
    run(course, "export", "tiny")
    for name in ("grades.csv", "reports/tiny-marks.csv"):
        rows = csv.DictReader((course.root / name).read_text("utf-8-sig").splitlines())
        assert [(row["student_id"], row["score"]) for row in rows] == [("ada", "9.5")]
