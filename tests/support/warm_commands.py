"""Run `python -m MODULE` in a process of its own, without the seconds that its imports take.

One server makes the imports, and forks a process for each call. This file is its program too.
"""

import atexit
import gc
import json
import os
import runpy
import subprocess
import sys
import tempfile
import threading
from functools import cache
from pathlib import Path

PRELOADED = ("nbgrader.apps", "autograder.cli", "autograder.grading.grade_class")
_LOCK = threading.Lock()


def module_command(module):
    """For a server: `python -m MODULE`, without the grammar that `autograder.cli.main` skips."""
    skip = "import runpy, sys; sys.modules['rfc3987_syntax'] = None"
    return [sys.executable, "-c", f"{skip}; runpy.run_module({module!r}, None, '__main__', True)"]


def run_module(module, *arguments, cwd):
    """As `subprocess.run` with `capture_output` and `text`, and this Python first on the PATH."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path}
    if sys.platform != "linux":
        return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    with _LOCK, tempfile.TemporaryDirectory() as folder:
        outputs = [os.path.join(folder, name) for name in ("stdout", "stderr")]
        request = [command[2:], os.path.abspath(cwd), environment, outputs]
        print(json.dumps(request), file=_server().stdin, flush=True)
        code = int(_server().stdout.readline())
        return subprocess.CompletedProcess(command, code, *(Path(o).read_text() for o in outputs))


@cache
def _server():
    server = subprocess.Popen(
        [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    atexit.register(server.communicate)
    return server


def _serve():
    sys.modules["rfc3987_syntax"] = None  # as in `autograder.cli.main`
    gc.disable()
    for name in PRELOADED:
        __import__(name)
    _remember_the_schema_version()
    gc.freeze()
    gc.enable()
    for request in sys.stdin:
        if not os.fork():
            return _become(*json.loads(request))
        print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)


def _remember_the_schema_version():
    """nbgrader would start the `alembic` program for each new gradebook, which takes a second."""
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil

    version = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
    api.get_alembic_version = lambda: version


def _become(arguments, cwd, environment, outputs):
    for descriptor, path in enumerate([os.devnull, *outputs]):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), descriptor)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = arguments
    sys.path.insert(0, cwd)
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _serve()
