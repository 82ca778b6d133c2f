"""Put the layers together: which mistakes to name, and what share of the points is left."""

from dataclasses import replace

from ..key import Key
from ..subject import Description, Edited, Subject
from . import effort, listed
from .attempt import Attempt
from .blame import explained, of_edits, of_repair, once_each, with_lines
from .edit import BLIND
from .finding import Diagnosis, Finding, capitalized, combined_credit
from .outputs import Explanation, explain_outputs
from .results import CallStopped, Results
from .search import Search
from .student_code import StudentCode
from .symptoms import misused_names, symptoms

STEPS_ON_HIDDEN_CASES = 2_000_000
SHARE_TO_FIND_A_LINE = 6  # the budget is this many times smaller where the cause is known already
WITH_A_CAUSE = 1.2  # a crash with a known cause is likelier to be a slip than a wrong idea
UNCONFIRMED = 0.8  # what is left of a credit when other cases fail in some other way too


def diagnose(key: Key, subject: Subject, results: Results) -> Diagnosis:
    """The findings come from the visible cases, so the check and the grader agree on them.

    The hidden cases then confirm the findings, and decide the credit.
    """
    seen = results if results.visible().passes else results.visible()
    code = StudentCode.parse(subject.description.sources)
    is_attempt = code is None or effort.is_attempt(code)
    if _ignores_the_task(key, subject.description, results):
        is_attempt = False
    outputs = explain_outputs(key, seen)
    named = [] if outputs.is_listed else listed.by_rule_in_each_part(key, seen)
    repair, furthest = None, None
    hides_the_result = seen.crash or any(each.name == "not_called" for each in outputs.findings)
    if code and is_attempt and _may_hide_more(seen, outputs, named):
        is_known = outputs.is_complete and not hides_the_result
        tries = key.tries // SHARE_TO_FIND_A_LINE if is_known else key.tries
        search = Search(key, subject, tries, lambda left: bool(explained(key, left)))
        repair, furthest = search.repair(Attempt(code, seen)), search.furthest

    unexplained = _credit_without_a_cause(key, results, code) if is_attempt else 0

    def complete(findings: list[Finding], is_confirmed: bool) -> Diagnosis:
        credit = combined_credit(findings) if is_confirmed else _unconfirmed(findings, unexplained)
        right = _still_right(outputs, findings)
        return Diagnosis(
            findings, credit * is_attempt, right, is_complete=True, is_attempt=is_attempt
        )

    if repair:
        findings = of_repair(key, repair)
        if hides_the_result or not outputs.is_complete or len(findings) <= len(outputs.findings):
            if not named and _is_one_unlisted(outputs, findings):
                findings = [_with_symptom(findings[0], outputs.findings[0])]
            return complete(findings, _confirms(key, subject, repair, results))
    if outputs.is_listed or (outputs.is_complete and is_attempt and not named):
        is_confirmed = seen is results or _names(key, results) == _names(key, seen)
        hides_one = hides_the_result and furthest and not furthest.results.crash
        return complete(with_lines(outputs, code, seen), is_confirmed and not hides_one)
    if misuse := misused_names(subject.description, seen, bool(named)):
        credit = min([unexplained, *(each.credit for each in named)])
        return Diagnosis([misuse], credit, outputs.right_parts, is_attempt=is_attempt)
    if named:
        credit = _credit_by_rule(key, results, named) * is_attempt
        return Diagnosis(named, credit, is_complete=True, is_attempt=is_attempt)

    last = furthest or (Attempt(code, seen) if code else None)
    edits = of_edits(key, furthest, is_complete=False) if furthest else []
    findings = once_each(edits + symptoms(key, subject, seen, last, outputs))
    right = _still_right(outputs, findings)
    credit = unexplained * (WITH_A_CAUSE if findings and seen.crash else 1)
    if furthest:
        passing = 1 - len(furthest.results.objections) / len(seen.cases)
        most = combined_credit(edits) * UNCONFIRMED
        credit = min(most, credit if results.visible().passes else max(credit, most * passing))
    elif is_attempt and right and _parts_hold(key, results, right):
        credit = max(unexplained, combined_credit(outputs.findings))
    has_more = bool(edits) and len(findings) == 1
    credit = min(credit, effort.MOST)
    return Diagnosis(findings, credit, right, is_attempt=is_attempt, has_more=has_more)


def _ignores_the_task(key: Key, names: Description, results: Results) -> bool:
    """It returns an argument, or reads few of them and nothing from the notebook in their place."""
    reads_few = len(names.ignored) >= max(2, len(key.parameters) / 2) and not names.outside
    return reads_few or bool(names.ignored and effort.returns_an_argument(results))


def _may_hide_more(results: Results, outputs: Explanation, named: list[Finding]) -> bool:
    """Outputs that equal a listed mistake's say it all. A crash hides whatever comes after it."""
    if outputs.is_listed:
        return bool(results.crash and combined_credit(outputs.findings))
    return len(named) < 2 and combined_credit(named) > 0


def _is_one_unlisted(outputs: Explanation, findings: list[Finding]) -> bool:
    is_one = len(findings) == len(outputs.findings) == 1
    return is_one and outputs.is_complete and not outputs.is_listed


def _still_right(outputs: Explanation, findings: list[Finding]) -> list[str]:
    """A part that a finding speaks of is not called right, whatever its numbers."""
    said = " ".join(each.says for each in findings)
    return [part for part in outputs.right_parts if part not in said]


def _with_symptom(cause: Finding, symptom: Finding) -> Finding:
    """What the outputs show is certain. The edit shows the line, but may be one way of several."""
    if cause.name in (*BLIND, "wrong_function", "number_typed_in"):
        return replace(symptom, line=cause.line)
    return replace(symptom, says=f"{symptom.says}\n{capitalized(cause.says)}", line=cause.line)


def _confirms(key: Key, subject: Subject, repair: Attempt, results: Results) -> bool:
    """Whether the edited code does on the hidden cases as it did on the visible ones."""
    tried, edited = repair.results, Edited(repair.code.text, STEPS_ON_HIDDEN_CASES)
    try:
        rest = Results.of(
            results.cases[len(tried.cases) :], lambda args: subject.call(args, edited)
        )
        whole = Results(results.cases, [*tried.outcomes, *rest.outcomes])
        if tried.passes:
            return rest.passes
        return _names(key, whole) == _names(key, tried)
    except CallStopped:
        return False


def _names(key: Key, results: Results) -> list[str]:
    outputs = explain_outputs(key, results)
    findings = outputs.findings if outputs.is_complete else listed.by_rule(key, results)
    return [each.name for each in findings]


def _unconfirmed(findings: list[Finding], unexplained: float) -> float:
    return min(combined_credit(findings) * UNCONFIRMED, unexplained)


def _credit_without_a_cause(key: Key, results: Results, code: StudentCode | None) -> float:
    for_steps = effort.credit_for_steps(code, key.steps, results) if code else 0
    return max(for_steps, effort.credit_for_cases(results))


def _credit_by_rule(key: Key, results: Results, named: list[Finding]) -> float:
    names = {wrong.mistake for wrong in results.objections.values()}
    credit = min(each.credit for each in key.mistakes if each.name in names)
    return min(credit * UNCONFIRMED if None in names else credit, combined_credit(named))


def _parts_hold(key: Key, results: Results, right: list[str]) -> bool:
    return set(right) <= set(explain_outputs(key, results).right_parts)
