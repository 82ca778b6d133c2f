"""Measure the memory and the disk space that a sandbox's processes really use."""

import contextlib
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import psutil

from autograder.sandbox.rules import MAX_FILES


def memory_use(process: psutil.Process) -> tuple[int, int]:
    """The bytes that it holds now, and at its peak. Pages that were never touched do not count."""
    if sys.platform != "linux":
        return process.memory_info().rss, process.memory_info().rss
    sizes = _sizes(process.pid, "status")
    more = sizes.get("VmSwap", 0) + sizes.get("VmPTE", 0)
    return sizes.get("VmRSS", 0) + more, sizes.get("VmHWM", 0) + more


def own_share(pid: int) -> float:
    """The part of its memory that is a process's own, when shared pages are divided up. Slow."""
    sizes = _sizes(pid, "smaps_rollup")
    if not sizes.get("Rss"):
        return 1
    return (sizes["Pss"] + sizes["SwapPss"]) / (sizes["Rss"] + sizes["Swap"])


def _sizes(pid: int, name: str) -> dict[str, int]:
    try:
        text = Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return {}
    return {key: int(size) * 1024 for key, size in re.findall(r"(?m)^(\w+):\s+(\d+) kB$", text)}


def disk_use(folder: Path) -> float:
    total, count, waiting = 0, 0, [str(folder)]
    while waiting:
        try:
            for entry in os.scandir(waiting.pop()):
                total, count = total + entry.stat(follow_symlinks=False).st_size, count + 1
                if count > MAX_FILES:
                    return float("inf")
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # a folder made unreadable or too deep to measure
            return float("inf")
    return total


def deleted_but_open(pids: Iterable[int]) -> int:
    sizes = {}
    for pid in pids:
        with contextlib.suppress(OSError):
            for entry in os.scandir(f"/proc/{pid}/fd"):
                if not (status := entry.stat()).st_nlink:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())
