"""Read the files of one submission as bytes, without following links."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.assignment.model import digest
from autograder.checker.work.checkpoints import MAX_BYTES, checkpoint_of, has_more_work
from autograder.checker.work.clutter import is_clutter
from autograder.course import Course

MAX_MB, MAX_FILES, MAX_DEPTH = 250, 2000, 12
HOLD_FILE = "NEEDS_A_PERSON.txt"
NBGRADERS_OWN = ("timestamp.txt", "submission_secret.txt")
ALWAYS_READ = (HOLD_FILE, *NBGRADERS_OWN)


@dataclass(frozen=True)
class FileRules:
    """nbgrader's `CourseDirectory` settings for which of a student's files are read."""

    ignore: Sequence[str] = ()
    include: Sequence[str] = ()  # empty for all
    max_file_kb: int = 0  # 0 for no limit
    max_total_mb: float = MAX_MB

    @classmethod
    def of(cls, directory: Any) -> "FileRules":
        # Only fetched pages are dropped from a folder named `feedback`: it may also hold work.
        ignore = [pattern for pattern in directory.ignore if pattern != "feedback"]
        allowed_mb = max(directory.max_file_size, directory.max_dir_size) / 1000
        return cls(ignore, directory.include, directory.max_file_size, max(MAX_MB, allowed_mb))

    def ignores(self, name: str) -> bool:
        return name not in ALWAYS_READ and any(fnmatch(name, each) for each in self.ignore)

    def reason_to_skip(self, name: str, size: int) -> str:
        """Why this file is left out, if it is. A file that may hold the answers never is."""
        if name in ALWAYS_READ or name.lower().endswith((".ipynb", ".zip")):
            return ""
        if self.include and not any(fnmatch(name, pattern) for pattern in self.include):
            return "the course takes no such files (`CourseDirectory.include`)"
        if self.max_file_kb and size > 1000 * self.max_file_kb:
            return f"it is larger than {self.max_file_kb} kB (`CourseDirectory.max_file_size`)"
        return ""


EVERY_FILE = FileRules()


@dataclass(frozen=True)
class Submission:
    student: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    links: tuple[str, ...] = ()  # also devices and other files that are not regular
    held: str = ""  # why it is held for review
    left_out: tuple[str, ...] = ()  # a sentence about each file that the course's rules exclude
    folders: tuple[str, ...] = ()  # including those with no file

    @property
    def is_empty(self) -> bool:
        return not (self.files or self.links or self.held)

    @cached_property
    def digest(self) -> str:
        return digest({**self.files, "": ascii([self.links, self.held]).encode()})


class _OverLimit(Exception):
    pass


def submitted_work(course: Course, assignment: str, student: str) -> Submission:
    folder = course.folder("submitted", assignment, student)
    return read_submission(student, folder, FileRules.of(course.directory))


def read_submission(student: str, folder: Path, rules: FileRules = EVERY_FILE) -> Submission:
    if not folder.is_dir():
        return Submission(student)
    files, links, left_out, folders, total = {}, [], [], [], 0
    try:
        for count, entry in enumerate(_entries(folder, 0, rules), 1):
            # A name that is not valid text would otherwise break every later message.
            name = Path(entry).relative_to(folder).as_posix().encode(errors="replace").decode()
            size = entry.stat(follow_symlinks=False).st_size
            is_file = entry.is_file(follow_symlinks=False)
            skip_reason = rules.reason_to_skip(entry.name, size) if is_file else ""
            total += 0 if skip_reason else size
            if count > MAX_FILES or total > rules.max_total_mb * 2**20:
                raise _OverLimit(
                    f"it holds more than {MAX_FILES} files or {rules.max_total_mb:g} MB"
                )
            if skip_reason:
                left_out.append(f"`{name}` was left out: {skip_reason}.")
            elif is_file:
                files[name] = Path(entry).read_bytes()
            elif entry.is_dir(follow_symlinks=False):
                folders.append(name)
            else:
                links.append(name)
        files = dict(_checkpoints(folder, files)) | files
    except (_OverLimit, OSError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        held = f"The submission was not read: {reason}. Fix its folder."
        return Submission(student, held=held)
    own = {name: data for name, data in files.items() if name not in (*NBGRADERS_OWN, HOLD_FILE)}
    if HOLD_FILE in files:
        reason = files[HOLD_FILE].decode(errors="replace").strip() or "Held."
        return Submission(student, own, held=reason)
    if left_out and not own:
        return Submission(student, held=" ".join(left_out[:5]))
    return Submission(student, own, tuple(links), left_out=tuple(left_out), folders=tuple(folders))


def nbgraders_files(folder: Path) -> dict[str, bytes]:
    """The files that nbgrader's exchange adds to a submission, and expects at later steps."""
    paths = (folder / name for name in NBGRADERS_OWN)
    return {
        path.name: path.read_bytes() for path in paths if path.is_file() and not path.is_symlink()
    }


def _checkpoints(folder: Path, files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Those that have more work than their notebooks, each under a name beside its notebook."""
    for name in (name for name in files if name.endswith(".ipynb")):
        path = folder / checkpoint_of(name)
        if not os.path.isfile(path) or path.is_symlink() or path.parent.is_symlink():
            continue
        if path.stat().st_size < MAX_BYTES and has_more_work(
            data := path.read_bytes(), files[name]
        ):
            yield Path(name).with_name(path.name).as_posix(), data


def _entries(folder: Path, depth: int, rules: FileRules) -> Iterator[os.DirEntry[str]]:
    if depth > MAX_DEPTH:
        raise _OverLimit(f"its folders are nested more than {MAX_DEPTH} deep")
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        fetched = "feedback" in folder.parts[-2:] and entry.name.endswith(".html")  # by nbgrader
        if (fetched and depth) or is_clutter(entry.name) or rules.ignores(entry.name):
            continue
        yield entry
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(Path(entry), depth + 1, rules)
