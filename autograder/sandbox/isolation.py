"""Apply `rules.py` to a process, with Landlock, seccomp and rlimits. This needs no privileges."""

import ctypes
import errno
import functools
import glob
import os
import signal
import stat
import struct
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.course import Limits
from autograder.sandbox import linux, rules
from autograder.sandbox.forkserver_client import library_folders

if TYPE_CHECKING:
    from py_landlock import ABIVersion

MOVE_ABI, TRUNCATE_ABI, SIGNAL_ABI = 2, 3, 6  # the Landlock versions of Linux 5.19, 6.2 and 6.12
SET_FILTER, FILTER_MODE, NEW_LISTENER, WAIT_KILLABLE = 1, 2, 8, 32


def obstacle() -> str:
    """Why this system cannot run code under Landlock and seccomp; empty if it can."""
    if sys.platform != "linux":
        return "it is not Linux"
    import py_landlock

    seccomp = seccomp_obstacle()  # first, so that the fork server loads the library for any sandbox
    try:
        py_landlock.get_abi_version()
    except py_landlock.LandlockError:
        return "its kernel has no Landlock, or has it switched off"
    return seccomp


@functools.cache
def _has_libseccomp() -> bool:
    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):
        return False
    return True


def seccomp_obstacle() -> str:
    if not _has_libseccomp():
        return "the libseccomp library is not installed"
    try:
        linux.prctl(linux.SET_SECCOMP, FILTER_MODE)
    except OSError as error:
        if error.errno != errno.EFAULT:  # the answer to a missing filter
            return "its kernel has no seccomp"
    return ""


def readable_paths(
    extra: Iterable[str], private: Iterable[Path], patterns: str = rules.READABLE_SYSTEM_PATHS
) -> list[str]:
    """The system and Python, and `extra`, without anything private that lies inside them."""
    python = [
        os.path.join(prefix, part)
        for prefix in {sys.prefix, sys.base_prefix}
        for part in ("bin", "lib", "lib64", "share", "fonts", "pyvenv.cfg")
    ]
    system = [path for pattern in patterns.split() for path in glob.glob(pattern)]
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
    from py_landlock import get_abi_version

    set_resource_limits(limits)
    abi = get_abi_version()
    _apply_landlock(abi, writable, readable)
    drop_capabilities()
    # This fails inside a container that has a listener of its own.
    if brokered and (listener := _load_with_listener(brokered_filter())) >= 0:
        return listener
    _filter_calls(abi).load()
    return None


def _apply_landlock(abi: "ABIVersion", writable: Sequence[str], readable: Sequence[str]) -> None:
    """With the library's low-level calls, since its builder would resolve every path again."""
    import py_landlock as landlock
    from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope

    fs, handled = landlock.AccessFs, get_supported_fs(abi)
    ruleset = landlock.create_ruleset(
        landlock.RulesetAttr(handled, get_supported_net(abi), get_supported_scope(abi))
    )

    def allow(paths: Iterable[str], access: int, in_folders: int = 0) -> None:
        for_file, for_folder = int(access & handled), int((access | in_folders) & handled)
        for path in paths:
            opened = os.open(path, os.O_PATH)
            rights = for_folder if stat.S_ISDIR(os.fstat(opened).st_mode) else for_file
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(rights, opened))
            os.close(opened)

    allow(readable, fs.READ_FILE | fs.EXECUTE, in_folders=fs.READ_DIR)
    # Imports list these folders, even where a private package has split them into pieces.
    allow(library_folders(), fs.READ_DIR)
    allow([os.devnull], fs.READ_FILE | fs.WRITE_FILE)
    allow((f"/proc/self/{name}" for name in rules.READABLE_PROC_FILES), fs.READ_FILE)
    allow(writable, handled & ~(fs.MAKE_CHAR | fs.MAKE_BLOCK | fs.MAKE_SOCK | fs.IOCTL_DEV))
    linux.prctl(linux.SET_NO_NEW_PRIVILEGES, 1)
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)


def set_resource_limits(limits: Limits) -> None:
    import resource

    for kind, most in {
        resource.RLIMIT_FSIZE: limits.file_mb * 2**20,
        resource.RLIMIT_NOFILE: min(
            rules.MAX_OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        ),
        resource.RLIMIT_CORE: 0,
    }.items():
        resource.setrlimit(kind, (int(most), int(most)))


@functools.cache
def brokered_filter() -> bytes:
    """Compiled once, by the fork server."""
    from py_landlock import get_abi_version

    with open(os.memfd_create("filter"), "w+b") as file:
        _filter_calls(get_abi_version(), brokered=True).export_bpf(file)
        file.seek(0)
        return file.read()


def _load_with_listener(program: bytes) -> int:
    from pyseccomp import Arch, resolve_syscall

    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    number = resolve_syscall(Arch.NATIVE, "seccomp")
    for flags in (NEW_LISTENER | WAIT_KILLABLE, NEW_LISTENER):  # the first needs Linux 5.19
        if (listener := int(ctypes.CDLL(None).syscall(number, SET_FILTER, flags, header))) >= 0:
            break
    return listener


def drop_capabilities() -> None:
    """Drop root's privileges. With no_new_privs set, no later program regains them."""
    version_3, nothing = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    linux.call("capset", version_3, nothing)


def common_filter() -> Any:
    """A seccomp filter for what both Landlock and a separate user leave open."""
    from pyseccomp import ALLOW, ERRNO, NE, Arg, SyscallFilter

    calls = SyscallFilter(ALLOW)
    for call in (*rules.REFUSED_CALLS.split(), *rules.REFUSED_CALL_NUMBERS):
        calls.add_rule(ERRNO(errno.EPERM), call)
    for name in rules.OWN_PROCESS_CALLS:
        calls.add_rule(ERRNO(errno.EPERM), name, Arg(0, NE, 0))
    _refuse_arguments(calls, rules.REFUSED_ARGUMENTS)
    for call in (*rules.IGNORED_CALLS.split(), *rules.IGNORED_CALL_NUMBERS):
        calls.add_rule(ERRNO(0), call)
    for number in rules.UNSUPPORTED_CALL_NUMBERS:
        calls.add_rule(ERRNO(errno.ENOSYS), number)
    return calls


def _refuse_arguments(calls: Any, refused: Iterable[rules.RefusedArgument]) -> None:
    from pyseccomp import ERRNO, MASKED_EQ, Arg

    for rule in refused:
        for value in rule.values:
            argument = Arg(rule.position, MASKED_EQ, rule.mask, value)
            calls.add_rule(ERRNO(errno.EPERM), rule.call, argument)


def _filter_calls(abi: int, brokered: bool = False) -> Any:
    """A seccomp filter for all that this version of Landlock leaves open."""
    from pyseccomp import ERRNO, MASKED_EQ, NE, NOTIFY, Arg

    calls, refuse, signals = common_filter(), ERRNO(errno.EPERM), abi < SIGNAL_ABI
    if signals:
        _refuse_arguments(calls, rules.REFUSED_SIGNAL_ARGUMENTS)
    if abi < TRUNCATE_ABI:
        _refuse_arguments(calls, rules.REFUSED_TRUNCATE_ARGUMENTS)
        calls.add_rule(ERRNO(errno.ENOSYS), rules.OPENAT2)
        for name in rules.TRUNCATE_CALLS:
            calls.add_rule(NOTIFY if brokered else refuse, name)
    if abi < MOVE_ABI and brokered:
        for name in rules.MOVE_CALLS:
            calls.add_rule(NOTIFY, name)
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
