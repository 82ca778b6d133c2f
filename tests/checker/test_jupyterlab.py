"""The self-study edition in real JupyterLab: in use, reloaded, and without its kernel."""

import re
import shutil

import pytest
from lab_actions import (
    PATIENCE,
    menu,
    notebook,
    output_of,
    reload,
    reopen,
    restart,
    run,
    save,
    shows,
)
from learner import ROOT, SLOPES, add_after, cell, editing, sources, type_in
from nbformat.v4 import new_code_cell
from playwright.sync_api import expect

SIGNATURE = "def slope_between(x1, y1, x2, y2):\n    "
STALE = "may be out of date. Run this cell"


@pytest.fixture(scope="module")
def server(browser, jupyterlab, tmp_path_factory):
    """The root folder and the URL of one JupyterLab, which all these tests share."""
    root = tmp_path_factory.mktemp("lab")
    return root, jupyterlab(root)


@pytest.fixture(scope="module")
def context(browser):
    """Shared, so that JupyterLab's scripts are fetched and compiled once."""
    with browser.new_context(reduced_motion="reduce") as context:
        yield context


@pytest.fixture
def folder(server, tmp_path):
    """The committed edition, which is the one that a learner opens."""
    return shutil.copytree(ROOT / "notebooks", server[0] / tmp_path.name)


@pytest.fixture
def visit(context, server, folder):
    """A function that opens a notebook of the folder in a new workspace, and returns the page."""
    url, page = server[1], context.new_page()
    page.set_default_timeout(PATIENCE)
    page.on("dialog", lambda dialog: dialog.accept())

    def visit(path):
        page.goto(f"{url}lab/workspaces/{folder.name}/tree/{folder.name}/{path}")
        return page

    yield visit
    page.close()


@pytest.mark.long
def test_a_learner_fixes_a_named_mistake_and_moves_a_slider(visit):
    page = visit("start.ipynb")
    progress = run(notebook(page, "Build a neural network"), "overview()")
    shows(progress, "Next: primers/1_arrays_tables_and_plots, at as_column")

    page.get_by_role("link", name="2. Slopes and the chain rule").click()
    lesson = notebook(page, "Primer 2")
    run(lesson, "from checker import check,")
    run(lesson, "def slope_between", SIGNATURE + "return (x2 - x1) / (y2 - y1)")
    verdict = run(lesson, 'check("slope_between")')
    shows(verdict, "✗ slope_between: the result is upside down")

    assert "How far up did you go" not in verdict.inner_text()
    verdict.get_by_text("Hint 1 of 3").click()
    shows(verdict, "How far up did you go")
    assert "Worked solution" not in verdict.inner_text()

    run(lesson, "def slope_between", SIGNATURE + "return (y2 - y1) / (x2 - x1)")
    shows(run(lesson, 'check("slope_between")'), "✓ slope_between: passed")

    sliders = run(lesson, "pictures.nudged")
    shows(sliders, "Move a slider")
    picture = sliders.get_by_role("img", name="The error curve")
    before = picture.get_attribute("src")
    sliders.get_by_role("slider").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before, timeout=PATIENCE)

    page.keyboard.press("ControlOrMeta+s")
    page.get_by_role("tab", name="start.ipynb").click()
    shows(progress, f"Next: primers/{SLOPES.removesuffix('.ipynb')}, at error_slope")


def test_a_deleted_cell_is_named_and_restored(visit, folder):
    path = folder / "primers" / SLOPES
    with editing(path) as lesson:
        lesson.cells.remove(cell(lesson, "descend"))
    add_after(path, "descend_text", new_code_cell("descend(3, 1, 1, 1, 1)"))
    page = visit(f"primers/{SLOPES}")
    lesson = notebook(page, "Primer 2")
    run(lesson, "from checker import check,")

    shows(run(lesson, "descend(3, 1, 1, 1, 1)"), r'restore\("descend"\)')
    page.keyboard.press("Enter")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text('from checker import restore; restore("descend")')
    page.keyboard.press("ControlOrMeta+Enter")

    restored = lesson.locator(".jp-CodeCell", has_text="is back")
    shows(restored.locator(".cm-content"), r"def descend\(dial")


def test_a_slider_works_while_its_kernel_lives_and_then_says_what_to_do(visit):
    page = visit(f"primers/{SLOPES}")
    lesson = notebook(page, "Primer 2")
    run(lesson, "from checker import check,")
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
    for after_a_reload in (False, True):
        if after_a_reload:
            reload(page, SLOPES)
        output = output_of(page, "Primer 2", "pictures.nudged")
        shows(output, "This is a still picture. To get its sliders, choose Run")
        expect(output.get_by_role("img", name="The error curve")).to_be_visible()
        expect(output.get_by_role("slider")).to_have_count(0)
        assert "Error" not in output.inner_text()


@pytest.mark.long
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


@pytest.mark.long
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
