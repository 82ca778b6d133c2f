"""Find results that depend on the clock, or on how ties are sorted: right answers would differ."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import pandas as pd

from autograder.assignment.suite import Suite
from autograder.checker.diagnose.results import accepts
from autograder.checker.key import Key
from autograder.checker.probe import Outcome, probe
from autograder.checker.serialization import serialize
from autograder.declare.definitions import file_of

CLOCK = re.compile(r"\b(time|perf_counter|monotonic|process_time|default_timer)(_ns)?\(\)")
CALENDAR = re.compile(r"""\b(now|utcnow|today)\(|\(["'](now|today)["']\)|\b(local|gm)time\(\)""")
SORTS = ("sort_values", "nlargest", "nsmallest", "value_counts")


def depends_on_the_clock(suite: Suite, key: Key) -> str:
    exercise, source = suite.exercises[key.name], suite.sources[key.name]
    if any(file_of(case.rule) for case in key.cases) or exercise.random:
        return ""
    if not (CLOCK.search(source) or CALENDAR.search(source)):
        return ""
    if exercise.drivers or not CALENDAR.search(source):  # it may not show in what is compared
        before = _outcomes(suite, key)
        time.sleep(1.05)  # so that a whole number of seconds changes too
        after = _outcomes(suite, key)
        is_close = all(map(accepts, key.cases, _read(after)))
        if repr(before) == repr(after) or (exercise.tolerance and is_close):
            return ""
    return (
        f"{exercise.place}: `{key.name}` depends on the clock or on today's date, so a right "
        "answer would fail at another time. Give it a fixed time, in a supplied cell or as an "
        "argument, or give the exercise a rule."
    )


def depends_on_ties(suite: Suite, key: Key) -> str:
    sorts = any(f".{method}(" in suite.sources[key.name] for method in SORTS)
    if not sorts or suite.exercises[key.name].random:
        return ""
    with _ties_reversed():
        turned = _read(_outcomes(suite, key))
    for case, got, usual in zip(key.cases, turned, _read(_outcomes(suite, key)), strict=True):
        if not accepts(case, got) and accepts(case, usual):
            where = f" in the case '{case.title}'" if case.title else ""
            return (
                f"{suite.exercises[key.name].place}: `{key.name}` sorts equal values{where}, and "
                "a right answer may put them in another order. Use data without such ties. Or say "
                'in the lesson how to break them, and sort by a second column or `kind="stable"`.'
            )
    return ""


def _outcomes(suite: Suite, key: Key) -> list[list[dict[str, Any]]]:
    name = key.name
    if key.kind == "variable":
        return [[{"value": serialize(suite.value(name, suite.written[name]))}]]
    return [[probe(suite.solutions[name], args) for args in case.calls] for case in key.cases]


def _read(outcomes: list[list[dict[str, Any]]]) -> list[list[Outcome]]:
    return [[*map(Outcome.deserialized, of_case)] for of_case in outcomes]


@contextmanager
def _ties_reversed() -> Iterator[None]:
    """Where a master's own code leaves the order of ties to pandas."""

    def turned(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(table: Any, *args: Any, **options: Any) -> Any:
            is_masters = sys._getframe(1).f_globals.get("__name__") == "__main__"
            if not is_masters or options.keys() & {"kind", "keep", "inplace", "sort"}:
                return method(table, *args, **options)
            return method(table.iloc[::-1], *args, **options)

        return call

    with ExitStack() as stack:
        for kind in (pd.Series, pd.DataFrame):
            for name in SORTS:
                stack.enter_context(patch.object(kind, name, turned(getattr(kind, name))))
        yield
