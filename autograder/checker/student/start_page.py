"""The start page's table: how far each notebook of the course has got, by its saved file."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from .. import views
from ..live_output import LivePanel
from .course_progress import NotebookProgress, steps
from .find_notebooks import stamps_everywhere

PAUSE = 1.0  # seconds between two checks of the files
HEADER = ["", "Notebook", "Exercises", "Passing", "Written answers"]
LIVE = "Checked on {when}. If saving a lesson does not change this time, run this cell again."
STILL = "This table is from {when}, and may be out of date. Run this cell for a new one."
_watching: list[threading.Event] = []


def overview() -> None:
    """Show your progress through the course, and bring it up to date whenever you save."""
    root, panel, stop = Path.cwd(), LivePanel(), threading.Event()
    while _watching:
        _watching.pop().set()
    _watching.append(stop)

    def watch(seen: Any) -> None:
        while not stop.wait(PAUSE):
            with suppress(OSError):  # a file may vanish for a moment while it is being saved
                if (now := _save_times(root)) != seen:
                    _show(panel, steps(root))
                    seen = now

    times = _save_times(root)
    waiting = "… Checking your saved notebooks."
    panel.show((waiting, views.box(waiting, views.GREY)), "", "")
    _show(panel, steps(root))
    threading.Thread(target=watch, args=[times], daemon=True).start()


def _save_times(root: Path) -> dict[Path, object]:
    return {path: stamps_everywhere(path.parent) for path in root.glob("*/checker.py")}


def _show(panel: LivePanel, all_steps: list[NotebookProgress]) -> None:
    when = time.strftime("%d %B at %H:%M:%S")
    panel.show(_table(all_steps), LIVE.format(when=when), STILL.format(when=when))


def _table(all_steps: list[NotebookProgress]) -> views.View:
    left = [step for step in all_steps if step.next_task]
    begun = [step for step in all_steps if {*step.statuses.values()} - {"not started"}]
    # Someone who skipped the primers is not sent back to them until all the rest is done.
    skipped = all_steps[: all_steps.index(begun[0])] if begun else []
    upcoming = min(left, key=lambda step: step in skipped, default=None)
    rows: list[list[str | views.Link]] = []
    for step in all_steps:
        statuses = list(step.statuses.values())
        rows.append(
            [
                _marker(step, upcoming),
                _link(step),
                " ".join(views.sign(status)[0] for status in statuses),
                f"{statuses.count('passed')} of {len(statuses)}",
                f"{sum(step.written)} of {len(step.written)}" if step.written else "",
            ]
        )
    footer: list[str | views.Link] = ["✓ Everything passes. You have finished the course."]
    if upcoming:
        footer = ["Next: ", _link(upcoming), f", {upcoming.next_task}."]
    return views.table(rows, HEADER, footer)


def _link(step: NotebookProgress) -> views.Link:
    return views.Link(step.path.removesuffix(".ipynb"), step.link or step.path)


def _marker(step: NotebookProgress, upcoming: NotebookProgress | None) -> str:
    if step is upcoming:
        return "→"
    return "" if step.next_task else "✓"
