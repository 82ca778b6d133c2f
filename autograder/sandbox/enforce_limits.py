"""Check a child and its descendants against the limits, and end them."""

import contextlib
import os
import re
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from autograder.course import Limits
from autograder.sandbox import machine_failures, separate_user
from autograder.sandbox.rules import MAX_FILES, MAX_THREADS
from autograder.sandbox.usage import deleted_but_open, disk_use, memory_use, own_share

ENDED = "it ended the Python process (a crash, or a call such as `os._exit`)."
TOO_MANY_THREADS = f"it started more than {MAX_THREADS} threads and processes."
LONGEST_WAIT = 20  # a request ends after this many times its limit, however busy the machine is
DYING_SECONDS = 2
MEMORY_CHECKS = 3  # in a row: the sum is too high for a moment when a process starts or ends
# What `LimitMonitor.check` says, by the setting that raises the limit.
REASONS = {
    "memory_mb": r"it used more than \S+ MB of memory",
    "processes": r"it started more than \S+ processes",
    "disk_mb": r"it wrote more than \S+ MB, or \d+ files, to disk",
}


def exceeded_limit(text: str) -> str:
    """The limit that the text reports, with its setting if it has one; or else empty."""
    for setting, reason in REASONS.items():
        if found := re.search(reason, text):
            return f"{found[0]} (`{setting}`)."
    return TOO_MANY_THREADS if TOO_MANY_THREADS in text else ""


