"""The grader's handle on the fork server. It imports little, so that the server starts early."""

import contextlib
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from autograder.errors import UserError

COMMAND = struct.Struct("i")  # a process group to release; or 0, with a connection for a new child
CAN_FORK = sys.platform == "linux"  # macOS's libraries are not safe across a fork
# What Python and its libraries need in order to load. A child keeps only the last.
START_VARIABLES = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "MPLCONFIGDIR", "LD_LIBRARY_PATH")
ENVIRONMENT = {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "agg",
    "NBGRADER_EXECUTION": "autograde",
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
}
if sys.platform == "win32":  # which finds its libraries through these
    ENVIRONMENT |= {name: os.environ[name] for name in ("PATH", "SYSTEMROOT")}

FORK_SAFE = "numpy|pandas|matplotlib|scipy|sklearn|seaborn|sympy|statsmodels|networkx|ipywidgets"
IMPORT = re.compile(rf"(?:import|from) ((?:{FORK_SAFE}|checker)\b[\w.]*)(?: import (\w+))?")
# A suite's pictures import these, and a child cannot read our package.
TOOLKIT = [
    f"autograder.checker.toolkit.{path.stem}"
    for path in (Path(__file__).parents[1] / "checker/toolkit").glob("[!_]*.py")
]
ALSO_IMPORTED = {
    "checker": [
        "autograder.sandbox.inside.function_runner",
        "autograder.sandbox.inside.checker_stub",
        *TOOLKIT,
    ],
    "sklearn": ["sklearn.impute", "sklearn.model_selection"],  # students often use these
}


def modules_named(code: Iterable[str]) -> list[str]:
    """The slow imports of this code that are safe to make before a fork."""
    modules = set()
    for module, member in IMPORT.findall("\n".join(code)):
        package = module.split(".")[0]
        modules.update(ALSO_IMPORTED.get(package, []))
        if package != "checker":
            modules.update([module, f"{module}.{member}"] if member else [module])
    return sorted(modules)


def library_folders() -> list[str]:
    """Where libraries are installed. The rest of `sys.path` may hold a checkout or a course."""
    found = (path for path in sys.path if Path(path).name in ("site-packages", "dist-packages"))
    return [path for path in found if os.path.isdir(path)]


class ForkServer:
    def __init__(self, modules: Iterable[str]) -> None:
        self.modules, self._lock = list(modules), threading.Lock()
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
            if self._process.poll() is not None and self._control.fileno() >= 0:
                self._start()  # the system may have ended it for lack of memory
            socket.send_fds(self._control, [COMMAND.pack(0)], [theirs.fileno()])
            return ours.makefile("wb"), ours.makefile("rb")

    def last_error(self) -> str:
        """The last line that the server has written to its stderr, if it has ended."""
        with contextlib.suppress(OSError, IndexError):
            if not self._process or self._process.poll() is not None:
                return (self.folder / "errors.log").read_text(errors="replace").splitlines()[-1]
        return ""

    def release(self, group: int) -> None:
        """Let the server reap a child's process group, which has been ended."""
        if self._process:
            with self._lock, contextlib.suppress(OSError):
                self._control.sendall(COMMAND.pack(group))

    def _start(self) -> None:
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = self._python("fork", stdin=theirs, stdout=subprocess.DEVNULL)

    def _python(self, mode: str, **streams: Any) -> "subprocess.Popen[bytes]":
        paths = [*library_folders(), str(Path(__file__).parents[2])]  # the last, if not installed
        start = "from autograder.sandbox.forkserver import main; main()"
        program = f"import sys; sys.path += {paths!r}; {start}"
        needed = {name: os.environ[name] for name in START_VARIABLES if name in os.environ}
        with (self.folder / "errors.log").open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-c", program, mode, str(self.folder), *self.modules],
                env=ENVIRONMENT | needed,
                cwd=self.folder,
                stderr=log,
                start_new_session=True,
                **streams,
            )
