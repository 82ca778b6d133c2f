"""The committed notebooks/ in real JupyterLab: reloaded, reopened, and without their kernel."""

import re
import shutil

import nbformat
import pytest
from learner import ROOT, SLOPES, sources, type_in
from playwright.sync_api import expect
from test_jupyterlab import PATIENCE, SIGNATURE, notebook, run, shows

STALE = "may be out of date. Run this cell"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")


@pytest.fixture
def visit(browser, jupyterlab, folder):
    """A function that opens a notebook of the folder, and gives the page."""
    url, page = jupyterlab(folder), browser.new_page()
    page.set_default_timeout(PATIENCE)
    page.on("dialog", lambda dialog: dialog.accept())

    def visit(path):
        page.goto(f"{url}lab/tree/{path}")
        return page

    yield visit
    page.close()


def menu(page, name, item):
    page.get_by_role("menuitem", name=name, exact=True).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()


def save(page):
    page.locator("#jp-main-statusbar", has_text="| Idle").wait_for()
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "/contents/" in response.url
    ):
        page.keyboard.press("ControlOrMeta+s")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0, timeout=PATIENCE)


def reload(page, name):
    save(page)
    page.reload()


def reopen(page, name):
    save(page)
    menu(page, "File", "Close Tab")
    expect(page.locator(".jp-NotebookPanel")).to_have_count(0)
    page.locator(".jp-DirListing-item", has_text=name).dblclick()


def restart(page):
    menu(page, "Kernel", "Restart Kernel…")
    page.locator(".jp-Dialog .jp-mod-accept").click()


def output_of(page, title, code):
    cells = notebook(page, title).locator(".jp-CodeCell")
    return cells.filter(has=page.locator(".cm-content", has_text=code)).locator(
        ".jp-Cell-outputArea"
    )


def test_a_slider_works_while_its_kernel_lives_and_then_says_what_to_do(visit):
    page = visit(f"primers/{SLOPES}")
    lesson = notebook(page, "Primer 2")
    run(lesson, "from checker import")
    run(lesson, "def slope_between", SIGNATURE + "return (y2 - y1) / (x2 - x1)")
    shows(run(lesson, "pictures.nudged"), "Move a slider")

    for leave in (reload, reopen):
        leave(page, SLOPES)
        output = output_of(page, "Primer 2", "pictures.nudged")
        shows(output, "Move a slider")
        picture = output.get_by_role("img", name="The error curve")  # fails if two are in view
        before = picture.get_attribute("src")
        output.get_by_role("slider").first.press("ArrowRight")
        expect(picture).not_to_have_attribute("src", before, timeout=PATIENCE)
        assert "still picture" not in output.inner_text()

    restart(page)
    for _ in ("as the page stands", "after a reload"):
        output = output_of(page, "Primer 2", "pictures.nudged")
        shows(output, "This is a still picture. To get its sliders, choose Run")
        expect(output.get_by_role("img", name="The error curve")).to_be_visible()
        expect(output.get_by_role("slider")).to_have_count(0)
        assert "Error" not in output.inner_text()
        reload(page, SLOPES)


def test_the_progress_table_follows_saves_while_its_kernel_lives_and_then_says_so(visit, folder):
    page = visit("start.ipynb")
    shows(run(notebook(page, "Build a neural network"), "overview()"), "Next: ")

    for leave, body, task in [
        (reload, "return (y2 - y1) / (x2 - x1)", "at error_slope"),
        (reopen, "return 0", "at slope_between, which does not pass yet"),
    ]:
        leave(page, "start.ipynb")
        output = output_of(page, "Build a neural network", "overview()")
        type_in(folder / "primers" / SLOPES, slope_between=SIGNATURE + body)
        shows(output, task)
        expect(output.get_by_role("table")).to_have_count(1)
        assert STALE not in output.inner_text()

    save(page)
    menu(page, "Kernel", "Shut Down Kernel")
    shows(output, STALE)
    expect(output.get_by_role("table")).to_have_count(1)
    page.reload()
    output = output_of(page, "Build a neural network", "overview()")
    shows(output, STALE)

    shows(run(notebook(page, "Build a neural network"), "overview()"), "Checked on")
    output.get_by_role("link", name="2_slopes").first.click()
    notebook(page, "Primer 2")
    expect(page.get_by_role("tab", name="start.ipynb")).to_be_visible()


def test_a_written_answer_can_be_typed_as_the_text_says(visit, folder):
    name, answer = "deep-network/1_forward_and_cost.ipynb", "a boundary made of straight lines"
    before = sources(folder / name)
    assert "click the cell below once and press **Enter**" in before["question_1"]
    page = visit(name)
    lesson = notebook(page, re.compile("Forward", re.IGNORECASE))

    lesson.locator(".jp-RenderedMarkdown p", has_text="YOUR ANSWER HERE").click()
    page.keyboard.press("Enter")
    expect(lesson.locator(".cm-content:focus")).to_be_visible()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(answer)
    page.keyboard.press("Shift+Enter")
    save(page)

    assert sources(folder / name) == before | {"answer_1": answer}


@pytest.mark.parametrize("path", sorted(ROOT.glob("source/**/*.ipynb")), ids=lambda path: path.stem)
def test_every_written_question_says_how_to_type_its_answer(path):
    """A double click shows a cell's text, but leaves JupyterLab in command mode."""
    cells = nbformat.read(path, as_version=4).cells
    assert not [cell.id for cell in cells if "double-click" in cell.source.lower()]
    for question, cell in zip(cells, cells[1:], strict=False):
        if cell.cell_type == "markdown" and cell.metadata.get("nbgrader", {}).get("solution"):
            assert "once and press **Enter**" in question.source
