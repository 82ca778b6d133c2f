"""Apply `rules.py` to a process, with Landlock, seccomp and rlimits. This needs no privileges."""

import ctypes
import errno
import functools
import os
import signal
import struct
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from autograder.course import Limits
from autograder.sandbox import rules
from autograder.sandbox.forkserver_client import library_folders

TRUNCATE_ABI, SIGNAL_ABI = 3, 6  # the Landlock versions of Linux 6.2 and 6.12
SET_FILTER, NEW_LISTENER, WAIT_KILLABLE = 1, 8, 32


def obstacle() -> str:
    """Why this system cannot run code in a sandbox; empty if it can."""
    if sys.platform != "linux":
        return "it is not Linux"
    import py_landlock

    try:
        if py_landlock.get_abi_version() < TRUNCATE_ABI:
            return "its kernel is older than Linux 6.2"
    except py_landlock.LandlockError:
        return "its kernel has no Landlock, or has it switched off"
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return "the libseccomp library is not installed"
    return ""


def readable_paths(extra: Iterable[str], private: Iterable[Path]) -> list[str]:
    """The system and Python, and `extra`, without anything private that lies inside them."""
    python = [
        os.path.join(prefix, part)
        for prefix in {sys.prefix, sys.base_prefix}
        for part in ("bin", "lib", "lib64", "share", "fonts", "pyvenv.cfg")
    ]
    system = rules.READABLE_SYSTEM_PATHS.split()
    roots = {Path(path).resolve() for path in (*system, *python, *library_folders(), *extra)}
    hidden = [path.resolve() for path in private if path != Path(path.anchor)]
    return sorted({str(path) for root in roots if root.exists() for path in _without(root, hidden)})


def _without(path: Path, hidden: Sequence[Path]) -> Iterator[Path]:
    """Landlock can only allow, so a folder with a private part is allowed piece by piece."""
    inside = [secret for secret in hidden if secret.is_relative_to(path)]
    if not inside:
        yield path
    elif path not in inside:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _without(child, inside)


def restrict_process(
    writable: Sequence[str], readable: Sequence[str], limits: Limits, brokered: bool
) -> int | None:
    """Irreversibly sandbox this process.

    Returns the descriptor for a `Broker`, if one is wanted and the system allows it.
    """
    import resource

    from py_landlock import AccessFs, Landlock

    for kind, most in {
        resource.RLIMIT_FSIZE: limits.file_mb * 2**20,
        resource.RLIMIT_NOFILE: min(
            rules.MAX_OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        ),
        resource.RLIMIT_CORE: 0,
    }.items():
        resource.setrlimit(kind, (int(most), int(most)))

    landlock = Landlock(strict=False)
    for path in readable:
        listing = AccessFs.READ_DIR if os.path.isdir(path) else 0
        landlock.add_path_rule(path, access=AccessFs.READ_FILE | AccessFs.EXECUTE | listing)
    # Imports list these folders, even where a private package has split them into pieces.
    landlock.add_path_rule(*library_folders(), access=AccessFs.READ_DIR)
    landlock.add_path_rule("/dev/null", access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    proc_files = [f"/proc/self/{name}" for name in rules.READABLE_PROC_FILES]
    landlock.add_path_rule(*proc_files, access=AccessFs.READ_FILE)
    landlock.allow_read_write(*writable)
    landlock.add_path_rule(*writable, access=AccessFs.REFER | AccessFs.EXECUTE | AccessFs.MAKE_FIFO)
    landlock.apply()
    _drop_capabilities()
    # This fails inside a container that has a listener of its own.
    if brokered and (listener := _load_with_listener(brokered_filter())) >= 0:
        return listener
    _filter_calls(signals=landlock.abi_version < SIGNAL_ABI).load()
    return None


@functools.cache
def brokered_filter() -> bytes:
    """Compiled once, by the fork server."""
    from py_landlock import get_abi_version

    with open(os.memfd_create("filter"), "w+b") as file:
        _filter_calls(signals=get_abi_version() < SIGNAL_ABI, brokered=True).export_bpf(file)
        file.seek(0)
        return file.read()


def _load_with_listener(program: bytes) -> int:
    from pyseccomp import Arch, resolve_syscall

    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    number, flags = resolve_syscall(Arch.NATIVE, "seccomp"), NEW_LISTENER | WAIT_KILLABLE
    return int(ctypes.CDLL(None).syscall(number, SET_FILTER, flags, header))


def _drop_capabilities() -> None:
    """Drop root's privileges. No later program regains them: Landlock has set no_new_privs."""
    version_3, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(version_3, nothing):
        raise OSError(ctypes.get_errno(), "capset failed")


def _filter_calls(signals: bool, brokered: bool = False) -> Any:
    """A seccomp filter for what Landlock leaves open, which on older kernels includes `signals`."""
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, NOTIFY, Arg, SyscallFilter

    calls, refuse = SyscallFilter(ALLOW), ERRNO(errno.EPERM)

    for name in rules.REFUSED_CALLS.split():
        calls.add_rule(refuse, name)
    for name in rules.OWN_PROCESS_CALLS:
        calls.add_rule(refuse, name, Arg(0, NE, 0))
    refused_arguments = list(rules.REFUSED_ARGUMENTS)
    if signals:
        refused_arguments += rules.REFUSED_SIGNAL_ARGUMENTS
    for rule in refused_arguments:
        for value in rule.values:
            calls.add_rule(refuse, rule.call, Arg(rule.position, MASKED_EQ, rule.mask, value))
    for call in (*rules.IGNORED_CALLS.split(), *rules.IGNORED_CALL_NUMBERS):
        calls.add_rule(ERRNO(0), call)
    for number in rules.UNSUPPORTED_CALL_NUMBERS:
        calls.add_rule(ERRNO(errno.ENOSYS), number)
    for name in rules.FILE_CALLS:
        calls.add_rule(NOTIFY if brokered else ERRNO(0), name)
    for name, position in rules.SIGNAL_CALLS.items():
        if brokered and signals:
            calls.add_rule(NOTIFY, name)
        elif brokered:  # so that the grader can tell a SIGKILL from outside
            calls.add_rule(NOTIFY, name, Arg(position, MASKED_EQ, 0xFFFFFFFF, signal.SIGKILL))
        elif signals:
            calls.add_rule(refuse, name, Arg(0, NE, os.getpid()))
    return calls
