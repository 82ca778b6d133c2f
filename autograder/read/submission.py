"""The files of one hand-in, as bytes. Nothing that they point to is followed."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from autograder.assignment.model import digest

MAX_MB, MAX_FILES, MAX_DEPTH = 250, 2000, 12
HOLD_FILE = "NEEDS_A_PERSON.txt"
NBGRADERS_OWN = ("timestamp.txt", "submission_secret.txt")
CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True)
class Submission:
    student: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    passed_over: tuple[str, ...] = ()  # links, devices and the like
    held: str = ""  # why a person must look at it first

    @property
    def is_empty(self) -> bool:
        return not (self.files or self.passed_over or self.held)

    @cached_property
    def digest(self) -> str:
        return digest({**self.files, "": ascii([self.passed_over, self.held]).encode()})


class _Refused(Exception):
    pass


def read_submission(student: str, folder: Path) -> Submission:
    if not folder.is_dir():
        return Submission(student)
    files, passed_over, size = {}, [], 0
    try:
        for count, entry in enumerate(_entries(folder, 0), 1):
            # A name that is not valid text would otherwise break every later message.
            name = Path(entry).relative_to(folder).as_posix().encode(errors="replace").decode()
            size += entry.stat(follow_symlinks=False).st_size
            if count > MAX_FILES or size > MAX_MB * 2**20:
                raise _Refused(f"it holds more than {MAX_FILES} files or {MAX_MB} MB")
            if entry.is_file(follow_symlinks=False):
                files[name] = Path(entry).read_bytes()
            elif not entry.is_dir(follow_symlinks=False):
                passed_over.append(name)
    except (_Refused, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        return Submission(student, held=f"The hand-in was not read: {reason}. Mend its folder.")
    if HOLD_FILE in files:
        return Submission(
            student, held=files[HOLD_FILE].decode(errors="replace").strip() or "Held."
        )
    own = {name: data for name, data in files.items() if name not in NBGRADERS_OWN}
    return Submission(student, own, tuple(passed_over))


def nbgraders_files(folder: Path) -> dict[str, bytes]:
    """The files that nbgrader's exchange puts beside a hand-in, and expects at each later step."""
    paths = (folder / name for name in NBGRADERS_OWN)
    return {
        path.name: path.read_bytes() for path in paths if path.is_file() and not path.is_symlink()
    }


def _entries(folder: Path, depth: int) -> Iterator[os.DirEntry[str]]:
    if depth > MAX_DEPTH:
        raise _Refused(f"its folders are nested more than {MAX_DEPTH} deep")
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        hidden = entry.name.startswith(".") and not re.fullmatch(r"\.[^_~].*\.ipynb", entry.name)
        fetched = "feedback" in folder.parts[-2:] and entry.name.endswith(".html")  # by nbgrader
        if not (hidden or (fetched and depth) or entry.name in CLUTTER):
            yield entry
            if entry.is_dir(follow_symlinks=False):
                yield from _entries(Path(entry), depth + 1)
