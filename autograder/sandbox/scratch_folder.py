"""A sandbox's folder: `work` has the notebook's files, `tmp` is its temp folder, and `python` is
read by every Python that it starts."""

import contextlib
import tempfile
from collections.abc import Mapping
from pathlib import Path

from autograder.sandbox import machine_failures

SITECUSTOMIZE = (Path(__file__).parent / "inside" / "pools.py").read_bytes()


def make_folder(cleanup: contextlib.ExitStack, home: Path, files: Mapping[str, bytes]) -> Path:
    try:
        made = tempfile.TemporaryDirectory(dir=home, ignore_cleanup_errors=True)
        cleanup.callback(_remove, made)
        folder = Path(made.name)
        for name in ("work", "tmp", "python"):
            (folder / name).mkdir()
        (folder / "python/sitecustomize.py").write_bytes(SITECUSTOMIZE)
        for name, data in files.items():
            with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                (folder / "work" / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / "work" / name).write_bytes(data)
    except OSError as error:
        raise machine_failures.disk_failure(
            home.parent, f"cannot be written ({error.strerror})"
        ) from error
    machine_failures.check_disk(home.parent)
    return folder


def _remove(folder: "tempfile.TemporaryDirectory[str]") -> None:
    with contextlib.suppress(OSError, RecursionError):
        folder.cleanup()
