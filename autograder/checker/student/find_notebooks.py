"""Where a student's notebooks may be: in the folder, its subfolders, zips and checkpoints."""

import itertools
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..work.checkpoints import checkpoint_of, has_more_work
from ..work.clutter import is_clutter
from ..work.versions import EARLIER_ZIPS

MAX_SUBFOLDERS, MAX_ZIPS, MAX_ZIPPED_NOTEBOOKS = 500, 50, 20  # that are looked into
MAX_NOTEBOOK_BYTES = 20 * 2**20  # in a zip
HAND_IN_ZIP = "*-hand-in*.zip"
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)
Stamp = tuple[int, int]  # when a file was saved, and its size


def is_notebook(name: str) -> bool:
    return ".ipynb" in name.lower() and not name.startswith(".")


def stamps(folder: Path) -> dict[str, Stamp]:
    """One for each file that is named like a notebook."""
    return _stamps(folder, filter(is_notebook, sorted(os.listdir(folder))))


def stamps_everywhere(top: Path) -> tuple[dict[str, Stamp], dict[str, Stamp]]:
    """Of the notebooks, and of the student's own zips, here and in the subfolders."""
    files = [PurePosixPath(name) for name in _files_under(top)]
    notebooks = (str(file) for file in files if is_notebook(file.name))
    zips = (
        str(file)
        for file in files
        if file.suffix.lower() == ".zip" and file.stem != "checker" and not file.match(HAND_IN_ZIP)
    )
    return _stamps(top, notebooks), _stamps(top, itertools.islice(zips, MAX_ZIPS))


def better_checkpoint(top: Path, name: str) -> Path | None:
    """Jupyter's checkpoint of this notebook, if it has an answer that the notebook lacks."""
    path = top / checkpoint_of(name)
    with suppress(OSError):
        if has_more_work(path.read_bytes(), (top / name).read_bytes()):
            return path
    return None


def zipped_notebooks(path: Path) -> dict[str, bytes]:
    with suppress(OSError, *UNREADABLE), zipfile.ZipFile(path) as archive:
        notebooks = [
            entry
            for entry in _entries(archive)
            if entry.filename.lower().endswith(".ipynb") and entry.file_size <= MAX_NOTEBOOK_BYTES
        ]
        return {each.filename: archive.read(each) for each in notebooks[:MAX_ZIPPED_NOTEBOOKS]}
    return {}


def unpack(path: Path, folder: Path, most_files: int, most_bytes: int) -> None:
    """The smallest files first, as far as the limits allow."""
    with suppress(OSError, *UNREADABLE), zipfile.ZipFile(path) as archive:
        for entry in sorted(_entries(archive), key=lambda each: each.file_size)[:most_files]:
            if (most_bytes := most_bytes - entry.file_size) >= 0:
                archive.extract(entry, folder)


def _entries(archive: zipfile.ZipFile) -> Iterator[zipfile.ZipInfo]:
    for entry in archive.infolist():
        parts = entry.filename.removesuffix("/").split("/")
        if not any(part in ("", "..", EARLIER_ZIPS) or is_clutter(part) for part in parts):
            yield entry


def _stamps(folder: Path, names: Iterator[str]) -> dict[str, Stamp]:
    found = {}
    for name in names:
        with suppress(OSError):  # a file may vanish for a moment while it is being saved
            status = (folder / name).stat()
            found[name] = status.st_mtime_ns, status.st_size
    return found


def _files_under(top: Path) -> Iterator[str]:
    """Those that may hold notebooks, nearest first."""
    prefixes = [""]
    for prefix in itertools.islice(prefixes, MAX_SUBFOLDERS):
        _, folders, files = next(os.walk(top / prefix), ("", [], []))
        wanted = (name for name in files if is_notebook(name) or name.lower().endswith(".zip"))
        yield from (prefix + name for name in sorted(wanted) if not name.startswith("."))
        for name in sorted(folders):
            is_skipped = name.startswith(".") or name == EARLIER_ZIPS or is_clutter(name)
            if not (is_skipped or (top / prefix / name).is_symlink()):
                prefixes.append(f"{prefix}{name}/")
