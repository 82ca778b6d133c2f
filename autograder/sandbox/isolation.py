"""Shut the calling process in, for good, without privileges. `docs/security.md` lists the walls."""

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
from autograder.sandbox.forkserver_client import library_folders
from autograder.sandbox.syscall_broker import FILE_CALLS, SIGNAL_CALLS

TRUNCATE_ABI, SIGNAL_ABI = 3, 6  # the Landlock versions of Linux 6.2 and 6.12
SYSTEM = """
    /usr /bin /sbin /lib /lib64 /etc/fonts /etc/alternatives /etc/ld.so.cache /etc/localtime
    /etc/mime.types /sys/devices/system/cpu /proc/cpuinfo /proc/meminfo /dev/urandom /dev/zero
    /dev/random /proc/stat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu/cpu.cfs_quota_us
    /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""
OWN_PROC_FILES = ("stat", "statm", "status", "maps")  # with which code measures its own memory

REFUSED_CALLS = """
    socket io_uring_setup
    setsid setpgid unshare setns
    ptrace process_vm_readv process_vm_writev pidfd_getfd pidfd_send_signal process_madvise
    setpriority ioprio_set sched_setaffinity sched_setscheduler sched_setparam sched_setattr
    fallocate memfd_create memfd_secret shmget shmat shmctl msgget msgsnd msgrcv msgctl
    semget semop semtimedop semctl mq_open mq_unlink
    add_key keyctl request_key bpf perf_event_open userfaultfd inotify_add_watch fanotify_mark
"""
# Landlock does not guard a file's mode, owner, times or attributes. The broker sets modes and
# times. These calls do nothing and report success, since shutil.copy2 and `tar` make them.
IGNORED_CALLS = """
    chown fchown lchown fchownat utime utimes futimesat
    setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
"""
# setxattrat, removexattrat, file_setattr and fchmodat2: newer than most copies of libseccomp.
IGNORED_NUMBERS, FCHMODAT2 = (463, 466, 469), 452
SET_FILTER, NEW_LISTENER, WAIT_KILLABLE = 1, 8, 32


def obstacle() -> str:
    """Why this system cannot contain code; empty if it can."""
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
    """The system and Python, and `extra`, less everything private that lies inside them."""
    python = [
        os.path.join(prefix, part)
        for prefix in {sys.prefix, sys.base_prefix}
        for part in ("bin", "lib", "lib64", "share", "fonts", "pyvenv.cfg")
    ]
    roots = {
        Path(path).resolve() for path in (*SYSTEM.split(), *python, *library_folders(), *extra)
    }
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


def contain(
    writable: Sequence[str], readable: Sequence[str], limits: Limits, brokered: bool
) -> int | None:
    """Gives the descriptor for a `Broker`, if one is wanted and the system allows it."""
    import resource

    from py_landlock import AccessFs, Landlock

    for kind, most in {
        resource.RLIMIT_FSIZE: limits.file_mb * 2**20,
        resource.RLIMIT_NOFILE: min(1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1]),
        resource.RLIMIT_CORE: 0,
    }.items():
        resource.setrlimit(kind, (int(most), int(most)))

    rules = Landlock(strict=False)
    for path in readable:
        listing = AccessFs.READ_DIR if os.path.isdir(path) else 0
        rules.add_path_rule(path, access=AccessFs.READ_FILE | AccessFs.EXECUTE | listing)
    # Imports list these folders, even where a private package has split them into pieces.
    rules.add_path_rule(*library_folders(), access=AccessFs.READ_DIR)
    rules.add_path_rule("/dev/null", access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.add_path_rule(*(f"/proc/self/{n}" for n in OWN_PROC_FILES), access=AccessFs.READ_FILE)
    rules.allow_read_write(*writable)
    rules.add_path_rule(*writable, access=AccessFs.REFER | AccessFs.EXECUTE | AccessFs.MAKE_FIFO)
    rules.apply()
    _drop_capabilities()
    # This fails inside a container that has a listener of its own.
    if brokered and (listener := _load_with_listener(brokered_filter())) >= 0:
        return listener
    _filter_calls(signals=rules.abi_version < SIGNAL_ABI).load()
    return None


@functools.cache
def brokered_filter() -> bytes:
    """Compiled once, by the warm parent."""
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
    """What makes root special. No later program regains it: Landlock has set no_new_privs."""
    version_3, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(version_3, nothing):
        raise OSError(ctypes.get_errno(), "capset failed")


def _filter_calls(signals: bool, brokered: bool = False) -> Any:
    """A seccomp filter for what Landlock leaves open, which on older kernels includes `signals`."""
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, NOTIFY, Arg, SyscallFilter

    calls, refuse = SyscallFilter(ALLOW), ERRNO(errno.EPERM)

    def refuse_when(call: str, place: int, *values: int, mask: int = 0xFFFFFFFF) -> None:
        for value in values:
            calls.add_rule(refuse, call, Arg(place, MASKED_EQ, mask, value))

    for name in REFUSED_CALLS.split():
        calls.add_rule(refuse, name)
    for call in (*IGNORED_CALLS.split(), *IGNORED_NUMBERS):
        calls.add_rule(ERRNO(0), call)
    for name in FILE_CALLS:
        calls.add_rule(NOTIFY if brokered else ERRNO(0), name)
    calls.add_rule(ERRNO(errno.ENOSYS), FCHMODAT2)  # the C library then uses an older call
    calls.add_rule(refuse, "prlimit64", Arg(0, NE, 0))  # another process's limits
    refuse_when("socketpair", 1, 2, 3, mask=0xF)  # datagram pairs can be aimed at other sockets
    refuse_when("mmap", 3, 0x21, mask=0x21)  # shared anonymous memory, which no limit counts
    refuse_when("prctl", 0, 4)  # PR_SET_DUMPABLE would hide open files from the disk limit
    for name, place in SIGNAL_CALLS.items():
        if brokered and signals:
            calls.add_rule(NOTIFY, name)
        elif brokered:  # so that the grader can tell a SIGKILL from outside
            calls.add_rule(NOTIFY, name, Arg(place, MASKED_EQ, 0xFFFFFFFF, signal.SIGKILL))
        elif signals:
            calls.add_rule(refuse, name, Arg(0, NE, os.getpid()))
    if signals:
        refuse_when("fcntl", 1, 8, 15)  # F_SETOWN and F_SETOWN_EX aim SIGIO at a process,
        refuse_when("ioctl", 1, 0x8901, 0x8902)  # and so do FIOSETOWN and SIOCSPGRP
    return calls
