"""Call an edited copy of a student's function, and leave their notebook as it was."""

import copy
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

from .libraries import Libraries
from .probe import COPY_FILE, EndlessLoop, probe
from .read_only import read_only
from .subject import Edited

# An edit can make a value double in every round of a loop, or put a list into itself. NumPy
# cannot be interrupted while it unpacks such a value.
MAX_BYTES, MAX_INTEGER_BYTES, MAX_NESTING = 2**24, 2**12, 10
NESTED, SIZED = (list, tuple), (list, tuple, str, np.ndarray)
STEPS_ALL_WATCHED = 200
WRITES_AN_ATTRIBUTE = re.compile(r"(?<!\bself)\.\w+ *=(?!=)")


def probe_copy(
    namespace: dict[str, Any],
    name: str,
    edited: Edited,
    args: list[Any],
    libraries: Libraries | None,
) -> dict[str, Any]:
    """As `probe`, with the number of lines that it ran."""
    own = dict(namespace)
    counter = _StepCounter(edited.steps, own)
    for word in set(re.findall(r"\w+", edited.source)) & own.keys():
        if not (callable(own[word]) or isinstance(own[word], ModuleType)):
            with suppress(Exception):
                own[word] = copy.deepcopy(own[word])

    def run(use: Callable[[Any], Any]) -> Any:
        usual, code = sys.gettrace(), _compiled(edited.source)
        with read_only() as open_twin:
            own["open"] = open_twin
            sys.settrace(counter.on_call)
            try:
                exec(code, own)
                return use(own[name])
            finally:
                sys.settrace(usual)

    watched = libraries if WRITES_AN_ATTRIBUTE.search(edited.source) else None
    return probe(None, args, watched, run) | {"steps": counter.steps}


@lru_cache(maxsize=4)
def _compiled(source: str) -> CodeType:
    # A bare `except:` would catch the end of the steps, and go on for ever.
    source = re.sub(r"except( BaseException\b|(?=:))", "except Exception", source)
    with warnings.catch_warnings(action="ignore"):
        return compile(source, COPY_FILE, "exec")


class _StepCounter:
    def __init__(self, most: int, namespace: dict[str, Any]) -> None:
        self.steps, self._most, self._namespace = 0, most, namespace

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        is_own = frame.f_globals is self._namespace  # asked first, since `f_code` is audited
        return self._on_line if is_own and frame.f_code.co_filename == COPY_FILE else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.steps += 1
            is_watched = self.steps < STEPS_ALL_WATCHED or self.steps % 5 == 0
            if self.steps > self._most or (is_watched and _has_exploded(frame)):
                raise EndlessLoop("it does not come to an end")
        return self._on_line


def _has_exploded(frame: FrameType) -> bool:
    variables = frame.f_locals
    if variables is frame.f_globals:  # a cell, among all that the notebook holds
        variables = {name: variables.get(name) for name in frame.f_code.co_names}
    for value in variables.values():
        if isinstance(value, SIZED):
            if sys.getsizeof(value) > MAX_BYTES:
                return True
            if isinstance(value, NESTED) and max(_depth(value, 0), _depth(value, -1)) > MAX_NESTING:
                return True
        elif isinstance(value, int) and value.bit_length() > 8 * MAX_INTEGER_BYTES:
            return True
    return False


def _depth(value: Any, end: int) -> int:
    """How deep lists go at one end."""
    depth = 0
    while isinstance(value, NESTED) and value and depth <= MAX_NESTING:
        value, depth = value[end], depth + 1
    return depth
