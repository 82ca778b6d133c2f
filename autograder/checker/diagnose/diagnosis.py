"""Put the layers together: which mistakes to name, and what share of the points is left."""

import re
from dataclasses import replace

from ..key import Key
from ..subject import Description, Edited, Subject
from . import clues, effort, listed
from .attempt import Attempt
from .before_crash import with_steps_before_crash
from .blame import explained, of_edits, of_repair, once_each, with_lines
from .coverage import dead_branch
from .edit import Slip
from .edit_returns import NO_RETURN
from .finding import Diagnosis, Finding, capitalized, combined_credit
from .flaws import first_flaw
from .inputs import EMPTY, shared_by_failures
from .omissions import left_open, misused_names, stops_early
from .outputs import Explanation, explain_outputs
from .results import CallStopped, Results
from .search import Search
from .student_code import StudentCode
from .symptoms import symptoms

STEPS_ON_HIDDEN_CASES = 2_000_000
# The budget is this many times smaller where the cause is known already.
TO_FIND_A_LINE, TO_PASS_A_CRASH, TO_FIND_A_FACTOR = 8, 3, 3
FEWEST_TRIES = 5
UNCONFIRMED = 0.8  # what is left of a credit when other cases fail in some other way too


def diagnose(key: Key, subject: Subject, results: Results) -> Diagnosis:
    """The findings come from the visible cases, so the check and the grader agree on them.

    The hidden cases then confirm the findings, and decide the credit.
    """
    visible = results.visible()
    seen = results if visible.passes else visible
    code = StudentCode.parse(subject.description.sources)
    is_attempt = code is None or effort.is_attempt(code)
    if _ignores_the_task(key, subject.description, seen):
        is_attempt = False
    outputs = explain_outputs(key, seen)
    named = [] if outputs.is_listed else listed.by_rule_in_each_part(key, seen)
    repair, furthest = None, None
    hides_the_result = seen.crash or any(each.name == "not_called" for each in outputs.findings)
    tries = _tries(key, outputs, named, bool(hides_the_result))
    is_constant = outputs.is_listed and effort.gives_one_value(seen)
    is_open = is_constant or _may_hide_more(seen, outputs, named)
    if is_constant:
        tries = key.tries // TO_PASS_A_CRASH
    if code and is_attempt and tries >= FEWEST_TRIES and is_open:
        must_pass = outputs.is_a_scale and not named  # or an edit only trades one for another
        search = Search(key, subject, tries, lambda at: not must_pass and bool(explained(key, at)))
        repair, furthest = search.repair(Attempt(code, seen)), search.furthest
        repair = _with_its_factor(key, subject, repair)
        if not (repair or furthest) and all(each.name == "part_wrong" for each in outputs.findings):
            furthest = search.in_part

    work = effort.effort_of(code, key.steps, results) if is_attempt else effort.Effort()

    def complete(findings: list[Finding], is_confirmed: bool, may_be_junk: bool) -> Diagnosis:
        credit = combined_credit(findings)
        if all(each.is_loose for each in findings):
            credit = (credit + work.credit) / 2
        if not is_confirmed:
            credit = min(credit * UNCONFIRMED, work.credit)
        is_junk = not work.is_work and (may_be_junk or any(each.is_loose for each in findings))
        right = _still_right(outputs, findings)
        credit = credit if is_attempt and not is_junk else 0
        return Diagnosis(findings, credit, right, is_complete=True, is_attempt=is_attempt)

    if is_constant:
        is_confirmed = seen is results or _confirms(key, seen, results, outputs)
        return complete([_of_a_constant(outputs.findings[0], repair, code)], is_confirmed, True)
    mostly = [] if named or outputs.is_complete else listed.by_most_outputs(key, seen)
    if mostly and repair and _is_a_way_round(repair, mostly[0], key):
        repair = None
    if repair:
        findings, slips = of_repair(key, repair), [step.edit.slip for step in repair.history]
        step = repair.history[0]
        if not step.is_sure and (dead := dead_branch(subject, step.before, step.edit.line)):
            findings = [replace(dead, credit=combined_credit(findings))]  # the edit works round it
        says_more = repair.results.passes and outputs.is_a_scale
        is_simpler = len(findings) <= len(outputs.findings)
        if hides_the_result or not outputs.is_complete or is_simpler or says_more:
            if not named and _is_one_unlisted(outputs, findings):
                findings = [_with_symptom(findings[0], slips[0], outputs.findings[0])]
            is_confirmed = _confirms(key, repair.results, _on_all_cases(subject, repair, results))
            is_near = outputs.is_complete and not any(each.is_loose for each in outputs.findings)
            adds_work = any(slip.adds_work for slip in slips) and not is_near
            found = complete(findings, is_confirmed, adds_work)
            return _with_special_case(key, found, seen, work) if is_confirmed else found
    if outputs.is_listed or (outputs.is_complete and is_attempt and not named):
        is_confirmed = seen is results or _confirms(key, seen, results, outputs)
        hides_one = hides_the_result and furthest and not furthest.results.crash
        findings = with_lines(outputs, code, seen)
        if code and all(each.is_loose for each in findings):
            findings = [clues.with_its_cause(findings[0], code, seen), *findings[1:]]
        if code and outputs.is_listed and (gap := left_open(code)):  # which explains it better
            findings = [replace(findings[0], says=gap.says, line=gap.line), *findings[1:]]
        is_pair = outputs.is_listed and len(findings) > 1
        return complete(findings, is_confirmed and not hides_one, is_pair)
    if misuse := misused_names(subject.description, code, seen, bool(named)):
        credit = min([work.credit, *(each.credit for each in named)])
        return Diagnosis([misuse], credit, outputs.right_parts, is_attempt=is_attempt)
    if named:
        credit = _credit_by_rule(key, results, named, work) * is_attempt
        return Diagnosis(named, credit, is_complete=True, is_attempt=is_attempt)

    if mostly and not furthest:
        credit = min(mostly[0].credit * UNCONFIRMED, work.credit)
        return Diagnosis(mostly, credit, is_attempt=is_attempt, has_more=True)
    if code and _returning_does_not_help(key, furthest) and (early := stops_early(code)):
        return Diagnosis([early], min(work.credit, effort.FOR_A_START), is_attempt=is_attempt)
    last = furthest or (Attempt(code, seen) if code else None)
    edits = of_edits(key, furthest, is_complete=False) if furthest else []
    findings = once_each(edits + symptoms(key, subject, seen, last, outputs))
    right, credit = _still_right(outputs, findings), work.credit
    if furthest and (whole := _on_all_cases(subject, furthest, results)) and not whole.passes:
        rest = effort.effort_of(furthest.code, key.steps, whole).credit
        if any(step.fails_less and not step.edit.slip.adds_work for step in furthest.history):
            rest = max(rest, effort.FOR_AN_ATTEMPT)  # one small edit has made cases pass
        credit = combined_credit([*edits, Finding("", "", rest)])
    elif is_attempt and right and _parts_hold(key, results, right):
        credit = max(credit, combined_credit(outputs.findings))
    has_more = bool(edits) and len(findings) == 1
    credit = min(credit, effort.MOST)
    found = Diagnosis(findings, credit, right, is_attempt=is_attempt, has_more=has_more)
    return with_steps_before_crash(found, seen, results) if work.is_work else found


