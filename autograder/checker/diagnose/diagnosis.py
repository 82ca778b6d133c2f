"""Put the layers together: which mistakes to name, and what share of the points is left."""

import ast
import math
import re
from dataclasses import replace

from ..key import Key
from ..subject import Description, Edited, Subject
from . import effort, listed
from .errors import explain_error
from .finding import Diagnosis, Finding, capitalized
from .inputs import shared_by_failures
from .outputs import Explanation, explain_outputs
from .parts import without
from .results import Results, Stopped, crash_in
from .search import Attempt, Search, crash_line
from .student_code import StudentCode

STEPS_ON_HIDDEN_CASES = 2_000_000
SHARE_TO_FIND_A_LINE = 6  # the budget is this many times smaller where the cause is known already
UNCONFIRMED = 0.8  # what is left of a credit when other cases fail in some other way too


def diagnose(key: Key, subject: Subject, results: Results) -> Diagnosis:
    """The findings come from the visible cases, so the check and the grader agree on them.

    The hidden cases then confirm the findings, and decide the credit.
    """
    seen = results if results.visible().passes else results.visible()
    code = StudentCode.parse(subject.description.sources)
    is_attempt = code is None or effort.is_attempt(code)
    outputs = explain_outputs(key, seen)
    named = [] if outputs.is_listed else listed.by_rule(key, seen)
    repair, furthest = None, None
    if code and is_attempt and not outputs.is_listed and not _is_final(key, named):
        tries = key.tries // SHARE_TO_FIND_A_LINE if outputs.is_complete else key.tries
        search = Search(key, subject, tries, lambda left: explain_outputs(key, left).is_complete)
        repair, furthest = search.repair(Attempt(code, seen)), search.furthest

    unexplained = _credit_without_a_cause(key, results, code) if is_attempt else 0
    right = outputs.right_parts
    if repair and not (outputs.is_complete and _count(key, repair) > len(outputs.findings)):
        findings = _of_repair(key, repair)
        if outputs.is_complete and len(findings) == len(outputs.findings) == 1 and not named:
            findings = [_with_symptom(findings[0], outputs.findings[0])]
        confirmed = _confirms(key, subject, repair, results)
        credit = _product(findings) if confirmed else _unconfirmed(findings, unexplained)
        return Diagnosis(findings, credit, right, True, is_attempt)
    if outputs.is_listed or (outputs.is_complete and is_attempt and not named):
        findings = _with_lines(outputs, code, seen)
        confirmed = seen is results or _names(explain_outputs(key, results)) == _names(outputs)
        credit = _product(findings) if confirmed else _unconfirmed(findings, unexplained)
        return Diagnosis(findings, credit, right, True, is_attempt)
    if misuse := _misused_names(subject.description, seen, code, bool(named)):
        return Diagnosis(
            [misuse],
            min(unexplained, *[each.credit for each in named], 1),
            right,
            False,
            is_attempt,
        )
    if named:
        return Diagnosis(named, _credit_by_rule(key, results, named[0]), [], True, is_attempt)

    last = furthest or (Attempt(code, seen) if code else None)
    findings = _of_repair(key, furthest, explain_the_rest=False) if furthest else []
    findings += _symptoms(key, last.results if last else seen, last, outputs)
    if is_attempt and right and not furthest:
        unexplained = max(
            unexplained, _product(outputs.findings) * _parts_hold(key, results, right)
        )
    return Diagnosis(findings, unexplained, right, False, is_attempt)


def _is_final(key: Key, named: list[Finding]) -> bool:
    """A mistake with a sign has no outputs in the key, so the rule's word is all there is."""
    return any(m.sign or not m.credit for m in key.mistakes if named and m.name == named[0].name)


def _count(key: Key, repair: Attempt) -> int:
    return len(_of_repair(key, repair))


def _of_repair(key: Key, repair: Attempt, explain_the_rest: bool = True) -> list[Finding]:
    """Each edit, under the sentence of a listed mistake if that is what it fixed."""
    findings = []
    for attempt in repair.history:
        assert attempt.edit and attempt.before
        edit, line = attempt.edit, attempt.code.line(attempt.edit.line)
        named = listed.by_rule(key, attempt.before.results)
        if named and (attempt.results.passes or listed.by_rule(key, attempt.results) != named):
            findings.append(replace(named[0], line=line))
        else:
            findings.append(Finding(edit.slip.name, edit.says, edit.slip.credit, line))
    if explain_the_rest and not repair.results.passes:
        rest = explain_outputs(key, repair.results)
        named = [] if rest.is_listed else listed.by_rule(key, repair.results)
        findings += named or _with_lines(rest, repair.code, repair.results)
    return _once_each(findings)


def _once_each(findings: list[Finding]) -> list[Finding]:
    """The same slip in two places is one misunderstanding."""
    first: dict[str, Finding] = {}
    for each in findings:
        first.setdefault(each.name, each)
    return list(first.values())


