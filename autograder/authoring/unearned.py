"""The answers that must earn nothing: the blank, stubs, junk, and a copy of the visible results."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from autograder.assignment.argument_names import parameters
from autograder.assignment.suite import Suite
from autograder.checker.judge import judge
from autograder.checker.key import Key
from autograder.checker.probe import Outcome
from autograder.checker.serialization import serialize
from autograder.checker.subject import Subject
from autograder.checker.variables import judge_by_value
from autograder.checker.verdict import Verdict
from autograder.declare import Exercise

_TEXT = pd.DataFrame({"a": ["?", None]})
JUNK = [None, "text", object(), [], {}, [[1], [1, 2]], np.full((2, 3, 4), np.nan), _TEXT]
JUNK += [(junk,) * count for junk in JUNK for count in (2, 3)]


def _needs_hidden_cases(exercise: Exercise, key: Key) -> bool:
    """Elsewhere, there is nothing for an answer to copy, or copying it is the exercise."""
    return any(case.args[0] for case in key.cases) and not exercise.random


def single_case_fault(suite: Suite, name: str) -> str:
    exercise, key = suite.exercises[name], suite.key(name, suite.assignment.settings.seed)
    inputs = {
        repr(call[: len(args)])  # without the driver
        for case in key.cases
        for call, args in zip(case.calls, case.args, strict=True)
    }
    if len(inputs) > 1 or not _needs_hidden_cases(exercise, key):
        return ""
    return (
        f"{exercise.place}: `{name}` is tried on one input only, so a wrong formula could pass. "
        "Give three or more different examples."
    )


def unearned(suite: Suite, name: str, key: Key) -> Iterator[str]:
    released = suite.assignment.answer_cell(name).released
    if (blank := suite.judge(key, released)).status != "not started":
        yield f"the blank {outcome_of(blank)}"
    for body, stub in _stubs(suite, key, released):
        if (verdict := suite.judge(key, stub)).credit:
            yield f"the stub `{body}` {outcome_of(verdict)}"
    cheats = {f"returning {junk!r:.40}": _always(junk) for junk in JUNK}
    if _needs_hidden_cases(suite.exercises[name], key):
        cheats["an answer that repeats the visible results"] = _parrot(key)
    for label, call in cheats.items():
        if key.kind == "variable":
            verdict = judge_by_value(key, call([]))
        else:
            verdict = judge(key, Subject(lambda args, _, call=call: call(args)))  # type: ignore[misc]
        if verdict.credit or verdict.status == "unjudged":
            yield f"{label} {outcome_of(verdict)}"


def _stubs(suite: Suite, key: Key, released: str) -> Iterator[tuple[str, str]]:
    bodies, names = ["pass", "return 0", "print('hi')"], parameters(suite.solutions[key.name])
    if key.kind == "class":
        yield "pass", f"class {key.name}:\n    pass"
        for body in [*bodies, "return self"]:
            yield body, released.replace("raise NotImplementedError()", body)
    elif key.kind == "function":
        for body in [*bodies, *(f"return {each}" for each in names)]:
            yield body, f"def {key.name}({', '.join(names)}):\n    {body}"


def _always(value: Any) -> Callable[[list[Any]], Outcome]:
    return lambda args: Outcome.deserialized({"value": serialize(value)})


def _parrot(key: Key) -> Callable[[list[Any]], Outcome]:
    known = [
        pair
        for case in key.cases
        if not case.hidden
        for pair in zip(case.calls, case.expected, strict=True)
    ]
    return lambda args: Outcome.deserialized(next((o for a, o in known if a == args), known[0][1]))


def outcome_of(verdict: Verdict) -> str:
    named = f" as {verdict.mistake}" if verdict.mistake else ""
    detail = f" ({verdict.case}: {' '.join(verdict.detail.split())})" if verdict.detail else ""
    return f"is judged {verdict.status}{named}, earning {verdict.credit:.0%}{detail}"
