"""Put the layers together: which mistakes to name, and what share of the points is left."""

import ast
import math
import re
from dataclasses import replace

from ..key import Key
from ..subject import Description, Edited, Subject
from . import effort, listed
from .attempt import Attempt
from .edit import LIKELY
from .errors import explain_error
from .finding import Diagnosis, Finding, capitalized
from .inputs import shared_by_crashes, shared_by_failures
from .layout import layout_findings
from .outputs import Explanation, explain_outputs
from .parts import without
from .results import CallStopped, Results, crash_in
from .search import Search
from .student_code import StudentCode

STEPS_ON_HIDDEN_CASES = 2_000_000
SHARE_TO_FIND_A_LINE = 6  # the budget is this many times smaller where the cause is known already
LEAST_FOR_ANOTHER = 0.65  # what a mistake leaves at least, beside a graver one
WITH_A_CAUSE = 1.2  # a crash with a known cause is likelier to be a slip than a wrong idea
OF_PRODUCTS = ("transpose_missing", "extra_transpose", "operands_swapped")
LEAST_LEFT = 0.2  # of the credit, for an edit to be believed
UNCONFIRMED = 0.8  # what is left of a credit when other cases fail in some other way too


def diagnose(key: Key, subject: Subject, results: Results) -> Diagnosis:
    """The findings come from the visible cases, so the check and the grader agree on them.

    The hidden cases then confirm the findings, and decide the credit.
    """
    seen = results if results.visible().passes else results.visible()
    code = StudentCode.parse(subject.description.sources)
    is_attempt = code is None or effort.is_attempt(code)
    outputs = explain_outputs(key, seen)
    named = [] if outputs.is_listed else listed.by_rule_in_each_part(key, seen)
    repair, furthest = None, None
    hides_the_result = seen.crash or any(each.name == "not_called" for each in outputs.findings)
    if code and is_attempt and _may_hide_more(seen, outputs, named):
        is_known = outputs.is_complete and not hides_the_result
        tries = key.tries // SHARE_TO_FIND_A_LINE if is_known else key.tries
        search = Search(key, subject, tries, lambda left: bool(_explained(key, left)))
        repair, furthest = search.repair(Attempt(code, seen)), search.furthest

    unexplained = _credit_without_a_cause(key, results, code) if is_attempt else 0

    def complete(findings: list[Finding], is_confirmed: bool) -> Diagnosis:
        credit = _product(findings) if is_confirmed else _unconfirmed(findings, unexplained)
        right = _still_right(outputs, findings)
        return Diagnosis(
            findings, credit * is_attempt, right, is_complete=True, is_attempt=is_attempt
        )

    if repair:
        findings = _of_repair(key, repair)
        if hides_the_result or not outputs.is_complete or len(findings) <= len(outputs.findings):
            if not named and _is_one_unlisted(outputs, findings):
                findings = [_with_symptom(findings[0], outputs.findings[0])]
            return complete(findings, _confirms(key, subject, repair, results))
    if outputs.is_listed or (outputs.is_complete and is_attempt and not named):
        is_confirmed = seen is results or _names(key, results) == _names(key, seen)
        has_more = hides_the_result and furthest and not furthest.results.crash
        return complete(_with_lines(outputs, code, seen), is_confirmed and not has_more)
    if misuse := _misused_names(subject.description, seen, code, bool(named)):
        credit = min([unexplained, *(each.credit for each in named)])
        return Diagnosis([misuse], credit, outputs.right_parts, is_attempt=is_attempt)
    if named:
        credit = _credit_by_rule(key, results, named) * is_attempt
        return Diagnosis(named, credit, is_complete=True, is_attempt=is_attempt)

    last = furthest or (Attempt(code, seen) if code else None)
    edits = _of_edits(key, furthest) if furthest else []
    findings = _once_each(edits + _symptoms(key, last.results if last else seen, last, outputs))
    right = _still_right(outputs, findings)
    credit = unexplained * (WITH_A_CAUSE if findings and seen.crash else 1)
    if furthest:
        passing = 1 - len(furthest.results.objections) / len(seen.cases)
        most = _product(edits) * UNCONFIRMED
        credit = min(most, credit if results.visible().passes else max(credit, most * passing))
    elif is_attempt and right and _parts_hold(key, results, right):
        credit = max(unexplained, _product(outputs.findings))
    return Diagnosis(findings, min(credit, effort.MOST), right, is_attempt=is_attempt)


def _may_hide_more(results: Results, outputs: Explanation, named: list[Finding]) -> bool:
    """Outputs that equal a listed mistake's say it all. A crash hides whatever comes after it."""
    if outputs.is_listed:
        return bool(results.crash and _product(outputs.findings))
    return len(named) < 2 and _product(named) > 0


def _explained(key: Key, attempt: Attempt) -> list[Finding]:
    """What accounts for every failure that an edit leaves, unless the edit has caused it.

    A wrong edit easily makes another error, or a result that a rule has a name for. So those
    count only after an edit that is sure, or that has made more of the result right.
    """
    step, results = attempt.history[-1], attempt.results
    is_trusted = step.is_sure or not step.before.results.ever_crashes
    outputs = explain_outputs(key, results)
    findings = outputs.findings if outputs.is_complete else []
    if (step.is_sure or (is_trusted and step.edit.slip.rank == LIKELY)) and not outputs.is_listed:
        findings = listed.by_rule(key, results) or findings
    is_general = not {each.name for each in findings} <= {each.name for each in key.mistakes}
    if is_general and listed.by_rule(key, step.before.results):
        return []  # a general finding may only put what the rule has named in other words
    is_believed = (is_trusted or not results.ever_crashes) and _product(findings) >= LEAST_LEFT
    return findings if is_believed else []


