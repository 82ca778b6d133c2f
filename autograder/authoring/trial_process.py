"""The program that `release_trial.py` starts in a copy of a release. It runs the steps it is given.

It imports nothing of this kit, which students do not have. Its checker is the one in that folder.
"""

import copy
import faulthandler
import json
import os
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

Reply = dict[str, Any]
INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\binstall\b")


class _TrialShell(InteractiveShell):
    """Installs nothing and opens no window."""

    def system(self, command: str) -> None:
        if not INSTALLS.search(command):
            self.system_piped(command)

    def enable_matplotlib(self, gui: Any = None) -> tuple[str, str]:
        return "agg", "agg"

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        return None


def main(steps_file: str, replies_file: str, seconds: str) -> None:
    sys.path.insert(0, "")
    shell = _TrialShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    with open(steps_file, encoding="utf-8") as file:
        steps = json.load(file)
    actions = {"restart": _restart, "run": _run, "judge": _judge, "repeat": _repeat}
    with open(replies_file, "a", encoding="utf-8") as replies:
        for action, source, name in steps:
            faulthandler.dump_traceback_later(float(seconds), exit=True, file=2)
            if "autograder" in source:  # a hidden test may use the kit
                sys.modules.pop("autograder", None)
            else:
                sys.modules["autograder"] = None  # type: ignore[assignment]
            try:
                reply = actions[action](shell, source, name)
            except Exception as error:
                reply = {"error": _described(error)}
            print(json.dumps(reply), file=replies, flush=True)
    os._exit(0)  # without waiting for any thread that the notebook left running


def _restart(shell: InteractiveShell, source: str, name: str) -> Reply:
    shell.reset()
    return {}


def _run(shell: InteractiveShell, source: str, name: str) -> Reply:
    result = shell.run_cell(source)
    if "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close("all")
    if not (error := result.error_before_exec or result.error_in_exec):
        return {"value": "" if result.result is None else repr(result.result)[:200]}
    frames = traceback.walk_tb(error.__traceback__)
    line = next((line for frame, line in frames if frame.f_globals is shell.user_ns), 0)
    return {"error": _described(error), "line": line or getattr(error, "lineno", 0) or 0}


def _judge(shell: InteractiveShell, source: str, name: str) -> Reply:
    """The check of an exercise. Another answer, if one is given, leaves the notebook as it was."""
    if not source:
        return _checked(name, shell.user_ns, again=False)
    namespace = dict(shell.user_ns)
    with suppress(Exception):
        exec(shell.transform_cell(source), namespace)
    return _checked(name, namespace)


def _repeat(shell: InteractiveShell, source: str, name: str) -> Reply:
    """The check of a function that returns the solution's first result, whatever it is given."""
    solution: Callable[..., Any] = shell.user_ns[name]
    inputs: set[str] = set()
    first: list[Any] = []

    def recording(*args: Any, **kwargs: Any) -> Any:
        if len(inputs) < 2:  # a random function is called thousands of times
            inputs.add(repr([args, kwargs]))
        result = solution(*args, **kwargs)
        if not first:
            first.append(copy.deepcopy(result))
        return result

    if _checked(name, shell.user_ns | {name: recording}) or len(inputs) < 2:
        return {"error": "This exercise cannot be tried with a constant."}
    return _checked(name, shell.user_ns | {name: lambda *args, **kwargs: copy.deepcopy(first[0])})


def _checked(name: str, namespace: dict[str, Any], again: bool = True) -> Reply:
    verdict = import_module("checker.student.examine").examine(name, namespace, again)
    if verdict.status == "passed":
        return {}
    detail = [verdict.detail] if verdict.status == "unjudged" else verdict.lines
    return {"error": " ".join(" ".join(detail).split()), "status": verdict.status}


def _described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"[:300].removesuffix(": ")


if __name__ == "__main__":
    main(*sys.argv[1:])
