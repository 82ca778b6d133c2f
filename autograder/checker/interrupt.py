"""Stop a function that never ends, in the student's own kernel, without losing that kernel."""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

SECONDS, MEMORY_MB = 10, 1024  # for one call
TICK = 0.1
BY_HAND = "you interrupted it"
T = TypeVar("T")


class Interrupted(BaseException):
    """The message says why, and where the student's code had got to."""

    timed_out = False  # as opposed to the stop button


def call_within_limits(call: Callable[[], T]) -> T:
    """Raises `Interrupted` at a limit, or when the student presses Jupyter's stop button."""
    if threading.current_thread() is not threading.main_thread():  # no signal reaches the others
        return call()
    watchdog, tracer = _Watchdog(SECONDS), sys.gettrace()
    usual = signal.signal(signal.SIGINT, watchdog.interrupt)
    watchdog.start()
    try:
        return call()
    finally:
        watchdog.finished.set()
        watchdog.join()
        sys.settrace(tracer)
        signal.signal(signal.SIGINT, usual or signal.default_int_handler)


class _Watchdog(threading.Thread):
    def __init__(self, seconds: float) -> None:
        super().__init__(daemon=True)
        self.finished, self._seconds, self._reason = threading.Event(), seconds, ""

    def run(self) -> None:
        deadline, memory = time.monotonic() + self._seconds, _peak_mb() + MEMORY_MB
        while not self.finished.wait(TICK):
            if time.monotonic() > deadline:
                self._reason = f"it was still running after {self._seconds:g} seconds"
            elif _peak_mb() > memory:
                self._reason = f"it used more than {MEMORY_MB} MB of memory"
            if self._reason and sys.platform == "win32":
                signal.raise_signal(signal.SIGINT)
            elif self._reason:  # aimed at the main thread, so that it also ends a sleep
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def interrupt(self, number: int, frame: FrameType | None) -> None:
        stack = traceback.walk_stack(frame)
        frames = []
        for each, _ in stack:
            if each.f_code is call_within_limits.__code__:
                break
            if each.f_globals.get("__name__") == "__main__":
                frames.append(each)
        if not self._reason and "ipykernel" not in sys.modules:
            raise KeyboardInterrupt  # Ctrl+C in a terminal ends the whole command
        self._reason = self._reason or BY_HAND
        if not frames:
            return  # the checker's own code is running; the next tick tries again
        where = f"line {frames[0].f_lineno} of `{frames[0].f_code.co_name}`"
        error = Interrupted(f"{self._reason}, at {where}. Does every loop end?")
        error.timed_out = self._reason != BY_HAND

        def raise_again(traced: FrameType, event: str, argument: Any) -> Any:
            """A bare `except:` would catch the error, so its first line raises it once more."""
            if event == "line":
                raise error
            return raise_again

        sys.settrace(lambda *event: None)
        for each in frames:
            each.f_trace = raise_again
        raise error


def _peak_mb() -> float:
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)
