"""Keep an edited copy of a student's code from changing their files.

An edit may swap two file names, or drop the line that fills a file. In a notebook, the copy runs
in the student's own folder. What it writes with `open` goes to a scratch folder, and Python
refuses any other change. A library that writes from compiled code is beyond Python's sight.
"""

import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import IO, Any

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Python's audit events, by their start, that change a file or start another program or thread.
REFUSED = (
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "os.link", "os.symlink"),
    *("os.chmod", "os.chdir", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile"),
    *("shutil.", "subprocess.", "sqlite3.connect", "os.fork", "_thread.start"),
)


class _Thread(threading.local):
    is_read_only = False


_thread = _Thread()


class WriteRefused(PermissionError):
    pass


@contextmanager
def read_only() -> Iterator[Callable[..., IO[Any]]]:
    """Gives the `open` for the copy to use."""
    _add_hook()
    twins: dict[str, str] = {}  # for each file that it has written, the one in a scratch folder

    def open_twin(file: Any, mode: str = "r", *args: Any, **options: Any) -> IO[Any]:
        path = os.path.abspath(file)
        with _guarded(False):
            if path not in twins and not set(mode).isdisjoint("wax+"):
                folder = scratch.enter_context(tempfile.TemporaryDirectory())
                twins[path] = os.path.join(folder, "twin")
                if os.path.isfile(path) and "w" not in mode:
                    shutil.copyfile(path, twins[path])
            opened = open(twins.get(path, path), mode, *args, **options)  # noqa: SIM115
        return scratch.enter_context(opened)

    with ExitStack() as scratch, _guarded(True):
        yield open_twin


@contextmanager
def _guarded(is_read_only: bool) -> Iterator[None]:
    before, _thread.is_read_only = _thread.is_read_only, is_read_only
    try:
        yield
    finally:
        _thread.is_read_only = before


@cache  # a hook cannot be taken away, so it is added once
def _add_hook() -> None:
    sys.addaudithook(_refuse)


def _refuse(event: str, args: tuple[Any, ...]) -> None:
    if not _thread.is_read_only:
        return
    # `open(3)` takes over one of the kernel's own files, and closes it.
    opens_badly = event == "open" and (args[2] & WRITING or isinstance(args[0], int))
    if opens_badly or event.startswith(REFUSED):
        raise WriteRefused("the check does not let its copies of your code change files")
