"""List and unpack the files in a zip or a folder, within size limits."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from autograder.checker.work.checkpoints import MAX_BYTES, checkpoint_of, has_more_work
from autograder.checker.work.clutter import FOLDER_MARKER, is_clutter
from autograder.errors import UserError
from autograder.submissions.submission_files import MAX_FILES, MAX_MB

MAX_GB, MAX_ENTRIES = 20, 200_000  # for the whole class
MAX_ZIPS_DEEP, MAX_FOLDERS = 3, 100
UnpackedFile = tuple[tuple[str, ...], bytes]
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class Refused(Exception):
    """An archive cannot be unpacked. The message is a clause to follow the archive's name."""


@dataclass(frozen=True)
class FileEntry:
    parts: tuple[str, ...]  # with `_` for each unprintable character, so safe to show
    raw_parts: tuple[str, ...]  # with those characters unchanged
    size: int
    read: Callable[[], bytes]
    is_link: bool  # or anything else that is not a regular file
    modified: datetime | None  # by the clock of whoever saved or zipped it

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def is_clutter(self) -> bool:
        """In a download, where a hidden name at the top is no student's."""
        top = (*self.parts[:1], *self.parts[:-1][:2])
        return any(map(is_clutter, self.parts)) or any(part.startswith(".") for part in top)


def is_notebook(name: str) -> bool:
    return name.lower().endswith(".ipynb")


def printable(name: str) -> str:
    """The name with `_` for each character that is invisible or could control a terminal."""
    return "".join(c if c.isprintable() else "_" for c in name)


@contextmanager
def open_download(path: Path) -> Iterator[list[FileEntry]]:
    """All the files, including clutter. They can be read until the context ends."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Give the zip from the LMS, or a folder.")
    try:
        if path.is_dir():
            yield _within_limits(_in_folder(path, ()))
        else:
            with path.open("rb") as file:
                yield _within_limits(_in_zip(file, MAX_ENTRIES))
    except Refused as reason:
        raise UserError(
            f"{path} {reason}. Download it again, in parts if it is too large, and collect that."
        ) from None


class Unpacker:
    """Unpacks one student's zips, including nested ones, and applies the limits to their total."""

    def __init__(self) -> None:
        self.count = 0
        self.size = 0
        self.links: list[str] = []
        self._placed: dict[tuple[str, ...], bytes] = {}

    def count_towards_limits(self, entries: Sequence[FileEntry]) -> None:
        self.count += len(entries)
        self.size += sum(entry.size for entry in entries)
        if self.count > MAX_FILES:
            raise Refused(f"holds more than {MAX_FILES:,} files")
        if self.size > MAX_MB * 2**20:
            raise Refused(f"unpacks to more than {MAX_MB} MB")

    def open(self, parts: tuple[str, ...], data: bytes, depth: int) -> Iterator[UnpackedFile]:
        if not parts[-1].lower().endswith(".zip"):
            self._placed.setdefault(parts, data)
            yield parts, data
            return
        if depth > MAX_ZIPS_DEEP:
            raise Refused(f"has zips nested more than {MAX_ZIPS_DEEP} deep")
        listed = _with_checkpoints(list_student_zip(data))
        entries = [entry for entry in listed if not any(map(is_clutter, entry.parts))]
        if not any(entry.name.lower().endswith((".ipynb", ".zip")) for entry in entries):
            yield parts, data  # data, or the release's own checker.zip
            return
        self.links += [entry.name for entry in entries if entry.is_link]
        entries = [entry for entry in entries if not entry.is_link]
        self.count_towards_limits(entries)
        contents = [(entry.parts, entry.read()) for entry in entries]
        contents += [((*empty, FOLDER_MARKER), b"") for empty in _empty_folders(data, entries)]
        folder = parts if self._is_another_version(parts[:-1], contents) else parts[:-1]
        for inner, content in contents:
            yield from self.open((*folder, *inner), content, depth + 1)

    def _is_another_version(self, folder: tuple[str, ...], contents: list[UnpackedFile]) -> bool:
        """Whether unpacking here would mix its modules or data with another notebook's."""
        differs = any(
            self._placed.get((*folder, *parts), data) != data and not is_notebook(parts[-1])
            for parts, data in contents
        )
        return differs and any(is_notebook(parts[-1]) for parts in self._placed)


def list_student_zip(data: bytes) -> list[FileEntry]:
    most = 10 * MAX_FILES  # clutter, such as .git, counts towards this limit
    # Each entry has one such signature. Counting is instant; listing a million entries is not.
    if data.count(b"PK\x01\x02") > most:
        raise Refused(f"holds more than {most:,} files")
    return list(_in_zip(io.BytesIO(data), most))