def _is_one_unlisted(outputs: Explanation, findings: list[Finding]) -> bool:
    is_one = len(findings) == len(outputs.findings) == 1
    return is_one and outputs.is_complete and not outputs.is_listed


def _still_right(outputs: Explanation, findings: list[Finding]) -> list[str]:
    """A part that a finding speaks of is not called right, whatever its numbers."""
    said = " ".join(each.says for each in findings)
    return [part for part in outputs.right_parts if part not in said]


def _of_repair(key: Key, repair: Attempt) -> list[Finding]:
    findings = _of_edits(key, repair)
    if not (repair.results.passes or _is_only_turned(key, repair)):
        rest = replace(explain_outputs(key, repair.results), findings=_explained(key, repair))
        findings += _with_lines(rest, repair.code, repair.results)
    return _once_each(findings)


def _of_edits(key: Key, last: Attempt) -> list[Finding]:
    """Each edit, under the sentence of a listed mistake if that is what it fixed."""
    findings: list[Finding] = []
    original = last.history[0].before.code
    products = [s.edit for s in last.history if s.edit.slip.name in OF_PRODUCTS]
    for step in last.history:
        edit = step.edit
        if findings and isinstance(edit.new, ast.expr) and original.has(edit.new, edit.line):
            continue  # it only takes back a part of an earlier edit
        if edit in products[1:] and edit.line == products[0].line:
            continue  # one product that is the wrong way round can take two edits
        pieces = (ast.unparse(each) for each in edit.pieces if isinstance(each, ast.AST))
        is_own = all(piece in original.text for piece in pieces)  # and not an earlier edit's
        says = edit.says if is_own else "this line needs a second change."
        own = Finding(edit.slip.name, says, edit.slip.credit)
        is_plainer = edit.slip.name == "uses_a_global"  # than what its outputs look like
        named = [] if is_plainer else listed.by_any_means(key, step.before.results)
        findings.append(replace(named[0] if named else own, line=step.code.line(edit.line)))
    return findings


def _is_only_turned(key: Key, repair: Attempt) -> bool:
    """After an edit to a matrix product, a result on its side is still the same mistake."""
    names = [each.name for each in layout_findings(repair.results, key.parts)]
    return names == ["transposed_result"] and repair.history[-1].edit.slip.name in OF_PRODUCTS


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
    at = Attempt(code, results).crash_line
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
        return _names(key, whole) == _names(key, tried)
    except CallStopped:
        return False


def _names(key: Key, results: Results) -> list[str]:
    outputs = explain_outputs(key, results)
    findings = outputs.findings if outputs.is_complete else listed.by_rule(key, results)
    return [each.name for each in findings]


def _product(findings: list[Finding]) -> float:
    """So a second mistake never raises a mark, and is never free."""
    gravest, *others = sorted(each.credit for each in findings) or [1]
    return gravest * math.prod(max(credit, LEAST_FOR_ANOTHER) for credit in others)


def _unconfirmed(findings: list[Finding], unexplained: float) -> float:
    return min(_product(findings) * UNCONFIRMED, unexplained)


def _credit_without_a_cause(key: Key, results: Results, code: StudentCode | None) -> float:
    for_steps = effort.credit_for_steps(code, key.steps, results) if code else 0
    return max(for_steps, effort.credit_for_cases(results))


def _credit_by_rule(key: Key, results: Results, named: list[Finding]) -> float:
    names = {wrong.mistake for wrong in results.objections.values()}
    credit = min(each.credit for each in key.mistakes if each.name in names)
    return min(credit * UNCONFIRMED if None in names else credit, _product(named))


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
        line = code.line(attempt.crash_line) if attempt and code else None
        words = set(re.findall(r"\w+", code.text)) if code else set()
        error = explain_error(crash, line, words)
        if error and when:
            return [replace(when, says=f"{when.says}\n{capitalized(error.says)}", line=line)]
        return [each for each in (error, when) if each]
    if all(got[0].value is None and not got[0].panels for got in results.outcomes):
        draws = results.cases[0].solved[0].panels
        says = "it draws nothing." if draws else "it returns None. Is the `return` line missing?"
        return [Finding("returns_nothing", says, 0)]
    if attempt and attempt.history:
        outputs = explain_outputs(key, results)
    crashing = [number for number, got in enumerate(results.outcomes) if crash_in(got)]
    if crashing and not when:  # two failures, each with its own inputs
        when = shared_by_failures(without(results, crashing), key.parameters)
        when = when or shared_by_crashes(results, key.parameters)
    findings = listed.by_rule(key, results) or _with_lines(outputs, code, results)
    is_edited = attempt and attempt.history  # then a finding of no work at all is the edit's doing
    return [each for each in findings if each.credit or not is_edited] or ([when] if when else [])
