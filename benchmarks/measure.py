"""Time a command from its start, and watch the memory and processor time of all its processes."""

import compileall
import contextlib
import os
import site
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.course import PACKAGE


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the summed proportional set sizes, if it was watched
    processor: float  # the seconds of all its processes, if it was watched
    main: float  # of those, the seconds of its main process
    fork_server: float  # and of its fork server


def compile_everything() -> None:
    """Without bytecode every import is slow, which would favour the side that imports less."""
    for folder in (*site.getsitepackages(), str(PACKAGE)):
        with contextlib.redirect_stdout(None):
            compileall.compile_dir(folder, quiet=2, workers=0)


def run(
    folder: Path, program: str, *arguments: object, memory: bool = False, may_fail: bool = False
) -> Cost:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command, peak = [program, *map(str, arguments)], 0
    used: dict[int, tuple[float, float, float]] = {}
    with tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | {"PATH": path}, stdout=log, stderr=log
        )
        while memory and process.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                top = psutil.Process(process.pid)
                peak = max(peak, sum(p.memory_full_info().pss for p in [top, *top.children(True)]))
                used |= {each.pid: _seconds(each) for each in [top, *top.children()]}
                process.wait(0.5)
        if process.wait() and not may_fail:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed in {folder}:\n{log.read()[-3000:]}")
    seconds = time.perf_counter() - began
    shares = (sum(each[kind] for each in used.values()) for kind in range(3))
    return Cost(seconds, peak / 2**20, *shares)


def _seconds(process: psutil.Process) -> tuple[float, float, float]:
    """Its part so far in each of a `Cost`'s three processor times."""
    times = process.cpu_times()
    own = times.user + times.system
    if process.ppid() == os.getpid():
        return own, own, 0
    is_server = "forkserver" in " ".join(process.cmdline())
    return own + times.children_user + times.children_system, 0, own if is_server else 0


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
