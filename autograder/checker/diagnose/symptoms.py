"""What can be said truly of a failure that nothing repairs."""

import ast
import re
from dataclasses import replace

from ..key import Key
from ..subject import Subject
from . import clues, listed
from .attempt import Attempt
from .blame import with_lines
from .coverage import by_branches, dead_branch
from .errors import explain_error
from .finding import Finding, capitalized
from .flaws import first_flaw
from .guards import tiny_guard
from .inputs import OF_SIZE, shared_by_crashes, shared_by_failures
from .omissions import dropped_value, stops_early
from .outputs import Explanation, explain_outputs
from .parts import without
from .results import Results, crash_in
from .unlike import unlike_the_task


def symptoms(
    key: Key, subject: Subject, seen: Results, attempt: Attempt | None, outputs: Explanation
) -> list[Finding]:
    code, results = (attempt.code, attempt.results) if attempt else (None, seen)
    is_edited = attempt and attempt.history
    when = shared_by_failures(results, key.parameters, "it fails" if is_edited else "it fails only")
    if attempt and when and when.name not in OF_SIZE:
        when = when if all(step.is_sure for step in attempt.history) else None  # the edit's doing
    if (crash := results.crash) and crash.step and not crash.line:  # not on a line of theirs
        says = (
            "the check cannot use it as the exercise describes. Compare its names, its arguments "
            "and what it returns with the exercise."
        )
        return [Finding("not_as_described", says, 0)]
    if crash:
        line = code.line(attempt.crash_line) if attempt and code else None
        words = set(re.findall(r"\w+", code.text)) if code else set()
        error = explain_error(crash, line, words) if _is_their_crash(attempt, seen) else None
        if error and code and error.name == "index_out_of_range":
            error = clues.shrinking_list(code) or error
        if error and code and error.name == "unfinished" and (dropped := dropped_value(code)):
            error = replace(error, says=f"{error.says} {dropped.says}", line=dropped.line)
        if error and when:
            return [replace(when, says=f"{when.says}\n{capitalized(error.says)}", line=error.line)]
        return [each for each in (error, when) if each]
    if all(got[0].value is None and not got[0].panels for got in results.outcomes):
        draws = results.cases[0].solved[0].panels
        says = "it draws nothing." if draws else "it returns None. Is the `return` line missing?"
        unfinished = stops_early(code, bool(draws)) if code else None
        return [unfinished or Finding("returns_nothing", says, 0)]
    if is_edited:
        outputs = explain_outputs(key, results)
    flaw = first_flaw(code) if code else None
    crashing = [number for number, got in enumerate(results.outcomes) if crash_in(got)]
    if crashing and not when:  # two failures, each with its own inputs
        when = shared_by_failures(without(results, crashing), key.parameters, "its result is wrong")
        when = when or shared_by_crashes(results, key.parameters)
    if attempt and not is_edited and (guard := tiny_guard(subject, attempt)):
        return [guard]
    findings = listed.by_rule(key, results) or with_lines(outputs, code, results)
    is_vague = findings and all(each.name == "part_wrong" for each in findings)
    if flaw and (is_vague or not findings):
        return [flaw]
    if is_vague and attempt and not is_edited and (dead := dead_branch(subject, attempt)):
        return [dead]
    # After an edit, a finding of no work at all is the edit's doing.
    if findings := [each for each in findings if each.credit or not is_edited]:
        return findings
    in_results = None if is_edited else clues.of_the_results(results, key.parameters)
    in_code = code and (clues.of_the_code(code, results) or unlike_the_task(key, code, results))
    if code and in_results and in_results.name == "returns_its_argument":
        if dropped := dropped_value(code):
            in_results = replace(
                in_results, says=f"{in_results.says}\n{dropped.says}", line=dropped.line
            )
    elif code and not (in_code or in_results or when or is_edited):
        in_code = dropped_value(code, ast.BinOp)
    if in_results and in_results.name != "wrong_kind_of_result":
        when = None  # it does another job, so the cases that it passes are luck
    findings = [each for each in (in_code or in_results, when) if each]
    return findings or (by_branches(subject, attempt) if attempt and not is_edited else [])


def _is_their_crash(attempt: Attempt | None, seen: Results) -> bool:
    """An edit that is not sure may have caused it."""
    if not attempt or all(step.is_sure for step in attempt.history):
        return True
    return bool(crash_in(seen.outcomes[attempt.results.first_failure]))
