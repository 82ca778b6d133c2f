"""Judge an exercise whose answer is held in a variable.

The value that it holds decides whether it passes. If it does not, its cell is run again on copies
of the notebook's variables, and is diagnosed as a function would be.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from .diagnose.results import accepts
from .diagnose.student_code import StudentCode
from .drivers import built_in, value_of
from .judge import judge
from .key import Key
from .probe import Outcome
from .questions import is_unanswered, judge_question, recorded
from .seal import opens, seal
from .serialization import serialize
from .source import binds, reads
from .subject import Description, Edited, Source, Subject
from .verdict import Verdict

READ = serialize([built_in(value_of)])  # the arguments of a call that only reads the variable
STEPS_OF_A_CELL = 2_000_000
# From the earlier exercises to replace with solutions, the arguments, and a copy of the cell.
RunCopy = Callable[[Sequence[str], list[Any], Edited | None], Outcome]


def judge_variable(key: Key, held: Outcome | None, cell: str, run: RunCopy) -> Verdict:
    """`held` has the variable's value, if it is defined. `cell` is the code that should set it."""
    verdict = _judged(key, held, cell, run)
    return replace(verdict, says=re.sub(r"\b([Ii]t) returns\b", r"\1 holds", verdict.says))


def judge_by_value(key: Key, held: Outcome) -> Verdict:
    """For a value that no cell has set."""
    return judge_variable(key, held, "", lambda *_: Outcome())


def _judged(key: Key, held: Outcome | None, cell: str, run: RunCopy) -> Verdict:
    sources = [Source(key.name, cell, 1, is_cell=True)]
    code = StudentCode.parse(sources) if key.name in binds(cell) else None
    whole = Edited(code.text if code else "", STEPS_OF_A_CELL)
    if held and (held.stopped or held.crash):
        return _without_its_cell(key, held)
    if held and is_unanswered(held.value):
        held = None
    if held and not (key.question or key.is_secret) and accepts(key.cases[0], [held]):
        return Verdict(key.name, "passed", credit=1.0)
    if held and key.question:
        return judge_question(key, key.question, held.value)
    if held and key.is_secret:
        return recorded(key, held.value)

    again = run([], READ, whole) if code else Outcome()
    if not held and not again.stopped:
        if again.crash and (key.question or key.is_secret):
            says = f"its cell fails with {again.crash.kind}: {again.crash.message}"
            advice = "\nText needs quotes around it." if again.crash.kind == "NameError" else ""
            return Verdict(key.name, "crashed", says=says + advice, crash=again.crash)
        if not again.crash and (key.question or key.is_secret or is_unanswered(again.value)):
            return not_started(key.name)
    if held and not (code and _gives_the_same(again, held)):  # as `total = total + 1` does not
        return _without_its_cell(key, held)

    def call(correct: Sequence[str], args: list[Any], edited: Edited | None) -> Outcome:
        if edited:
            return run(correct, args, edited)
        outcome = run(correct, args, whole) if correct else again
        return _in_the_cell(outcome, code) if code else outcome

    used = [name for name in key.earlier if name in reads(cell)]
    description = Description(used, list(key.earlier), sources=sources)
    ways = [used, []] if used else [[]]
    return judge(key, *(Subject(partial(call, correct), description) for correct in ways))


def not_started(name: str) -> Verdict:
    says = f"not answered yet. In its cell, write `{name} = ` and your answer, and run the cell."
    return Verdict(name, "not started", says=says)


def _without_its_cell(key: Key, held: Outcome) -> Verdict:
    return judge(key, Subject(lambda args, edited: held))


def _gives_the_same(again: Outcome, held: Outcome) -> bool:
    return not (again.crash or again.stopped) and opens(seal(held.value, None), again.value)


def _in_the_cell(outcome: Outcome, code: StudentCode) -> Outcome:
    """A crash of the unchanged copy, at the line that the student sees."""
    crash = outcome.crash
    if not (crash and crash.in_copy and (line := code.line(code.number_in_copy(crash.line)))):
        return outcome
    crash = replace(crash, function=line.function, line=line.number, text=line.text, in_copy=False)
    return replace(outcome, crash=crash)
