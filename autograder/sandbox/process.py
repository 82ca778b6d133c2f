"""The judge's end of one child: ask it something, under the limits."""

import contextlib
import json
import socket
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psutil

from autograder.course import Limits
from autograder.errors import GraderFailure
from autograder.sandbox import forkserver_client, machine_failures, protocol, wire
from autograder.sandbox.checkpoint import GREETING, skip_to
from autograder.sandbox.enforce_limits import ENDED, Watch
from autograder.sandbox.forkserver_client import ENVIRONMENT
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.scratch_folder import make_folder
from autograder.sandbox.syscall_broker import Broker

TICK = 0.05  # seconds between looks at a request that has not been answered
WAKING_SECONDS = 5  # for a checkpoint to take over


class Stopped(Exception):
    """The child is gone. The message says why, in words for its student."""

    def __init__(self, reason: str, timed_out: bool = False) -> None:
        super().__init__(reason)
        self.timed_out = timed_out


class Process:
    """Whatever the machine is to blame for is raised as a `GraderFailure`, not as `Stopped`."""

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], limits: Limits) -> None:
        self._parent, self._limits = launcher.parent, limits
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._seconds: float | None = None  # the limit of the request under way
        self._stopped: Stopped | GraderFailure | None = None
        self._switched = False  # whether the checkpoint has been woken, and awaits `roll_back`
        self._stopped_at = 0.0
        self._broker: Broker | None = None
        self._cleanup = contextlib.ExitStack()
        try:
            self._start(make_folder(self._cleanup, self._parent.folder, files), launcher)
        except (OSError, ValueError, RuntimeError, psutil.Error) as error:
            self._cleanup.close()
            machine_failures.check_disk(self._parent.folder.parent)
            raise machine_failures.start_failure(self._parent.last_error() or str(error)) from error
        except GraderFailure:
            self._cleanup.close()
            raise

    def _start(self, folder: Path, launcher: Launcher) -> None:
        self.scratch, forked = folder / "work", self._parent.forks
        self._requests, self._replies = self._parent.connect()
        self._cleanup.callback(self._hang_up)
        order = {
            "folder": str(folder),
            "limits": vars(self._limits),
            "readable": launcher.readable,
            "private": launcher.private,
            "environment": ENVIRONMENT,
            "forked": forked,
        }
        with contextlib.suppress(BrokenPipeError):  # the answer says why
            wire.send(self._requests, order)
        listeners: list[int] = []
        if forked:
            with wire.socket_of(self._replies) as line:
                listeners = socket.recv_fds(line, 1, 1)[1]
        pid = wire.receive(self._replies)  # no code of the student's has run yet
        if not isinstance(pid, int):
            raise RuntimeError(pid)
        self._cleanup.callback(self._parent.release, pid)
        if listeners:
            self._broker = Broker(listeners[0], folder, pid)
        self._watch = Watch(pid, folder, self._limits)
        threading.Thread(target=self._guard, daemon=True).start()

    @property
    def spent(self) -> float:
        """The seconds that the last request is charged with."""
        return self._watch.spent

    def ask(self, request: protocol.Request, seconds: float) -> Any:
        if self._stopped:
            raise self._stopped
        began = self._start_clock(seconds)
        try:
            wire.send(self._requests, protocol.encode(request))
            line = self._replies.readline(wire.MAX_BYTES)
            [reply] = json.loads(line)
        except (OSError, ValueError, TypeError, RecursionError):
            with self._lock:
                error = self._stopped or self._machine_failure(ended=True) or Stopped(ENDED)
            raise error from None
        with self._lock:
            self._seconds = None
            # What took a while may have passed a limit since the last look.
            if not self._stopped and time.monotonic() - began > TICK / 2:
                self._look()
        if self._stopped:
            raise self._stopped
        machine_failures.check_reply(line, self._parent.folder.parent, self._limits)
        return reply

    def checkpoint(self, seconds: float) -> bool:
        """Keep a copy of the child as it is now. A copy would lose any process that it started."""
        if not (forkserver_client.CAN_FORK and self._watch.is_alone()):
            return False
        pid = self.ask(protocol.Checkpoint(), seconds)
        with self._lock:
            return self._watch.keep_checkpoint(pid)

    def roll_back(self, seconds: float) -> bool:
        """Go on from the checkpoint, which is used up. False if there is none that works."""
        with self._lock:
            if not (self._switched or self._watch.switch_to_checkpoint()):
                return False
            self._stopped, self._switched = None, False
        self._start_clock(seconds)
        try:
            wire.send(self._requests, None)  # ends any request that was cut short
            wire.send(self._requests, protocol.encode(protocol.Resume()))
            skip_to(self._replies, [GREETING])
        except (OSError, ValueError):
            return False
        with self._lock:
            self._seconds = None
            self._look()  # the files that passed a limit may still be there
        return not self._stopped

    def _start_clock(self, seconds: float) -> float:
        with self._lock:
            self._watch.restart_clock()
            self._seconds = seconds
        return time.monotonic()

    def end(self) -> None:
        """End the child and all that it started. Its folder stays until `close`."""
        with self._lock:
            if not self._closed.is_set():
                self._closed.set()
                self._watch.end_all()

    def close(self) -> None:
        self.end()
        self._cleanup.close()

    def _hang_up(self) -> None:
        for stream in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                stream.close()

    def _guard(self) -> None:
        while not self._closed.wait(TICK):
            with self._lock:
                if self._closed.is_set():
                    return
                if not self._stopped:
                    self._look()
                elif self._switched and time.monotonic() - self._stopped_at > WAKING_SECONDS:
                    self._switched = False
                    self._abandon()

    def _look(self) -> None:
        try:
            reason = self._watch.look()
        except Exception as error:  # or the guard would end, and no limit would ever expire
            self._stopped = machine_failures.watch_failure(error)
            self._abandon()
            return
        if reason and reason != ENDED:  # a limit is the student's, whatever else is wrong
            self._stopped = Stopped(reason)
        elif failure := self._machine_failure(ended=reason == ENDED):
            self._stopped = failure
        elif reason:
            self._stopped = Stopped(reason)
        elif self._seconds is not None and self._watch.spent > self._seconds:
            reason = f"it was still running after {self._seconds:g} seconds. Does every loop end?"
            self._stopped = Stopped(reason, timed_out=True)
        if self._stopped:
            self._stopped_at = time.monotonic()
            is_students = isinstance(self._stopped, Stopped)
            self._switched = is_students and self._watch.switch_to_checkpoint()
            if not self._switched:
                self._abandon()

    def _abandon(self) -> None:
        """End the child, and the wait for its reply: a killed process can linger in the kernel."""
        self._watch.end_all()
        if self._parent.forks:
            with contextlib.suppress(OSError), wire.socket_of(self._replies) as line:
                line.shutdown(socket.SHUT_RDWR)

    def _machine_failure(self, ended: bool) -> GraderFailure | None:
        pid, broker = self._watch.main_pid, self._broker
        killed = (
            ended
            and broker
            and machine_failures.died_of_sigkill(pid)
            and not broker.sent_sigkill(pid)
        )
        if killed or self._watch.lost_to_oom:
            return machine_failures.kill_failure()
        try:
            machine_failures.check_disk(self._parent.folder.parent)
        except GraderFailure as failure:
            return failure
        return None
