"""Time a command from its start, and watch the memory of all its processes."""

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
    with tempfile.TemporaryFile("w+") as log:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | {"PATH": path}, stdout=log, stderr=log
        )
        while memory and process.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                top = psutil.Process(process.pid)
                peak = max(peak, sum(p.memory_full_info().pss for p in [top, *top.children(True)]))
                process.wait(0.5)
        if process.wait() and not may_fail:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed in {folder}:\n{log.read()[-3000:]}")
    return Cost(time.perf_counter() - began, peak / 2**20)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
