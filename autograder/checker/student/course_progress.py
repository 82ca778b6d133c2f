"""How far each notebook of the course has got, by its saved file."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..work.read_notebook import NotANotebook, read_cells
from ..work.versions import Version
from .dry_run import Run, try_answers
from .edition import Edition
from .saved_notebooks import Folder
from .try_versions import survey

SECONDS = 60  # for all the answers of one assignment
Judged = dict[str, tuple[str, Run]]  # for each master: the file that counts, and how it did
_judged: dict[Path, tuple[Any, Judged]] = {}  # for each folder: its code, and what came of it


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
            return "which is missing or damaged: start the course again from the terminal"
        for name, status in self.statuses.items():
            if status == "stopped":
                return f"where `{name}` never finishes"
            if status != "passed":
                begun = status != "not started"
                return f"at `{name}`, which does not pass yet" if begun else f"at `{name}`"
        return "" if all(self.written) else "at the written questions"


def steps(root: Path) -> list[Step]:
    """Every notebook, with the assignments in the order in which the start page links to them."""
    text = ""
    with suppress(OSError, NotANotebook):
        text = "".join(cell.source for cell in read_cells((root / "start.ipynb").read_bytes()))
    linked = [root / name for name in re.findall(r"\]\(([^/()]+)/[^()]+\.ipynb\)", text)]
    folders = sorted(path.parent for path in root.glob("*/checker.*"))
    ordered = dict.fromkeys(folder for folder in [*linked, *folders] if folder in folders)
    return [step for folder in ordered for step in _steps_of(folder)]


def _steps_of(path: Path) -> Iterator[Step]:
    archive = path / "checker.zip" if (path / "checker.zip").exists() else path / "checker"
    try:
        folder = Folder(path, Edition.read(archive))
    except (OSError, KeyError, zipfile.BadZipFile):
        yield Step(f"{path.name}/checker.zip", {}, [], missing=True)
        return
    versions = {master.name: folder.versions(master) for master in folder.edition.masters}
    everything = [version for each in versions.values() for version in each]
    files = [archive, *(path / name for name in folder.own_files(everything)[0])]
    code = [(v.file, v.rebuilt.answered, [p.code for p in v.rebuilt.parts]) for v in everything]
    state = [code, *((file, file.stat().st_mtime_ns) for file in files)]
    if _judged.get(path, [None])[0] != state:
        _judged[path] = state, _judge(folder, everything)
    for master in folder.edition.masters:
        if not versions[master.name]:
            statuses = dict.fromkeys(master.tests, "not started")
            yield Step(f"{path.name}/{master.name}.ipynb", statuses, [], missing=True)
            continue
        file, run = _judged[path][1].get(master.name, ("", Run()))
        version = max(versions[master.name], key=lambda each: each.file == file)
        blanks = version.rebuilt.blanks
        unanswered = {name for cell in blanks for name in cell.asks_for}
        statuses = {}
        for name in master.tests:
            status = "stopped" if name == run.stuck_at else run.statuses.get(name, "waiting")
            is_blank = name in unanswered or not version.rebuilt.answered
            statuses[name] = "not started" if is_blank and status != "passed" else status
        written = [cell not in blanks for cell in master.written]
        yield Step(f"{path.name}/{version.file}", statuses, written)


def _judge(folder: Folder, versions: list[Version]) -> Judged:
    masters = folder.edition.masters
    if not any(version.rebuilt.answered for version in versions):
        return {}
    if any(master.has_plain_tests for master in masters):
        found = survey(folder, SECONDS)
        return {master.name: (each.version.file, each.run) for master, each in found if each}
    run = try_answers(folder, versions, SECONDS)
    return {master.name: (run.chosen.get(master.name, ""), run) for master in masters}
