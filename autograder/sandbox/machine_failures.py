"""Tell a failure of the grading machine from a student's error, so that it costs no marks."""

import contextlib
import errno
import os
import re
import shutil
import signal
import threading
from collections.abc import Iterable
from pathlib import Path

from autograder.course import Limits
from autograder.errors import GraderFailure
from autograder.sandbox.inside.pools import KILLED_PREFIX

NEARLY_FULL_BYTES, NEARLY_FULL_FILES = 2**20, 16
NO_SPACE = re.compile(rb"No space left on device|requested and \d+ written|disk is full")
NO_TASKS = (b"[Errno %d]" % errno.EAGAIN, b"can't start new thread", b"Cannot fork")
OVER_QUOTA = b"Disk quota exceeded"
KILLED_NOTE = re.compile(rf"{re.escape(KILLED_PREFIX)}([0-9]+)")


def disk_failure(folder: Path, cause: str = "is full or nearly full") -> GraderFailure:
    return GraderFailure(
        f"The temp folder {folder} {cause}. "
        "Free some space there, or set TMPDIR to a larger disk, and grade again."
    )


def start_failure(cause: str) -> GraderFailure:
    return GraderFailure(
        f"The sandbox could not start ({cause}). Check the machine's free memory and its limit "
        "on processes, and grade again, with a lower `--jobs` if necessary."
    )


def kill_failure() -> GraderFailure:
    return GraderFailure(
        "A grading process was killed from outside, probably because the machine ran out of "
        "memory. Close other programs or lower `--jobs`, and grade again."
    )


def monitor_failure(error: Exception) -> GraderFailure:
    return GraderFailure(
        f"The grader could not measure the sandbox ({error!r}). Grade again, with a lower `--jobs`."
    )


def check_disk(folder: Path) -> int:
    """Returns the bytes that are free."""
    if hasattr(os, "statvfs"):
        disk = os.statvfs(folder)
        has_no_files = disk.f_files > 0 and disk.f_favail < NEARLY_FULL_FILES
        free = 0 if has_no_files else disk.f_bavail * disk.f_frsize
    else:
        free = shutil.disk_usage(folder).free
    if free < NEARLY_FULL_BYTES:
        raise disk_failure(folder)
    return free


def check_reply(reply: bytes, folder: Path, limits: Limits) -> None:
    """A shortage may be over by now, but have left its error in the reply.

    Code can raise any error, so the machine must be close to that shortage too.
    """
    is_small = check_disk(folder) < 2 * limits.disk_mb * 2**20
    if OVER_QUOTA in reply or (is_small and NO_SPACE.search(reply)):
        raise disk_failure(folder)
    if any(text in reply for text in NO_TASKS) and not _can_start_threads(int(limits.processes)):
        raise GraderFailure(
            "The machine has reached its limit on processes. Raise that limit (`ulimit -u`, or a "
            "container's `--pids-limit`) or lower `--jobs`, and grade again."
        )


def _can_start_threads(count: int) -> bool:
    done = threading.Event()
    try:
        for _ in range(count):
            threading.Thread(target=done.wait).start()
    except RuntimeError:
        return False
    finally:
        done.set()
    return True


def died_of_sigkill(pid: int) -> bool:
    """The fork server does not reap a dead child yet. If it is gone, the server was killed."""
    return _exit_status(pid) in (None, signal.SIGKILL)


def killed_workers(dead: Iterable[int], temp_folder: Path) -> set[int]:
    """Those that SIGKILL ended: of the dead that await their parent, and of those it has reaped."""
    killed = {pid for pid in dead if _exit_status(pid) == signal.SIGKILL}
    with contextlib.suppress(OSError):
        notes = map(KILLED_NOTE.fullmatch, os.listdir(temp_folder))
        killed.update(int(note[1]) for note in notes if note)
    return killed


def _exit_status(pid: int) -> int | None:
    try:
        return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[49])
    except OSError:
        return None


def out_of_memory_kills() -> int:
    """How many processes the kernel has killed for lack of memory, on the whole machine."""
    with contextlib.suppress(OSError):
        if found := re.search(rb"oom_kill (\d+)", Path("/proc/vmstat").read_bytes()):
            return int(found[1])
    return 0
