"""How far each notebook of the course has got, by its saved file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import edition
from .fresh import run_fresh
from .saved import read_folder, versions

SECONDS = 30  # for all the answers of one assignment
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
