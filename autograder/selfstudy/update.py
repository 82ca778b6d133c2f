"""Bring a folder of the self-study edition up to date, without losing a learner's work."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from autograder.assignment.checker_use import ARCHIVE, LOADER
from autograder.assignment.master_forms import Json
from autograder.assignment.model import digest
from autograder.authoring.build import notebook_bytes
from autograder.files import write_file
from autograder.selfstudy.command_name import own_command
from autograder.selfstudy.merge import carry_over, holds_work, same_text, stamp_of, successor

BACKUPS = "backups"
RECORD = ".supplied.json"  # a fingerprint of each data file and figure, as it was generated
HOLDS_WORK = "it holds your work. `{} study --update` moves that into the new text"
MAY_BE_OPEN = "it may be open in Jupyter. Save it, shut Jupyter down, and run this again"
UNKNOWN = "it is damaged, or not from this course. Rename it, and run this again to get a new one"
CHANGED = "you have changed it. Rename it, and run this again to get the course's version"
DROPPED = "it holds your work, though the course no longer has it"


@dataclass(frozen=True)
class StudyFolder:
    """What one folder of the self-study edition holds before anyone has worked in it."""

    root: Path  # notebooks/
    folder: Path
    notebooks: Mapping[str, Json]  # by file name
    files: Mapping[str, bytes]
    pattern: str = "*.ipynb"  # of its notebooks' names, if the folder holds those of others too

    @property
    def shown(self) -> Path:
        """The folder or, if that is shared, the notebook."""
        return self.folder if self.files else self.folder.joinpath(*self.notebooks)

    def record(self) -> dict[str, bytes]:
        supplied = {n: data for n, data in self.files.items() if n not in (ARCHIVE, LOADER)}
        fingerprints = {name: _fingerprint(supplied[name]) for name in sorted(supplied)}
        return {RECORD: f"{json.dumps(fingerprints, indent=1)}\n".encode()} if supplied else {}

    def differences(self) -> list[Path]:
        """The files that are not exactly as generated."""
        notebooks = {name: notebook_bytes(notebook) for name, notebook in self.notebooks.items()}
        dropped = _generated_notebooks(self).keys() - self.notebooks.keys()
        changed = _changed(self.folder, {**self.files, **self.record(), **notebooks})
        return [*changed, *(self.folder / name for name in sorted(dropped))]


@dataclass(frozen=True)
class Refresh:
    """What would be done to that folder. Nothing changes until `carry_out`."""

    root: Path
    changes: dict[Path, bytes | None] = field(default_factory=dict)  # None deletes
    to_back_up: list[Path] = field(default_factory=list)  # changed files that hold work
    left: dict[Path, str] = field(default_factory=dict)  # outdated but left alone, and why

    def carry_out(self) -> list[str]:
        """Make the changes, and return the messages for the learner."""
        messages = [f"Left {path} as it is: {why}." for path, why in self.left.items()]
        for path in self.to_back_up:
            messages.append(f"Updated {path}. Your earlier file is {_back_up(path, self.root)}.")
        # Deletions come last, so that an answer is in its new place before it leaves the old.
        for path, data in sorted(self.changes.items(), key=lambda change: change[1] is None):
            if data is None:
                path.unlink()
            else:
                write_file(path, data)
        return messages


def plan_refresh(edition: StudyFolder, move_work: bool = False) -> Refresh:
    """Only with `move_work` is a notebook that holds work rewritten, and then with that work."""
    folder, new = edition.folder, edition.notebooks
    plan = _plan_files(edition)
    old, in_use = _generated_notebooks(edition), _in_use(folder)
    unknown = {name for name in new.keys() - old.keys() if (folder / name).exists()}
    outdated = {
        name for name in old if name not in new or stamp_of(old[name]) != stamp_of(new[name])
    }
    # An answer may move to any notebook of the folder, so all of them must be writable.
    moving = move_work and bool(outdated) and not in_use and not unknown
    wanted = carry_over(old, new) if moving else new
    for name in sorted({*old, *new}):
        path, notebook = folder / name, wanted.get(name)
        data = notebook_bytes(notebook) if notebook else None
        if name in unknown:
            plan.left[path] = UNKNOWN
        elif name not in old:
            plan.changes[path] = data
        elif name not in outdated and (not moving or same_text(old[name], wanted[name])):
            continue
        elif in_use:
            plan.left[path] = MAY_BE_OPEN
        elif not holds_work(old[name]):
            plan.changes[path] = data
        elif not successor(name, old[name], new):
            plan.left[path] = DROPPED
        elif moving:
            plan.changes[path] = data
            plan.to_back_up.append(path)
        else:
            plan.left[path] = HOLDS_WORK.format(own_command())
    return plan


def _plan_files(edition: StudyFolder) -> Refresh:
    """The part of the plan that concerns all but the notebooks."""
    folder, recorded = edition.folder, {}
    with suppress(OSError, ValueError):
        recorded = json.loads((folder / RECORD).read_bytes())
    plan = Refresh(edition.root, dict(_changed(folder, {**edition.files, **edition.record()})))
    dropped = {folder / name: None for name in recorded if name not in edition.files}
    for path, data in (plan.changes | dropped).items():
        name = path.relative_to(folder).as_posix()
        if name in (ARCHIVE, LOADER, RECORD) or not path.is_file():
            continue
        if _fingerprint(path.read_bytes()) == recorded.get(name):
            plan.changes[path] = data
        elif data is not None:
            del plan.changes[path]
            plan.left[path] = CHANGED
    return plan


def _fingerprint(data: bytes) -> str:
    return digest({"": data})[:12]


def _changed(folder: Path, files: Mapping[str, bytes]) -> dict[Path, bytes]:
    paths = {folder / name: data for name, data in files.items()}
    return {p: data for p, data in paths.items() if not p.is_file() or p.read_bytes() != data}


def _generated_notebooks(edition: StudyFolder) -> dict[str, Json]:
    """The notebooks that a build wrote, even if a merge has since given one its new name.

    A copy under any other name is the learner's own.
    """
    found, new = {}, edition.notebooks
    for path in sorted(edition.folder.glob(edition.pattern)):
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            notebook = json.loads(path.read_bytes())
            holds_work(notebook)  # raises unless it has a stamp and well-formed cells
            name = stamp_of(notebook)["name"]
            if path.name in (name, successor(name, notebook, new)):
                found[path.name] = notebook
    return found


def _in_use(folder: Path) -> bool:
    """Whether a notebook here may hold unsaved work: an open one has a kernel in its folder."""
    for process in psutil.process_iter(["cmdline"]):
        if "ipykernel_launcher" in (process.info["cmdline"] or []):
            with suppress(psutil.Error, OSError):
                if folder.samefile(process.cwd()):
                    return True
    return False


def _back_up(path: Path, root: Path) -> Path:
    write_file(root / BACKUPS / ".gitignore", b"*\n")
    copy = root / BACKUPS / time.strftime("%Y-%m-%d_%H-%M-%S") / path.relative_to(root)
    while copy.exists():
        copy = copy.with_stem(f"{copy.stem}_")
    write_file(copy, path.read_bytes())
    return copy
