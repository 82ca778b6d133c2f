"""Make a sandbox's folder.

`work` has the notebook's files, `tmp` is its temp folder, and `python` is read by every Python that
it starts. If the notebook needs files outside its own folder, `work` is a link into `around`, which
has the whole submission and is otherwise read-only.
"""

import contextlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from autograder.checker.work.clutter import FOLDER_MARKER
from autograder.sandbox import machine_failures
from autograder.submissions.layout import NOTEBOOK_FOLDER

SITECUSTOMIZE = (Path(__file__).parent / "inside" / "pools.py").read_bytes()


def make_folder(cleanup: contextlib.ExitStack, home: Path, files: Mapping[str, bytes]) -> Path:
    try:
        made = tempfile.TemporaryDirectory(dir=home, ignore_cleanup_errors=True)
        cleanup.callback(_remove, made)
        folder = Path(made.name)
        for name in ("tmp", "python"):
            (folder / name).mkdir()
        (folder / "python/sitecustomize.py").write_bytes(SITECUSTOMIZE)
        _write_files(folder, files)
    except OSError as error:
        raise machine_failures.disk_failure(
            home.parent, f"cannot be written ({error.strerror})"
        ) from error
    machine_failures.check_disk(home.parent)
    return folder


def _write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    top = work = folder / "work"
    if NOTEBOOK_FOLDER in files and os.name != "nt":  # where few users may make links
        top = folder / "around"
        work = top / files[NOTEBOOK_FOLDER].decode()
        (folder / "work").symlink_to(work.relative_to(folder))
    work.mkdir(parents=True)
    for name, data in files.items():
        path = Path(os.path.normpath(work / name))
        if name != NOTEBOOK_FOLDER and path.is_relative_to(top):
            with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                path.parent.mkdir(parents=True, exist_ok=True)
                if path.name != FOLDER_MARKER:
                    path.write_bytes(data)


def _remove(folder: "tempfile.TemporaryDirectory[str]") -> None:
    with contextlib.suppress(OSError, RecursionError):
        folder.cleanup()
