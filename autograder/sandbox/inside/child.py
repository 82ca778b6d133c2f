"""The process in which one student's notebook runs. It answers the grader's requests."""

import contextlib
import os
import random
import socket
import sys
import tempfile
from pathlib import Path
from typing import IO

from autograder.sandbox import private_tmp, protocol, separate_user, wire
from autograder.sandbox.checkpoint import fork_checkpoint
from autograder.sandbox.inside import pools
from autograder.sandbox.inside.like_a_kernel import KernelLoop, add_user
from autograder.sandbox.inside.shell import Shell
from autograder.sandbox.inside.worker import Worker
from autograder.sandbox.isolation import restrict_process
from autograder.sandbox.rules import MAX_CORES


def serve(shell: Shell, requests: IO[bytes], replies: IO[bytes]) -> None:
    start = protocol.decode_start(wire.receive(requests))
    listener, failure = None, ""
    try:
        listener = _enter_sandbox(start)
    except Exception as error:
        failure = f"{type(error).__name__}: {error}"
    if start.forked:
        with wire.socket_of(replies) as connection:
            socket.send_fds(connection, [b"."], [] if listener is None else [listener])
    if listener is not None:
        os.close(listener)
    wire.send(replies, protocol.StartReply(pid=os.getpid(), error=failure))
    if failure:
        return
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    shell.event_loop = KernelLoop()
    with contextlib.suppress(ValueError):  # the grader has closed the connection
        _answer_requests(Worker(shell, start.limits), requests, replies)


def _answer_requests(worker: Worker, requests: IO[bytes], replies: IO[bytes]) -> None:
    pid, known = os.getpid(), len(sys.modules)
    while True:
        request = protocol.decode(wire.receive(requests))
        if isinstance(request, protocol.Checkpoint):
            reply = fork_checkpoint(requests, replies)
            if reply == protocol.RESUMED:
                pid = os.getpid()
        else:
            reply = worker.handle(request)
        if os.getpid() != pid:  # this is a copy that the student's code forked
            return
        imported = list(sys.modules)[known:] if len(sys.modules) > known else []
        known += len(imported)
        wire.send(replies, [reply, *imported])


def _enter_sandbox(start: protocol.Start) -> int | None:
    """Move into the sandbox's folder and restrict this process. Returns the broker's descriptor."""
    folder, readable, limits = Path(start.folder), start.readable, start.limits
    with contextlib.suppress(OSError):  # if memory runs out, the kernel ends this process first
        Path("/proc/self/oom_score_adj").write_text("1000")
    if start.user:
        folder = separate_user.enter_view(start.user, folder, readable or [], start.private)
    elif readable is not None and start.forked and private_tmp.is_allowed():
        private_tmp.mount(folder / "tmp", readable, start.private)
    scratch, temp, startup = (str((folder / name).resolve()) for name in ("work", "tmp", "python"))
    os.chdir(scratch)
    sys.path.insert(0, scratch)
    for name in set(os.environ) - {"LD_LIBRARY_PATH"}:  # which a worker's Python may need
        del os.environ[name]
    os.environ.update(start.environment, HOME=scratch, TMPDIR=temp, TEMP=temp)
    os.environ.update({"PYTHONPATH": startup, pools.FOLDER_VARIABLE: temp})
    # So that a few pools with a worker for each core fit in the limit on processes.
    os.environ[pools.CORES_VARIABLE] = str(max(1, min(MAX_CORES, int(limits.processes) // 4)))
    add_user(home=scratch)
    tempfile.tempdir = temp
    sys.dont_write_bytecode = True
    _fix_randomness()
    if start.user:
        separate_user.become(start.user.number, limits)
    if start.user or readable is None:
        return None
    # Read-only, or the code could swap its folder for a link, which the grader would follow.
    around = [str(path.resolve()) for path in [folder / "around"] if path.exists()]
    return restrict_process(
        [scratch, temp], [*readable, startup, *around], limits, brokered=start.forked
    )


def _fix_randomness() -> None:
    """The same submission gets the same marks, even if it draws unseeded random numbers."""
    random.seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)
        numpy.random.bit_generator.randbits = random.getrandbits  # seeds default_rng()
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)
