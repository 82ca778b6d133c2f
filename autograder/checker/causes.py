"""Tell an error that the machine or the sandbox caused from one that the code earned."""

import errno
import socket
from typing import Any, Literal, get_args

Cause = Literal["", "library", "sandbox", "machine"]
MACHINE_ERRORS = (errno.ENOSPC, errno.EIO, errno.ENFILE)


def outside_cause(error: BaseException) -> Cause:
    """Libraries wrap such errors in their own, so the whole chain is searched."""
    link: BaseException | None = error
    for _ in range(20):
        if isinstance(link, ModuleNotFoundError):
            return "library"
        if isinstance(link, OSError) and link.errno in MACHINE_ERRORS:
            return "machine"
        if isinstance(link, PermissionError | socket.gaierror):
            return "sandbox"
        if isinstance(link, OSError) and link.errno == errno.EROFS:
            return "sandbox"
        link = link and (link.__cause__ or link.__context__)
    return ""


def as_cause(value: Any) -> Cause:
    """From a student's process, which may send anything."""
    return value if value in get_args(Cause) else ""