def _tries(key: Key, outputs: Explanation, named: list[Finding], is_hidden: bool) -> int:
    if is_hidden:
        return key.tries // TO_PASS_A_CRASH if outputs.is_listed else key.tries
    if outputs.is_a_scale and not named:
        return key.tries // TO_FIND_A_FACTOR
    is_loose = any(each.is_loose for each in outputs.findings)
    is_known = named or (outputs.is_complete and not is_loose)
    return key.tries // TO_FIND_A_LINE if is_known else key.tries


def _is_a_way_round(repair: Attempt, shown: Finding, key: Key) -> bool:
    """Whether a vague edit makes up for the mistake that the outputs show, and does not undo it."""
    names = [each.name for each in of_repair(key, repair)]
    return shown.name not in names and repair.history[0].edit.slip.is_blind


def _with_its_factor(key: Key, subject: Subject, repair: Attempt | None) -> Attempt | None:
    """An edit that leaves only a wrong scale is followed by one for that, if it is soon found."""
    if repair and not repair.results.passes and explain_outputs(key, repair.results).is_a_scale:
        search = Search(key, subject, key.tries // TO_FIND_A_LINE, lambda _: False)
        return search.repair(repair) or repair
    return repair


def _returning_does_not_help(key: Key, furthest: Attempt | None) -> bool:
    if not furthest or [step.edit.slip for step in furthest.history] != [NO_RETURN]:
        return False
    return not explain_outputs(key, furthest.results).findings


def _with_special_case(key: Key, found: Diagnosis, seen: Results, work: effort.Effort) -> Diagnosis:
    """An unlisted slip that shows only for an empty input is a small one, whatever its kind."""
    first, *others = found.findings
    when = shared_by_failures(seen, key.parameters)
    if others or not when or any(first.name == each.name for each in key.mistakes):
        return found
    if when.name != EMPTY and first.name != "wrong_line":
        return found
    first = replace(first, says=f"{when.says}\n{capitalized(first.says)}")
    return replace(found, findings=[first], credit=max(found.credit, work.credit))


def _ignores_the_task(key: Key, names: Description, results: Results) -> bool:
    """It returns an argument, or reads few of them and nothing from the notebook in their place."""
    reads_few = len(names.ignored) >= max(2, len(key.parameters) / 2) and not names.outside
    return reads_few or bool(names.ignored and effort.returns_its_arguments(results))


def _may_hide_more(results: Results, outputs: Explanation, named: list[Finding]) -> bool:
    """Outputs that equal a listed mistake's say it all. A crash hides whatever comes after it.

    A result that earns nothing may hide right work that was thrown away.
    """
    if outputs.is_listed:
        return bool(results.crash) == bool(combined_credit(outputs.findings))
    return len(named) < 2 and combined_credit(named) > 0


def _is_one_unlisted(outputs: Explanation, findings: list[Finding]) -> bool:
    is_one = len(findings) == len(outputs.findings) == 1
    return is_one and outputs.is_complete and not outputs.is_listed


def _still_right(outputs: Explanation, findings: list[Finding]) -> list[str]:
    """A part that a finding speaks of is not called right, whatever its numbers."""
    said = " ".join(each.says for each in findings)
    return [part for part in outputs.right_parts if part not in said]


def _with_symptom(cause: Finding, slip: Slip, symptom: Finding) -> Finding:
    """What the outputs show is certain. The edit shows the line, but may be one way of several."""
    is_vague = slip.is_blind or slip.is_one_way or cause.name == "wrong_line"
    if is_vague or slip.adds_work:
        return replace(symptom, line=cause.line, is_loose=symptom.is_loose and slip.adds_work)
    says = f"{_fact_and_guess(symptom)[0]}\n{capitalized(cause.says)}"
    return replace(cause if symptom.is_loose else symptom, says=says, line=cause.line)


def _of_a_constant(mistake: Finding, repair: Attempt | None, code: StudentCode | None) -> Finding:
    """Many mistakes give the same constant, so it is no evidence for the listed one's cause."""
    fact, guess = _fact_and_guess(mistake)
    says = f"{fact}\nThat can have several causes. Here is a common one. {guess}" if guess else fact
    if not (repair and repair.results.passes) or repair.history[1:]:
        if flaw := code and first_flaw(code):
            return replace(mistake, says=f"{fact}\n{capitalized(flaw.says)}", line=flaw.line)
        return replace(mistake, says=says)
    edit = repair.history[0].edit
    if not (edit.slip.is_one_way or edit.slip.adds_work):
        says = f"{fact}\n{capitalized(edit.says)}"
    return replace(mistake, says=says, line=repair.code.line(edit.line))


def _fact_and_guess(finding: Finding) -> tuple[str, str]:
    """Its first sentence says what the outputs show, and the rest what may cause that."""
    fact, *guess = re.split(r"(?<=\.)\s(?=[A-Z`])", finding.says, maxsplit=1)
    return fact, "".join(guess)


def _on_all_cases(subject: Subject, attempt: Attempt, results: Results) -> Results | None:
    """The edited code's results on the hidden cases too. None if a call does not come back."""
    edited = Edited(attempt.code.text, STEPS_ON_HIDDEN_CASES)
    rest = results.cases[len(attempt.results.cases) :]
    try:
        return attempt.results.followed_by(Results.of(rest, lambda a: subject.call(a, edited)))
    except CallStopped:
        return None


def _confirms(
    key: Key, seen: Results, whole: Results | None, outputs: Explanation | None = None
) -> bool:
    """Whether the code does on the hidden cases as it did on the visible ones."""
    if not whole or seen.passes:
        return bool(whole and whole.passes)
    return _names(key, whole, None) == _names(key, seen, outputs)


def _names(key: Key, results: Results, outputs: Explanation | None) -> list[str]:
    outputs = outputs or explain_outputs(key, results)
    findings = outputs.findings if outputs.is_complete else listed.by_rule(key, results)
    return [each.name for each in findings]


def _credit_by_rule(key: Key, results: Results, named: list[Finding], work: effort.Effort) -> float:
    names = {wrong.mistake for wrong in results.objections.values()}
    credit = min(each.credit for each in key.mistakes if each.name in names)
    if None in names:  # a case fails in some other way
        credit = min(credit * UNCONFIRMED, work.credit)
    return min(credit, combined_credit(named))


def _parts_hold(key: Key, results: Results, right: list[str]) -> bool:
    return set(right) <= set(explain_outputs(key, results).right_parts)
