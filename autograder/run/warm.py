"""The warm parent: import the scientific stack once, then fork a child for each notebook.

It is a program of its own, started with a clean environment, so that a child inherits nothing of
the grader's: no variable, no suite and nobody's work. Without fork, it is the child itself.
"""

import contextlib
import gc
import importlib
import os
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

from autograder.run import child, contain
from autograder.run.shell import Shell

# Run once here, so that no child pays for the lazy imports and caches behind them.
WARM_UPS = {
    "builtins": "import asyncio, psutil\n1 / 0",
    "numpy": "import numpy.random; numpy.testing.assert_allclose([numpy.median([1.0])], [2])",
    "pandas": """import io, pandas
table = pandas.read_csv(io.StringIO("a,b\\n1,?\\n2,3"), na_values="?")
table.fillna(table.median()).sample(frac=1).corr().describe()""",
    "matplotlib.pyplot": """import matplotlib.pyplot as plt
figure, (left, right) = plt.subplots(1, 2, figsize=(3, 2))
figure.colorbar(left.imshow([[0, 1]]))
right.plot([0, 1], label="a"); right.legend(); figure.tight_layout()""",
}


def warm_up(modules: list[str]) -> Shell:
    for name in modules:
        with contextlib.suppress(Exception):  # the notebook will meet the same error, and say so
            importlib.import_module(name)
    shell = Shell.start()
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.show = shell.show_figures  # type: ignore[attr-defined]
    for name, source in WARM_UPS.items():
        if name in sys.modules:
            shell.execute(source, 100, draw=True)
    shell.reset()
    shell.execution_count = 1
    gc.freeze()  # or a child's first collection would copy every page of the heap
    gc.enable()
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    return shell


def fork_children(shell: Shell, control: socket.socket) -> None:
    """Until the grader hangs up, however it ends; then end whatever is still running."""
    contain.obstacle()  # for its imports
    children: set[int] = set()
    with contextlib.suppress(OSError):
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            if not (pid := os.fork()):
                try:
                    control.close()
                    os.setsid()
                    line = socket.socket(fileno=descriptors[0])
                    line.set_inheritable(False)
                    child.serve(shell, line.makefile("rb"), line.makefile("wb"))
                finally:
                    os._exit(0)
            os.close(descriptors[0])
            children = {old for old in children if _group_lives(old)} | {pid}
    for pid in children:
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _group_lives(pid: int) -> bool:
    """A child's process group outlives the child when a checkpoint has taken over."""
    with contextlib.suppress(ChildProcessError):
        if not os.waitpid(pid, os.WNOHANG)[0]:
            return True
    with contextlib.suppress(OSError):
        os.killpg(pid, 0)
        return True
    return False


def main() -> None:
    mode, folder, *modules = sys.argv[1:]
    gc.disable()  # while the libraries load
    os.environ["IPYTHONDIR"] = tempfile.mkdtemp(dir=folder)
    if mode == "fork":
        control = socket.socket(fileno=os.dup(0))
        try:
            fork_children(warm_up(modules), control)
        finally:
            shutil.rmtree(Path(folder), ignore_errors=True)
    else:
        requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        child.serve(warm_up(modules), requests, replies)
    os._exit(0)
