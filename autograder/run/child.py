"""The process in which one student's notebook runs. It does what the judge asks, in turn."""

import contextlib
import os
import random
import sys
import tempfile
from typing import IO

from autograder.course import Limits
from autograder.run import protocol, wire
from autograder.run.checkpoint import GREETING, fork_checkpoint
from autograder.run.contain import contain
from autograder.run.shell import Shell
from autograder.run.worker import Worker


def serve(shell: Shell, requests: IO[bytes], replies: IO[bytes]) -> None:
    order = wire.receive(requests)
    limits, scratch, me = Limits(**order["limits"]), order["scratch"], os.getpid()
    os.chdir(scratch)
    sys.path.insert(0, scratch)
    os.environ.clear()
    os.environ.update(order["environment"], HOME=scratch, TMPDIR=scratch, TEMP=scratch)
    tempfile.tempdir = scratch
    sys.dont_write_bytecode = True
    _fix_randomness()
    try:
        if order["readable"] is not None:
            contain(scratch, order["readable"], limits)
    except Exception as error:
        wire.send(replies, repr(error))
        return
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    wire.send(replies, me)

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


def _fix_randomness() -> None:
    """The same hand-in gets the same marks, even if it draws unseeded random numbers."""
    random.seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)
        numpy.random.bit_generator.randbits = random.getrandbits  # what default_rng() draws on
