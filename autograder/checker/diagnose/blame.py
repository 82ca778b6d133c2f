"""From edits that help, to the mistakes that they undo and the lines that hold them."""

import ast
from dataclasses import replace

from ..key import Key
from . import listed
from .attempt import Attempt
from .edit import BLIND, LIKELY
from .finding import Finding, combined_credit
from .layout import layout_findings
from .outputs import Explanation, explain_outputs
from .results import Results
from .student_code import StudentCode

OF_PRODUCTS = ("transpose_missing", "extra_transpose", "operands_swapped")
LEAST_LEFT = 0.2  # of the credit, for an edit to be believed
LEAST_AFTER_TAKING_AWAY = 0.5  # dropping a misplaced step looks like never having taken it
# Patterns that most wrong results fit.
LOOSE = {"true_too_often", "false_too_often", "items_missing", "items_out_of_order"}
PARTLY = "a change to this line fixes most of the failing cases, so start here."
TWICE = "the mistake is in this line, or in a value that it uses."


def explained(key: Key, attempt: Attempt) -> list[Finding]:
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
    if {each.name for each in findings} & LOOSE and not step.helps:
        return []
    is_believed = is_trusted or not results.ever_crashes
    takes_away = step.edit.slip.name in (*BLIND, "extra_call") and not step.fails_less
    least = LEAST_AFTER_TAKING_AWAY if takes_away else LEAST_LEFT
    return findings if is_believed and combined_credit(findings) >= least else []


def of_repair(key: Key, repair: Attempt) -> list[Finding]:
    findings = of_edits(key, repair, is_complete=True)
    if not (repair.results.passes or _is_only_turned(key, repair)):
        rest = replace(explain_outputs(key, repair.results), findings=explained(key, repair))
        findings += with_lines(rest, repair.code, repair.results)
    return once_each(findings)


def of_edits(key: Key, last: Attempt, is_complete: bool) -> list[Finding]:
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
        if findings and findings[-1].name in BLIND and not is_own:  # both may be chance
            credit = combined_credit([findings[-1], own])
            findings[-1] = Finding("wrong_line", TWICE, credit, findings[-1].line)
            continue
        if not is_complete and edit.slip.name in BLIND and not step.is_exact:
            own = replace(own, name="wrong_line", says=PARTLY)
        is_plainer = edit.slip.name == "uses_a_global"  # than what its outputs look like
        named = [] if is_plainer else listed.by_any_means(key, step.before.results, step.results)
        findings.append(replace(named[0] if named else own, line=step.code.line(edit.line)))
    return findings


def _is_only_turned(key: Key, repair: Attempt) -> bool:
    """After an edit to a matrix product, a result on its side is still the same mistake."""
    names = [each.name for each in layout_findings(repair.results, key.parts)]
    return names == ["transposed_result"] and repair.history[-1].edit.slip.name in OF_PRODUCTS


def once_each(findings: list[Finding]) -> list[Finding]:
    """The same slip in two places is one misunderstanding."""
    first: dict[str, Finding] = {}
    for each in findings:
        first.setdefault(each.name, each)
    return list(first.values())


def with_lines(outputs: Explanation, code: StudentCode | None, results: Results) -> list[Finding]:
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
