"""The start page's table: how far each notebook of the course has got, by its saved file."""

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import edition, views
from .fresh import run_fresh
from .saved import read_folder, versions

SECONDS = 30  # for all the answers of one assignment
PAUSE = 1.0  # between two looks at the files
HEADER = ["", "Notebook", "Exercises", "Passing", "Written answers"]
_watching: list[threading.Event] = []
_judged: dict[Path, tuple[Any, dict[str, str]]] = {}  # for each folder: its code, its statuses


@dataclass(frozen=True)
class Step:
    path: str  # of the notebook, from the start page
    statuses: dict[str, str]
    written: list[bool]
    missing: bool = False

    @property
    def next_task(self) -> str:
        """Words for the first thing left to do, if any."""
        if self.missing:
            return "which is missing or damaged: `autograder study` says more"
        for name, status in self.statuses.items():
            if status == "stopped":
                return f"where `{name}` never finishes"
            if status != "passed":
                return f"at `{name}`" + (status != "not started") * ", which does not pass yet"
        return "" if all(self.written) else "at the written questions"


def overview() -> None:
    """Show your progress through the course, and bring it up to date whenever you save."""
    root, panel, stop = Path.cwd(), views.Panel(), threading.Event()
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
    panel.show_notes([("… Checking your saved notebooks.", views.GREY)])
    _show(panel, steps(root))
    threading.Thread(target=watch, args=[times], daemon=True).start()


def steps(root: Path) -> list[Step]:
    """Every notebook, with the assignments in the order in which the start page links to them."""
    pages = (saved for saved in read_folder(root) if saved.path.stem == "start")
    text = "".join(cell.source for page in pages for cell in page.cells)
    linked = [root / name for name in re.findall(r"\]\(([^/()]+)/[^()]+\.ipynb\)", text)]
    folders = sorted(path.parent for path in root.glob("*/checker.zip"))
    ordered = dict.fromkeys(folder for folder in [*linked, *folders] if folder in folders)
    return [step for folder in ordered for step in _steps_of(folder)]


def _steps_of(folder: Path) -> Iterator[Step]:
    contents, found = edition.contents(folder / "checker.zip"), list(read_folder(folder))
    copies = {name: versions(name, exercises, found) for name, exercises in contents.items()}
    chosen = {name: each[0] for name, each in copies.items() if each}
    started = {e for name, saved in chosen.items() for e in contents[name] if saved.started(e)}
    code = [(folder / "checker.zip").stat().st_mtime, *(saved.code for saved in chosen.values())]
    if started and _judged.get(folder, [None])[0] != code:
        run = run_fresh(folder, chosen, SECONDS)
        _judged[folder] = code, run.statuses | {str(run.stuck_at): "stopped"}
    for name, exercises in contents.items():
        statuses = {
            e: _judged[folder][1].get(e, "waiting") if e in started else "not started"
            for e in exercises
        }
        if saved := chosen.get(name):
            yield Step(f"{folder.name}/{saved.path.name}", statuses, saved.written)
        else:
            yield Step(f"{folder.name}/{name}.ipynb", statuses, [], missing=True)


def _save_times(root: Path) -> dict[Path, float]:
    return {path: path.stat().st_mtime for path in root.glob("*/[!.]*.ipynb")}


def _show(panel: views.Panel, all_steps: list[Step]) -> None:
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
                "→" if step is upcoming else "" if step.next_task else "✓",
                views.Link(step.path.removesuffix(".ipynb"), step.path),
                " ".join(views.sign(status)[0] for status in statuses),
                f"{statuses.count('passed')} of {len(statuses)}",
                f"{sum(step.written)} of {len(step.written)}" if step.written else "",
            ]
        )
    footer: list[str | views.Link] = ["✓ Everything passes. You have finished the course."]
    if upcoming:
        link = views.Link(upcoming.path.removesuffix(".ipynb"), upcoming.path)
        footer = ["Next: ", link, f", {upcoming.next_task}."]
    panel.show(*views.table(rows, HEADER, footer))
