"""The files in a zip or a folder, with the limits past which nothing is unpacked."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from autograder.errors import UserError
from autograder.submissions.submission_files import CLUTTER, MAX_FILES, MAX_MB

MAX_GB, MAX_ENTRIES = 20, 200_000  # for the whole class
MAX_ZIPS_DEEP = 3
File = tuple[tuple[str, ...], bytes]
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError)


class Refused(Exception):
    """Why an archive is not unpacked; a clause that follows its name."""


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]
    is_link: bool = False  # or anything else that is no plain file

    @property
    def name(self) -> str:
        return "/".join(self.parts)


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in CLUTTER


@contextmanager
def open_download(path: Path) -> Iterator[list[Entry]]:
    """The entries can be read until this closes."""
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
    """Keeps count across all of a student's zips, and the zips inside those."""

    def __init__(self) -> None:
        self.count, self.size, self.links = 0, 0, list[str]()

    def admit(self, entries: Sequence[Entry]) -> None:
        self.count += len(entries)
        self.size += sum(entry.size for entry in entries)
        if self.count > MAX_FILES:
            raise Refused(f"holds more than {MAX_FILES:,} files")
        if self.size > MAX_MB * 2**20:
            raise Refused(f"unpacks to more than {MAX_MB} MB")

    def open(self, parts: tuple[str, ...], data: bytes, depth: int) -> Iterator[File]:
        if not parts[-1].lower().endswith(".zip"):
            yield parts, data
            return
        if depth > MAX_ZIPS_DEEP:
            raise Refused(f"has zips nested more than {MAX_ZIPS_DEEP} deep")
        entries = _in_own_zip(data, 10 * MAX_FILES)  # clutter, such as .git, is counted here
        if not any(entry.name.lower().endswith((".ipynb", ".zip")) for entry in entries):
            yield parts, data  # data, or the release's own checker.zip
            return
        self.links += [entry.name for entry in entries if entry.is_link]
        self.admit(entries := [entry for entry in entries if not entry.is_link])
        for entry in entries:
            yield from self.open((*parts[:-1], *entry.parts), entry.read(), depth + 1)


def _in_own_zip(data: bytes, most: int) -> list[Entry]:
    # Each entry has one such mark. Counting is instant; listing a million entries is not.
    if data.count(b"PK\x01\x02") > most:
        raise Refused(f"holds more than {most:,} files")
    return list(_in_zip(io.BytesIO(data), most))


def _within_limits(entries: Iterator[Entry]) -> list[Entry]:
    found, size = [], 0
    for entry in entries:
        found.append(entry)
        size += entry.size
        if len(found) > MAX_ENTRIES or size > MAX_GB * 2**30:
            raise Refused(f"holds more than {MAX_ENTRIES:,} files or {MAX_GB} GB")
    return sorted(found, key=lambda entry: entry.parts)


def _in_folder(folder: Path, above: tuple[str, ...]) -> Iterator[Entry]:
    for each in os.scandir(folder):
        parts = (*above, _text(each.name))
        if is_clutter(each.name):
            continue
        if each.is_dir(follow_symlinks=False):
            yield from _in_folder(Path(each), parts)
        else:
            size, plain = (
                each.stat(follow_symlinks=False).st_size,
                each.is_file(follow_symlinks=False),
            )
            yield Entry(parts, size, Path(each).read_bytes, not plain)


def _in_zip(file: io.BufferedIOBase, most: int) -> Iterator[Entry]:
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE:
        raise Refused("is not a zip, or is damaged") from None
    if len(archive.infolist()) > most:
        raise Refused(f"holds more than {most:,} files")
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS writes UTF-8, and does not set the flag that says so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        name = _text(name).replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if ".." in parts or re.match("/.|[A-Za-z]:/", name):
            raise Refused(f"holds a path that leaves its folder, {name!r}")
        if parts and not name.endswith("/") and not any(map(is_clutter, parts)):
            link = stat.S_ISLNK(info.external_attr >> 16)
            yield Entry(parts, info.file_size, partial(_unpack, archive, info), link)


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & 1:
        raise Refused("is locked with a password")
    # Only with these two does Python stop at the size that the zip states, which was checked.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused("is compressed by an unusual method")
    try:
        with archive.open(info) as file:
            return file.read(info.file_size)
    except _DAMAGE:
        raise Refused("is damaged") from None


def _text(name: str) -> str:
    """One spelling for each name, with nothing in it that would act on a terminal."""
    return "".join(c if c.isprintable() else "_" for c in unicodedata.normalize("NFC", name))
