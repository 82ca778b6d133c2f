"""The grader's handle on the fork server. It imports little, so that the server starts early."""

import contextlib
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

from autograder.errors import UserError

MAX_COMMAND_BYTES = 2**16
CAN_FORK = sys.platform == "linux"  # macOS's libraries are not safe across a fork
# What Python and its libraries need in order to load. A child keeps only the last.
START_VARIABLES = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "MPLCONFIGDIR", "LD_LIBRARY_PATH")
ENVIRONMENT = {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",  # for the scripts that a cell starts
    "MPLBACKEND": "agg",
    "NBGRADER_EXECUTION": "autograde",
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}
if sys.platform == "win32":  # which finds its libraries through these
    ENVIRONMENT |= {name: os.environ[name] for name in ("PATH", "SYSTEMROOT")}


def library_folders() -> list[str]:
    """Where libraries are installed. The rest of `sys.path` may hold a checkout or a course."""
    found = (path for path in sys.path if Path(path).name in ("site-packages", "dist-packages"))
    return [path for path in found if os.path.isdir(path)]


class ForkServer:
    """A process that is forked from the grader can use its copy of this, too."""

    def __init__(self, modules: Iterable[str]) -> None:
        self._modules, self._lock = dict.fromkeys(modules), threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        try:
            self.folder = Path(tempfile.mkdtemp(prefix="autograder-"))  # holds the scratch folders
            if CAN_FORK:
                self._start()
        except OSError as error:
            raise UserError(
                f"The sandbox could not start ({error}). Nothing was run. Check the free space in "
                "the temp folder (TMPDIR) and the machine's free memory, and try again."
            ) from error

    @property
    def forks(self) -> bool:
        return self._process is not None

    def __enter__(self) -> "ForkServer":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """The server then ends every child, deletes its folder and exits."""
        if self._process:
            self._control.close()
        if self._process and self._process.poll() is None:
            threading.Thread(target=self._process.wait, daemon=True).start()
        else:
            shutil.rmtree(self.folder, ignore_errors=True)

    def connect(self) -> tuple[IO[bytes], IO[bytes]]:
        """The streams to and from a new child."""
        if not self._process:
            process = self._python("alone", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            threading.Thread(target=process.wait, daemon=True).start()
            assert process.stdin and process.stdout
            return process.stdin, process.stdout
        ours, theirs = socket.socketpair()
        with self._lock, ours, theirs:
            try:
                self._send("fork", None, [theirs.fileno()])
            except ConnectionError:  # the system may have ended it for lack of memory
                self._start()
                self._send("fork", None, [theirs.fileno()])
            return ours.makefile("wb"), ours.makefile("rb")

    def last_error(self) -> str:
        """The last line that the server has written to its stderr, if it has ended."""
        with contextlib.suppress(OSError, IndexError):
            if not self._process or self._has_ended():
                return (self.folder / "errors.log").read_text(errors="replace").splitlines()[-1]
        return ""

    def release(self, group: int) -> None:
        """Let the server reap a child's process group, which has been ended."""
        if self._process:
            with self._lock, contextlib.suppress(OSError):
                self._send("release", group)

    def preload(self, modules: Iterable[str]) -> None:
        """Import these too, before the next child starts."""
        if self._process:
            with self._lock, contextlib.suppress(OSError):
                if new := [name for name in modules if name not in self._modules]:
                    self._send("import", new)
                    self._modules |= dict.fromkeys(new)

    def _send(self, command: str, value: object, descriptors: Sequence[int] = ()) -> None:
        socket.send_fds(self._control, [json.dumps([command, value]).encode()], descriptors)

    def _has_ended(self) -> bool:
        """It never writes, so its connection can be read only once it has closed."""
        return bool(select.select([self._control], [], [], 0)[0])

    def _start(self) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = self._python("fork", stdin=theirs, stdout=subprocess.DEVNULL)

    def _python(self, mode: str, **streams: Any) -> "subprocess.Popen[bytes]":
        paths = [*library_folders(), str(Path(__file__).parents[2])]  # the last, if not installed
        start = "from autograder.sandbox.forkserver import main; main()"
        program = f"import sys; sys.path += {paths!r}; {start}"
        needed = {name: os.environ[name] for name in START_VARIABLES if name in os.environ}
        with (self.folder / "errors.log").open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-c", program, mode, str(self.folder), *self._modules],
                env=ENVIRONMENT | needed,
                cwd=self.folder,
                stderr=log,
                start_new_session=True,
                **streams,
            )
