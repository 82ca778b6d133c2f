"""The Linux calls that Python's `os` module lacks."""

import ctypes
import functools
import os
from pathlib import Path

NEW_MOUNTS, NEW_USERS, NEW_IPC, NEW_NETWORK = 0x20000, 0x10000000, 0x8000000, 0x40000000
BIND_RECURSIVELY = 0x5000
SET_PARENT_DEATH_SIGNAL, SET_DUMPABLE, SET_SECCOMP = 1, 4, 22
SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVILEGES = 36, 38


@functools.cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call(name: str, *args: object) -> None:
    """Call a function of the C library that returns 0 for success."""
    if getattr(libc(), name)(*args):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def prctl(option: int, value: int) -> None:
    call("prctl", option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def mount(source: Path | str, target: Path | str, flags: int = BIND_RECURSIVELY) -> None:
    call("mount", os.fsencode(source), os.fsencode(target), None, ctypes.c_ulong(flags), None)
