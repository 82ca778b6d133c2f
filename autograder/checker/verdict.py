"""Judge one exercise from the outcomes of its cases, and name the mistake if it is a known one."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from .causes import Cause
from .compare import Wrong, brief
from .interrupt import Interrupted, call_within_limits
from .key import Key, KeyCase, KeyMistake, trial
from .libraries import Libraries
from .probe import Crash, Outcome, name_use, probe
from .serialization import File

Status = Literal["passed", "wrong", "crashed", "stopped", "not started", "waiting", "unjudged"]
Call = Callable[[list[Any]], Outcome]

USES_A_GLOBAL = "uses_a_global"
IGNORES_AN_ARGUMENT = "ignores_an_argument"
RETURNS_NOTHING = "returns_nothing"
OVERWRITES_A_FUNCTION, OVERWRITING_CREDIT = "overwrites_a_function", 0.7
LIBRARIES = Libraries()  # as they are when the notebook imports its checker
NOT_STARTED = "not started yet. Put your code in place of the line `raise NotImplementedError()`."


@dataclass(frozen=True)
class Verdict:
    exercise: str
    status: Status
    credit: float = 0.0  # the share of the exercise's points
    mistake: str | None = None
    says: str = ""  # the course's own words, which give no case away
    case: str = ""  # the title of the first case that failed
    detail: str = ""  # quotes that case's values, or the student's error
    crash: Crash | None = None
    failed: tuple[int, ...] = ()  # the numbers of the cases that failed
    cause: Cause = ""  # of a crash that may not be the student's doing
    note: str = ""  # about the state of the kernel, whatever the status

    def score(self, points: float) -> float:
        return points if self.credit == 1 else min(points, round(points * self.credit, 2))


def judge_function(key: Key, function: Callable[..., Any]) -> Verdict:
    """Judge a function of this process."""

    def call(args: list[Any]) -> Outcome:
        try:
            return Outcome.unpacked(call_within_limits(lambda: probe(function, args, LIBRARIES)))
        except Interrupted as stop:
            return Outcome(stopped=str(stop))
        except Exception as error:
            return Outcome(stopped=f"the check itself failed: {error!r}.", grader_failed=True)

    with LIBRARIES.restored() as overwrites:
        verdict = blame_name_use(judge(key, call), name_use(function))
    if slips := [each for each in overwrites if each.is_slip]:
        name = f"{slips[0].owner.__name__}.{slips[0].name}"
        note = (
            f"`{name}` is a function, but a cell has overwritten it with `=`. Change that line "
            f"to `{slips[0].name}(...)`, then restart the kernel (Kernel > Restart Kernel)."
        )
        verdict = replace(verdict, note=note)
    return verdict


def judge(key: Key, call: Call) -> Verdict:
    outcomes: list[list[Outcome]] = []
    for case in key.cases:
        outcomes.append([])
        for args in case.calls:
            outcome = call(args)
            if outcome.stopped:
                status: Status = "unjudged" if outcome.grader_failed else "stopped"
                return Verdict(key.name, status, says=outcome.stopped, case=case.title)
            if outcome.crash and outcome.crash.kind == "NotImplementedError":
                return Verdict(key.name, "not started", says=NOT_STARTED, crash=outcome.crash)
            outcomes[-1].append(outcome)
    try:
        return _decide(key, outcomes)
    except Exception as error:  # a fault of the rule must not pass for a fault of the student
        says = "the check could not make sense of this result. Please tell your instructor."
        return Verdict(key.name, "unjudged", says=says, detail=repr(error))


def blame_name_use(verdict: Verdict, found: Mapping[str, Sequence[str]]) -> Verdict:
    """Explain a failure by what the function reads, where that is the likely cause.

    The credit never rises: `found` comes from the student's process.
    """
    if found["overwritten"] and verdict.status in ("passed", "wrong", "crashed"):
        name = found["overwritten"][0]
        says = (
            f"it declares `global {name}` and assigns to it, which destroys your function "
            f"`{name}`.\nGive the variable another name. It does not need `global`."
        )
        status = "wrong" if verdict.status == "passed" else verdict.status
        credit = min(verdict.credit, OVERWRITING_CREDIT)
        return replace(
            verdict, status=status, credit=credit, mistake=OVERWRITES_A_FUNCTION, says=says
        )
    if verdict.status not in ("wrong", "crashed"):
        return verdict
    outside, ignored = found["outside"], found["ignored"]
    if outside:
        says = (
            f"it reads `{outside[0]}`, a variable from elsewhere in the notebook"
            + (f", and never uses its argument `{ignored[0]}`." if ignored else ".")
            + "\nThe check calls it with other data, so work only from the arguments."
        )
        return replace(verdict, mistake=USES_A_GLOBAL, says=says)
    if ignored and not verdict.mistake and not verdict.crash:
        says = f"it never uses its argument `{ignored[0]}`, so its result cannot depend on it."
        return replace(verdict, mistake=IGNORES_AN_ARGUMENT, says=says)
    return verdict


def _decide(key: Key, outcomes: list[list[Outcome]]) -> Verdict:
    objections = {
        number: wrong
        for number, case in enumerate(key.cases)
        if (wrong := _objection(case, outcomes[number], case.solved))
    }
    if not objections:
        return Verdict(key.name, "passed", credit=1.0)

    # Only cases that the student has not seen earn credit, so a typed-in answer earns none.
    counted = [n for n, case in enumerate(key.cases) if case.hidden or n in objections]
    share = 1 - len(objections) / len(counted)
    first = min(objections)
    crash = next((outcome.crash for outcome in outcomes[first] if outcome.crash), None)
    verdict = Verdict(
        key.name,
        "crashed" if crash else "wrong",
        credit=share,
        case=key.cases[first].title,
        detail=objections[first].message + _inputs(key, key.cases[first]),
        crash=crash,
        failed=tuple(objections),
        cause=max((o.crash.cause for each in outcomes for o in each if o.crash), default=""),
    )
    if mistake := _by_sign(key, outcomes, objections) or _by_outputs(key, outcomes, first):
        return replace(verdict, credit=mistake.credit, mistake=mistake.name, says=mistake.says)
    if named := [m for m in key.mistakes if any(w.mistake == m.name for w in objections.values())]:
        mistake = min(named, key=lambda candidate: candidate.credit)
        explained = all(wrong.mistake for wrong in objections.values())
        credit = mistake.credit if explained else min(mistake.credit, share)
        return replace(verdict, credit=credit, mistake=mistake.name, says=mistake.says)
    if not crash and all(o.value is None and not o.panels for each in outcomes for o in each):
        draws = key.cases[0].solved[0].panels
        says = "it draws nothing." if draws else "it returns None. Is the `return` line missing?"
        return replace(verdict, mistake=RETURNS_NOTHING, says=says, detail="")
    return verdict


def _objection(case: KeyCase, got: Sequence[Outcome], expected: Sequence[Outcome]) -> Wrong | None:
    for outcome in got:
        if crash := outcome.crash:
            where = f" at line {crash.line} of `{crash.function}`:\n`{crash.text}`"
            message = " ".join(crash.message.split())
            return Wrong(f"it crashed{where if crash.line else '.'}\n{crash.kind}: {message}")
    try:
        with np.errstate(all="ignore"):
            case.rule(trial(case, got, expected))
    except Wrong as wrong:
        return wrong
    return None


def _by_sign(
    key: Key, outcomes: list[list[Outcome]], objections: Mapping[int, Wrong]
) -> KeyMistake | None:
    heard = "\n".join(
        f"{o.crash.kind}: {o.crash.message}\n{o.warned}" if o.crash else o.warned
        for number in objections
        for o in outcomes[number]
    )
    return next((m for m in key.mistakes if m.sign and re.search(m.sign, heard)), None)


def _by_outputs(key: Key, outcomes: list[list[Outcome]], failed: int) -> KeyMistake | None:
    """The mistake that behaves as the student's function does, on every case."""
    numbers = dict.fromkeys([failed, *range(len(key.cases))])  # the most telling case first
    for mistake in key.mistakes:
        if not mistake.sign and all(
            _behaves_like(key.cases[n], outcomes[n], mistake.behaviour(n)) for n in numbers
        ):
            return mistake
    return None


def _behaves_like(case: KeyCase, got: Sequence[Outcome], theirs: Sequence[Outcome]) -> bool:
    our_crashes, their_crashes = (
        [o.crash and (o.crash.kind, o.crash.message) for o in each] for each in (got, theirs)
    )
    if any(our_crashes) or any(their_crashes):
        return our_crashes == their_crashes
    try:
        return _objection(case, got, theirs) is None
    except Exception:  # a rule need not cope with a mistake's output in the solution's place
        return False


def _inputs(key: Key, case: KeyCase) -> str:
    shown = [
        f"{name} = {f'the file {arg.name}' if isinstance(arg, File) else brief(arg)}"
        for name, arg in zip(key.parameters, case.args[0], strict=False)
        if name != "rng"
    ]
    return f"\nIt was called with {'; '.join(shown)}." if shown else ""
