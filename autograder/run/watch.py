"""Measure what a child and its descendants use, and end them."""

import contextlib
import os
import signal
import sys
import time
from pathlib import Path

import psutil

from autograder.course import Limits

MAX_FILES = 5000
ENDED = "it ended the Python process (a crash, or a call such as `os._exit`)."
BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Watch:
    def __init__(self, pid: int, scratch: Path, limits: Limits) -> None:
        self._main, self._scratch, self._limits = psutil.Process(pid), scratch, limits
        self._supplied_bytes = _disk_use(scratch)
        self._cpu: dict[int, float] = {}
        self._resting_bytes = psutil.Process(self._main.ppid()).memory_info().rss
        self._resting_bytes = max(self._resting_bytes, self._main.memory_info().rss)
        self.restart_clock()

    def restart_clock(self) -> None:
        self.spent, self._looked = 0.0, time.monotonic()

    def look(self) -> str:
        """Bring `spent` up to date, and say which other limit is passed, if any.

        Time is what they have computed or slept. Waiting for a free processor is not counted,
        so a busy machine makes nobody late.
        """
        limits, now = self._limits, time.monotonic()
        members, memory, disk = self._members(), 0, _disk_use(self._scratch) - self._supplied_bytes
        computed, busy, alive = 0.0, False, False
        for process in members:
            with contextlib.suppress(psutil.Error), process.oneshot():
                status, cpu = process.status(), sum(process.cpu_times()[:2])
                computed += cpu - self._cpu.get(process.pid, 0)
                self._cpu[process.pid] = cpu
                busy |= status in BUSY and sys.platform == "linux"
                alive |= process.pid == self._main.pid and status != psutil.STATUS_ZOMBIE
                memory += max(0, process.memory_info().rss - self._resting_bytes)
                disk += _deleted_but_open(process.pid)
        elapsed, self._looked = now - self._looked, now
        # Capped, so that neither earlier requests nor a suspended laptop are charged to this one.
        self.spent += min(computed, elapsed * len(members)) if busy else min(elapsed, 1)
        if len(members) > limits.processes:
            return f"it started more than {limits.processes:g} processes."
        if memory > limits.memory_mb * 2**20:
            return f"it used more than {limits.memory_mb:g} MB of memory."
        if disk > limits.disk_mb * 2**20:
            return f"it wrote more than {limits.disk_mb:g} MB, or {MAX_FILES} files, to disk."
        return "" if alive else ENDED

    def end_all(self) -> None:
        with contextlib.suppress(OSError, psutil.Error):
            if sys.platform == "win32":
                for process in self._members():
                    process.kill()
            else:
                os.killpg(self._main.pid, signal.SIGKILL)

    def _members(self) -> list[psutil.Process]:
        """The process group, which a contained process cannot leave, even as an orphan."""
        members = []
        if sys.platform == "win32":
            with contextlib.suppress(psutil.Error):
                members = [*self._main.children(recursive=True), self._main]
        else:
            for pid in psutil.pids():
                try:
                    if os.getpgid(pid) == self._main.pid:
                        members.append(psutil.Process(pid))
                except (OSError, psutil.Error):
                    continue
        return members


def _disk_use(folder: Path) -> float:
    total, count, waiting = 0, 0, [str(folder)]
    while waiting:
        try:
            for entry in os.scandir(waiting.pop()):
                total, count = total + entry.stat(follow_symlinks=False).st_size, count + 1
                if count > MAX_FILES:
                    return float("inf")
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # a folder made unreadable or too deep to measure
            return float("inf")
    return total


def _deleted_but_open(pid: int) -> int:
    total = 0
    with contextlib.suppress(OSError):
        for entry in os.scandir(f"/proc/{pid}/fd"):
            status = entry.stat()
            total += status.st_size * (status.st_nlink == 0)
    return total
