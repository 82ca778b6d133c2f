"""A sleeping copy of a student's process. After a stop it takes over, so nothing is run again.

The copy shares the original's connection to the grader. The original may have left half a
message in either direction, so each side skips lines until it sees the other's greeting.
"""

import os
import random
import signal
import threading
from typing import IO

from autograder.sandbox import protocol, wire

GREETING = "resumed"


def fork_checkpoint(requests: IO[bytes], replies: IO[bytes]) -> int | str:
    """In the original, the copy's process id, or 0. In the copy, once woken, the greeting."""
    if threading.active_count() > 1:  # a fork would lose the other threads
        return 0
    draws = random.getstate()  # Python seeds this anew after a fork
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
    reader, writer = os.pipe()
    # Forked twice, so that the copy is no child for which the student's code could wait.
    is_original = os.fork()
    if is_original:
        os.waitpid(is_original, 0)
    elif copy := os.fork():
        os.write(writer, str(copy).encode())
        os._exit(0)
    os.close(writer)
    reply: int | str = int(os.read(reader, 20)) if is_original else GREETING
    os.close(reader)
    if not is_original:
        signal.sigwait([signal.SIGUSR2])
        random.setstate(draws)
        wire.send(replies, None)  # ends the grader's wait for the original's reply
        skip_to(requests, protocol.encode(protocol.Resume()))
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return reply


def skip_to(stream: IO[bytes], message: object) -> None:
    while stream.peek(1):  # type: ignore[attr-defined]
        try:
            if wire.receive(stream) == message:
                return
        except (ValueError, RecursionError):
            continue
    raise ValueError("the connection was closed")
