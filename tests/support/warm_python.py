"""Start a student's kernel, a dry run or a release's trial without the time that imports take.

One server imports the libraries and compiles the checker, and forks a process for each call. This
file is its program too. A test that sets `COLD_START` in the environment gets real new processes.
"""

import ast
import atexit
import builtins
import gc
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

PROGRAMS = ("student_kernel.py", "dry_run_process", "trial_process.py")
PRELOADED = ("IPython.core.interactiveshell", "matplotlib.pyplot", "pandas", "unittest.mock")
_LOCK = threading.Lock()
_real_run, _real_compile = subprocess.run, compile
_compiled = {}
_address = ""


def run(args, **options):
    """Takes the place of `subprocess.run`. For one of the `PROGRAMS`, it returns nothing."""
    is_ours = isinstance(args, list) and any(name in str(args[2:3]) for name in PROGRAMS)
    if not is_ours or sys.platform != "linux" or os.getenv("COLD_START"):
        return _real_run(args, **options)
    request = [[*map(str, args[1:])], os.path.abspath(options["cwd"]), options["env"]]
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rw") as stream:
        connection.connect(_server_address())
        print(json.dumps(request), file=stream, flush=True)
        pid = int(stream.readline())
        connection.settimeout(options.get("timeout"))
        try:
            stream.read()  # which ends with the process
        except TimeoutError:
            os.kill(pid, signal.SIGKILL)
            raise subprocess.TimeoutExpired(args, options["timeout"]) from None


def _server_address():
    global _address
    with _LOCK:
        if not _address:
            server = subprocess.Popen(
                [sys.executable, "-P", __file__],
                env=os.environ | {"MPLBACKEND": "agg"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            atexit.register(server.communicate)
            _address = server.stdout.readline().strip()
        return _address


def _serve():
    """Until its input is closed."""
    global _address
    gc.disable()
    for name in PRELOADED:
        __import__(name)
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        _address = os.path.join(folder, "socket")
        listener.bind(_address)
        listener.listen()
        print(_address, flush=True)
        while listener in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as connection, connection.makefile() as stream:
                arguments, cwd, environment = json.loads(stream.readline())
                with suppress(OSError, SyntaxError):
                    _compile_modules(Path(cwd, "checker.py").read_bytes())
                gc.freeze()
                if not os.fork():
                    listener.close()
                    connection.sendall(b"%d\n" % os.getpid())
                    _become(arguments, cwd, environment)
            with suppress(ChildProcessError):
                os.waitpid(-1, os.WNOHANG)


@cache
def _compile_modules(checker):
    """`checker.py` holds its modules as text, which every process would compile again."""
    for statement in ast.parse(checker).body:
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets) == "SOURCES":
            for name, text in ast.literal_eval(statement.value).items():
                _compiled[text, name] = compile(text, name, "exec")


def _compile(source, filename, *arguments, **options):
    known = isinstance(source, str) and _compiled.get((source, filename))
    return known or _real_compile(source, filename, *arguments, **options)


def _become(arguments, cwd, environment):
    """Run `python -P FILE ...` or `python -c CODE ...`, and exit."""
    try:
        for descriptor in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(environment)
        tempfile.tempdir, builtins.compile, subprocess.run = None, _compile, run
        sys.modules["numpy"].random.seed()
        gc.enable()
        option, *sys.argv = arguments
        if option == "-c":
            exec(sys.argv[0], {"__name__": "__main__"})
        else:
            runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve()
