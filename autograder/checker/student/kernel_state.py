"""What has been run in this kernel, and which saved file is its notebook."""

import ast
import os
import re
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from ..source import binds, statements
from ..work.extract import is_stub
from ..work.master import Master
from ..work.read_notebook import trimmed
from ..work.versions import Version
from . import edition
from .find_notebooks import Stamp, stamps
from .saved_notebooks import SavedFolder


@dataclass(frozen=True)
class Execution:
    """One run of a cell in this kernel."""

    source: str
    cell_id: str
    stamps: dict[str, Stamp]  # of the saved notebooks at that moment
    error: BaseException | None


running = ""  # the text of the cell that is running
history: list[str] = []  # the text of each cell that was run
defined: dict[str, Execution] = {}  # for each exercise, the run that gave its name its value
failed: dict[str, Execution] = {}  # and a later run that should have, but did not
_values: dict[str, Any] = {}
_stamps_at_run: dict[str, dict[str, Stamp]] = {}  # by the text of each cell that was run


def namespace() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def record(source: str, cell_id: str, error: BaseException | None) -> None:
    history.append(trimmed(source))
    saved = _stamps_at_run[history[-1]] = stamps(edition.FOLDER)
    for name in edition.outline():
        value = namespace().get(name)
        is_set_again = name in namespace() and not (error or callable(value)) and name in source
        is_new = value is not _values.get(name) or (is_set_again and name in binds(source))
        _values[name] = value
        if is_new:
            failed.pop(name, None)
            defined[name] = Execution(source, cell_id, saved, error)
        elif error and _is_meant_to_define(name, source, cell_id):
            failed[name] = Execution(source, cell_id, {}, error)
        elif cell_id and name in defined and defined[name].cell_id == cell_id:
            failed.pop(name, None)
            if definitions(defined[name].source, name) and name not in binds(source):
                failed[name] = Execution(source, cell_id, {}, None)


def _is_meant_to_define(name: str, source: str, cell_id: str) -> bool:
    last = defined.get(name)
    answers = (cell for cell in edition.outline()[name].cells if name in cell.asks_for)
    if any(cell.graded.get("id") == cell_id for cell in answers):
        return True
    if last and last.cell_id and cell_id:
        return last.cell_id == cell_id
    misspelt = last and not statements(source) and re.search(rf"\A\W*\w* *{name}\b.*:\n", source)
    return bool(misspelt or re.search(rf"(?m)^\s*def +{name}\b", source))


def all_saved_work() -> SavedFolder:
    """For the question of which version counts. It is too slow to read at every check."""
    return SavedFolder(edition.FOLDER, edition.current(), everywhere=True)


def saved_folder() -> SavedFolder:
    """For questions about the notebook that is open."""
    return _folder(tuple(stamps(edition.FOLDER).items()))


@lru_cache(maxsize=1)
def _folder(saved: tuple[tuple[str, Stamp], ...]) -> SavedFolder:
    return SavedFolder(edition.FOLDER, edition.current())


def own_version(master: Master) -> Version | None:
    """The saved file of this master that is most likely the one that is open."""
    folder = saved_folder()

    def likelihood(file: str) -> tuple[bool, list[bool], float]:
        saved = folder.notebooks[file]
        texts = {trimmed(cell.source) for cell in saved.cells}
        return file == _session(), [text in texts for text in reversed(history)], saved.saved_at

    file = max(folder.matcher.files_of(master), key=likelihood, default=None)
    return folder.matcher.version(master, file) if file else None


def masters_by_likelihood() -> list[Master]:
    """The one that is most likely open in this kernel comes first."""
    owner, run = edition.open_part or saved_folder().matcher.owners.get(_session()), set(history)

    def likelihood(master: Master) -> tuple[bool, int]:
        shared = run.intersection(trimmed(cell.released) for cell in master.cells)
        return master.name == owner, len(shared)

    return sorted(edition.current().masters, key=likelihood, reverse=True)


def definitions(source: str, name: str) -> tuple[str, ...]:
    """The statements that bind the name, whatever their comments and layout."""
    found = statements(source) if name in source else ()
    return tuple(ast.dump(statement.node) for statement in found if name in statement.binds)


def is_unsaved(name: str, version: Version, folder: SavedFolder | None = None) -> bool:
    """Whether the code that last defined the exercise here is in no cell of the saved file.

    A version that may be in a subfolder, a zip or a checkpoint needs the `folder` that found it.
    """
    run = definitions(defined[name].source, name) if name in defined else ()
    cells = (folder or saved_folder()).notebooks[version.file].cells
    return bool(run) and not any(definitions(cell.source, name) == run for cell in cells)


def ran_a_stub(name: str) -> bool:
    run = statements(defined[name].source) if name in defined else ()
    return any(is_stub(statement.node) for statement in run if name in statement.binds)


def is_saved(source: str, version: Version) -> bool:
    cells = saved_folder().notebooks[version.file].cells
    return any(trimmed(cell.source) == trimmed(source) for cell in cells)


def run_since_saving(version: Version) -> list[str]:
    """The cells that were run after the last save, and are not in the file."""
    now = saved_folder().stamps[version.file]
    recent = (text for text, then in _stamps_at_run.items() if then.get(version.file) == now)
    return [text for text in recent if not is_saved(text, version)]


def _session() -> str:
    """The notebook's file name when the kernel started, if JupyterLab or VS Code says."""
    path = namespace().get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")
    return PurePath(path).name
