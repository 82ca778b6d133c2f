"""nbgrader's own formgrader, in a real JupyterLab, on work that this kit has graded."""

from bs4 import BeautifulSoup
from courses import RIGHT, filled, released, run, submit, tiny_course
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell
from pages import BAIT, HOSTILE_HTML, HOSTILE_MARKDOWN, SCRIPT, Tab, png

from autograder.record.standing import standings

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
    assert standings(course, "tiny")["ada"].score == 6.5

    press(page, "ada", "generate-feedback")
    assert "6.5 out of 10" in feedback(course, "ada")
    assert "Nearly: say why." in feedback(course, "ada")
