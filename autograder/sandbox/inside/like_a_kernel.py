"""What code finds in a Jupyter kernel: a user, an event loop and a kernel object.

None of it gives the code any access. The user is made up, because `/etc/passwd` may list the class.
"""

import asyncio
import contextlib
import logging
import os
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

if sys.platform != "win32":
    import grp
    import pwd

USER = "student"
FRONT_END_MAGICS = ("autosave", "clear", "connect_info", "less", "man", "more", "qtconsole")
BETWEEN_CELLS_SECONDS = 0.02


class Kernel:
    implementation = "ipython"

    def __init__(self, shell: Any) -> None:
        self.shell = shell

    def get_parent(self, channel: str | None = None) -> dict[str, Any]:
        return {}


def add_kernel(shell: Any) -> None:
    """These are the signs by which code and libraries tell a notebook from a terminal."""
    kind = type(shell)
    kind.__name__ = kind.__qualname__ = "ZMQInteractiveShell"
    kind.__module__ = "ipykernel.zmqshell"
    shell.config.IPKernelApp.name = "ipython-kernel"
    shell.kernel = Kernel(shell)
    for name in FRONT_END_MAGICS:
        shell.register_magic_function(lambda line: None, "line", name)
    # `%autoreload` would print a traceback for each of the grader's files, which it cannot read.
    logging.getLogger("autoreload").disabled = True


def add_user(home: str) -> None:
    """Every user and group has the same name."""
    os.environ.update(USER=USER, LOGNAME=USER)
    if sys.platform == "win32":
        return

    def user(number: int) -> pwd.struct_passwd:
        return pwd.struct_passwd((USER, "x", number, os.getgid(), USER, home, "/bin/sh"))

    def group(number: int) -> grp.struct_group:
        return grp.struct_group((USER, "x", number, []))

    users, groups = {USER: user(os.getuid())}, {USER: group(os.getgid())}
    vars(pwd).update(getpwuid=user, getpwnam=lambda name: users[name])
    vars(pwd).update(getpwall=lambda: list(users.values()))
    vars(grp).update(getgrgid=group, getgrnam=lambda name: groups[name])
    vars(grp).update(getgrall=lambda: list(groups.values()))
    vars(os).update(getlogin=lambda: USER)


class KernelLoop:
    """The event loop that every cell finds. It is made when some code first asks for it.

    It runs only between cells and during an `await`, so `asyncio.run` works too.
    """

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._was_asked_for = False
        self._get_event_loop = asyncio.get_event_loop
        for name in ("get_running_loop", "get_event_loop"):
            getter = partial(self._find, getattr(asyncio, name))
            for module in (asyncio, asyncio.events):
                setattr(module, name, getter)

    def between_cells(self) -> None:
        """Let the tasks and callbacks that a cell has started make progress."""
        loop = self._loop
        if not loop or loop.is_closed() or loop.is_running():
            return
        if self._was_asked_for or asyncio.all_tasks(loop):
            loop.call_later(BETWEEN_CELLS_SECONDS, loop.stop)
            loop.run_forever()
        self._was_asked_for = False

    def _find(self, usual: Callable[[], asyncio.AbstractEventLoop]) -> asyncio.AbstractEventLoop:
        if asyncio._get_running_loop() or threading.current_thread() is not threading.main_thread():
            return usual()
        self._loop, self._was_asked_for = None, True
        with contextlib.suppress(RuntimeError):  # `asyncio.run` leaves no loop set
            self._loop = self._get_event_loop()
        if not self._loop or self._loop.is_closed():
            self._loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self._loop)
        return self._loop
