"""Judge a notebook's exercises: the child gets inputs, and its outputs are compared here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from autograder.assignment.model import Assignment
from autograder.assignment.released_keys import key_for_grading
from autograder.assignment.suite import suite_of
from autograder.checker.crash import Crash
from autograder.checker.diagnose.finding import capitalized
from autograder.checker.diagnose.message import detail_of
from autograder.checker.diagnose.results import Results
from autograder.checker.judge import judge_broken_cell
from autograder.checker.key import Key
from autograder.checker.probe import Outcome
from autograder.checker.source import binds
from autograder.checker.subject import Description, Edited, Subject
from autograder.checker.verdict import Verdict
from autograder.checker.work.rebuilt import Rebuilt
from autograder.grading.scoring.best_verdict import best_verdict
from autograder.grading.scoring.judge_variables import VariableJudge
from autograder.grading.scoring.needed_code import SYNTAX_ERRORS
from autograder.grading.scoring.run_cells import NotebookRun
from autograder.sandbox.cell_run import builtin_error
from autograder.sandbox.process import Stopped
from autograder.sandbox.protocol import Call, Describe, LoadSolutions
from autograder.sandbox.session import Session, WorkerFailed

BAD_REPLY = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)


class ExerciseJudge:
    """Judges exercises in their order, in one session."""

    def __init__(self, session: Session, assignment: Assignment, rebuilt: Rebuilt) -> None:
        self._session, self._assignment, self._rebuilt = session, assignment, rebuilt
        self._text = _unindented("\n".join(part.source for part in rebuilt.parts))
        self._loaded: set[str] = set()  # the solutions that the child has
        self.variables = VariableJudge(
            assignment,
            rebuilt,
            is_defined=lambda name: self.describe(name) is not None,
            caller=lambda name: partial(_call, session, name, session.limits.seconds),
        )

    @cached_property
    def _words(self) -> set[str]:
        return {*re.findall(r"\w+", self._text), *self._assignment.exercises}

    def describe(self, name: str) -> Description | None:
        """None if there is no such function. Keeps only text that is in the notebook."""
        try:
            request = Describe(name, self.variables.judges(name))
            reply = self._session.ask(request, self._session.limits.seconds)
            found = Description.deserialized(reply)
        except (Stopped, *BAD_REPLY):
            return None
        words = self._words
        names: dict[str, Any] = {
            field: [word for word in reported if word in words]
            for field, reported in vars(found).items()
            if field != "sources"
        }
        own = [s for s in found.sources if s.name in words and _unindented(s.text) in self._text]
        if own[:1] != found.sources[:1]:  # helpers are of no use without the function itself
            own = []
        return Description(**names, sources=own)

    def judge(
        self,
        name: str,
        description: Description,
        verdicts: Mapping[str, Verdict],
        brief: bool = False,
    ) -> Verdict:
        limits = self._session.limits
        if self.variables.judges(name):
            if name in verdicts and verdicts[name].is_guess:
                return verdicts[name]
            return _safe_to_show(self.variables.judge(self._key(name), self.variables.value(name)))
        call = partial(
            _call, self._session, name, limits.brief_seconds if brief else limits.seconds
        )
        return _safe_to_show(best_verdict(self._key(name), call, description, verdicts))

    def judge_variable(self, name: str, notebook_run: NotebookRun) -> Verdict:
        held = self.variables.value(name)
        runs = [run for n, run in notebook_run.cells.items() if self._is_cell_of(name, n)]
        errors = [run.error.kind for run in runs if run.error]
        if held is None and (any(run.stopped for run in runs) or {*errors} & {*SYNTAX_ERRORS}):
            return self.judge_undefined(name, notebook_run)
        return _safe_to_show(self.variables.judge(self._key(name), held))

    def _is_cell_of(self, name: str, number: int) -> bool:
        part = self._rebuilt.parts[number]
        return part.cell == self._assignment.answer_cell(name) or name in binds(part.source)

    def judge_undefined(self, name: str, notebook_run: NotebookRun) -> Verdict:
        """A syntax error or a misspelt name may be all that keeps the function from working."""
        answer, key = self._assignment.answer_cell(name), self._key(name)
        call = partial(_call, self._session, name, self._session.limits.seconds, key.earlier)
        subject = Subject(call, Description(functions=list(key.earlier)))
        cells = (part.source for part in self._rebuilt.parts if part.cell == answer and part.own)
        repaired = (
            None if key.kind == "variable" else judge_broken_cell(key, next(cells, ""), subject)
        )
        for number, run in reversed(notebook_run.shown().items()):
            if not self._is_cell_of(name, number):
                continue
            if run.stopped:
                return Verdict(name, "stopped", says=run.stopped)
            if error := run.error:
                lines = [f"its cell fails with {error.kind}: {error.message}", *error.frames]
                if repaired:
                    return replace(repaired, says=f"{lines[0]}\n{capitalized(repaired.says)}")
                return Verdict(name, "crashed", says="\n".join(lines), crash=Crash(error.kind, ""))
        says = f"the notebook defines no {key.kind} called `{name}`."
        return repaired or Verdict(name, "wrong", says=says)

    def _key(self, name: str) -> Key:
        """A solution enters the child only now, once its exercise has been judged."""
        suite = suite_of(self._assignment)
        key = key_for_grading(suite, name, self._assignment.settings.seed)
        new = {other: suite.sources[other] for other in key.earlier if other not in self._loaded}
        if new:
            self._session.tell(LoadSolutions(new))
        self._loaded.update(new)
        return key


def judge_exercises(
    exercises: ExerciseJudge,
    rebuilt: Rebuilt,
    notebook_run: NotebookRun,
    earlier: Mapping[str, Verdict],
) -> dict[str, Verdict]:
    """`earlier` has the verdicts of the notebooks before this one."""
    verdicts: dict[str, Verdict] = {}
    # Asked before any hidden case is sent, so that the answers cannot repeat one.
    described = {name: exercises.describe(name) for name in rebuilt.master.exercises}
    for name, description in described.items():
        if exercises.variables.judges(name):
            verdicts[name] = exercises.judge_variable(name, notebook_run)
        elif description is None:
            verdicts[name] = exercises.judge_undefined(name, notebook_run)
        else:
            verdicts[name] = exercises.judge(name, description, {**earlier, **verdicts})
    return verdicts


def with_detail(session: Session, assignment: Assignment, verdict: Verdict) -> Verdict:
    """Add the values or the error, from a process that ran no hidden case."""
    key = suite_of(assignment).key(verdict.exercise, None)
    if key.kind == "variable":  # by now, later cells may have changed it
        return verdict
    call = partial(_call, session, key.name, session.limits.seconds, [])
    try:
        results = Results.of(key.cases, lambda args: call(args, None))
        is_the_same = [*results.objections] == [n for n in verdict.failed if n < len(key.cases)]
    except Exception:  # it was stopped this time, or the rule failed
        return verdict
    if results.passes or not is_the_same or bool(results.crash) != bool(verdict.crash):
        return verdict
    says = verdict.says if verdict.diagnosis.findings else ""
    seen = replace(verdict, says=says, detail=detail_of(results, verdict.diagnosis))
    return replace(verdict, says="\n".join(seen.lines), outline="")


def passes_its_check(session: Session, key: Key) -> bool:
    """`key` is the released one. A variable has no other, so it fails as it did at grading."""
    if key.kind == "variable":
        return False
    call = partial(_call, session, key.name, session.limits.seconds, [])
    try:
        return Results.of(key.cases, lambda args: call(args, None)).passes
    except Exception:  # it was stopped, or the rule failed
        return False


def _call(
    session: Session,
    name: str,
    seconds: float,
    correct: Sequence[str],
    args: list[Any],
    edited: Edited | None,
) -> Outcome:
    request = Call(name, args, list(correct), (edited.source, edited.steps) if edited else None)
    try:
        outcome = Outcome.deserialized(session.ask(request, seconds))
    except Stopped as stop:
        failed = isinstance(stop, WorkerFailed)
        return Outcome(stopped=str(stop), timed_out=stop.timed_out, grader_failed=failed)
    except BAD_REPLY:
        return Outcome(stopped="the grader could not read its result.", grader_failed=True)
    if outcome.crash and outcome.crash.kind == "MemoryError":
        session.undo()
        return Outcome(stopped=session.out_of_memory)
    return outcome


def _unindented(code: str) -> str:
    """IPython empties a line of spaces before it runs a cell, and dedents an indented cell."""
    return "\n".join(line.strip() for line in code.strip().splitlines())


def _safe_to_show(verdict: Verdict) -> Verdict:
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
