"""An IPython shell that gathers what a cell shows, as a kernel would, without the sockets."""

import bdb
import contextlib
import os
import re
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import LSString, SList
from traitlets.config import Config

from autograder.checker.causes import outside_cause
from autograder.sandbox.cell_run import COMMAND_REFUSED, NOT_DRAWN, png_in
from autograder.sandbox.inside.like_a_kernel import KernelLoop, add_kernel
from autograder.sandbox.inside.output_streams import DisplayedOutput, LastValue, Stream
from autograder.sandbox.inside.png import png_of
from autograder.sandbox.protocol import CellReply, ErrorReply, OutputKind

MAX_FIGURES = 12  # for each cell
TRUNCATED = "\n[The rest of this output was left out.]\n"
NO_INSTALLS = "Nothing is installed during grading.\n"
INSTALLS = re.compile(r"\s*(\S+ -m )?(uv )?(pip3?|conda|mamba|apt(-get)?)( -\S+)* install[^;&|]*")
REFUSED = re.compile(
    r"(?m): (command )?not found$|Permission denied|Operation not permitted|Read-only file system"
    r"|resolve host|name resolution"
)
STORED_VALUES = ".stored-values"


class Shell(InteractiveShell):
    outputs: list[tuple[OutputKind, str]]
    wrote_stderr: bool  # not counting a library's warnings, or what the student's code wrote
    student_files: set[str]  # the file names of the student's cells
    error: BaseException | None
    value: str
    output_left = 0  # characters that the cell may still show
    draw = True
    scratch: str | None = None  # the working folder
    supplied: frozenset[str] = frozenset()  # the instructor's files in it
    after_statement: Callable[[], None] = staticmethod(lambda: None)
    own = False  # whether the cell is the student's
    event_loop: KernelLoop | None = None

    @classmethod
    def start(cls) -> "Shell":
        config = Config()
        config.HistoryManager.enabled = False
        shell = cls.instance(
            config=config, display_pub_class=DisplayedOutput, displayhook_class=LastValue
        )
        formatter: Any = shell.display_formatter
        formatter.active_types = ["text/plain", "image/png"]
        for name in ("pip", "conda", "mamba", "uv"):
            shell.register_magic_function(shell.no_installs, "line", name)
        shell.magics_manager.register_lazy("store", "IPython.extensions.storemagic")
        shell.student_files = set()
        add_kernel(shell)
        _disable_debuggers()
        return shell

    def execute(
        self,
        source: str,
        output_left: int,
        draw: bool,
        own: bool = False,
        around: contextlib.AbstractContextManager[None] | None = None,
    ) -> CellReply:
        """`around` encloses the cell's code, and none of the grader's."""
        self.outputs, self.wrote_stderr, self.value, self.error = [], False, "", None
        self.output_left, self.draw, self.own = output_left, draw, own
        sys.stdout, sys.stderr = Stream(self, "stdout"), Stream(self, "stderr")
        with around or contextlib.nullcontext():
            done = self.run_cell(source, store_history=True)
            if self.event_loop:
                self.event_loop.between_cells()
        self.show_figures()
        error = done.error_before_exec or done.error_in_exec or self.error
        return {
            "outputs": self.outputs,
            "error": None if error is None else self._describe(error),
            "value": self.value,
            "wrote_stderr": self.wrote_stderr,
            "patched": False,
            "tricked": False,
        }

    async def run_code(self, code_obj: Any, *args: Any, **kwargs: Any) -> bool:
        if self.own:
            self.student_files.add(code_obj.co_filename)
        failed = await super().run_code(code_obj, *args, **kwargs)
        self.after_statement()
        return failed

    def is_students_code(self, code: CodeType) -> bool:
        path = code.co_filename
        in_scratch = self.scratch is not None and path.startswith(self.scratch)
        own_module = in_scratch and path not in self.supplied
        under_a_magic = path.startswith("<timed") and code.co_name != "<module>"
        return path in self.student_files or own_module or under_a_magic

    def is_notebook_code(self, frame: FrameType) -> bool:
        """Whether this is a cell or a supplied file, and not a library."""
        return frame.f_globals is self.user_ns or frame.f_code.co_filename in self.supplied

    def add_text(self, kind: OutputKind, text: str) -> None:
        if self.output_left <= 0 or not text:
            return
        kept = text[: self.output_left]
        if len(text) >= self.output_left:
            kept += TRUNCATED
        self.output_left -= len(text)
        if kind != "text" and self.outputs and self.outputs[-1][0] == kind:
            self.outputs[-1] = (kind, self.outputs[-1][1] + kept)
        else:
            self.outputs.append((kind, kept))

    def add_display(self, data: dict[str, Any]) -> None:
        if png := png_in(data):
            self._add_png(png)
        else:
            self.add_text("text", str(data.get("text/plain", "")))

    def show_figures(self, *args: Any, **kwargs: Any) -> None:
        if not (pyplot := sys.modules.get("matplotlib.pyplot")):
            return
        for number in pyplot.get_fignums()[:MAX_FIGURES]:
            try:
                if (figure := pyplot.figure(number)).axes:
                    self._add_png(png_of(figure) if self.draw else "")
            except Exception as error:
                self.add_text("text", f"{NOT_DRAWN}{type(error).__name__}: {str(error)[:300]}")
        pyplot.close("all")

    def _add_png(self, png: str) -> None:
        if sum(kind == "png" for kind, _ in self.outputs) < MAX_FIGURES:
            self.outputs.append(("png", png))

    def _describe(self, error: BaseException) -> ErrorReply:
        frames = [
            (frame, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is self.user_ns
        ]
        lines = [
            _describe_frame(entry)
            for entry in traceback.StackSummary.extract(iter(frames[-5:]))
            if entry.line and not entry.line.startswith("get_ipython()")
        ]
        message = str(error)
        if isinstance(error, SyntaxError) and not frames:
            message, lines = error.msg, [f"line {error.lineno}: {(error.text or '').strip()}"]
        return ErrorReply(
            kind=type(error).__name__,
            message=message[:1000],
            line=frames[0][1] if frames else 0,
            frames=lines,
            cause=outside_cause(error),
        )

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Only note the error, which `%run` and `%%capture` show but do not raise.

        IPython's own tracebacks take longer to make than most cells take to run.
        """
        self.error = self.error or sys.exc_info()[1] or RuntimeError("a traceback was shown")

    showsyntaxerror = showindentationerror = showtraceback

    def _format_exception_for_storage(
        self, exception: Any, *args: Any, **kwargs: Any
    ) -> dict[str, Any]:
        """IPython 9 would still make a traceback for its history."""
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    def _tee(self, channel: str) -> Any:
        """IPython 9 would keep a second copy of all that is printed, with no limit."""
        return contextlib.nullcontext()

    def system(self, command: str) -> None:
        self.add_text("stdout", self._run_command(self.var_expand(command, depth=1)))

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> SList | LSString:
        output = self._run_command(self.var_expand(cmd, depth=depth + 1))
        return SList(output.splitlines()) if split else LSString(output)

    def _run_command(self, command: str) -> str:
        """A command raises no error, so one that the sandbox keeps from working leaves a note."""
        if INSTALLS.fullmatch(command):
            self.user_ns["_exit_code"] = 0
            return NO_INSTALLS
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = done.stdout.decode(errors="replace")
        self.user_ns["_exit_code"] = done.returncode
        if done.returncode in (126, 127) or REFUSED.search(output[-2000:]):
            self.add_text("text", COMMAND_REFUSED)
        return output

    @property
    def db(self) -> Any:
        """Where `%store` and `%cd` keep values. The next notebook inherits this folder."""
        from IPython.external.pickleshare import PickleShareDB

        return PickleShareDB(os.path.join(self.scratch or tempfile.gettempdir(), STORED_VALUES))

    @db.setter
    def db(self, value: Any) -> None:
        """IPython's own is outside the sandbox."""

    def no_installs(self, line: str) -> None:
        self.add_text("stdout", NO_INSTALLS)

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "inline"

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


def _disable_debuggers() -> None:
    """Nobody is there to type, so `breakpoint()` and every `set_trace()` do nothing."""

    def do_nothing(*args: Any, **kwargs: Any) -> None:
        pass

    sys.breakpointhook = do_nothing
    bdb.Bdb.set_trace = do_nothing  # type: ignore[method-assign]


def _describe_frame(entry: traceback.FrameSummary) -> str:
    function = "" if entry.name == "<module>" else f" of {entry.name}"
    return f"line {entry.lineno}{function}: {entry.line}"
