"""`autograder audit`: prove that an exercise's tests pass what is right and name what is wrong."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autograder.assignment.model import Assignment
from autograder.assignment.suite import Suite, suite_of
from autograder.authoring.case_ranges import range_gaps
from autograder.authoring.mutants import mutants
from autograder.checker.in_process import judge_function
from autograder.checker.judge import judge
from autograder.checker.key import Key
from autograder.checker.probe import Outcome
from autograder.checker.serialization import serialize
from autograder.checker.subject import Subject
from autograder.checker.verdict import Verdict
from autograder.checker.views import MAX_LINES
from autograder.declare import Exercise

HINTS, OTHER_RIGHT_ANSWERS, PAIRS_A_SEED = 3, 2, 6
_TEXT = pd.DataFrame({"a": ["?", None]})
JUNK = [None, "text", object(), [], {}, [[1], [1, 2]], np.full((2, 3, 4), np.nan), _TEXT]
JUNK += [(junk,) * count for junk in JUNK for count in (2, 3)]


@dataclass(frozen=True)
class Audit:
    exercise: str
    right_answers: int
    mistakes: int
    mutants: int
    diagnosed_mutants: int  # of those that fail
    pairs: int
    diagnosed_pairs: int  # with both mistakes named
    survivors: list[tuple[str, str]]  # each change that kept full marks, and why it may
    faults: list[str]
    gaps: list[str]  # where hidden cases go beyond the visible ones; these do not fail the audit


def audit_exercise(assignment: Assignment, name: str, seeds: int = 1) -> Audit:
    """With more than one seed, right answers and mistakes also meet other hidden cases."""
    suite, seed = suite_of(assignment), assignment.settings.seed
    exercise, visible, hidden = suite.exercises[name], suite.key(name, None), suite.key(name, seed)
    keys = {"the visible check": visible, "the hidden tests": hidden}
    keys |= {f"seed {n}": suite.key(name, f"{seed} {n}") for n in range(2, seeds + 1)}
    faults = [*_incomplete(exercise, hidden), *_unearned(suite, name, hidden)]
    for where, key in keys.items():
        faults += (f"{where}: {fault}" for fault in _misjudged(suite, exercise, key))

    survivors, diagnosed, all_mutants = [], 0, list(mutants(suite.sources[name], name))
    for mutant in all_mutants:
        function = suite.function(name, mutant.source)
        seen = judge_function(visible, function)
        diagnosed += bool(seen.mistake)
        if seen.status == "unjudged":
            faults.append(f"the rule fails with {seen.detail} on the mutant {mutant.change}")
        elif seen.status == "passed" and judge_function(hidden, function).status != "passed":
            faults.append(f"only the hidden tests object to the mutant {mutant.change}")
        elif seen.status == "passed":
            excuses = (why for p, why in exercise.harmless.items() if re.search(p, mutant.change))
            survivors.append((mutant.change, next(excuses, "")))
    faults += (f"a mutant keeps full marks: {change}" for change, why in survivors if not why)
    all_pairs = list(suite.pairs(name).values())
    sample = random.Random(name).sample(all_pairs, min(len(all_pairs), PAIRS_A_SEED * seeds))
    pairs = [judge_function(visible, suite.function(name, source)) for source in sample]
    return Audit(
        name,
        right_answers=len(exercise.right_answers),
        mistakes=len(exercise.mistakes),
        mutants=len(all_mutants),
        diagnosed_mutants=diagnosed,
        pairs=len(pairs),
        diagnosed_pairs=sum(len(verdict.diagnosis.findings) > 1 for verdict in pairs),
        survivors=survivors,
        faults=faults,
        gaps=list(range_gaps(*keys.values())),
    )


def summary(audits: list[Audit]) -> str:
    def share(part: int, whole: int) -> str:
        return f"{part} of {whole} ({part / whole:.0%})" if whole else "none to try"

    failing = sum(each.mutants - len(each.survivors) for each in audits)
    of_mutants = share(sum(each.diagnosed_mutants for each in audits), failing)
    pairs = sum(each.pairs for each in audits)
    of_pairs = share(sum(each.diagnosed_pairs for each in audits), pairs)
    return f"Failing mutants diagnosed: {of_mutants}. Pairs with both mistakes named: {of_pairs}."


def _incomplete(exercise: Exercise, hidden: Key) -> Iterator[str]:
    if len(exercise.hints) != HINTS:
        yield f"it needs {HINTS} hints"
    if len(exercise.right_answers) < OTHER_RIGHT_ANSWERS:
        yield f"it needs {OTHER_RIGHT_ANSWERS} other right answers"
    if len({case.hidden for case in hidden.cases}) < 2:
        yield "it needs both visible and hidden cases"
    if len({mistake.says for mistake in exercise.mistakes}) < len(exercise.mistakes):
        yield "two mistakes have the same sentence"
    for mistake in exercise.mistakes:
        if not 0 <= mistake.credit < 1:
            yield f"the mistake {mistake.name} needs a credit from 0 to below 1"
        if len(mistake.says.splitlines()) > MAX_LINES // 2:
            yield f"the sentence for {mistake.name} has more than {MAX_LINES // 2} lines"


def _misjudged(suite: Suite, exercise: Exercise, key: Key) -> Iterator[str]:
    name = exercise.name
    for label, source in {"the solution": suite.sources[name], **exercise.right_answers}.items():
        verdict = judge_function(key, suite.function(name, source))
        if verdict.status != "passed":
            yield f"{label} is right, but {_summary(verdict)}"
    for mistake in exercise.mistakes:
        verdict = judge_function(key, suite.function(name, mistake.source))
        credit = mistake.credit if verdict.diagnosis.is_attempt else 0
        is_named = (verdict.mistake, verdict.credit) == (mistake.name, credit)
        hides_another = verdict.crash and str(verdict.mistake).startswith(f"{mistake.name}+")
        if not (is_named or hides_another):
            yield f"the mistake {mistake.name} {_summary(verdict)}"


def _unearned(suite: Suite, name: str, key: Key) -> Iterator[str]:
    blank = judge_function(key, suite.function(name, suite.assignment.answer_cell(name).released))
    if blank.status != "not started":
        yield f"the blank {_summary(blank)}"
    for body in ("pass", "return 0", *(f"return {each}" for each in key.parameters)):
        stub = f"def {name}({', '.join(key.parameters)}):\n    {body}"
        verdict = judge_function(key, suite.function(name, stub))
        if verdict.credit:
            yield f"the stub `{body}` {_summary(verdict)}"
    cheats = {"an answer that repeats the visible results": _parrot(key)}
    cheats |= {f"returning {junk!r:.40}": _always(junk) for junk in JUNK}
    for label, call in cheats.items():
        verdict = judge(key, Subject(lambda args, _, call=call: call(args)))  # type: ignore[misc]
        if verdict.credit or verdict.status == "unjudged":
            yield f"{label} {_summary(verdict)}"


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


def _summary(verdict: Verdict) -> str:
    named = f" as {verdict.mistake}" if verdict.mistake else ""
    detail = f" ({verdict.case}: {' '.join(verdict.detail.split())})" if verdict.detail else ""
    return f"is judged {verdict.status}{named}, earning {verdict.credit:.0%}{detail}"
