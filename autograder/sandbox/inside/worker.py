"""Carry out the grader's requests, inside the process of a student's notebook."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any

from autograder.checker.libraries import Libraries, Overwrite, redo
from autograder.checker.source import statements, traceable
from autograder.checker.work.hidden_names import read_as_supplied
from autograder.course import Limits
from autograder.sandbox import protocol
from autograder.sandbox.inside.always_equal import AlwaysEqualDetector
from autograder.sandbox.inside.shell import Shell


class Worker:
    """Between cells, it undoes any change that the notebook has made to a library."""

    def __init__(self, shell: Shell, limits: Limits) -> None:
        self._shell, self._output_limit = shell, int(limits.output_kb * 1024)
        self._functions: Any = None
        self._libraries: Libraries | None = None
        self._detector: AlwaysEqualDetector | None = None  # only in a strict run
        self._patches: list[Overwrite] = []  # those that later cells still see
        self._students_patches: list[str] = []  # made during the last cell, by name

    def handle(self, request: protocol.Request) -> Any:
        try:
            return self._dispatch(request)
        except MemoryError:
            raise
        except Exception as error:
            return protocol.FailureReply(failure=type(error).__name__)

    def _dispatch(self, request: protocol.Request) -> Any:
        match request:
            case protocol.Prepare():
                self._prepare(request)
            case protocol.RunCell():
                return self._run_cell(request)
            case protocol.RunStatement(source, number):
                self._run_statement(source, number)
            case protocol.Describe(name, is_variable):
                return self._functions.describe(name, is_variable)
            case protocol.LoadSolutions(sources):
                self._functions.load_solutions(sources)
            case protocol.Call(name, args, correct, edited):
                return self._functions.call(name, args, correct, edited, self._libraries)
        return None

    def _prepare(self, request: protocol.Prepare) -> None:
        shell = self._shell
        shell.scratch = os.getcwd()
        shell.supplied = frozenset(map(os.path.abspath, request.supplied))
        # These import pandas and matplotlib, which not every course needs.
        if request.exercises or "checker.zip" in request.supplied:
            from autograder.sandbox.inside import checker_stub

            checker_stub.install(shell.user_ns, request.earlier)
        if request.exercises:
            from autograder.sandbox.inside import function_runner

            self._functions = function_runner.FunctionRunner(shell.user_ns, request.exercises)
        if request.watch_libraries or request.strict:
            self._libraries = Libraries()
        if request.strict:
            self._detector = AlwaysEqualDetector(shell.is_students_code)
        shell.after_statement = self._after_statement

    def _after_statement(self) -> None:
        if self._functions:
            self._functions.restore_functions()
        if self._libraries:
            self._libraries.notice_imports()

    def _run_cell(self, cell: protocol.RunCell) -> protocol.CellReply:
        shell, detector = self._shell, self._detector
        if detector:
            detector.found = False
            shell.ast_transformers = [] if cell.own else [detector]
        read_as_supplied(shell, {} if cell.own else cell.hidden_names)
        patched = self._with_patches("" if cell.own else cell.source)
        reply = shell.execute(cell.source, self._output_limit, cell.draw, cell.own, patched)
        patches_the_test = any(_mentions(cell.source, name) for name in self._students_patches)
        reply["patched"] = bool(self._students_patches)
        reply["tricked"] = detector is not None and (detector.found or patches_the_test)
        return reply

    def _run_statement(self, source: str, number: int) -> None:
        filename = traceable(source)
        self._shell.student_files.add(filename)
        with self._with_patches(""), contextlib.suppress(Exception, SystemExit):
            exec(statements(source)[number].compiled(filename), self._shell.user_ns)
        self._after_statement()

    @contextlib.contextmanager
    def _with_patches(self, instructors_source: str) -> Iterator[None]:
        """A student's accident, such as `plt.xlabel = "x"`, lasts only to the end of its cell.

        Their deliberate patches stay, except in a strict run. The instructor's always do.
        """
        if not self._libraries:
            yield
            return
        redo(self._patches)
        yield
        found = self._libraries.restore()
        earlier = {(id(each.owner), each.name, id(each.value)) for each in self._patches}
        self._patches, self._students_patches = [], []
        for each in found:
            is_new = (id(each.owner), each.name, id(each.value)) not in earlier
            if is_new and not _assigns(instructors_source, each.name):
                if each.is_slip:
                    continue
                self._students_patches.append(each.name)
                if self._detector:
                    continue
            self._patches.append(each)


def _mentions(source: str, name: str) -> bool:
    return bool(re.search(rf"\b{name}\b", source))


def _assigns(source: str, attribute: str) -> bool:
    """True if the source changes the attribute: with `=`, `del`, `setattr` or `patch`."""
    return bool(re.search(rf"""\.{attribute} *=|del .*\.{attribute}\b|\b{attribute}["']""", source))
