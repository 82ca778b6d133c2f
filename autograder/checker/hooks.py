"""Follow the cells that a student runs, and explain an error that a supplied cell is behind."""

from contextlib import suppress
from typing import Any

from IPython.core.getipython import get_ipython

from . import kernel, views
from .repair import explain_name, retyped_note


def install() -> None:
    if shell := get_ipython():
        shell.events.register("pre_run_cell", _before_cell)
        shell.events.register("post_run_cell", _after_cell)
        kernel.saved_folder()  # now, so that the first check is as quick as the rest


def _before_cell(info: Any) -> None:
    kernel.running = info.raw_cell


def _after_cell(result: Any) -> None:
    if not (result and result.info):
        return
    error = result.error_before_exec or result.error_in_exec
    cell_id = getattr(result.info, "cell_id", "") or ""
    with suppress(OSError):  # the folder has been moved
        kernel.record(result.info.raw_cell, cell_id, error)
        if error and (note := _explanation(error, cell_id)):
            views.show_note(note)


def _explanation(error: BaseException, cell_id: str) -> str:
    for cell in kernel.masters_by_likelihood()[0].cells:
        if cell.is_answer and not cell.is_code and cell.graded.get("id") == cell_id:
            return retyped_note(cell, "code")
    return explain_name(error.name) if isinstance(error, NameError) and error.name else ""
