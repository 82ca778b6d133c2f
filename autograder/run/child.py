"""The process in which one student's notebook runs. It does what the judge asks, in turn."""

import contextlib
import os
import random
import sys
import tempfile
from typing import IO, Any

from autograder.checker.source import statements, traceable
from autograder.course import Limits
from autograder.run import wire
from autograder.run.contain import contain
from autograder.run.shell import Shell


class Child:
    """Each public method is a request."""

    def __init__(self, shell: Shell, limits: Limits) -> None:
        self._shell, self._room = shell, int(limits.output_kb * 1024)
        self._desk: Any = None

    def prepare(self, exercises: list[str], earlier: list[Any]) -> None:
        from autograder.run import desk, standin

        standin.install(self._shell.user_ns, earlier)
        self._desk = desk.Desk(self._shell.user_ns, exercises)
        self._shell.after_statement = self._desk.keep_functions

    def supplied(self, names: list[str]) -> None:
        self._shell.scratch = os.getcwd()
        self._shell.supplied = frozenset(map(os.path.abspath, names))

    def cell(self, source: str, draw: bool, own: bool) -> Any:
        return self._shell.execute(source, self._room, draw, own)

    def statement(self, source: str, number: int) -> None:
        """Run one statement of a cell that failed as a whole."""
        filename = traceable(source)
        self._shell.excused.add(filename)
        with contextlib.suppress(Exception, SystemExit):
            exec(statements(source)[number].compiled(filename), self._shell.user_ns)
        self._shell.after_statement()

    def desk(self, method: str, *args: Any) -> Any:
        return getattr(self._desk, method)(*args)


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

    child = Child(shell, limits)
    with contextlib.suppress(ValueError):  # the judge has hung up
        while True:
            name, *args = wire.receive(requests)
            reply = getattr(child, name)(*args)
            if os.getpid() != me:  # a copy that the student forked
                return
            wire.send(replies, [reply])


def _fix_randomness() -> None:
    """The same hand-in gets the same marks, even if it draws unseeded random numbers."""
    random.seed(0)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)
        numpy.random.bit_generator.randbits = random.getrandbits  # what default_rng() draws on
