"""The process in which one student's notebook runs. It does what the judge asks, in turn."""

import contextlib
import os
import random
import socket
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

from autograder.course import Limits
from autograder.sandbox import private_tmp, protocol, wire
from autograder.sandbox.checkpoint import GREETING, fork_checkpoint
from autograder.sandbox.inside import pools
from autograder.sandbox.inside.shell import Shell
from autograder.sandbox.inside.worker import Worker
from autograder.sandbox.isolation import contain

MAX_CORES = 4


def serve(shell: Shell, requests: IO[bytes], replies: IO[bytes]) -> None:
    order = wire.receive(requests)
    limits, me, listener = Limits(**order["limits"]), os.getpid(), None
    greeting: int | str = me
    try:
        listener = _enter(order, limits)
    except Exception as error:
        greeting = repr(error)
    if order["forked"]:
        with wire.socket_of(replies) as line:
            socket.send_fds(line, [b"."], [] if listener is None else [listener])
    if listener is not None:
        os.close(listener)
    wire.send(replies, greeting)
    if greeting != me:
        return
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)

    worker = Worker(shell, limits)
    with contextlib.suppress(ValueError):  # the judge has hung up
        while True:
            request, reply = protocol.decode(wire.receive(requests)), None
            if request == protocol.Checkpoint():
                if (reply := fork_checkpoint(requests, replies)) == GREETING:
                    me = os.getpid()
            else:
                reply = worker.handle(request)
            if os.getpid() != me:  # a copy that the student forked
                return
            wire.send(replies, [reply])


def _enter(order: dict[str, Any], limits: Limits) -> int | None:
    """Move into the sandbox's folder, and shut this process in. Gives the broker's descriptor."""
    folder, readable = Path(order["folder"]), order["readable"]
    with contextlib.suppress(OSError):  # when memory runs out, this goes before the grader
        Path("/proc/self/oom_score_adj").write_text("1000")
    if readable is not None and order["forked"] and private_tmp.is_allowed():
        private_tmp.mount(folder / "tmp", readable, order["private"])
    scratch, temp, startup = (str((folder / name).resolve()) for name in ("work", "tmp", "python"))
    os.chdir(scratch)
    sys.path.insert(0, scratch)
    for name in set(os.environ) - {"LD_LIBRARY_PATH"}:  # which a worker's Python may need
        del os.environ[name]
    os.environ.update(order["environment"], HOME=scratch, TMPDIR=temp, TEMP=temp)
    os.environ.update({"PYTHONPATH": startup, pools.FOLDER_VARIABLE: temp})
    # So that a few pools with a worker for each core fit in the limit on processes.
    os.environ[pools.CORES_VARIABLE] = str(max(1, min(MAX_CORES, int(limits.processes) // 4)))
    tempfile.tempdir = temp
    sys.dont_write_bytecode = True
    _fix_randomness()
    if readable is None:
        return None
    return contain([scratch, temp], [*readable, startup], limits, brokered=order["forked"])


def _fix_randomness() -> None:
    """The same hand-in gets the same marks, even if it draws unseeded random numbers."""
    random.seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)
        numpy.random.bit_generator.randbits = random.getrandbits  # what default_rng() draws on
