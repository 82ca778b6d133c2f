"""Try saved notebooks in a new process, on copies of the files, within a time limit."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..verdict import Status
from ..work.cell_orders import other_orders
from ..work.versions import Version
from . import journal
from .saved_notebooks import SavedFolder

SECONDS = 60  # for one notebook
GRADING = "NBGRADER_EXECUTION"  # set whenever a program runs the notebook, and not a person
START = (
    "import sys; sys.path.insert(0, ''); "
    "from checker.student.dry_run_process import main; main(*sys.argv[1:])"
)


@dataclass
class DryRun:
    """What happened in the new process. A test is named by its exercise, or its grade_id."""

    statuses: dict[str, Status] = field(default_factory=dict)  # of the tests that it reached
    texts: dict[str, str] = field(default_factory=dict)  # their messages
    errors: dict[int, str] = field(default_factory=dict)  # by the number of the part
    chosen: dict[str, str] = field(default_factory=dict)  # for each master, the file that counts
    stuck_at: int | str | None = None  # the part or exercise that it did not finish
    timed_out: bool = False


def try_notebook(folder: SavedFolder, versions: Sequence[Version], seconds: float) -> DryRun:
    """Run the last of these notebooks from top to bottom, beside the earlier ones."""
    rebuilt, notebooks = versions[-1].rebuilt, {f"{v.master}.ipynb": v for v in versions}
    run = _run(folder, notebooks, seconds, rebuilt.master.name)
    failed = {
        number: part.cell.id
        for number, part in enumerate(rebuilt.parts)
        if part.cell and part.is_test and not part.cell.exercise
        if run.statuses.get(part.cell.id, "passed") != "passed"
    }
    for order in other_orders(rebuilt, failed):
        again = _run(folder, notebooks, seconds, rebuilt.master.name, json.dumps(order))
        for name in failed.values():
            if again.statuses.get(name) == "passed":
                run.statuses[name] = "passed"
    return run


def try_answers(folder: SavedFolder, versions: Sequence[Version], seconds: float) -> DryRun:
    """Try just the exercises of all these notebooks, as `use_earlier_work` would."""
    return _run(folder, {version.file: version for version in versions}, seconds)


def _run(
    folder: SavedFolder, notebooks: Mapping[str, Version], seconds: float, *arguments: str
) -> DryRun:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _copy_files(folder, notebooks, Path(scratch))
        journal.append(Path(scratch), journal.Reached(""))
        timed_out = False
        try:
            subprocess.run(
                [sys.executable, "-c", START, *arguments],
                cwd=scratch,
                env=os.environ | {GRADING: "rehearsal", "MPLBACKEND": "agg", "IPYTHONDIR": scratch},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            timed_out = True
        return _summarize(journal.read(Path(scratch)), timed_out)


def _summarize(events: list[journal.Event], timed_out: bool) -> DryRun:
    run = DryRun(timed_out=timed_out)
    for event in events:
        match event:
            case journal.Reached(where):
                run.stuck_at = where
            case journal.TestFinished(name, status, text):
                run.statuses[name], run.texts[name] = status, text
            case journal.CellFailed(part, error):
                run.errors[part] = error
            case journal.VersionChosen(master, file):
                run.chosen[master] = file
    return run


def _copy_files(folder: SavedFolder, notebooks: Mapping[str, Version], scratch: Path) -> None:
    """Only what the grader will have: the supplied files, and what `hand_in` packs."""
    own, _ = folder.own_files(notebooks.values())
    for name in folder.own_folders(notebooks.values()):
        (scratch / name).mkdir(parents=True, exist_ok=True)
    for name in ["checker.py", "checker.zip", *folder.edition.supplied, *own]:
        if (folder.path / name).is_file():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder.path / name, scratch / name)
    if not (scratch / "checker.zip").exists():  # it has been unpacked
        shutil.copytree(folder.path / "checker", scratch / "checker")
    for name, version in notebooks.items():
        (scratch / name).write_bytes(folder.notebooks[version.file].content)
