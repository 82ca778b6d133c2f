"""Carry out the grader's requests, inside the process of a student's notebook."""

import contextlib
import os
from typing import Any

from autograder.checker.source import statements, traceable
from autograder.course import Limits
from autograder.run import protocol
from autograder.run.shell import Shell


class Worker:
    def __init__(self, shell: Shell, limits: Limits) -> None:
        self._shell, self._room = shell, int(limits.output_kb * 1024)
        self._functions: Any = None

    def handle(self, request: protocol.Request) -> Any:
        match request:
            case protocol.Prepare():
                self._prepare(request)
            case protocol.RunCell(source, draw, own):
                return self._shell.execute(source, self._room, draw, own)
            case protocol.RunStatement(source, number):
                self._run_statement(source, number)
            case protocol.ReachCheck(name):
                self._functions.reach_check(name)
            case protocol.Describe(name):
                return self._functions.describe(name)
            case protocol.LoadSolutions(sources):
                self._functions.learn(sources)
            case protocol.Call(name, args, correct, rewind):
                return self._functions.call(name, args, correct, rewind)
        return None

    def _prepare(self, request: protocol.Prepare) -> None:
        shell = self._shell
        shell.scratch = os.getcwd()
        shell.supplied = frozenset(map(os.path.abspath, request.supplied))
        if request.exercises:  # these import pandas and matplotlib, which not every course needs
            from autograder.run import desk, standin

            standin.install(shell.user_ns, request.earlier)
            self._functions = desk.Desk(shell.user_ns, request.exercises)
            shell.after_statement = self._functions.keep_functions

    def _run_statement(self, source: str, number: int) -> None:
        filename = traceable(source)
        self._shell.excused.add(filename)
        with contextlib.suppress(Exception, SystemExit):
            exec(statements(source)[number].compiled(filename), self._shell.user_ns)
        self._shell.after_statement()
