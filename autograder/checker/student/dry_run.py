"""Try saved notebooks in a new process, on copies of the files, within a time limit."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..work.cell_orders import other_orders
from ..work.versions import Version
from .saved_notebooks import Folder

SECONDS = 60  # for one notebook
GRADING = "NBGRADER_EXECUTION"  # set wherever a notebook is run with nobody watching
JOURNAL = ".journal.jsonl"
START = (
    "import sys; sys.path.insert(0, ''); "
    "from checker.student.dry_run_process import main; main(*sys.argv[1:])"
)


@dataclass(frozen=True)
class Run:
    """What happened in the new process. A test goes by its exercise's name, or its grade_id."""

    statuses: dict[str, str] = field(default_factory=dict)  # of the tests that it reached
    texts: dict[str, str] = field(default_factory=dict)  # what they say
    errors: dict[int, str] = field(default_factory=dict)  # by the number of the part
    chosen: dict[str, str] = field(default_factory=dict)  # for each master, the file that counts
    stuck_at: int | str | None = None  # the part or exercise at which it had to be left
    timed_out: bool = False


def run_fresh(folder: Folder, versions: Sequence[Version], seconds: float) -> Run:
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
        passed = {
            name: "passed" for name in failed.values() if again.statuses.get(name) == "passed"
        }
        run = replace(run, statuses=run.statuses | passed)
    return run


def try_answers(folder: Folder, versions: Sequence[Version], seconds: float) -> Run:
    """Try just the exercises of all these notebooks, as `use_earlier_work` would."""
    return _run(folder, {version.file: version for version in versions}, seconds)


def _run(folder: Folder, notebooks: Mapping[str, Version], seconds: float, *arguments: str) -> Run:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _copy_files(folder, notebooks, Path(scratch))
        journal, timed_out = Path(scratch, JOURNAL), False
        journal.write_text('["at", ""]\n')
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
        events = []
        for line in journal.read_text().splitlines():
            with suppress(ValueError):  # the last line may have been cut short
                events.append(json.loads(line))
    verdicts = [event[1:] for event in events if event[0] == "verdict"]
    return Run(
        {name: status for name, status, _ in verdicts},
        {name: text for name, _, text in verdicts},
        {event[1]: event[2] for event in events if event[0] == "error"},
        {event[1]: event[2] for event in events if event[0] == "chosen"},
        [event[1] for event in events if event[0] == "at"][-1],
        timed_out,
    )


def _copy_files(folder: Folder, notebooks: Mapping[str, Version], scratch: Path) -> None:
    """Only what the grader will have: the supplied files, and what `hand_in` packs."""
    own, _ = folder.own_files(notebooks.values())
    for name in ["checker.py", "checker.zip", *folder.edition.supplied, *own]:
        if (folder.path / name).is_file():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder.path / name, scratch / name)
    if not (scratch / "checker.zip").exists():  # it has been unpacked
        shutil.copytree(folder.path / "checker", scratch / "checker")
    for name, version in notebooks.items():
        (scratch / name).write_bytes(folder.notebooks[version.file].content)
