"""Writes that leave either the old content or the new, wherever the program is killed."""

import os
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path


def write_file(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    draft.write_bytes(data)
    draft.replace(path)


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace the folder by one that holds just these files. It is never there in part."""
    draft, old = (folder.with_name(f".{folder.name}.{end}") for end in ("new", "old"))
    remove_folder(draft)
    draft.mkdir(parents=True)
    for name, data in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).write_bytes(data)
    if folder.exists():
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
