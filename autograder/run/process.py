"""The judge's end of one child: ask it something, under the limits."""

import contextlib
import tempfile
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.course import Limits
from autograder.run import parent, protocol, wire
from autograder.run.checkpoint import GREETING, skip_to
from autograder.run.launcher import Launcher
from autograder.run.parent import ENVIRONMENT
from autograder.run.watch import ENDED, Watch

TICK = 0.05  # seconds between looks at a request that has not been answered


class Stopped(Exception):
    """The child is gone. The message says why, in words for its student."""

    def __init__(self, reason: str, timed_out: bool = False) -> None:
        super().__init__(reason)
        self.timed_out = timed_out


class Process:
    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], limits: Limits) -> None:
        home = launcher.parent.folder
        self._folder = tempfile.TemporaryDirectory(dir=home, ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)
        for name, data in files.items():
            with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                (self.scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (self.scratch / name).write_bytes(data)
        order = {
            "scratch": str(self.scratch),
            "limits": vars(limits),
            "readable": launcher.readable,
            "environment": ENVIRONMENT,
        }
        try:
            self._requests, self._replies = launcher.parent.connect()
            wire.send(self._requests, order)
            pid = wire.receive(self._replies)  # no code of the student's has run yet
        except (OSError, ValueError) as error:
            pid = (home / "errors.log").read_text(errors="replace")[-2000:] or repr(error)
        if not isinstance(pid, int):
            raise RuntimeError(f"a contained process could not be started: {pid}")
        self._watch = Watch(pid, self.scratch, limits)
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._seconds: float | None = None  # the limit of the request under way
        self._stopped: Stopped | None = None
        self._switched = False  # whether the checkpoint has been woken, and awaits `roll_back`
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
            [reply] = wire.receive(self._replies)
        except (OSError, ValueError, TypeError, RecursionError):
            raise self._stopped or Stopped(ENDED) from None
        with self._lock:
            self._seconds = None
            # What took a while may have passed a limit since the last look.
            if not self._stopped and time.monotonic() - began > TICK / 2:
                self._look()
        if self._stopped:
            raise self._stopped
        return reply

    def checkpoint(self, seconds: float) -> bool:
        """Keep a copy of the child as it is now. A copy would lose any process that it started."""
        if not (parent.CAN_FORK and self._watch.is_alone()):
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
        for tidy in (self._requests.close, self._replies.close, self._folder.cleanup):
            with contextlib.suppress(OSError, RecursionError):
                tidy()

    def _guard(self) -> None:
        while not self._closed.wait(TICK):
            with self._lock:
                if not (self._closed.is_set() or self._stopped):
                    self._look()

    def _look(self) -> None:
        if reason := self._watch.look():
            self._stopped = Stopped(reason)
        elif self._seconds is not None and self._watch.spent > self._seconds:
            reason = f"it was still running after {self._seconds:g} seconds. Does every loop end?"
            self._stopped = Stopped(reason, timed_out=True)
        if self._stopped:
            self._switched = self._watch.switch_to_checkpoint()