def _wait_while(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + DYING_SECONDS
    while condition() and time.monotonic() < deadline:
        time.sleep(0.01)


class LimitMonitor:
    def __init__(self, pid: int, folder: Path, limits: Limits, user: int | None = None) -> None:
        self._main, self._folder, self._limits = psutil.Process(pid), folder, limits
        self._group, self._user = pid, user
        self._checkpoint: psutil.Process | None = None
        self._supplied_bytes = disk_use(folder)
        self._cpu: dict[int, float] = {}  # of the processes at the last check
        self._baseline_bytes = psutil.Process(self._main.ppid()).memory_info().rss
        self._baseline_bytes = max(self._baseline_bytes, memory_use(self._main)[1])
        self._checks_over_memory = 0
        self._oom_kills, self._oom_until = machine_failures.out_of_memory_kills(), 0.0
        self.lost_to_oom = False  # whether a process ended just as the kernel killed one
        self._inactive: set[int] = set()  # the members that were dead or frozen at the last check
        self._ended_here: set[int] = set()
        self.restart_clock()

    @property
    def main_pid(self) -> int:
        return self._main.pid

    @property
    def spent(self) -> float:
        """The seconds computed or slept. Waiting for a free core hardly counts."""
        return max(self._charged, self._elapsed / LONGEST_WAIT)

    def restart_clock(self) -> None:
        self._charged, self._elapsed, self._checked_at = 0.0, 0.0, time.monotonic()

    def check(self) -> str:
        """Bring `spent` up to date, and say which other limit is exceeded, if any."""
        limits, everyone = self._limits, self._members()
        members = self._active(everyone)
        self._inactive = {process.pid for process in set(everyone) - set(members)}
        cpu, threads, busy = {}, len(everyone) - len(members), False
        for process in members:
            with contextlib.suppress(psutil.Error), process.oneshot():
                cpu[process.pid] = sum(process.cpu_times()[:2])
                threads += process.num_threads()
                busy |= process.status() == psutil.STATUS_RUNNING and sys.platform == "linux"
        self._notice_oom(lost_process=bool(self._cpu.keys() - cpu.keys()))
        self._charge(cpu, busy)
        if len(members) > limits.processes:
            return f"it started more than {limits.processes:g} processes."
        if threads > MAX_THREADS:
            return TOO_MANY_THREADS
        with separate_user.reading_as(self._user):
            is_over_memory, deleted = self._is_over_memory(members), deleted_but_open(cpu)
        if is_over_memory:
            return f"it used more than {limits.memory_mb:g} MB of memory."
        disk = disk_use(self._folder) + deleted - self._supplied_bytes
        if disk > limits.disk_mb * 2**20:
            return f"it wrote more than {limits.disk_mb:g} MB, or {MAX_FILES} files, to disk."
        return "" if self._main.pid in cpu else ENDED

    def killed_workers(self) -> set[int]:
        """The child's descendants that died of a SIGKILL which the grader did not send."""
        killed = machine_failures.killed_workers(self._inactive, self._folder / "tmp")
        return killed - self._ended_here - {self._main.pid}

    def _notice_oom(self, lost_process: bool) -> None:
        """The kernel counts a kill at once, but a large process takes a while to go."""
        if (kills := machine_failures.out_of_memory_kills()) > self._oom_kills:
            self._oom_kills, self._oom_until = kills, time.monotonic() + DYING_SECONDS
        self.lost_to_oom |= lost_process and time.monotonic() < self._oom_until

    def _charge(self, cpu: dict[int, float], busy: bool) -> None:
        """Capped, so that neither earlier requests nor a suspended laptop are charged."""
        now = time.monotonic()
        elapsed = now - self._checked_at
        computed = sum(max(0, seconds - self._cpu.get(pid, 0)) for pid, seconds in cpu.items())
        self._charged += min(computed, elapsed * len(cpu)) if busy else min(elapsed, 1)
        self._elapsed += min(elapsed, 1)
        self._cpu, self._checked_at = cpu, now

    def _is_over_memory(self, members: list[psutil.Process]) -> bool:
        most, extra = self._limits.memory_mb * 2**20, {}
        for process in members:
            with contextlib.suppress(psutil.Error):
                held, peak = memory_use(process)
                if peak - self._baseline_bytes > most:
                    return True
                extra[process.pid] = max(0, held - self._baseline_bytes)
        is_over = sum(extra.values()) > most
        if is_over and sum(size * own_share(pid) for pid, size in extra.items()) > most:
            self._checks_over_memory += 1
        else:
            self._checks_over_memory = 0
        return self._checks_over_memory >= MEMORY_CHECKS

    def end_all(self) -> None:
        with contextlib.suppress(OSError, psutil.Error):
            if sys.platform == "win32":
                for process in self._members():
                    process.kill()
            else:
                os.killpg(self._group, signal.SIGKILL)
        if self._user:
            separate_user.end_processes(self._user)

    def wait_until_ended(self) -> None:
        """A killed process keeps its memory and its deleted files for a moment."""
        _wait_while(lambda: self._active(self._members()))

    def wait_until_frozen(self) -> None:
        """A checkpoint is usable only once it has stopped, for which it needs a free core."""
        if checkpoint := self._checkpoint:
            _wait_while(lambda: self._active([checkpoint]))

    def is_alone(self) -> bool:
        return self._active(self._members()) == [self._main]

    def keep_checkpoint(self, pid: int) -> bool:
        """Freeze this member of the group, in place of any earlier checkpoint."""
        members = self._active(self._members())
        found = [each for each in members if each.pid == pid != self._main.pid]
        with contextlib.suppress(psutil.Error):
            if found:
                found[0].suspend()
                old, self._checkpoint = self._checkpoint, found[0]
                if old:
                    self._ended_here.add(old.pid)
                    old.kill()
        return bool(found)

    def switch_to_checkpoint(self) -> bool:
        """End every other process and wake the checkpoint. Without one, end them all."""
        checkpoint, self._checkpoint = self._checkpoint, None
        with contextlib.suppress(OSError, psutil.Error):
            if checkpoint and checkpoint.status() == psutil.STATUS_STOPPED:
                os.killpg(self._group, signal.SIGSTOP)  # so that none can fork meanwhile
                for process in set(self._members()) - {checkpoint}:
                    self._ended_here.add(process.pid)
                    process.kill()
                self._main = checkpoint
                checkpoint.send_signal(signal.SIGUSR2)
                checkpoint.resume()
                return True
        self.end_all()
        return False

    def _active(self, members: list[psutil.Process]) -> list[psutil.Process]:
        """All but the dead, and the checkpoint for as long as it stays frozen."""
        active = []
        for process in members:
            with contextlib.suppress(psutil.Error):
                status = process.status()
                frozen = process == self._checkpoint and status == psutil.STATUS_STOPPED
                if not frozen and status != psutil.STATUS_ZOMBIE:
                    active.append(process)
        return active

    def _members(self) -> list[psutil.Process]:
        """The process group, which seccomp keeps even an orphan in, and a separate user's own."""
        members = []
        if sys.platform == "win32":
            with contextlib.suppress(psutil.Error):
                members = [*self._main.children(recursive=True), self._main]
        else:
            owned = separate_user.processes_of(self._user) if self._user else ()
            for pid in psutil.pids():
                try:
                    if pid in owned or os.getpgid(pid) == self._group:
                        members.append(psutil.Process(pid))
                except (OSError, psutil.Error):
                    continue
        return members
