"""How far each notebook of the course has got, by its saved file."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..verdict import Status
from ..work.read_notebook import NotANotebook, read_cells
from ..work.versions import Version
from .assert_progress import statuses_of
from .dry_run import DryRun, try_answers
from .edition import Edition
from .saved_notebooks import SavedFolder
from .try_versions import try_versions

SECONDS = 60  # for all the answers of one assignment
RunsByMaster = dict[str, tuple[str, DryRun]]  # the file that counts, and its results
_cache: dict[Path, tuple[Any, RunsByMaster]] = {}  # for each folder: its code, and the results


@dataclass(frozen=True)
class NotebookProgress:
    path: str  # of the notebook, from the start page
    statuses: dict[str, Status]
    written: list[bool]
    missing: bool = False
    link: str = ""  # the notebook to open instead, if the path is in a zip or a checkpoint

    @property
    def next_task(self) -> str:
        """The end of the sentence "Next: <notebook>, ...". Empty if nothing is left to do."""
        if self.missing:
            return "which is missing or damaged: start the course again from the terminal"
        for name, status in self.statuses.items():
            if status == "stopped":
                return f"where `{name}` never finishes"
            if status == "not started":
                return f"at `{name}`"
            if status != "passed":
                return f"at `{name}`, which does not pass yet"
        return "" if all(self.written) else "at the written questions"


def steps(root: Path) -> list[NotebookProgress]:
    """Every notebook, with the assignments in the order in which the start page links to them."""
    text = ""
    with suppress(OSError, NotANotebook):
        text = "".join(cell.source for cell in read_cells((root / "start.ipynb").read_bytes()))
    linked = [root / name for name in re.findall(r"\]\(([^/()]+)/[^()]+\.ipynb\)", text)]
    folders = sorted(path.parent for path in root.glob("*/checker.*") if path.stem == "checker")
    ordered = dict.fromkeys(folder for folder in [*linked, *folders] if folder in folders)
    return [step for folder in ordered for step in _steps_of(folder)]


def _steps_of(path: Path) -> Iterator[NotebookProgress]:
    archive = path / "checker.zip" if (path / "checker.zip").exists() else path / "checker"
    try:
        folder = SavedFolder(path, Edition.read(archive), everywhere=True)
    except (OSError, KeyError, ImportError, zipfile.BadZipFile):
        yield NotebookProgress(f"{path.name}/checker.zip", {}, [], missing=True)
        return
    versions = {master.name: folder.versions(master) for master in folder.edition.masters}
    everything = [version for each in versions.values() for version in each]
    homes = folder.homes(everything)
    files = [
        archive,
        *(home.path / name for _, home, own in homes for name in home.own_files(own)[0]),
    ]
    code = [(v.file, v.rebuilt.answered, [p.code for p in v.rebuilt.parts]) for v in everything]
    state = [code, *(hash(file.read_bytes()) for file in files)]
    if path not in _cache or _cache[path][0] != state:
        _cache[path] = state, _judge(folder, everything)
    _, runs = _cache[path]
    statuses: dict[str, Status]
    for master in folder.edition.masters:
        if not versions[master.name]:
            statuses = dict.fromkeys(master.tests, "not started")
            yield NotebookProgress(f"{path.name}/{master.name}.ipynb", statuses, [], missing=True)
            continue
        file, run = runs.get(master.name, ("", DryRun()))
        version = max(versions[master.name], key=lambda each: each.file == file)
        statuses = statuses_of(version, run)
        written = [cell not in version.rebuilt.blanks for cell in master.written]
        is_a_file = not folder.notebooks[version.file].kept_in
        link = "" if is_a_file else f"{path.name}/{master.name}.ipynb"
        yield NotebookProgress(f"{path.name}/{version.file}", statuses, written, link=link)


def _judge(folder: SavedFolder, versions: list[Version]) -> RunsByMaster:
    masters = folder.edition.masters
    if not any(version.rebuilt.answered for version in versions):
        return {}
    is_scattered = any("/" in version.file for version in versions)  # each has its own modules
    if is_scattered or any(master.has_plain_tests for master in masters):
        found = try_versions(folder, SECONDS)
        return {master.name: (each.version.file, each.run) for master, each in found if each}
    run = try_answers(folder, versions, SECONDS)
    return {master.name: (run.chosen.get(master.name, ""), run) for master in masters}
