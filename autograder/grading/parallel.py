"""Work on several students at once: in forked processes where that is safe, or else in threads."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    as_completed,
)
from contextlib import AbstractContextManager, suppress
from typing import Any, TypeVar

from autograder.errors import UserError
from autograder.grading.scoring import retry
from autograder.sandbox import forkserver_client, linux

T = TypeVar("T")
_task: Callable[[str], Any]  # in a forked worker, which inherits it, so that it needs no pickling


class Workers:
    def __init__(self, count: int) -> None:
        self._count = count
        # A fork would lose the other threads, such as a Jupyter server's, but keep their locks.
        forks = count > 1 and forkserver_client.CAN_FORK and threading.active_count() == 1
        self._processes = multiprocessing.get_context("fork") if forks else None

    def lock(self) -> AbstractContextManager[Any]:
        return self._processes.Lock() if self._processes else threading.Lock()

    def map(self, task: Callable[[str], T], students: Sequence[str]) -> Iterator[T]:
        """Each student's result, as soon as it is ready."""
        if self._count <= 1:
            yield from map(task, students)
            return
        pool: Executor
        if self._processes:
            gc.freeze()  # or a worker's first collection would copy every page of the heap
            inherited = task, retry.Turns(self._processes), os.getpid()
            pool = ProcessPoolExecutor(self._count, self._processes, _start_worker, inherited)
            task = _run_task
        else:
            pool = ThreadPoolExecutor(self._count)
        try:
            for future in as_completed(pool.submit(task, student) for student in students):
                yield future.result()
        except BrokenExecutor:
            raise UserError(
                "A process of the grader was killed, perhaps for lack of memory. The students "
                "who were done are saved. Run the same command again, with fewer `--jobs`."
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)  # nobody may write once the course is unlocked


def _start_worker(task: Callable[[str], Any], turns: retry.Turns, parent: int) -> None:
    global _task
    _task, retry.turns = task, turns
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with suppress(OSError):
        linux.prctl(linux.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def _run_task(student: str) -> Any:
    return _task(student)
