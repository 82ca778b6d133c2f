"""Judge one exercise: call the function on each case, and diagnose it if it fails."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

from .diagnose import effort
from .diagnose.conventions import Convention, TupleRule, follow, learn, variants
from .diagnose.diagnosis import diagnose
from .diagnose.finding import Diagnosis, Finding, capitalized
from .diagnose.layout import layout_findings, restored
from .diagnose.message import detail_of, outline_of, says_of, shown_failure
from .diagnose.results import CallStopped, Results, all_accepted
from .diagnose.search import STEPS_TO_CONFIRM
from .diagnose.student_code import StudentCode
from .diagnose.syntax import UNREADABLE, repair_cell
from .in_place import with_unchanged_argument
from .key import Key
from .probe import Outcome
from .serialization import deserialize, serialize
from .subject import Description, Edited, Subject
from .verdict import Status, Verdict

NOT_STARTED = "not started yet. Put your code in place of the line `raise NotImplementedError()`."
SMALL_CASES = 3  # the first of all may be too small for a layout to show
OVERWRITING_CREDIT = 0.7
STEPS_OF_A_REPAIRED_CELL = 2_000_000


def judge(key: Key, *ways: Subject, conventions: Sequence[Convention] = ()) -> Verdict:
    """`ways` are the same function beside different helpers. The best of them counts."""
    if key.blank:
        ways = tuple(replace(way, description=_with_blank(way.description, key)) for way in ways)
    try:
        verdict = _judge(key, ways, conventions)
        verdict = with_unchanged_argument(key, ways[0], verdict, lambda way: _judge(key, [way], ()))
        return _with_overwriting(verdict, ways[0].description)
    except CallStopped as stop:
        return _stopped(key, ways[0], stop)
    except Exception as error:  # a fault of the rule must not pass for a fault of the student
        says = "the check could not make sense of this result. Please tell your instructor."
        return Verdict(key.name, "unjudged", says=says, detail=repr(error))


def judge_broken_cell(key: Key, cell: str, subject: Subject) -> Verdict | None:
    """For a cell that defines no such function, if a small repair makes it do so."""
    if not (repair := repair_cell(cell, key.name)) or not (code := StudentCode.parse(repair[1])):
        return None
    finding = repair[0]
    if finding.name == UNREADABLE and not effort.is_attempt(code):
        return None
    whole = Edited(code.text, STEPS_OF_A_REPAIRED_CELL)
    description = replace(subject.description, sources=repair[1])
    repaired = Subject(lambda args, edited: subject.call(args, edited or whole), description)
    rest = judge(key, repaired)
    says, mistake = says_of(Diagnosis([finding])), finding.name
    credit = finding.credit * rest.credit
    if finding.name == UNREADABLE and rest.status != "passed":  # the guess may be what fails
        credit = max(min(credit, effort.FOR_ALL_STEPS), effort.credit_unrun(code, key.steps))
    elif rest.mistake:
        says, mistake = f"{says}\nAlso, {rest.says}", f"{mistake}+{rest.mistake.split('+')[0]}"
    return Verdict(
        key.name,
        "crashed",
        credit,
        mistake,
        says,
        diagnosis=Diagnosis([finding], credit, is_attempt=effort.is_attempt(code)),
    )


def _with_blank(description: Description, key: Key) -> Description:
    own = [replace(source, blank=key.blank) for source in description.sources[:1]]
    return replace(description, sources=[*own, *description.sources[1:]])


def _judge(key: Key, ways: Sequence[Subject], conventions: Sequence[Convention]) -> Verdict:
    tried: list[tuple[Subject, Results]] = []
    for subject in ways:
        results = _run(key, subject, cautiously=bool(tried))
        if results and results.passes:
            return Verdict(key.name, "passed", credit=1.0)
        tried += [(subject, results)] if results else []
    first = tried[0][1]
    if _is_blank(ways[0].description, first):
        return Verdict(key.name, "not started", says=NOT_STARTED, crash=first.crash)
    # A layout may hold that of a helper, so it shows in full only beside the student's own.
    layouts = cache(partial(learn, key.name))
    learned = [rule for _, results in tried for rule in layouts(results)]
    same = [rule for rule in conventions if _repeats(rule, learned)]
    if same and all_accepted(first.changed(restored)):
        return _charged_before(key, first, same[0], learned)
    if conventions and not _is_right_but_for_layout(key, first):
        for _, results in tried[1:]:  # with the student's own helpers
            if _is_right_but_for_layout(key, results):
                return _charged_before(key, first, conventions[-1], layouts(results))
    for rules in _variants(key, conventions):
        for way in ways:
            subject = replace(way, call=partial(_call_following, key, way, rules))
            results = _run(key, subject, cautiously=True)
            if results and (results.passes or _is_right_but_for_layout(key, results)):
                return _charged_before(key, first, rules[0], layouts(results))
            tried += [(subject, results)] if results else []
    subject, results = min(tried, key=lambda each: (bool(each[1].crash), len(each[1].objections)))
    learned = learned if results is first else layouts(results)
    return _verdict(key, results, diagnose(key, subject, results), learned)


def _run(key: Key, subject: Subject, cautiously: bool) -> Results | None:
    """A wrong helper or layout can make a long case run away, so a small one is tried first."""

    def call(args: list[Any]) -> Outcome:
        return subject.call(args, None)

    if not cautiously:
        return Results.of(key.cases, call)
    try:
        small = Results.of(key.cases[:1], call)
        if small.ever_crashes or not (small.passes or all_accepted(small.changed(restored))):
            return None
        return small.followed_by(Results.of(key.cases[1:], call))
    except CallStopped:
        return None


def _is_blank(description: Description, results: Results) -> bool:
    if not (results.crash and results.crash.kind == "NotImplementedError"):
        return False
    code = StudentCode.parse(description.sources)
    is_own = results.crash.in_copy or results.crash.function in [
        s.name for s in description.sources
    ]
    return not (code and is_own and effort.is_attempt(code))


def _verdict(
    key: Key, results: Results, diagnosis: Diagnosis, conventions: Sequence[Convention]
) -> Verdict:
    causes = [each.crash.cause for outcomes in results.outcomes for each in outcomes if each.crash]
    return Verdict(
        key.name,
        "crashed" if results.crash else "wrong",
        credit=round(diagnosis.credit, 2),
        mistake="+".join(each.name for each in diagnosis.findings[:2]) or None,
        says=says_of(diagnosis),
        case=results.cases[shown_failure(results, diagnosis)].title,
        detail=detail_of(results, diagnosis),
        outline=outline_of(results, diagnosis),
        crash=results.crash,
        failed=tuple(results.objections),
        cause=max(causes, default=""),
        diagnosis=diagnosis,
        conventions=tuple(conventions),
    )


def _stopped(key: Key, subject: Subject, stop: CallStopped) -> Verdict:
    """A loop that never ends can still be diagnosed, on a copy whose steps are counted."""
    status: Status = "unjudged" if stop.outcome.grader_failed else "stopped"
    verdict = Verdict(key.name, status, says=stop.outcome.stopped, case=stop.case.title)
    code = StudentCode.parse(subject.description.sources)
    if not (stop.outcome.timed_out and code and effort.is_attempt(code)):
        return verdict
    counted = Edited(code.text, STEPS_TO_CONFIRM)
    try:
        results = Results.of(key.cases, lambda args: subject.call(args, counted))
        diagnosis = Diagnosis() if results.passes else diagnose(key, subject, results)
    except Exception:  # it hangs inside a library, say
        return verdict
    if not diagnosis.findings:
        return replace(verdict, diagnosis=Diagnosis(is_attempt=True))
    found = _verdict(key, results, diagnosis, ())
    return replace(
        found, status=status, says=f"{verdict.says}\n{capitalized(says_of(diagnosis))}", detail=""
    )


def _with_overwriting(verdict: Verdict, description: Description) -> Verdict:
    """A function that destroys another fails at its second call, though each case passes."""
    if not description.overwritten or verdict.status not in ("passed", "wrong", "crashed"):
        return verdict
    name = description.overwritten[0]
    says = (
        f"it declares `global {name}` and assigns to it, which destroys your function "
        f"`{name}`.\nGive the variable another name. It does not need `global`."
    )
    return replace(
        verdict,
        status="wrong" if verdict.status == "passed" else verdict.status,
        credit=OVERWRITING_CREDIT * (verdict.credit if verdict.credit < 1 else 1),
        mistake="overwrites_a_function",
        diagnosis=Diagnosis([Finding("overwrites_a_function", says, OVERWRITING_CREDIT)]),
        says=says,
    )


def _variants(key: Key, conventions: Sequence[Convention]) -> list[list[Convention]]:
    """The sets of conventions that change this exercise's arguments, each in another way."""

    def followed(rules: list[Convention]) -> str:
        return repr([_following(key, rules, case.calls[0]) for case in key.cases[:SMALL_CASES]])

    found: dict[str, list[Convention]] = {}
    for rules in [[], *variants(conventions, key.parameters)] if conventions else ():
        found.setdefault(followed(rules), rules)
    return list(found.values())[1:]


