"""Judge a notebook's exercises: the child gets inputs, and its outputs are compared here."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.checker.probe import Crash, Outcome
from autograder.checker.source import binds
from autograder.checker.verdict import Verdict, judge
from autograder.checker.work.rebuilt import Rebuilt
from autograder.grading.scoring.best_verdict import best_verdict
from autograder.grading.scoring.run_cells import Ran
from autograder.sandbox.cell_run import builtin_error
from autograder.sandbox.process import Stopped
from autograder.sandbox.protocol import Call, Describe, LoadSolutions
from autograder.sandbox.session import Session, WorkerFailed

Description = dict[str, list[str]]  # the names that a function calls, reads, ignores and overwrites


class ExerciseJudge:
    """Judges exercises in their order, in one session."""

    def __init__(
        self,
        session: Session,
        assignment: Assignment,
        rebuilt: Rebuilt,
        passed: Collection[str],
        verdicts: Mapping[str, Verdict],
    ) -> None:
        """`passed` holds exercises of earlier notebooks, and `verdicts` this one's so far."""
        self._session, self._assignment = session, assignment
        self._passed, self._verdicts = passed, verdicts
        self._words = set(re.findall(r"\w+", "\n".join(part.source for part in rebuilt.parts)))
        self._loaded = 0  # how many solutions the child has

    def describe(self, name: str) -> Description | None:
        """None if there is no such function."""
        with suppress(Stopped, TypeError, KeyError):
            reply = self._session.ask(Describe(name), self._session.limits.seconds)
            keys = ("calls", "outside", "ignored", "overwritten")
            return {key: [word for word in reply[key] if word in self._words] for key in keys}
        return None

    def judge(self, name: str, description: Description, brief: bool = False) -> Verdict:
        session, suite = self._session, suite_of(self._assignment)
        earlier = self._assignment.exercises[: self._assignment.exercises.index(name)]
        # A solution enters the child only once its exercise has been judged.
        session.tell(
            LoadSolutions({other: suite.sources[other] for other in earlier[self._loaded :]})
        )
        self._loaded = len(earlier)
        statuses = {other: verdict.status for other, verdict in self._verdicts.items()}
        seconds = session.limits.brief_seconds if brief else session.limits.seconds
        verdict = best_verdict(
            suite.key(name, self._assignment.settings.seed),
            partial(_call, session, name, seconds),
            description,
            earlier,
            passed={*self._passed, *(n for n, status in statuses.items() if status == "passed")},
            stopped=[n for n, status in statuses.items() if status == "stopped"],
        )
        return _discreet(verdict)


def judge_exercises(
    session: Session, assignment: Assignment, rebuilt: Rebuilt, ran: Ran, passed: Collection[str]
) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = {}
    exercises = ExerciseJudge(session, assignment, rebuilt, passed, verdicts)
    # Asked before any hidden case is sent, so that the answers cannot repeat one.
    described = {name: exercises.describe(name) for name in rebuilt.master.exercises}
    for name, description in described.items():
        if description is None:
            verdicts[name] = _undefined(assignment, name, rebuilt, ran)
        else:
            verdicts[name] = exercises.judge(name, description)
    return verdicts


def is_unexplained(verdict: Verdict) -> bool:
    return verdict.status in ("wrong", "crashed") and not verdict.mistake and bool(verdict.failed)


def explain(session: Session, assignment: Assignment, verdict: Verdict) -> Verdict:
    """Add what the student's own check says, from a child that has met nothing hidden."""
    name = verdict.exercise
    call = partial(_call, session, name, session.limits.seconds, [])
    seen = judge(suite_of(assignment).key(name, None), call)
    if seen.status == verdict.status and seen.case == verdict.case and seen.detail:
        return replace(verdict, says=f"{seen.detail}\nThe case: {seen.case}.")
    return verdict


def _call(
    session: Session, name: str, seconds: float, correct: Sequence[str], args: Any
) -> Outcome:
    try:
        outcome = Outcome.unpacked(session.ask(Call(name, args, list(correct)), seconds))
    except Stopped as stop:
        return Outcome(stopped=str(stop), grader_failed=isinstance(stop, WorkerFailed))
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        return Outcome(stopped="the grader could not read its result.", grader_failed=True)
    if outcome.crash and outcome.crash.kind == "MemoryError":
        session.undo()
        return Outcome(stopped=session.out_of_memory)
    return outcome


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
