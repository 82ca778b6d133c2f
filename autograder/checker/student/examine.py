"""The verdict on a function of this process, given the exercises that it calls."""

import inspect
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any

from ..compare import describe
from ..source import defined_inside_itself, global_reads
from ..verdict import Verdict, judge_function
from . import edition

DEF_INSIDE = (
    "it has a second line `def {name}(...)` inside it, so your code never runs. Delete the inner "
    "`def` line, and move the lines under it one step to the left."
)
_passed: dict[str, list[Any]] = {}  # for each exercise, the `_state` in which it last passed


def examine(name: str, namespace: dict[str, Any], again: bool = False) -> Verdict:
    """Without `again`, a function that has passed is not called until something in it changes."""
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
    if not again and _passed.get(name) == _state(function):
        return Verdict(name, "passed", credit=1.0)
    _passed.pop(name, None)
    code = getattr(function, "__code__", None)
    # Before it is called: a wrong shape from a helper can grow until it fills the memory.
    order = list(edition.outline())
    for helper in order[: order.index(name)] if code else ():
        if (
            helper in global_reads(code)
            and examine(helper, function.__globals__).status != "passed"
        ):
            says = f"it calls {edition.where(helper)}, which does not pass yet. Finish that first."
            return Verdict(name, "waiting", says=says)
    verdict = judge_function(key, function)
    if verdict.status == "passed":
        _passed[name] = _state(function)
    elif defined_inside_itself(_source(function), name):
        return Verdict(name, "wrong", says=DEF_INSIDE.format(name=name))
    elif verdict.status == "not started" and code and _has_work_above_the_stub(code):
        says = "it still reaches the line `raise NotImplementedError()`. Delete that line."
        return Verdict(name, "crashed", says=says)
    return verdict


def _state(function: Any) -> list[Any]:
    """The code and data that the function reaches. The same text, run again, has the same state."""
    state: list[Any] = []
    seen, waiting = set(), [function]
    while waiting:
        value = waiting.pop()
        if value is None or isinstance(value, int | float | str):
            state.append(repr(value))
        elif id(value) in seen:
            continue
        elif isinstance(value, FunctionType) and value.__globals__.get("__name__") == "__main__":
            state.append(value.__code__)
            waiting += map(value.__globals__.get, sorted(global_reads(value.__code__)))
            waiting += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
            with suppress(ValueError):  # a cell of a closure may be empty
                waiting += [cell.cell_contents for cell in value.__closure__ or ()]
        elif isinstance(value, dict):
            waiting += [*value, *value.values()]
        elif isinstance(value, list | tuple):
            waiting += value
        else:
            state.append((id(value), value))  # held here, so that its id is not used again
        seen.add(id(value))
    return state


def _source(function: Any) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return ""


def _has_work_above_the_stub(code: CodeType) -> bool:
    begun = len(code.co_names) > 1 or len(code.co_varnames) > code.co_argcount
    return begun and "NotImplementedError" in code.co_names
