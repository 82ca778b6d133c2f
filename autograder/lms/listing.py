"""What a download shows of its files besides their content: their dates and their true names."""

import io
import os
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from autograder.submissions.archive import Entry
from autograder.submissions.submission_files import MAX_FILES

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Listed(Entry):
    modified: datetime | None = None  # on the clock of whoever saved or zipped it


@dataclass(frozen=True)
class Listing:
    entries: list[Listed]
    left_out: dict[str, str]  # names, and why they are not collected


def list_download(path: Path, entries: Sequence[Entry]) -> Listing:
    """`entries` have no hidden files, and `_` for each character that cannot be printed."""
    dates, spellings, left_out = {}, defaultdict(set), {}
    for parts, modified in _in_folder(path) if path.is_dir() else _in_zip(path):
        shown = tuple("".join(c if c.isprintable() else "_" for c in part) for part in parts)
        dates[shown] = modified
        for depth in (1, 2):  # a student's name is at the top, or under one wrapping folder
            spellings[shown[:depth]].add(parts[:depth])
    wrapped = len({entry.parts[0] for entry in entries}) == 1
    for shown in dates:
        if _is_hidden_work(shown, wrapped):
            left_out["/".join(shown)] = "a name that starts with a dot is hidden; rename it"
    listed = []
    for entry in entries:
        if len(spellings[entry.parts[: 2 if wrapped else 1]]) > 1:
            left_out[entry.name] = "two names differ only in invisible characters; rename one"
        else:
            listed.append(Listed(**vars(entry), modified=dates.get(entry.parts)))
    return Listing(listed, left_out)


def last_saved(files: Iterable[tuple[Listed, bytes]]) -> datetime | None:
    """When an upload's newest notebook was saved. Dates inside its own zips survive copying."""
    dated: list[tuple[str, datetime | None]] = []
    for entry, data in files:
        dated.append((entry.name, entry.modified))
        if entry.name.lower().endswith(".zip") and data.count(b"PK\x01\x02") <= 10 * MAX_FILES:
            with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):
                dated += [(parts[-1], date) for parts, date in _in_zip(io.BytesIO(data))]
    notebooks = [date for name, date in dated if date and name.lower().endswith(".ipynb")]
    return max(notebooks or [date for _, date in dated if date], default=None)


def _is_hidden_work(parts: Parts, wrapped: bool) -> bool:
    names = parts[: 2 if wrapped else 1]
    hidden = [name for name in names if name.startswith(".")]
    clutter = ("._", ".~", ".ipynb_checkpoints", ".git", ".venv", ".Trash", ".virtual_documents")
    is_work = parts[-1].lower().endswith((".ipynb", ".zip"))
    return is_work and bool(hidden) and not any(part.startswith(clutter) for part in parts)


def _in_folder(folder: Path) -> Iterator[tuple[Parts, datetime | None]]:
    for above, _, names in os.walk(folder):
        for path in (Path(above, name) for name in names):
            status = path.lstat()
            # A file that is as old as its place on this disk may only have been copied then.
            copied = abs(status.st_ctime - status.st_mtime) < 2
            date = None if copied else _plausible(datetime.fromtimestamp(max(status.st_mtime, 0)))
            yield _parts(path.relative_to(folder).as_posix()), date


def _in_zip(file: Path | io.BytesIO) -> Iterator[tuple[Parts, datetime | None]]:
    with zipfile.ZipFile(file) as archive:
        for info in archive.infolist():
            name, date = info.filename, None
            with suppress(UnicodeError):
                name = name if info.flag_bits & 0x800 else name.encode("cp437").decode()
            with suppress(ValueError):
                date = _plausible(datetime(*info.date_time))
            if _parts(name) and not info.is_dir():
                yield _parts(name), date


def _parts(name: str) -> Parts:
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _plausible(date: datetime) -> datetime | None:
    """Programs that keep no dates write 1980 or 1970."""
    return date if datetime(1981, 1, 1) < date < datetime.now() + timedelta(days=1) else None
