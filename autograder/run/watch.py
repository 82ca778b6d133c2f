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
        self._group = pid
        self._checkpoint: psutil.Process | None = None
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
        members, memory, disk = (
            self._active_members(),
            0,
            _disk_use(self._scratch) - self._supplied_bytes,
        )
        computed, busy, alive = 0.0, False, False
        for process in members:
            with contextlib.suppress(psutil.Error), process.oneshot():
                status, cpu = process.status(), sum(process.cpu_times()[:2])
                computed += cpu - self._cpu.get(process.pid, 0)
                self._cpu[process.pid] = cpu
                busy |= status in BUSY and sys.platform == "linux"
                alive |= process.pid == self._main.pid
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
                os.killpg(self._group, signal.SIGKILL)

    def is_alone(self) -> bool:
        return self._active_members() == [self._main]

    def keep_checkpoint(self, pid: int) -> bool:
        """Freeze this member of the group, in place of any earlier checkpoint."""
        found = [each for each in self._active_members() if each.pid == pid != self._main.pid]
        with contextlib.suppress(psutil.Error):
            if found:
                found[0].suspend()
                old, self._checkpoint = self._checkpoint, found[0]
                if old:
                    old.kill()
        return bool(found)

    def switch_to_checkpoint(self) -> bool:
        """End every other process and wake the checkpoint. Without one, end them all."""
        checkpoint, self._checkpoint = self._checkpoint, None
        with contextlib.suppress(OSError, psutil.Error):
            if checkpoint and checkpoint.status() == psutil.STATUS_STOPPED:
                os.killpg(self._group, signal.SIGSTOP)  # so that none can fork meanwhile
                for process in set(self._members()) - {checkpoint}:
                    process.kill()
                self._main = checkpoint
                checkpoint.send_signal(signal.SIGUSR2)
                checkpoint.resume()
                return True
        self.end_all()
        return False

    def _active_members(self) -> list[psutil.Process]:
        """All but the dead, and the checkpoint for as long as it stays frozen."""
        active = []
        for process in self._members():
            with contextlib.suppress(psutil.Error):
                status = process.status()
                frozen = process == self._checkpoint and status == psutil.STATUS_STOPPED
                if not frozen and status != psutil.STATUS_ZOMBIE:
                    active.append(process)
        return active

    def _members(self) -> list[psutil.Process]:
        """The process group, which a contained process cannot leave, even as an orphan."""
        members = []
        if sys.platform == "win32":
            with contextlib.suppress(psutil.Error):
                members = [*self._main.children(recursive=True), self._main]
        else:
            for pid in psutil.pids():
                try:
                    if os.getpgid(pid) == self._group:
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
