"""What `from checker import ...` gives during grading, when the grader runs the checks."""

import importlib
import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from autograder.checker.student.exports import EXPORTS
from autograder.checker.work.extract import Extract, define_at_checks


class _Pictures:
    """Imported on first use: the cells that draw them are seldom run here."""

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module("checker.pictures"), name)


def _still_picture(
    draw: Callable[..., Any], alt: str, start: dict[str, Any] | None = None, **choices: Any
) -> None:
    """The figure is left open, and the shell shows it."""
    draw(**{name: options[0] for name, options in choices.items()} | (start or {}))


def install(namespace: dict[str, Any], earlier: Sequence[Extract]) -> None:
    """`earlier` holds an extract of each of the student's earlier notebooks."""

    def use_earlier_work(*names: str) -> None:
        found: dict[str, Any] = {}
        for cells, checks in earlier:
            found |= define_at_checks(cells, checks, found)
        namespace.update({name: found[name] for name in names if name in found})

    for name in [name for name in sys.modules if name.startswith("autograder.checker.")]:
        sys.modules[name.removeprefix("autograder.")] = sys.modules[name]  # for a suite's pictures
    module = sys.modules["checker"] = ModuleType("checker")
    vars(module).update(
        dict.fromkeys(EXPORTS, lambda *args, **kwargs: None),
        __path__=[os.path.abspath("checker.zip")],
        explore=_still_picture,
        pictures=_Pictures(),
        ready=lambda *names: True,
        use_earlier_work=use_earlier_work,
    )
