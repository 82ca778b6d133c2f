"""What code finds in a Jupyter kernel: a user, an event loop and a kernel object.

None of it gives the code any access. The user is made up, because `/etc/passwd` may list the class.
"""

import asyncio
import os
import sys
import threading
from typing import Any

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
    if pandas := sys.modules.get("pandas"):  # it was imported before there was a shell
        pandas.set_option("display.max_columns", 20)


def add_user(home: str) -> None:
    """Every user and group has the same name."""
    os.environ.update(USER=USER, LOGNAME=USER)
    if sys.platform == "win32":
        return
    import grp
    import pwd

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
    """The event loop that every cell finds.

    It runs only between cells and during an `await`, so `asyncio.run` works too.
    """

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._really_running = asyncio.get_running_loop
        self._was_asked_for = False
        asyncio.set_event_loop(self._loop)
        for module in (asyncio, asyncio.events):
            vars(module).update(get_running_loop=self._running)

    def between_cells(self) -> None:
        """Let the tasks and callbacks that a cell has started make progress."""
        loop = self._open_loop()
        asyncio.set_event_loop(loop)  # which `asyncio.run` unsets
        if self._was_asked_for or asyncio.all_tasks(loop):
            self._was_asked_for = False
            loop.call_later(BETWEEN_CELLS_SECONDS, loop.stop)
            loop.run_forever()

    def _running(self) -> asyncio.AbstractEventLoop:
        try:
            return self._really_running()
        except RuntimeError:
            if threading.current_thread() is not threading.main_thread():
                raise
        self._was_asked_for = True
        return self._open_loop()

    def _open_loop(self) -> asyncio.AbstractEventLoop:
        if self._loop.is_closed():
            self._loop = asyncio.new_event_loop()
        return self._loop
