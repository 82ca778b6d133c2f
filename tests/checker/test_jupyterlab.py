"""A learner's first exercise, in real JupyterLab."""

import re

from learner import SLOPES, blank_edition
from playwright.sync_api import expect

PATIENCE = 60_000  # milliseconds; only a failing test waits this long
SIGNATURE = "def slope_between(x1, y1, x2, y2):\n    "


def notebook(page, title):
    """The notebook with this title, once its kernel is ready."""
    panel = page.locator(".jp-NotebookPanel", has=page.locator("h1", has_text=title))
    # JupyterLab drops a cell that is run while the kernel is starting.
    panel.locator(".jp-Toolbar-kernelName", has_text="Python").wait_for()
    panel.locator(".jp-Cell").first.click(position={"x": 30, "y": 5})
    page.locator("#jp-main-statusbar", has_text=re.compile(r"Python.*\| Idle")).wait_for()
    return panel


def run(panel, containing, typed=None):
    """Run the code cell that holds this text, after typing over it if need be."""
    page = panel.page
    editors = panel.locator(".jp-CodeCell .cm-content")
    cell = panel.locator(".jp-CodeCell").filter(
        has=page.locator(".cm-content", has_text=containing)
    )
    editors.filter(has_text=containing).click()
    if typed:
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(typed)
    page.keyboard.press("ControlOrMeta+Enter")
    shows(cell.locator(".jp-InputPrompt"), r"\[\d+\]")
    return cell.locator(".jp-Cell-outputArea")


def shows(locator, pattern):
    """Wait until this text is in view; text in a closed fold does not count."""
    expect(locator).to_contain_text(re.compile(pattern), use_inner_text=True, timeout=PATIENCE)


def test_a_learner_mends_a_named_mistake_and_moves_a_slider(browser, jupyterlab, tmp_path):
    url = jupyterlab(blank_edition(tmp_path))
    page = browser.new_page()
    page.set_default_timeout(PATIENCE)
    page.goto(f"{url}lab/tree/start.ipynb")
    progress = run(notebook(page, "Build a neural network"), "overview()")
    shows(progress, "Next: primers/1_arrays_tables_and_plots, at as_column")

    page.get_by_role("link", name="2. Slopes and the chain rule").click()
    lesson = notebook(page, "Primer 2")
    run(lesson, "from checker import")
    run(lesson, "def slope_between", SIGNATURE + "return (x2 - x1) / (y2 - y1)")
    verdict = run(lesson, 'check("slope_between")')
    shows(verdict, "✗ slope_between: the fraction is upside down")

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
    page.close()
