"""The fork server: import the scientific stack once, then fork a child for each notebook.

It is a program of its own, started with a clean environment, so that a child inherits nothing of
the grader's: no variable, no suite and nobody's work. Without fork, it is the child itself.
"""

import contextlib
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

from autograder.sandbox import isolation, linux, private_tmp, protocol
from autograder.sandbox.forkserver_client import MAX_COMMAND_BYTES
from autograder.sandbox.inside import child, pools
from autograder.sandbox.inside.shell import Shell

# Run once here, so that no child pays for the lazy imports and caches behind them.
WARM_UPS = {
    "builtins": "import asyncio, psutil\nprint(1)\n[1]",
    "traceback": "1 / 0",
    "numpy": "import numpy.random; numpy.testing.assert_allclose([numpy.median([1.0])], [2])",
    "pandas": """import io, pandas
table = pandas.read_csv(io.StringIO("a,b\\n1,?\\n2,3"), na_values="?")
table.fillna(table.median()).sample(frac=1).corr().describe().groupby("a").sum()""",
    "matplotlib.pyplot": """import matplotlib.pyplot as plt
figure, (left, right) = plt.subplots(1, 2, figsize=(3, 2))
figure.colorbar(left.imshow([[0, 1]]))
right.plot([0, 1], label="a"); right.legend(); figure.tight_layout()""",
    "torch": "import torch; torch.optim.SGD([torch.zeros(1)], lr=1)",
}


def warm_up(modules: list[str]) -> Shell:
    shell = Shell.start()
    preload(shell, modules)
    return shell


def preload(shell: Shell, modules: list[str]) -> None:
    gc.disable()
    for name in modules:
        with contextlib.suppress(Exception):  # the notebook will get the same error, and report it
            importlib.import_module(name)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.show = shell.show_figures  # type: ignore[attr-defined]
    if due := [name for name in WARM_UPS if name in sys.modules]:
        for name in due:
            shell.execute(WARM_UPS.pop(name), 100, draw=True)
        shell.reset()
        shell.user_ns["__spec__"] = None  # which `reset` drops, and multiprocessing's spawn reads
        shell.execution_count = 1
    gc.freeze()  # or a child's first collection would copy every page of the heap
    gc.enable()
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


def fork_children(shell: Shell, control: socket.socket) -> None:
    """Fork a child for each command. When the grader disconnects, end all that still run.

    A dead child is reaped only once the grader releases its group, and so can see how it died.
    """
    if not isolation.obstacle():  # each child would otherwise repeat these
        isolation.brokered_filter()
        private_tmp.is_allowed()
    with contextlib.suppress(OSError):
        linux.prctl(linux.SET_CHILD_SUBREAPER, 1)  # a checkpoint is an orphan
    groups: set[int] = set()
    released: set[int] = set()
    with contextlib.suppress(OSError):
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, MAX_COMMAND_BYTES, 1)
            if not message:
                break
            match json.loads(message):
                case "fork", _:
                    with socket.socket(fileno=descriptors[0]) as connection:
                        groups |= _fork_child(shell, control, connection)
                case "import", modules:
                    preload(shell, modules)
                case "release", group if group in groups:
                    groups.remove(group)
                    released.add(group)
            released = {group for group in released if not _reap(group)}
    for group in groups:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    for group in groups | released:
        _reap(group, wait=True)


def _fork_child(shell: Shell, control: socket.socket, connection: socket.socket) -> set[int]:
    """Returns the child's process group. If the fork fails, tells the grader and returns none."""
    try:
        if pid := os.fork():
            return {pid}
    except OSError as error:
        reply = protocol.StartReply(pid=0, error=f"fork failed: {error.strerror}")
        with contextlib.suppress(OSError):
            connection.sendall(b"." + json.dumps(reply).encode() + b"\n")
        return set()
    try:
        control.close()
        os.setsid()
        connection.set_inheritable(False)
        child.serve(shell, connection.makefile("rb"), connection.makefile("wb"))
    finally:
        os._exit(0)


def _reap(group: int, wait: bool = False) -> bool:
    """Whether none of the group is left."""
    try:
        while os.waitpid(-group, 0 if wait else os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return True
    return False


def main() -> None:
    mode, folder, *modules = sys.argv[1:]
    os.environ["IPYTHONDIR"] = tempfile.mkdtemp(dir=folder)
    pools.install()
    if mode == "fork":
        control = socket.socket(fileno=os.dup(0))
        fork_children(warm_up(modules), control)
        shutil.rmtree(Path(folder), ignore_errors=True)
    else:
        requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        child.serve(warm_up(modules), requests, replies)
    os._exit(0)
