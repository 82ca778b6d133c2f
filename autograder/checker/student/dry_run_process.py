"""The process that `dry_run.py` starts. It reports each step in the journal."""

import json
import os
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .. import views
from ..partial_credit import plain_credit
from ..source import dispensable, last_to_bind, run_after_an_error, statements, traceable
from ..verdict import Verdict
from ..work.hidden_names import hidden_names, read_as_supplied
from ..work.rebuilt import Part, Rebuilt
from . import edition, journal
from .dry_run import CHANGES_FILE, Changes
from .examine import examine
from .saved_answers import best_answers
from .saved_notebooks import SavedFolder
from .stay_inside import change_files_only_in


def main(top: str, notebook: str) -> None:
    """Run one notebook from top to bottom or, with none named, try just the answers of all."""
    change_files_only_in(Path(top))
    folder = SavedFolder(edition.FOLDER, edition.current())
    if notebook:
        master = next(each for each in folder.edition.masters if each.name == notebook)
        changes = Changes(**json.loads((edition.FOLDER / CHANGES_FILE).read_bytes()))
        _run_through(folder.matcher.version(master, f"{notebook}.ipynb").rebuilt, changes)
    else:
        for master, answers in best_answers(folder, folder.edition.masters, _note_reached):
            _note_reached("")
            if answers:
                _note(journal.VersionChosen(master.name, answers.version.file))
                for verdict in answers.verdicts.values():
                    _note_verdict(verdict)
    _note_reached(None)
    os._exit(0)  # without waiting for any thread that the notebook left running


class _DryRunShell(InteractiveShell):
    """Installs nothing and opens no window."""

    def system(self, *args: Any) -> None:
        return None

    def ask_exit(self) -> None:
        raise SystemExit("`exit()` and `quit()` stop Python. Remove the call.")

    def enable_matplotlib(self, gui: Any = None) -> tuple[str, str]:
        return "agg", "agg"


def _run_through(rebuilt: Rebuilt, changes: Changes) -> None:
    shell = _DryRunShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.magics_manager.register_lazy("store", "IPython.extensions.storemagic")
    rebuilt = rebuilt.with_sources(dict(changes.sources))
    parts, exercises = rebuilt.parts, rebuilt.master.exercises
    code = [(part.code, part.cell.explores if part.cell else part.tagged) for part in parts]
    skipped = dispensable(code, exercises) if exercises else set()
    functions: dict[str, Any] = {}
    failed = []
    hidden = hidden_names(rebuilt)
    for number in changes.order or range(len(parts)):
        part, cell = parts[number], parts[number].cell
        if number in skipped or part.kind != "code":
            continue
        _note_reached(number)
        source = cell.runnable(False) if cell and part.is_test else part.code
        read_as_supplied(shell, {} if part.own else hidden)
        error, value = _run_cell(shell, part, source)
        # As at grading, `accuracy = accuracy(...)` does not lose the function.
        functions |= {n: shell.user_ns[n] for n in exercises if callable(shell.user_ns.get(n))}
        shell.user_ns.update(functions)
        if not (cell and part.is_test):
            if error and not isinstance(error, NotImplementedError):
                _note(journal.CellFailed(number, _described(error), _line_of(error, shell)))
            continue
        verdict = _test_verdict(cell.test_name, error, plain_credit(value, cell.points))
        if cell.exercise:
            _note_reached(cell.exercise)
            checked = examine(
                cell.exercise, shell.user_ns, cell=_cell_of(cell.exercise, parts[:number])
            )
            if checked.status != "passed" or not error:
                verdict = checked
            if checked.status not in ("passed", "stopped") and not error:
                failed.append(cell.exercise)
        _note_verdict(verdict)
    for name in failed:  # its answer may be further down
        _note_reached(name)
        if (verdict := examine(name, shell.user_ns)).status == "passed":
            _note_verdict(verdict)


def _cell_of(name: str, parts: list[Part]) -> str:
    return last_to_bind(name, [part.code for part in parts if part.own])


def _run_cell(shell: InteractiveShell, part: Part, source: str) -> tuple[BaseException | None, str]:
    """If the cell fails, the definitions that it did not reach still count, as at grading."""
    result = shell.run_cell(source)
    error = result.error_before_exec or result.error_in_exec
    if error:
        for number in run_after_an_error(source, _line_of(error, shell), part.own):
            with suppress(Exception, SystemExit):
                exec(statements(source)[number].compiled(traceable(source)), shell.user_ns)
    return error, repr(result.result) if type(result.result) in (int, float) else ""


def _line_of(error: BaseException, shell: InteractiveShell) -> int:
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in frames if frame.f_globals is shell.user_ns), 0)


def _test_verdict(name: str, error: BaseException | None, credit: float) -> Verdict:
    if error is None and credit < 1:
        return Verdict(name, "wrong", credit, says=f"this test gives it {credit:.0%}.")
    if error is None:
        return Verdict(name, "passed", credit=1.0)
    if isinstance(error, NotImplementedError):
        return Verdict(name, "not started", says="its answer still raises `NotImplementedError`.")
    return Verdict(name, "wrong", says=f"this test fails with {_described(error)}")


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:200].removesuffix(": ")


def _note_verdict(verdict: Verdict) -> None:
    _note(journal.TestFinished(verdict.exercise, verdict.status, views.verdict_text(verdict)))


def _note_reached(where: int | str | None) -> None:
    _note(journal.Reached(where))


def _note(event: journal.Event) -> None:
    journal.append(edition.FOLDER, event)
