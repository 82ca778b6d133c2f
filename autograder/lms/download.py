"""The files of a download, and the result of assigning each to a student."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.gradebook.receipt import Receipt
from autograder.lms.sheets.roster import Roster
from autograder.submissions.archive import FileEntry

TOOL_FILES = ("._", ".~", ".ipynb_checkpoints", ".git", ".venv", ".Trash", ".virtual_documents")


@dataclass(frozen=True)
class Download:
    path: Path
    entries: Sequence[FileEntry]
    roster: Roster | None
    assignment: str
    notebooks: Sequence[str]  # the masters' names, without .ipynb


@dataclass(frozen=True)
class Claim:
    """A file that belongs to the student whom the receipt names."""

    receipt: Receipt
    entry: FileEntry  # under the name that the student gave it
    source: str  # its name in the download
    full_name: str = ""  # the student's, if the download shows it


@dataclass(frozen=True)
class Unplaced:
    source: str
    reason: str = "its name does not say whose it is"


def claim_file(
    receipt: Receipt, entry: FileEntry, name: str, full_name: str = ""
) -> Claim | Unplaced:
    if entry.is_link:
        return Unplaced(entry.name, "it is a link, not a file")
    parts = tuple(filter(None, name.split("/")))
    return Claim(receipt, replace(entry, parts=parts), entry.name, full_name)


def unwrap(entries: Sequence[FileEntry]) -> list[FileEntry]:
    """The contents of the one folder that holds everything. Empty if there is no such folder."""
    if len({e.parts[0] for e in entries}) > 1 or any(len(e.parts) == 1 for e in entries):
        return []
    return [replace(e, parts=e.parts[1:], raw_parts=e.raw_parts[1:]) for e in entries]


def usable_entries(entries: Sequence[FileEntry]) -> tuple[list[FileEntry], list[Unplaced]]:
    """The files to collect, and the work that is left out because its name cannot be seen."""
    # A student's name is at the top, or inside a single outer folder.
    depth = 2 if len({entry.parts[0] for entry in entries if not entry.is_clutter}) == 1 else 1
    spellings = defaultdict(set)
    for entry in entries:
        spellings[entry.parts[:depth]].add(entry.raw_parts[:depth])
    usable, unplaced = [], []
    for entry in entries:
        if _is_hidden_work(entry, depth):
            reason = "a name that starts with a dot is hidden; rename it"
            unplaced.append(Unplaced(entry.name, reason))
        elif entry.is_clutter:
            continue
        elif len(spellings[entry.parts[:depth]]) > 1:
            reason = "two names differ only in invisible characters; rename one"
            unplaced.append(Unplaced(entry.name, reason))
        else:
            usable.append(entry)
    return usable, unplaced


def _is_hidden_work(entry: FileEntry, depth: int) -> bool:
    return (
        entry.name.lower().endswith((".ipynb", ".zip"))
        and any(part.startswith(".") for part in entry.parts[:depth])
        and not any(part.startswith(TOOL_FILES) for part in entry.parts)
    )