def _following(key: Key, rules: Sequence[Convention], args: list[Any]) -> list[Any]:
    named = zip(deserialize(args), [*key.parameters, *[""] * len(args)], strict=False)
    return serialize([follow(value, rules, name) for value, name in named])


def _call_following(
    key: Key, subject: Subject, rules: Sequence[Convention], args: list[Any], edited: Edited | None
) -> Outcome:
    return subject.call(_following(key, rules, args), edited)


def _is_right_but_for_layout(key: Key, results: Results) -> bool:
    return bool(layout_findings(results, key.parts)) and all_accepted(results.changed(restored))


def _repeats(rule: Convention, learned: Sequence[Convention]) -> bool:
    """The same tuple again, or other keys that are bent in the same way."""
    if isinstance(rule, TupleRule):
        return any(map(rule.is_repeated_by, learned))
    return any(type(each) is type(rule) for each in learned)


def _charged_before(
    key: Key, results: Results, first: Convention, learned: Sequence[Convention]
) -> Verdict:
    says = (
        f"it is right for the convention that you chose in `{first.exercise}`, but not for the one "
        f"that the exercise describes.\nFix `{first.exercise}`, then change this function to "
        "match. That mistake costs marks only once."
    )
    diagnosis = Diagnosis([Finding("follows_own_layout", says, 1)], 1, [], True, True)
    return replace(
        _verdict(key, results, diagnosis, learned), status="wrong", detail="", crash=None
    )
