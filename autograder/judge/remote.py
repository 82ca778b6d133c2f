"""Judge a notebook's exercises: the child gets inputs, and its outputs are compared here."""

import builtins
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.checker.probe import Crash, Outcome
from autograder.checker.source import binds
from autograder.checker.verdict import Verdict, judge
from autograder.checker.work.parts import Rebuilt
from autograder.judge.cells import Ran
from autograder.judge.exercise import best_verdict
from autograder.run.process import Stopped
from autograder.run.protocol import Call, Describe, LoadSolutions
from autograder.run.session import Session


def judge_exercises(
    session: Session, assignment: Assignment, rebuilt: Rebuilt, ran: Ran, passed: Collection[str]
) -> dict[str, Verdict]:
    """`passed` holds the exercises of earlier notebooks that did."""
    suite, order = suite_of(assignment), assignment.exercises
    words = set(re.findall(r"\w+", "\n".join(part.source for part in rebuilt.parts)))
    # Asked before any hidden case is sent, so that the answers cannot repeat one.
    described = {name: _describe(session, name, words) for name in rebuilt.master.exercises}
    verdicts: dict[str, Verdict] = {}
    taught = 0
    for name, description in described.items():
        earlier = order[: order.index(name)]
        if description is None:
            verdicts[name] = _undefined(assignment, name, rebuilt, ran)
            continue
        # A correct version enters the child only once its exercise has been judged.
        session.tell(LoadSolutions({other: suite.sources[other] for other in earlier[taught:]}))
        taught = len(earlier)
        verdict = best_verdict(
            suite.key(name, assignment.settings.seed),
            partial(_call, session, name),
            description,
            earlier,
            passed={*passed, *(n for n, done in verdicts.items() if done.status == "passed")},
            stopped=[n for n, done in verdicts.items() if done.status == "stopped"],
        )
        verdicts[name] = _discreet(verdict)
    return verdicts


def is_unexplained(verdict: Verdict) -> bool:
    return verdict.status in ("wrong", "crashed") and not verdict.mistake and bool(verdict.failed)


def explain(session: Session, assignment: Assignment, verdict: Verdict) -> Verdict:
    """Add what the student's own check says, from a child that has met nothing hidden."""
    name = verdict.exercise
    seen = judge(suite_of(assignment).key(name, None), partial(_call, session, name, [], False))
    if seen.status == verdict.status and seen.case == verdict.case and seen.detail:
        return replace(verdict, says=f"{seen.detail}\nThe case: {seen.case}.")
    return verdict


def _call(session: Session, name: str, correct: Sequence[str], rewind: bool, args: Any) -> Outcome:
    try:
        request = Call(name, args, list(correct), rewind)
        outcome = Outcome.unpacked(session.ask(request, session.limits.seconds))
        if outcome.crash and outcome.crash.kind == "MemoryError":
            session.undo()
            return Outcome(stopped=session.out_of_memory)
        return outcome
    except Stopped as stop:
        return Outcome(stopped=str(stop))
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        return Outcome(crash=Crash("TypeError", "its result is not plain data"))


def _describe(session: Session, name: str, words: set[str]) -> dict[str, list[str]] | None:
    try:
        reply = session.ask(Describe(name), session.limits.seconds)
        keys = ("calls", "redefined", "outside", "ignored")
        return {key: [word for word in reply[key] if word in words] for key in keys}
    except (Stopped, TypeError, KeyError):
        return None


def _undefined(assignment: Assignment, name: str, rebuilt: Rebuilt, ran: Ran) -> Verdict:
    answer = assignment.answer_cell(name)
    for number, run in reversed(ran.shown().items()):
        part = rebuilt.parts[number]
        if part.cell == answer or name in binds(part.source):
            if run.stopped:
                return Verdict(name, "stopped", says=run.stopped)
            if error := run.error:
                says = "\n".join(
                    [f"its cell fails with {error.kind}: {error.message}", *error.frames]
                )
                return Verdict(name, "crashed", says=says, crash=Crash(error.kind, ""))
    return Verdict(name, "wrong", says=f"the notebook defines no function called `{name}`.")


def _discreet(verdict: Verdict) -> Verdict:
    """Drop all that came from the child or quotes a case: either could give a hidden one away."""
    crash = verdict.crash and Crash(builtin_error(verdict.crash.kind), "")
    says = verdict.says
    if not says and verdict.status != "passed":
        fault = f"it crashed with {crash.kind}" if crash else "its result is wrong"
        says = f"{fault} in this case: {verdict.case}."
        if verdict.failed and verdict.status == "wrong":
            says += " The cases differ from the notebook's in their sizes and values only."
    detail = verdict.detail if verdict.status == "unjudged" else ""
    return replace(verdict, says=says, detail=detail, crash=crash)


def builtin_error(kind: str) -> str:
    """The class's name if it is one of Python's own. Any other name is the student's own text."""
    found = getattr(builtins, kind, None)
    return kind if isinstance(found, type) and issubclass(found, BaseException) else "an error"
