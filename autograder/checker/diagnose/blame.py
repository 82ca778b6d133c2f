"""From edits that help, to the mistakes that they undo and the lines that hold them."""

import ast
from dataclasses import replace

from ..key import Key
from . import clues, listed
from .attempt import Attempt, Step
from .edit import LIKELY
from .edit_operators import FACTOR
from .edit_statements import NOT_KEPT
from .finding import Finding, capitalized, combined_credit
from .flaws import placeholders
from .layout import layout_findings
from .outputs import Explanation, explain_outputs
from .results import Results
from .student_code import StudentCode

LEAST_LEFT = 0.2  # of the credit, for an edit to be believed
LEAST_AFTER_TAKING_AWAY = 0.5
PARTLY = "a change to this line fixes most of the failing cases, so start here."
PERHAPS = "a change to this line makes a failing case pass, so look at it closely."
EITHER = "a change to either of two lines puts it right, so look at both."
TWICE = "the mistake is in this line, or in a value that it uses."


def explained(key: Key, attempt: Attempt) -> list[Finding]:
    """What accounts for every failure that an edit leaves, unless the edit has caused it.

    A wrong edit easily makes another error, or a result that a rule has a name for. So those
    count only after an edit that is sure, or that has made more of the result right.
    """
    step, results = attempt.history[-1], attempt.results
    is_trusted = step.is_sure or not step.before.results.ever_crashes
    slip = step.edit.slip
    if slip.is_one_way and not step.fails_less:
        return []  # it is a guess, and what is left may come from the guess
    outputs = explain_outputs(key, results)
    if step.edit.places > 1 and not (is_trusted or outputs.is_listed):
        return []  # it may have changed a place that was right
    findings = outputs.findings if outputs.is_complete else []
    if (step.is_sure or (is_trusted and slip.rank == LIKELY)) and not outputs.is_listed:
        findings = listed.by_rule(key, results) or findings
    is_general = not {each.name for each in findings} <= {each.name for each in key.mistakes}
    if is_general and listed.by_rule(key, step.before.results):
        return []  # a general finding may only put what the rule has named in other words
    if any(each.is_loose for each in findings) and not step.helps:
        return []
    is_believed = is_trusted or not results.ever_crashes
    takes_away = (slip.is_blind or slip.takes_away) and not step.fails_less
    if slip is FACTOR and outputs.is_listed and findings[1:] and not step.fails_less:
        return []  # one of the pair may be that this very factor is now missing
    least = LEAST_AFTER_TAKING_AWAY if takes_away else LEAST_LEFT
    return findings if is_believed and combined_credit(findings) >= least else []


def of_repair(key: Key, repair: Attempt) -> list[Finding]:
    findings = of_edits(key, repair, is_complete=True)
    if not (repair.results.passes or _is_only_turned(key, repair)):
        rest = replace(explain_outputs(key, repair.results), findings=explained(key, repair))
        left = with_lines(rest, repair.code, repair.results)
        if left and all(each.is_loose for each in left):
            left[0] = clues.with_its_cause(left[0], repair.code, repair.results)
        findings += left
    return once_each(findings)


def of_edits(key: Key, last: Attempt, is_complete: bool) -> list[Finding]:
    """Each edit, under the sentence of a listed mistake if that is what it fixed."""
    findings: list[Finding] = []
    original = last.history[0].before.code
    products = [step.edit for step in last.history if step.edit.slip.turns_a_product]
    for previous, step in zip((None, *last.history), last.history, strict=False):
        edit = step.edit
        line = None if edit.slip.has_no_line else step.code.line(edit.line)
        is_beside = previous and not previous.is_sure and previous.edit.line == edit.line
        is_among = previous and not previous.is_sure and previous.edit.places > 1
        if (is_beside or is_among) and step.takes_back(original):
            continue
        if edit in products[1:] and edit.line == products[0].line:
            continue  # one product that is the wrong way round can take two edits
        own = replace(_in_its_words(step, last, is_complete), line=line)
        pieces = (ast.unparse(each) for each in edit.pieces if isinstance(each, ast.AST))
        if previous and _may_cancel_out(previous, step):
            findings[-1] = replace(findings[-1], name="wrong_line", says=TWICE)
            continue
        if previous and not all(piece in original.text for piece in pieces):  # an earlier edit's
            if previous.edit.slip.is_blind:  # both may be chance
                findings[-1] = replace(findings[-1], name="wrong_line", says=TWICE)
            if not previous.is_sure:
                findings[-1] = replace(findings[-1], credit=combined_credit([findings[-1], own]))
                continue
            own = replace(own, says="this line needs a second change.")
        named = listed.by_any_means(key, step.before.results, step.results)
        finds_the_work = edit.slip is NOT_KEPT and not combined_credit(named)
        is_own = not named or edit.slip.is_plainest or finds_the_work
        if not is_own and edit.slip.is_blind and isinstance(edit.old, ast.Constant):
            # Another number can make up for a mistake elsewhere.
            line = None
        findings.append(own if is_own else replace(named[0], line=line))
    return sorted(findings, key=lambda each: each.says == PERHAPS)


def _in_its_words(step: Step, last: Attempt, is_complete: bool) -> Finding:
    """An edit that may have helped by chance points only at its line."""
    slip = step.edit.slip
    is_a_guess = isinstance(step.edit.old, ast.Constant | ast.Name) or not step.is_exact
    if not is_complete and slip.is_blind and is_a_guess and not step.rights_a_part:
        return Finding("wrong_line", PARTLY, slip.credit)
    if last.rival and (other := step.code.line(last.rival.line)):
        says = f"{EITHER}\n{capitalized(last.rival.says)}\n{other}\nOr {step.edit.says}"
        return Finding("one_of_two_lines", says, slip.credit)
    if step.may_be_chance(last.results):
        return Finding("wrong_line", PERHAPS, slip.credit)
    return Finding(slip.name, step.edit.says, slip.credit)


def _may_cancel_out(one: Step, other: Step) -> bool:
    """Two values of one variable, changed together, can stand in for one mistake elsewhere."""
    owners = [step.before.code.parent(step.edit.old) for step in (one, other)]
    targets = [ast.dump(each.targets[0]) for each in owners if isinstance(each, ast.Assign)]
    are_values = all(isinstance(step.edit.old, ast.Constant) for step in (one, other))
    return are_values and len(targets) == 2 and targets[0] == targets[1]


def _is_only_turned(key: Key, repair: Attempt) -> bool:
    """After an edit to a matrix product, a result on its side is still the same mistake."""
    names = [each.name for each in layout_findings(repair.results, key.parts)]
    return names == ["transposed_result"] and repair.history[-1].edit.slip.turns_a_product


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
    findings = []
    for each in outputs.findings:
        line = at or _line_of_part(code, outputs.wrong_places.get(each.name))
        if each.name == "part_wrong" and line in placeholders(code).values():
            says = each.says.replace(
                "is not right", "is not worked out yet: it keeps its first value"
            )
            each = replace(each, name="part_missing", says=says)
        findings.append(replace(each, line=code.line(line)))
    return findings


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