def _empty_folders(data: bytes, files: Sequence[FileEntry]) -> list[tuple[str, ...]]:
    """Those of a zip that hold none of these files. Code may need one to write in."""
    paths = map(_parts, zipfile.ZipFile(io.BytesIO(data)).infolist())
    folders = {tuple(map(printable, parts[:-1])) for parts in paths}
    folders -= {file.parts[:end] for file in files for end in range(len(file.parts) + 1)}
    return sorted(parts for parts in folders if not any(map(is_clutter, parts)))[:MAX_FOLDERS]


def _within_limits(entries: Iterator[FileEntry]) -> list[FileEntry]:
    found, count, size = [], 0, 0
    for entry in entries:
        found.append(entry)
        if not entry.is_clutter:
            count += 1
            size += entry.size
        if count > MAX_ENTRIES or size > MAX_GB * 2**30:
            raise Refused(f"holds more than {MAX_ENTRIES:,} files or {MAX_GB} GB")
    return sorted(_with_checkpoints(found), key=lambda entry: entry.parts)


def _with_checkpoints(entries: list[FileEntry]) -> list[FileEntry]:
    """The entries, and beside each notebook its checkpoint, if that has more work."""
    files = {e.name: e for e in entries if is_notebook(e.name) and not e.is_link}
    found = []
    for name, entry in files.items():
        earlier = files.get(str(checkpoint_of(name)))
        with suppress(Refused):
            is_small = earlier and max(earlier.size, entry.size) < MAX_BYTES
            if earlier and is_small and has_more_work(earlier.read(), entry.read()):
                parts = (*entry.parts[:-1], earlier.parts[-1])
                raw = (*entry.raw_parts[:-1], earlier.raw_parts[-1])
                found.append(replace(earlier, parts=parts, raw_parts=raw))
    return [*entries, *(entry for entry in found if entry.name not in files)]


def _in_folder(folder: Path, above: tuple[str, ...]) -> Iterator[FileEntry]:
    for each in os.scandir(folder):
        raw = (*above, unicodedata.normalize("NFC", each.name))
        if any(map(is_clutter, raw)) and not os.access(each, os.R_OK):
            continue
        if each.is_dir(follow_symlinks=False):
            yield from _in_folder(Path(each), raw)
            continue
        status = each.stat(follow_symlinks=False)
        # If a file was created at the time it was modified, that may just be when it was copied.
        copied = abs(status.st_ctime - status.st_mtime) < 2
        date = None if copied else _plausible(datetime.fromtimestamp(max(status.st_mtime, 0)))
        parts, is_link = tuple(map(printable, raw)), not each.is_file(follow_symlinks=False)
        yield FileEntry(parts, raw, status.st_size, Path(each).read_bytes, is_link, date)


def _in_zip(file: io.BufferedIOBase, most: int) -> Iterator[FileEntry]:
    try:
        archive = zipfile.ZipFile(file)
    except _ZIP_ERRORS:
        raise Refused("is not a zip, or is damaged") from None
    if len(archive.infolist()) > most:
        raise Refused(f"holds more than {most:,} files")
    for info in archive.infolist():
        raw = _parts(info)
        if raw and raw[-1]:
            date = None
            with suppress(ValueError):
                date = _plausible(datetime(*info.date_time))
            parts, is_link = tuple(map(printable, raw)), stat.S_ISLNK(info.external_attr >> 16)
            read = partial(_unpack, archive, info)
            yield FileEntry(parts, raw, info.file_size, read, is_link, date)


def _parts(info: zipfile.ZipInfo) -> tuple[str, ...]:
    """For a folder, the last part is empty."""
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS writes UTF-8, and does not set the flag that says so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or re.match("/.|[A-Za-z]:/", printable(name)):
        raise Refused(f"holds a path that leaves its folder, {printable(name)!r}")
    return (*parts, "") if name.endswith("/") else parts


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & 1:
        raise Refused("is locked with a password")
    # Only with these two does Python stop at the size that the zip states, which was checked.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused("is compressed by an unusual method")
    try:
        with archive.open(info) as file:
            return file.read(info.file_size)
    except _ZIP_ERRORS:
        raise Refused("is damaged") from None


def _plausible(date: datetime) -> datetime | None:
    """Programs that keep no dates write 1980 or 1970."""
    return date if datetime(1981, 1, 1) < date < datetime.now() + timedelta(days=1) else None
