"""A diagnosis in words."""

import traceback
from dataclasses import replace

from ..compare import Wrong, brief
from ..key import KeyCase, same_values
from ..serialization import File
from ..toolkit.gathering import Objections
from .finding import Diagnosis, listing
from .results import Results
from .steps import first_wrong_step, lines_before

MOST_NAMED, LONGEST_INPUTS = 2, 240
SAY_IT_ALL = ("returns_nothing", "printed_not_returned")


def says_of(diagnosis: Diagnosis) -> str:
    """Safe to show from any process: it quotes no case and no output."""
    lines, shown = [], diagnosis.findings[:MOST_NAMED]
    for place, finding in enumerate(shown):
        lines.append(f"Also, {finding.says}" if place else finding.says)
        if finding.line and all(later.line != finding.line for later in shown[place + 1 :]):
            lines.append(str(finding.line))
    if diagnosis.has_more:
        lines.append("There is another mistake too. Fix this one first, then check again.")
    if diagnosis.right_parts and lines:
        lines.append(f"Already right: {listing(diagnosis.right_parts)}.")
    return "\n".join(lines)


def shown_failure(results: Results, diagnosis: Diagnosis) -> int:
    return results.first_failure if diagnosis.is_complete else results.first_described


def detail_of(results: Results, diagnosis: Diagnosis) -> str:
    """The error or the values of the first failing case, where the findings do not say it all."""
    number, crash = shown_failure(results, diagnosis), results.crash
    case, symptom = results.cases[number], results.objections[number].message
    step = first_wrong_step(case, results.outcomes[number][0])
    if crash and crash.step:
        running = f"The check was running `{crash.step}`."
        crash = replace(crash, values=f"{running} {crash.values}".strip())
    if crash and any(finding.line for finding in diagnosis.findings):
        error = f"{crash.kind}: {' '.join(crash.message.split())}".removesuffix(": ")
        return "\n".join(filter(None, [error, crash.values]))
    if crash:
        return "\n".join(filter(None, [symptom, crash.values or _inputs(case)]))
    if diagnosis.is_complete or any(each.name in SAY_IT_ALL for each in diagnosis.findings):
        return f"The first wrong result is {step}." if step else ""
    return "\n".join(filter(None, [symptom, lines_before(case, step), _inputs(case)]))


def outline_of(results: Results, diagnosis: Diagnosis) -> str:
    """As much of the detail as can be told without a value from the student's process."""
    number = shown_failure(results, diagnosis)
    case, wrong = results.cases[number], results.objections[number]
    if case.hidden or (diagnosis.is_complete and not results.crash):
        return ""
    if _has_fixed_words(wrong):
        return wrong.message
    right, inputs = case.solved[0].value, _inputs(case)
    is_shown = inputs and right is not None and case.rule is same_values and not case.driver
    return f"{inputs} The right result is {brief(right)}." if is_shown else inputs


def _has_fixed_words(wrong: Wrong) -> bool:
    """Whether its message stands word for word in the rule that raised it."""
    raised = wrong.last if isinstance(wrong, Objections) else wrong
    frames = traceback.walk_tb(raised.__traceback__ if raised else None)
    return bool(wrong.message) and any(wrong.message in f.f_code.co_consts for f, _ in frames)


def _inputs(case: KeyCase) -> str:
    shown = [
        f"{name} = {f'the file {arg.name}' if isinstance(arg, File) else brief(arg)}"
        for name, arg in zip(case.parameters, case.args[0], strict=False)
        if name != "rng"
    ]
    inputs = "; ".join(shown)
    has_steps = case.driver and "def " in case.driver.source  # whose names these are, then
    words = "The check started from" if has_steps else "It was called with"
    return f"{words} {inputs}." if 0 < len(inputs) <= LONGEST_INPUTS else ""
