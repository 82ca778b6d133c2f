"""The grader's connection to one child: send it a request, and enforce the limits meanwhile."""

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
from autograder.sandbox import forkserver_client, machine_failures, protocol, separate_user, wire
from autograder.sandbox.checkpoint import skip_to
from autograder.sandbox.enforce_limits import ENDED, LimitMonitor
from autograder.sandbox.forkserver_client import ENVIRONMENT
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.preload import is_safe
from autograder.sandbox.scratch_folder import make_folder
from autograder.sandbox.syscall_broker import Broker

CHECK_SECONDS = 0.05  # between two checks of the limits
WAKING_SECONDS = 5  # for a checkpoint to take over
MAX_IMPORTED = 3000  # modules that one reply may name


class Stopped(Exception):
    """The child is gone. The message says why, in words for its student."""

    def __init__(self, reason: str, timed_out: bool = False) -> None:
        super().__init__(reason)
        self.timed_out = timed_out


class Process:
    """A failure of the machine is raised as a `GraderFailure`, not as `Stopped`."""

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], limits: Limits) -> None:
        self._server, self._limits = launcher.server, limits
        self._temp_folder = launcher.server.folder.parent
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._seconds: float | None = None  # the limit of the request under way
        self._stopped: Stopped | GraderFailure | None = None
        self._switched = False  # whether the checkpoint has been woken, and awaits `roll_back`
        self._stopped_at = 0.0
        self._broker: Broker | None = None
        self._cleanup = contextlib.ExitStack()
        try:
            home = launcher.home or self._server.folder
            self._start(make_folder(self._cleanup, home, files), launcher)
        except (OSError, ValueError, RuntimeError, psutil.Error) as error:
            self._cleanup.close()
            machine_failures.check_disk(self._temp_folder)
            raise machine_failures.start_failure(self._server.last_error() or str(error)) from error
        except GraderFailure:
            self._cleanup.close()
            raise

    def _start(self, folder: Path, launcher: Launcher) -> None:
        self.scratch, forked = folder / "work", self._server.forks
        self._is_sandboxed, user = launcher.readable is not None, None
        if launcher.view:
            number = self._cleanup.enter_context(separate_user.reserved())
            separate_user.hand_over(folder, number)
            user = separate_user.SeparateUser(number, launcher.view, launcher.offline)
        self._requests, self._replies = self._server.connect()
        self._cleanup.callback(self._disconnect)
        start = protocol.Start(
            folder=str(folder),
            limits=self._limits,
            readable=launcher.readable,
            private=list(launcher.private),
            environment=ENVIRONMENT,
            forked=forked,
            user=user,
        )
        with contextlib.suppress(BrokenPipeError):  # the reply says why
            wire.send(self._requests, protocol.encode_start(start))
        listeners: list[int] = []
        if forked:
            with wire.socket_of(self._replies) as connection:
                listeners = socket.recv_fds(connection, 1, 1)[1]
        reply: protocol.StartReply = wire.receive(self._replies)  # no student code has run yet
        if reply["error"]:
            raise RuntimeError(reply["error"])
        pid = reply["pid"]
        self._cleanup.callback(self._server.release, pid)
        if listeners:
            self._broker = Broker(listeners[0], folder, pid)
        self._monitor = LimitMonitor(pid, folder, self._limits, user.number if user else None)
        threading.Thread(target=self._keep_checking, daemon=True).start()

    @property
    def spent(self) -> float:
        """The seconds that the last request is charged with."""
        return self._monitor.spent

    def ask(self, request: protocol.Request, seconds: float) -> Any:
        if self._stopped:
            raise self._stopped
        began = self._start_clock(seconds)
        try:
            wire.send(self._requests, protocol.encode(request))
            line = self._replies.readline(wire.MAX_BYTES)
            [reply, *imported] = json.loads(line)
        except (OSError, ValueError, TypeError, RecursionError):
            with self._lock:
                error = self._stopped or self._machine_failure(ended=True) or Stopped(ENDED)
            raise error from None
        with self._lock:
            self._seconds = None
            # A slow request may have exceeded a limit since the last check.
            if not self._stopped and time.monotonic() - began > CHECK_SECONDS / 2:
                self._check()
        if self._stopped:
            raise self._stopped
        machine_failures.check_reply(line, self._temp_folder, self._limits)
        if imported:
            self._server.preload(filter(is_safe, map(str, imported[:MAX_IMPORTED])))
        return reply

    def checkpoint(self, seconds: float) -> bool:
        """Keep a copy of the child as it is now. A copy would lose any process that it started."""
        if not (forkserver_client.CAN_FORK and self._monitor.is_alone()):
            return False
        pid = self.ask(protocol.Checkpoint(), seconds)
        with self._lock:
            is_kept = self._monitor.keep_checkpoint(pid)
        self._monitor.wait_until_frozen()  # outside the lock, so that the limits are still checked
        return is_kept

    def roll_back(self, seconds: float) -> bool:
        """Continue from the checkpoint, which is used up. False if there is none that works."""
        with self._lock:
            if not (self._switched or self._monitor.switch_to_checkpoint()):
                return False
            self._stopped, self._switched = None, False
        self._start_clock(seconds)
        try:
            wire.send(self._requests, None)  # ends any request that was cut short
            wire.send(self._requests, protocol.encode(protocol.Resume()))
            skip_to(self._replies, [protocol.RESUMED])
        except (OSError, ValueError):
            return False
        with self._lock:
            self._seconds = None
            self._check()  # the files that exceeded a limit may still be there
        return not self._stopped

    def _start_clock(self, seconds: float) -> float:
        with self._lock:
            self._monitor.restart_clock()
            self._seconds = seconds
        return time.monotonic()

    def end(self) -> None:
        """End the child and all that it started. Its folder stays until `close`."""
        with self._lock:
            if not self._closed.is_set():
                self._closed.set()
                self._monitor.end_all()

    def close(self) -> None:
        self.end()
        if isinstance(self._stopped, GraderFailure):  # or the next child may fail in the same way
            self._monitor.wait_until_ended()
        self._cleanup.close()

    def _disconnect(self) -> None:
        for stream in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                stream.close()

    def _keep_checking(self) -> None:
        while not self._closed.wait(CHECK_SECONDS):
            with self._lock:
                if self._closed.is_set():
                    return
                if not self._stopped:
                    self._check()
                elif self._switched and time.monotonic() - self._stopped_at > WAKING_SECONDS:
                    self._switched = False
                    self._abandon()

    def _check(self) -> None:
        try:
            reason = self._monitor.check()
        except Exception as error:  # otherwise the thread would end, and no limit would apply
            self._stopped = machine_failures.monitor_failure(error)
            self._abandon()
            return
        if reason and reason != ENDED:  # an exceeded limit is never the machine's failure
            self._stopped = Stopped(reason)
        elif failure := self._machine_failure(ended=reason == ENDED):
            self._stopped = failure
        elif reason:
            self._stopped = Stopped(reason)
        elif self._seconds is not None and self._monitor.spent > self._seconds:
            reason = f"it was still running after {self._seconds:g} seconds. Does every loop end?"
            self._stopped = Stopped(reason, timed_out=True)
        if self._stopped:
            self._stopped_at = time.monotonic()
            is_students = isinstance(self._stopped, Stopped)
            self._switched = is_students and self._monitor.switch_to_checkpoint()
            if not self._switched:
                self._abandon()

    def _abandon(self) -> None:
        """End the child, and the wait for its reply: a killed process can linger in the kernel."""
        self._monitor.end_all()
        if self._server.forks:
            with contextlib.suppress(OSError), wire.socket_of(self._replies) as connection:
                connection.shutdown(socket.SHUT_RDWR)

    def _machine_failure(self, ended: bool) -> GraderFailure | None:
        pid, broker = self._monitor.main_pid, self._broker
        killed = False
        if broker:  # which alone knows whom the student's own code has killed
            victims = self._monitor.killed_workers()
            if ended and machine_failures.died_of_sigkill(pid):
                victims.add(pid)
            killed = not all(map(broker.sent_sigkill, victims))
        elif ended and self._is_sandboxed:  # the code may have done it, but then it is only held
            killed = machine_failures.died_of_sigkill(pid)
        if killed or self._monitor.lost_to_oom:
            return machine_failures.kill_failure()
        try:
            machine_failures.check_disk(self._temp_folder)
        except GraderFailure as failure:
            return failure
        return None
