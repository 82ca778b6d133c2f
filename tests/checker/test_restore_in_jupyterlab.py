"""A deleted cell comes back in real JupyterLab, while its notebook is open."""

from learner import SLOPES, add_after, blank_edition, cell, editing
from nbformat.v4 import new_code_cell
from test_jupyterlab import PATIENCE, notebook, run, shows


def test_a_deleted_cell_is_named_and_restored(browser, jupyterlab, tmp_path):
    root = blank_edition(tmp_path)
    path = root / "primers" / SLOPES
    with editing(path) as lesson:
        lesson.cells.remove(cell(lesson, "descend"))
    add_after(path, "descend_text", new_code_cell("descend(3, 1, 1, 1, 1)"))
    page = browser.new_page()
    page.set_default_timeout(PATIENCE)
    page.goto(f"{jupyterlab(root)}lab/tree/primers/{SLOPES}")
    lesson = notebook(page, "Primer 2")
    run(lesson, "from checker import")

    shows(run(lesson, "descend(3, 1, 1, 1, 1)"), r'restore\("descend"\)')
    page.keyboard.press("Enter")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text('from checker import restore; restore("descend")')
    page.keyboard.press("ControlOrMeta+Enter")

    restored = lesson.locator(".jp-CodeCell", has_text="is back")
    shows(restored.locator(".cm-content"), r"def descend\(dial")
    page.close()
