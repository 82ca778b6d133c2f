"""Atomic writes: if the program is killed, either the old content or the new content remains.

A replaced file keeps its permissions and, where the system allows, its owner. A symbolic link is
followed. A new file gets the umask, and the group of a setgid folder.
"""

import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def write_file(path: Path, data: bytes, mode: int = 0o666) -> None:
    with replacing(path, mode) as file:
        file.write(data)


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Open a temporary file that then replaces `path`. A new file gets `mode` minus the umask."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    draft.unlink(missing_ok=True)
    try:
        with _create_file(draft, path, mode) as file:
            yield file
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_folder(folder: Path, files: Mapping[str, bytes], backup: Path | None = None) -> None:
    """Replace the folder with one that holds only these files. It is never partly written.

    The old folder moves to `backup`, if given. Links inside it are never followed: a student may
    have made them.
    """
    folder = Path(os.path.realpath(folder))
    draft, old = (folder.with_name(f".{folder.name}.{end}") for end in ("new", "old"))
    remove_folder(draft)
    folder.parent.mkdir(parents=True, exist_ok=True)
    for inner in sorted({Path(), *(parent for name in files for parent in Path(name).parents)}):
        _create_folder(draft / inner, folder / inner)
    for name, data in files.items():
        with _create_file(draft / name, folder / name, 0o666) as file:
            file.write(data)
    if folder.exists() and backup:
        backup.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, backup)
    elif folder.exists():
        remove_folder(old)
        folder.rename(old)
    draft.rename(folder)
    remove_folder(old)


def remove_folder(folder: Path) -> None:
    if os.name == "nt":  # nbgrader leaves files read-only, and Windows will not delete those
        for path in folder.rglob("*"):
            path.chmod(stat.S_IWRITE)
    if folder.exists():
        shutil.rmtree(folder)


@contextmanager
def _create_file(draft: Path, target: Path, mode: int) -> Iterator[BinaryIO]:
    replaces = target.is_file() and not target.is_symlink()
    first_mode = 0o600 if replaces else mode
    with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, first_mode)) as file:
        if replaces:
            _copy_permissions(target, draft, 0)
        yield file


def _create_folder(draft: Path, target: Path) -> None:
    replaces = target.is_dir() and not target.is_symlink()
    draft.mkdir(0o700 if replaces else 0o777)
    if replaces:
        _copy_permissions(target, draft, stat.S_IRWXU | (draft.stat().st_mode & stat.S_ISGID))


def _copy_permissions(target: Path, draft: Path, added: int) -> None:
    old = target.stat()
    mode = stat.S_IMODE(old.st_mode) | added
    if hasattr(os, "chown"):
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):  # only root may change a file's owner
                os.chown(draft, owner, group)
    if draft.stat().st_gid != old.st_gid:  # a different group gets only what all users had
        mode = (mode & ~stat.S_IRWXG) | (mode & stat.S_IRWXO) << 3
    with suppress(PermissionError):  # some network and USB drives have no modes
        draft.chmod(mode)