def _with_symptom(cause: Finding, symptom: Finding) -> Finding:
    """What the outputs show is certain. The edit shows the line, but may be one way of several."""
    return replace(symptom, says=f"{symptom.says}\n{capitalized(cause.says)}", line=cause.line)


def _with_lines(outputs: Explanation, code: StudentCode | None, results: Results) -> list[Finding]:
    """Point at the line that crashed, or at the one that makes the wrong part."""
    if not code:
        return outputs.findings
    at = crash_line(Attempt(code, results))
    return [
        replace(
            each, line=code.line(at or _line_of_part(code, outputs.wrong_places.get(each.name)))
        )
        for each in outputs.findings
    ]


def _line_of_part(code: StudentCode, place: int | None) -> int:
    """Where a returned variable is assigned, if that is in just one place."""
    returns = [node.value for node in ast.walk(code.function) if isinstance(node, ast.Return)]
    if place is None or len(returns) != 1 or not isinstance(returns[0], ast.Tuple):
        return 0
    item = returns[0].elts[place : place + 1]
    if not item or not isinstance(item[0], ast.Name):
        return item[0].lineno if item else 0
    uses = [n for n in ast.walk(code.function) if isinstance(n, ast.Name) and n.id == item[0].id]
    stores = [node.lineno for node in uses if isinstance(node.ctx, ast.Store)]
    return stores[0] if len(stores) == 1 and len(uses) == 2 else 0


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
        return _names(explain_outputs(key, whole)) == _names(explain_outputs(key, tried))
    except Stopped:
        return False


def _names(explanation: Explanation) -> list[str]:
    return [each.name for each in explanation.findings] if explanation.is_complete else []


def _product(findings: list[Finding]) -> float:
    """So a second mistake never raises a mark, and is never free."""
    return math.prod(each.credit for each in findings)


def _unconfirmed(findings: list[Finding], unexplained: float) -> float:
    return min(_product(findings) * UNCONFIRMED, unexplained)


def _credit_without_a_cause(key: Key, results: Results, code: StudentCode | None) -> float:
    for_steps = effort.credit_for_steps(code, key.steps) if code else 0
    return max(for_steps, effort.credit_for_cases(results))


def _credit_by_rule(key: Key, results: Results, first: Finding) -> float:
    names = {wrong.mistake for wrong in results.objections.values()}
    credit = min(each.credit for each in key.mistakes if each.name in names)
    return credit * UNCONFIRMED if None in names else min(credit, first.credit)


def _parts_hold(key: Key, results: Results, right: list[str]) -> bool:
    return set(right) <= set(explain_outputs(key, results).right_parts)


def _misused_names(
    names: Description, results: Results, code: StudentCode | None, is_named: bool
) -> Finding | None:
    """Data from the notebook in place of an argument, or an argument that is never used."""
    if names.outside and (names.ignored or not results.crash):
        never = f", and never uses its argument `{names.ignored[0]}`" if names.ignored else ""
        says = (
            f"it reads `{names.outside[0]}`, a variable from elsewhere in the notebook{never}.\n"
            "The check calls it with other data, so work only from the arguments."
        )
        return Finding("uses_a_global", says, 0)
    gives_something = any(got[0].value is not None or got[0].panels for got in results.outcomes)
    if names.ignored and not is_named and not results.crash and gives_something:
        says = (
            f"it never uses its argument `{names.ignored[0]}`, so its result cannot depend on it."
        )
        return Finding("ignores_an_argument", says, 0)
    return None


def _symptoms(
    key: Key, results: Results, attempt: Attempt | None, outputs: Explanation
) -> list[Finding]:
    """What can be said truly of a failure that nothing repairs."""
    code = attempt.code if attempt else None
    when = shared_by_failures(results, key.parameters)
    if crash := results.crash:
        line = code.line(crash_line(attempt)) if attempt and code else None
        words = set(re.findall(r"\w+", code.text)) if code else set()
        error = explain_error(crash, line, words)
        if error and when:
            return [replace(when, says=f"{when.says}\n{capitalized(error.says)}", line=line)]
        return [each for each in (error, when) if each]
    if all(got[0].value is None and not got[0].panels for got in results.outcomes):
        draws = results.cases[0].solved[0].panels
        says = "it draws nothing." if draws else "it returns None. Is the `return` line missing?"
        return [Finding("returns_nothing", says, 0)]
    if attempt and attempt.before:
        outputs = explain_outputs(key, results)
    if named := listed.by_rule(key, results):
        return named
    crashing = [number for number, got in enumerate(results.outcomes) if crash_in(got)]
    if crashing and not outputs.findings and not when:  # two failures, each with its own inputs
        when = shared_by_failures(without(results, crashing), key.parameters)
    return _with_lines(outputs, code, results) or ([when] if when else [])
