"""One notebook's run, which outlives its process: after a stop, a new child catches up."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.checker.source import statements
from autograder.course import Limits
from autograder.read.submission import read_submission
from autograder.run.launcher import Launcher
from autograder.run.process import Process, Stopped
from autograder.run.watch import ENDED

MAX_STOPS, MAX_SHOWN_MB = 40, 8
PNG = re.compile(r"(iVBORw0KGgo[A-Za-z0-9+/]{1,3000000}={0,2})?")  # empty where it was not drawn


class TooManyStops(Exception):
    pass


@dataclass(frozen=True)
class CellError:
    kind: str
    message: str
    line: int  # of the cell itself
    frames: list[str]


@dataclass(frozen=True)
class CellRun:
    outputs: list[tuple[str, str]] = field(default_factory=list)  # stdout, stderr, text or png
    error: CellError | None = None
    value: str = ""  # its last expression, as text
    complained: bool = False  # whether the test itself wrote to stderr
    stopped: str = ""
    timed_out: bool = False

    @classmethod
    def checked(cls, reply: Any) -> "CellRun":
        """From a child's reply, which may be anything."""
        outputs = [(str(kind), _text(content)) for kind, content in reply["outputs"]]
        outputs = [(kind, text) for kind, text in outputs if kind != "png" or PNG.fullmatch(text)]
        error = None
        if reply["error"]:
            kind, message, line, frames = reply["error"]
            error = CellError(_brief(kind), _brief(message), int(line), [*map(_brief, frames[:9])])
        return cls(outputs, error, _brief(reply["value"]), bool(reply["complained"]))


class Session:
    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], limits: Limits) -> None:
        self._launcher, self._files, self.limits = launcher, files, limits
        self._process: Process | None = None
        self._history: list[Sequence[Any]] = []  # the requests that made the present state
        self._stops, self._room = 0, MAX_SHOWN_MB * 2**20
        self.out_of_memory = f"it needed more than {limits.memory_mb:g} MB of memory."

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *error: object) -> None:
        self.restart()

    def run_cell(self, source: str, seconds: float, draw: bool, own: bool) -> CellRun:
        """If the cell fails, the definitions that it did not reach still count."""
        try:
            run = self._within_room(CellRun.checked(self.ask(["cell", source, draw, own], seconds)))
            if run.error and run.error.kind == "MemoryError":  # and what filled it may live on
                self.restart()
                run = replace(run, error=None, stopped=self.out_of_memory)
        except Stopped as stop:
            run = CellRun(stopped=str(stop), timed_out=stop.timed_out)
        except (ValueError, TypeError, KeyError, OverflowError):
            self.restart()
            run = CellRun(stopped=ENDED)
        if run.stopped:
            self.define(source, own)
            return run
        self._history.append(["cell", source, False, own])
        for number, statement in enumerate(statements(source)) if run.error else ():
            counts = statement.only_defines or (own and statement.binds)
            if run.error and counts and statement.node.lineno > run.error.line:
                self.tell(["statement", source, number])
        return run

    def define(self, source: str, own: bool) -> None:
        """Run only the cell's imports and definitions, and briefly a student's assignments."""
        for number, statement in enumerate(statements(source)):
            if statement.only_defines:
                self.tell(["statement", source, number])
            elif own and isinstance(statement.node, ast.Assign):
                self.tell(["statement", source, number], self.limits.brief_seconds)

    def tell(self, request: Sequence[Any], seconds: float = 0) -> None:
        """Make a request that changes the child's state, and go on whatever comes of it."""
        with suppress(Stopped):
            self.ask(request, seconds or self.limits.seconds)
            self._history.append(request)

    def ask(self, request: Sequence[Any], seconds: float) -> Any:
        """A sudden death gets a second try: something left running earlier may have caused it."""
        try:
            return self._ask_once(request, seconds)
        except Stopped as stop:
            if stop.timed_out:
                raise
        return self._ask_once(request, seconds)

    def files_left(self) -> Mapping[str, bytes]:
        """End the run, and read its folder."""
        process = self._caught_up()
        process.end()
        left = read_submission("", process.scratch).files  # which passes over hidden files
        hidden = {name: data for name, data in self._files.items() if "/." in f"/{name}"}
        return {**hidden, **left} if left else self._files

    def _within_room(self, run: CellRun) -> CellRun:
        kept = []
        for kind, content in run.outputs:
            self._room -= len(content) + 100
            if self._room > 0:
                kept.append((kind, content))
        return replace(run, outputs=kept)

    def _ask_once(self, request: Sequence[Any], seconds: float) -> Any:
        try:
            return self._caught_up().ask(request, seconds)
        except Stopped:
            self.restart()
            raise

    def _caught_up(self) -> Process:
        while not self._process:
            self._stops += 1
            if self._stops > MAX_STOPS:
                raise TooManyStops
            self._process = Process(self._launcher, self._files, self.limits)
            for place, request in enumerate(self._history):
                try:
                    self._process.ask(request, self.limits.seconds)
                except Stopped:
                    salvage = _definitions(request[1]) if request[0] == "cell" else []
                    self._history[place : place + 1] = salvage
                    self.restart()
                    break
        return self._process

    def restart(self) -> None:
        """End the child. The next request starts another."""
        if self._process:
            self._process.close()
        self._process = None


def _definitions(source: str) -> list[Sequence[Any]]:
    return [
        ["statement", source, number]
        for number, statement in enumerate(statements(source))
        if statement.only_defines
    ]


def _text(value: Any) -> str:
    return str(value).encode(errors="replace").decode()


def _brief(value: Any) -> str:
    return _text(value)[:1000]
