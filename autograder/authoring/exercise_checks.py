"""Find the slips in an exercise's declaration that show when its solution and its rule are run."""

import contextlib
import random
import re
from collections.abc import Callable, Iterator
from types import GeneratorType
from typing import Any

import numpy as np

from autograder.assignment.master_answers import LOCK
from autograder.assignment.plain_call import plain_call
from autograder.assignment.suite import Suite
from autograder.authoring.steady_results import depends_on_the_clock, depends_on_ties
from autograder.checker.compare import Wrong
from autograder.checker.diagnose.results import accepts
from autograder.checker.distribution import same_distribution
from autograder.checker.key import Key, KeyCase, same_values, trial
from autograder.checker.printed_text import same_text
from autograder.checker.probe import Outcome, probe
from autograder.checker.serialization import serialize
from autograder.declare import Exercise
from autograder.declare.definitions import file_of

# Every solution is run with another seed. One that looks random and has no rule is run with many
# on its first cases, because a result such as a coin's is often the same twice.
MANY_SEEDS, FIRST_CASES = 25, 3
LOOKS_RANDOM = re.compile(r"random|rng|sample|shuffle")
JUNK = -12345.678


def declaration_fault(suite: Suite, name: str) -> str:
    """The first one, with its place and its fix, or nothing."""
    exercise, key = suite.exercises[name], suite.key(name, suite.assignment.settings.seed)
    with LOCK:
        by_chance = _random_value if suite.is_variable(name) else _random_result
        found = _empty_steps(exercise, key) or _rule_returns(exercise, key)
        unsteady = (depends_on_the_clock, by_chance, depends_on_ties)
        return found or next(filter(None, (check(suite, key) for check in unsteady)), "")


def unmarked_effects(suite: Suite, name: str) -> Iterator[str]:
    """What a solution does beside returning a result may be part of the task, or may not."""
    exercise, cases = suite.exercises[name], suite.key(name, None).cases
    with LOCK:
        calls = [plain_call(suite.solutions[name], c.calls[0]) for c in cases if not c.driver]
    if any(call.changed for call in calls) and exercise.rule is same_values:
        yield (
            f"{exercise.place}: the solution of `{name}` also changes an argument, and that is "
            "not marked. To mark it, write steps that yield the result and then the argument."
        )
    if any(call.prints for call in calls):
        yield (
            f"{exercise.place}: the solution of `{name}` also prints, and its printing is not "
            f"marked. To mark it, write steps that yield both `{name}(...)` and "
            f"`printed({name}, ...)`."
        )


def _empty_steps(exercise: Exercise, key: Key) -> str:
    shows: dict[str, bool] = {}
    for case in key.cases:
        if case.driver and key.kind != "variable":
            seen = case.solved[0]
            is_empty = seen.value is None or (isinstance(seen.value, dict) and not seen.value)
            name = case.driver.name
            shows[name] = shows.get(name, False) or bool(seen.panels) or not is_empty
    for name in (name for name, is_shown in shows.items() if not is_shown):
        return (
            f"{exercise.places_of_steps.get(name, exercise.place)}: the steps `{name}` yield "
            "nothing, so any answer passes them. Write `yield` before each value to compare."
        )
    return ""


def _rule_returns(exercise: Exercise, key: Key) -> str:
    """Only what a rule raises counts, so an objection that it returns is lost."""
    for case, other in zip(key.cases, [*key.cases[1:], key.cases[0]], strict=True):
        if not (file := file_of(case.rule)):
            continue
        for got in (case.solved, other.solved, [Outcome(JUNK)] * len(case.calls)):
            result = None
            judge: Callable[..., object] = case.rule
            with contextlib.suppress(Exception), np.errstate(all="ignore"):
                result = judge(trial(case, got, case.solved))
            where = f"{file.label}, line {case.rule.__code__.co_firstlineno}"
            rule = f"{where}: the rule of `{exercise.name}`"
            if isinstance(result, GeneratorType):
                return f"{rule} yields, so it is never run. Put `@gathering` above it."
            if _is_objection(result):
                return (
                    f"{rule} returns its verdict, which is ignored. Where the answer is wrong, "
                    'write `raise Wrong("what is wrong")`. Import `Wrong` from '
                    "autograder.checker.compare."
                )
    return ""


def _is_objection(result: Any) -> bool:
    if isinstance(result, bool | np.bool_ | np.ndarray):
        return np.asarray(result).dtype == bool and not np.all(result)
    return isinstance(result, str | Wrong)


def _random_result(suite: Suite, key: Key) -> str:
    exercise, solution = suite.exercises[key.name], suite.solutions[key.name]
    seeds = MANY_SEEDS if LOOKS_RANDOM.search(suite.sources[key.name]) else 1
    for number, case in enumerate(key.cases):
        count = seeds if number < FIRST_CASES and not file_of(case.rule) else 1
        if case.rule is same_distribution or not _fails_by_chance(solution, case, count):
            continue
        if case.rule in (same_values, same_text):
            fix = "Add `random=True` to the exercise, to compare distributions."
        elif file_of(case.rule):
            fix = "Make its rule accept every right result, or replace the rule by `random=True`."
        else:
            fix = "`random=True` does not compare plots. Pass the random data as an argument."
        if case.driver and case.driver.name in exercise.places_of_steps:
            fix += " If only the steps draw numbers, use `np.random.default_rng(0)` there."
        return (
            f"{exercise.place}: the solution of `{key.name}` gives a random result, so right "
            f"answers would fail. {fix}"
        )
    return ""


def _fails_by_chance(solution: Any, case: KeyCase, seeds: int) -> bool:
    for seed in range(1, seeds + 1):
        got = [_solve(solution, args, seed) for args in case.calls]
        if not accepts(case, [Outcome.deserialized(each) for each in got]):
            usual = [probe(solution, args) for args in case.calls]
            is_stated = "panels" not in case.expected[0]  # by `expected=`, which may be wrong
            earlier = usual if is_stated else case.expected
            return not repr(got) == repr(usual) == repr(earlier)
    return False


def _solve(solution: Any, args: list[Any], seed: int) -> dict[str, Any]:
    def around(use: Callable[[Any], Any]) -> Any:
        random.seed(seed)  # the probe restores both states
        np.random.seed(seed)
        return use(solution)

    return probe(solution, args, None, around)


def _random_value(suite: Suite, key: Key) -> str:
    name, cell = key.name, suite.written[key.name]
    if suite.judge(key, cell).status == "passed":
        return ""
    if repr(serialize(suite.value(name, cell))) == repr(serialize(suite.solutions[name])):
        return ""
    return (
        f"{suite.exercises[name].place}: `{name}` changes from run to run, so right answers would "
        "fail. Draw its data in a supplied cell, from `np.random.default_rng(0)`, or ask for a "
        "function and declare it with `random=True`."
    )
