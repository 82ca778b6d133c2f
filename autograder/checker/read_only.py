"""Keep an edited copy of a student's code from changing any file.

An edit may swap two file names, or drop the line that fills a file. In a notebook, the copy runs
in the student's own folder.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Python's audit events, by their start, that change a file or start another program.
REFUSED = (
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "os.link", "os.symlink"),
    *("os.chmod", "os.chdir", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile"),
    *("shutil.", "subprocess.", "sqlite3.connect"),
)
_thread = threading.local()


class WriteRefused(PermissionError):
    pass


@contextmanager
def read_only() -> Iterator[None]:
    _add_hook()
    _thread.is_read_only = True
    try:
        yield
    finally:
        _thread.is_read_only = False


@cache  # a hook cannot be taken away, so it is added once
def _add_hook() -> None:
    sys.addaudithook(_refuse)


def _refuse(event: str, args: tuple[Any, ...]) -> None:
    if not getattr(_thread, "is_read_only", False):
        return
    # `open(3)` takes over one of the kernel's own files, and closes it.
    opens_badly = event == "open" and (args[2] & WRITING or isinstance(args[0], int))
    if opens_badly or event.startswith(REFUSED):
        raise WriteRefused("the check does not let its copies of your code change files")
