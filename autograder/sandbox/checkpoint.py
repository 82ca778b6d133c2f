"""A sleeping copy of a student's process. After a stop it takes over, so nothing is run again.

The copy shares the original's connection to the grader. The original may have left half a
message in either direction, so each side skips lines until it sees `Resume` or its reply.
"""

import os
import random
import signal
import threading
from typing import IO

from autograder.sandbox import protocol, wire


def fork_checkpoint(requests: IO[bytes], replies: IO[bytes]) -> protocol.CheckpointReply:
    """Returns twice: at once in the original process, and in the copy when it takes over."""
    if threading.active_count() > 1:  # a fork would lose the other threads
        return 0
    random_state = random.getstate()  # Python reseeds after a fork
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
    copy = _fork_orphan()
    if not copy:
        signal.sigwait([signal.SIGUSR2])
        random.setstate(random_state)
        wire.send(replies, None)  # ends the grader's wait for the original's reply
        skip_to(requests, protocol.encode(protocol.Resume()))
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return copy or protocol.RESUMED


def _fork_orphan() -> int:
    """Like `os.fork`, but the copy is not a child for which the student's code could wait."""
    reader, writer = os.pipe()
    intermediate = os.fork()
    if intermediate:
        os.waitpid(intermediate, 0)
    elif copy := os.fork():
        os.write(writer, str(copy).encode())
        os._exit(0)
    os.close(writer)
    pid = int(os.read(reader, 20)) if intermediate else 0
    os.close(reader)
    return pid


def skip_to(stream: IO[bytes], message: object) -> None:
    while stream.peek(1):  # type: ignore[attr-defined]
        try:
            if wire.receive(stream) == message:
                return
        except (ValueError, RecursionError):
            continue
    raise ValueError("the connection was closed")
