"""The lines that a student runs: check, hint, ready, progress and use_earlier_work."""

import os
import sys
from collections import Counter
from types import CodeType
from typing import Any

from . import edition, views
from .compare import describe
from .earlier import define, saved_cells
from .source import global_reads
from .verdict import Verdict, judge_function

_hints_given: Counter[str] = Counter()
_passed: dict[str, list[Any]] = {}  # for each exercise, the functions with which it last passed


def check(name: str) -> None:
    """Try your function `name` on several cases, and say what is wrong with it, if anything."""
    _passed.pop(name, None)
    verdict = examine(name, _notebook())
    views.show_verdict(verdict, edition.key(name))
    # Only `nbgrader validate` gets an error: in a notebook, one would stop Run All.
    if verdict.status != "passed" and os.environ.get("NBGRADER_EXECUTION") == "validate":
        raise AssertionError(views.verdict_text(verdict))


def hint(name: str) -> None:
    """Show the hints for an exercise: one more each time that you run this."""
    key = edition.key(name)
    _hints_given[name] += 1
    steps = [f"Hint {n} of {len(key.hints)}: {text}" for n, text in enumerate(key.hints, 1)]
    if key.solution:
        steps.append(f"Worked solution:\n{key.solution}\n{key.explanation}")
    views.show_note("\n".join(steps[: _hints_given[name]]))


def ready(*names: str) -> bool:
    """Whether these exercises pass. If not, say which one the cell is waiting for."""
    for name in names:
        if examine(name, _notebook()).status != "passed":
            views.show_note(f"This cell will run once {_where(name)} passes its check.")
            return False
    return True


def progress(notebook: str) -> None:
    """Check every exercise of a notebook, and show the results in a table."""
    entries = [entry for entry in edition.outline().values() if entry.notebook == notebook]
    statuses = [examine(entry.name, _notebook()).status for entry in entries]
    rows = [
        [f"`{entry.name}`", f"{views.sign(status)[0]} {status}", f"{entry.points:g}"]
        for entry, status in zip(entries, statuses, strict=True)
    ]
    done = statuses.count("passed")
    advice = "Save the notebook." if done == len(rows) else "The check under each one says more."
    views.show_table(rows, ["Exercise", "Result", "Worth"], f"{done} of {len(rows)} pass. {advice}")


def use_earlier_work(*names: str) -> None:
    """Bring these functions here from your earlier notebooks, as you last saved them."""
    namespace, outline = _notebook(), edition.outline()
    found: dict[str, Any] = {}
    notes = []
    last = max(list(outline).index(name) for name in names)
    for notebook in dict.fromkeys(entry.notebook for entry in list(outline.values())[: last + 1]):
        own = [entry.name for entry in outline.values() if entry.notebook == notebook]
        try:
            found |= define(saved_cells(edition.FOLDER / f"{notebook}.ipynb"), own, found)
        except (OSError, ValueError, KeyError):
            if set(own) & set(names):
                notes.append(f"Keep `{notebook}.ipynb` in this folder, under that name.")
    namespace.update({name: found[name] for name in names if name in found})
    if unfinished := [name for name in names if examine(name, found).status != "passed"]:
        notes += [
            f"Not passing yet: {', '.join(map(_where, unfinished))}.",
            "You can read on. When you have finished there, save, and run this cell again.",
        ]
    views.show_note("\n".join(notes) or f"✓ Your own work is here: `{'`, `'.join(names)}`.")


def examine(name: str, namespace: dict[str, Any]) -> Verdict:
    """The verdict on an exercise, or that it waits for an earlier one that it calls."""
    key, function = edition.key(name), namespace.get(name)
    if function is None:
        says = "not defined yet. Run the cell that defines it (Shift+Enter), then check again."
        return Verdict(name, "not started", says=says)
    if not callable(function):
        says = (
            f"that name now holds {describe(function)}, not your function. Give your variable "
            "another name, then run the function's cell again."
        )
        return Verdict(name, "wrong", says=says)
    functions = [value for value in list(namespace.values()) if hasattr(value, "__code__")]
    if _passed.get(name) == functions:
        return Verdict(name, "passed", credit=1.0)
    code = getattr(function, "__code__", None)
    # Before it is called: a wrong shape from a helper can grow until it fills the memory.
    order = list(edition.outline())
    for helper in order[: order.index(name)] if code else ():
        if (
            helper in global_reads(code)
            and examine(helper, function.__globals__).status != "passed"
        ):
            says = f"it calls {_where(helper)}, which does not pass yet. Finish that first."
            return Verdict(name, "waiting", says=says)
    verdict = judge_function(key, function)
    if verdict.status == "passed":
        _passed[name] = functions
    elif verdict.status == "not started" and code and _has_work_above_the_stub(code):
        says = "it still reaches the line `raise NotImplementedError()`. Delete that line."
        return Verdict(name, "crashed", says=says)
    return verdict


def _has_work_above_the_stub(code: CodeType) -> bool:
    begun = len(code.co_names) > 1 or len(code.co_varnames) > code.co_argcount
    return begun and "NotImplementedError" in code.co_names


def _notebook() -> dict[str, Any]:
    return vars(sys.modules["__main__"])


def _where(name: str) -> str:
    return f"`{name}` (notebook {edition.outline()[name].notebook.split('_')[0]})"
