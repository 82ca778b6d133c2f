"""A failure of the machine may be another submission's doing, so the second try runs alone."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from autograder.log import log

T = TypeVar("T")


class _Turns:
    def __init__(self) -> None:
        self._admission, self._changed = threading.Lock(), threading.Condition()
        self._running = 0

    @contextmanager
    def with_others(self) -> Iterator[None]:
        with self._admission, self._changed:
            self._running += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._admission:
            with self._changed:
                self._changed.wait_for(lambda: not self._running)
            yield


_TURNS = _Turns()


def with_one_retry(attempt: Callable[[], T]) -> T:
    try:
        with _TURNS.with_others():
            return attempt()
    except Exception as error:
        log(f"Trying again, alone, after {error!r}")
        with _TURNS.alone():
            return attempt()
