"""What a learner does in JupyterLab, through Playwright."""

import re

from playwright.sync_api import expect

PATIENCE = 60_000  # milliseconds; only a failing test waits this long


def notebook(page, title):
    """The notebook with this title, once its kernel is ready."""
    panel = page.locator(".jp-NotebookPanel", has=page.locator("h1", has_text=title))
    # JupyterLab drops a cell that is run while the kernel is starting.
    panel.locator(".jp-Toolbar-kernelName", has_text="Python").wait_for()
    panel.locator(".jp-Cell").first.click(position={"x": 30, "y": 5})
    page.locator("#jp-main-statusbar", has_text=re.compile(r"Python.*\| Idle")).wait_for()
    return panel


def run(panel, containing, typed=None):
    """Run the code cell that holds this text, after typing over it if asked to."""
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
