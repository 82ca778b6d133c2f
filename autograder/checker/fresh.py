"""Try saved notebooks in a new process, on copies of the files, within a time limit."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from . import edition, views
from .earlier import define, saved_cells
from .saved import Saved, read_folder
from .source import dispensable
from .student import examine
from .verdict import Verdict

GRADING = "NBGRADER_EXECUTION"  # set wherever a notebook is run with nobody watching
JOURNAL = "journal.jsonl"
START = "import sys; sys.path.insert(0, ''); from checker import fresh; fresh.work(*sys.argv[1:])"


@dataclass(frozen=True)
class Run:
    """What happened in the new process."""

    statuses: dict[str, str] = field(default_factory=dict)  # of the exercises that it reached
    texts: dict[str, str] = field(default_factory=dict)  # what their checks say
    errors: dict[int, str] = field(default_factory=dict)  # by the number of the cell
    stuck_at: int | str | None = None  # the cell or exercise at which it had to be left
    timed_out: bool = False


def run_fresh(folder: Path, saved: Mapping[str, Saved], seconds: float, notebook: str = "") -> Run:
    """Run one notebook from top to bottom or, with none named, try just the answers of all."""
    code = "\n".join(source for each in saved.values() for source in each.code)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # The folder may be someone's Downloads, so take only the files that the code names.
        for path in folder.iterdir():
            if path.is_file() and (path.name in code or path.stem == "checker"):
                shutil.copyfile(path, Path(scratch, path.name))
        for name, each in saved.items():
            Path(scratch, f"{name}.ipynb").write_bytes(each.content)
        journal, timed_out = Path(scratch, JOURNAL), False
        journal.write_text('["at", ""]\n')
        try:
            subprocess.run(
                [sys.executable, "-c", START, notebook],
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
        [event[1] for event in events if event[0] == "at"][-1],
        timed_out,
    )


def work(notebook: str) -> None:
    """The new process. It notes each step as it goes, since it may be ended at any of them."""
    namespace = _run_through(notebook) if notebook else {}
    for each, exercises in edition.contents().items():
        if notebook and each != notebook:
            continue
        if not notebook:
            _note("at", "")
            with suppress(OSError):
                cells = saved_cells(edition.FOLDER / f"{each}.ipynb")
                namespace |= define(cells, exercises, namespace)
        for name in exercises:
            _note("at", name)
            _note_verdict(examine(name, namespace))
    _note("at", None)
    os._exit(0)  # without waiting for any thread that the notebook left running


class _Shell(InteractiveShell):
    """Installs nothing and opens no window."""

    def system(self, *args: Any) -> None:
        return None

    def enable_matplotlib(self, gui: Any = None) -> tuple[str, str]:
        return "agg", "agg"


def _run_through(notebook: str) -> dict[str, Any]:
    shell = _Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    (saved,) = (each for each in read_folder(edition.FOLDER) if each.path.stem == notebook)
    code = [(cell.source * cell.is_code, cell.only_explores) for cell in saved.cells]
    skipped = dispensable(code, edition.contents()[notebook])
    with patch.object(views, "show_verdict", _note_verdict):
        for number, cell in enumerate(saved.cells):
            if cell.is_code and number not in skipped:
                _note("at", number)
                result = shell.run_cell(cell.source)
                error = result.error_before_exec or result.error_in_exec
                if error and not isinstance(error, NotImplementedError):
                    _note("error", number, f"{type(error).__name__}: {error}"[:200])
    return shell.user_ns


def _note_verdict(verdict: Verdict, key: Any = None) -> None:
    _note("verdict", verdict.exercise, verdict.status, views.verdict_text(verdict))


def _note(*event: Any) -> None:
    with (edition.FOLDER / JOURNAL).open("a") as journal:
        print(json.dumps(event), file=journal)
