"""The mistakes that the exercise's author has listed. Their sentences teach best, so they win."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from ..key import PAIR_CASES, Key, KeyCase, KeyMistake
from ..probe import Outcome
from ..toolkit.gathering import Objections
from .effort import gives_one_value
from .finding import Finding
from .fingerprint import fingerprint, matches
from .layout import CREDIT as LAYOUT_CREDIT
from .layout import SHAPES, layout_findings
from .parts import WHOLE, ResultPart, corrected, parts_of, wrong_parts
from .relations import fit
from .results import Results, Sample, accepts, crash_in
from .structure import as_array, forms, has_fractions, leaves, same

LEAST_CREDIT_OF_A_SLIP = 0.35  # an edit that ruins the code easily makes a graver mistake
SIGN = Finding("sign_flipped", "the result has the opposite sign.", 0.62)
SCALE = Finding(
    "wrong_scale", "a factor is missing, or does not belong. Compare yours with the formula.", 0.62
)
UNNAMED = Finding(  # the rule's own words may quote a hidden case
    "unmet_requirement", "something else is wrong too. Fix the rest, and check again.", 0.3
)


def as_finding(mistake: KeyMistake) -> Finding:
    return Finding(mistake.name, mistake.says, mistake.credit)


def by_sign(key: Key, results: Results) -> list[Finding]:
    """By the error or warning of the first failure."""
    heard = "\n".join(
        f"{each.crash.kind}: {each.crash.message}\n{each.warned}" if each.crash else each.warned
        for each in results.outcomes[results.first_failure]
    )
    return [as_finding(m) for m in key.mistakes if m.sign and re.search(m.sign, heard)][:1]


def by_outputs(key: Key, results: Results) -> list[Finding]:
    """The mistake that behaves as the student's function does, in every case."""
    numbers = dict.fromkeys([results.first_failure, *range(len(results.cases))])
    for mistake in key.mistakes:
        if (results.ever_crashes or not mistake.sign) and all(
            _behaves_like(results.cases[n], results.outcomes[n], mistake.behaviour(n))
            for n in numbers
        ):
            return [as_finding(mistake)]
    return []


def with_a_second_slip(key: Key, results: Results) -> list[Finding]:
    """A listed mistake's results, but for their sign, their scale or their shape."""
    ours = [as_array(got[0].value) for got in results.outcomes]
    if results.ever_crashes or any(each is None for each in ours) or gives_one_value(results):
        return []
    for mistake in key.mistakes:
        if mistake.sign or mistake.credit < LEAST_CREDIT_OF_A_SLIP or not mistake.behaviour(0):
            continue
        theirs = [mistake.behaviour(n)[:1] for n in range(len(results.cases))]
        if all(theirs) and any(has_fractions(each[0].value) for each in theirs):
            pairs = zip(results.samples, theirs, strict=True)
            samples = [replace(sample, expected=other[0].value) for sample, other in pairs]
            if second := _second_slip(samples, key.parameters):
                # The mistake may itself be a multiple of the right result.
                alone = _second_slip(results.samples, key.parameters)
                if not alone or (second == [SIGN] and SCALE in alone and SIGN in alone):
                    return [as_finding(mistake), *second]
    return []


def _second_slip(samples: list[Sample], parameters: Sequence[str]) -> list[Finding]:
    for form, words in SHAPES.items():
        turned = (dict(forms(each.got, each.expected)) for each in samples)
        fitting = [
            (form in own, any(same(value, each.expected) for value in own.values()))
            for own, each in zip(turned, samples, strict=True)
        ]
        if all(fits for _, fits in fitting) and any(has_form for has_form, _ in fitting):
            return [Finding(f"{form}_result", f"{WHOLE} {words}", LAYOUT_CREDIT)]
    found = fit(WHOLE, samples, parameters)
    if not all(each.name in ("wrong_scale", "sign_flipped") for each in found):
        return []
    return [SCALE if each.name == "wrong_scale" else SIGN for each in found]


def by_pairs(key: Key, results: Results) -> list[Finding]:
    """Two mistakes that were declared as edits, and together behave as the function does."""
    if _is_gathered(results):  # the rule has looked at every call, and a fingerprint at the first
        return []
    if any(_has_tables(each.got) != _has_tables(each.expected) for each in results.samples[:1]):
        return []  # a fingerprint sees only the numbers
    hidden = [number for number, case in enumerate(results.cases) if case.hidden]
    numbers = [*range(min(PAIR_CASES, len(results.cases))), *hidden[:1]]
    ours = {number: fingerprint(results.outcomes[number]) for number in numbers if key.pairs}
    mistakes = {mistake.name: mistake for mistake in key.mistakes}
    for pair in key.pairs if all(ours.values()) else ():
        theirs = ((own, pair.fingerprint(number)) for number, own in ours.items())
        if all(other is None or matches(own, other) for own, other in theirs):
            return [as_finding(mistakes[name]) for name in pair.names]
    return []


def by_rule(key: Key, results: Results) -> list[Finding]:
    """The mistakes that the rule names, the gravest first.

    All that it gathers count. Of those at which it stops, only the gravest does: a small case can
    make one mistake look like a milder one. For that reason such a name is not believed where
    most failing cases have none.
    """
    objections = list(results.objections.values())
    wrong_results = [w for n, w in results.objections.items() if not crash_in(results.outcomes[n])]
    unnamed = sum(not wrong.mistake for wrong in wrong_results)
    known = {mistake.name: as_finding(mistake) for mistake in key.mistakes}
    if not (objections and objections[0].mistake) or 2 * unnamed > len(wrong_results):
        sure = (name for each in objections if isinstance(each, Objections) for name in each.names)
        return [known[name] for name in dict.fromkeys(sure) if name in known]
    gathered: list[Finding] = []
    stops: list[Finding] = []
    for wrong in objections:
        names, last = (wrong.names, wrong.last) if isinstance(wrong, Objections) else ([], wrong)
        gathered += [known[name] for name in names if name in known]
        if last and last.mistake in known:
            stops.append(known[last.mistake])
        elif last and names:
            stops.append(UNNAMED)
    gravest = sorted(stops, key=lambda each: (each is UNNAMED, each.credit))[:1]
    return sorted(dict.fromkeys(gathered + gravest), key=lambda e: (e is UNNAMED, e.credit))


def by_any_means(key: Key, results: Results, edited: Results) -> list[Finding]:
    """What an edit has fixed. If it also fixes cases that the rule has no name for, the name
    that the rule gives to others is only what a small case makes of it.
    """
    if results.passes:
        return []
    fixed = [wrong for n, wrong in results.objections.items() if n not in edited.objections]
    named = by_rule(key, results) if all(wrong.mistake for wrong in fixed) else []
    return by_sign(key, results) or by_outputs(key, results) or named


def by_rule_in_each_part(key: Key, results: Results) -> list[Finding]:
    """A rule that stops at its first objection is asked again about each other wrong part.

    That needs a part that is right: where all are wrong, one mistake may have spoilt them all.
    """
    findings = by_rule(key, results)
    if not findings or results.ever_crashes or layout_findings(results, key.parts):
        return findings
    if _is_gathered(results):
        return findings
    with suppress(Exception):  # a rule need not cope with results that were put together here
        parts = parts_of(results, key.parts)
        wrong = wrong_parts(results, parts, key.parts)
        if len(wrong) > 1 and any(part.is_work and part not in wrong for part in parts):
            alone = [
                corrected(results, {each.name for each in parts} - {part.name}, key.parts)
                for part in wrong
            ]
            named = [each for one in alone if not one.passes for each in by_rule(key, one)]
            return list(dict.fromkeys(named)) if findings[0] in named else findings
    return findings


def resembles_a_mistake(key: Key, number: int, outcome: Outcome) -> bool:
    """In one case. It is then worth running on the others."""
    own = fingerprint([outcome])
    return bool(own) and any(
        matches(own, fingerprint(mistake.behaviour(number)[:1]))
        for mistake in key.mistakes
        if mistake.credit >= LEAST_CREDIT_OF_A_SLIP and not mistake.sign and mistake.behaviour(0)
    )


def resembles_a_pair(key: Key, number: int, outcome: Outcome) -> bool:
    own = fingerprint([outcome]) if number < PAIR_CASES else []
    return bool(own) and any(matches(own, pair.fingerprint(number) or []) for pair in key.pairs)


def by_most_outputs(key: Key, results: Results) -> list[Finding]:
    """The mistake whose decimals it gives in most failing cases. Another one spoils the rest."""
    own = {number: fingerprint(results.outcomes[number]) for number in results.objections}
    first = results.first_failure
    if not (own[first] and has_fractions(results.outcomes[first][0].value)):
        return []

    def is_alike(mistake: KeyMistake, number: int) -> bool:
        theirs = mistake.behaviour(number)
        return bool(theirs) and matches(own[number], fingerprint(theirs))

    for mistake in (each for each in key.mistakes if not each.sign and is_alike(each, first)):
        alike = [own[number] for number in own if is_alike(mistake, number)]
        if 2 * len(alike) > len(own) and any(each != alike[0] for each in alike):
            return [as_finding(mistake)]
    return []


def of_one_part(key: Key, results: Results, part: ResultPart) -> list[Finding]:
    """An edit that spoils just this part, and in the same way."""
    for mistake in key.mistakes:
        if mistake.sign or not (mistake.is_edit and mistake.behaviour(0)):
            continue
        theirs = Results(results.cases, [mistake.behaviour(n) for n in range(len(results.cases))])
        if theirs.ever_crashes:
            continue
        try:
            parts = parts_of(theirs, key.parts)
        except (TypeError, LookupError):  # it has a layout of its own
            continue
        spoilt = [each for each in parts if each.differs]
        if [p.name for p in spoilt] == [part.name] and all(
            same(own.got, other.got)
            for own, other in zip(part.samples, spoilt[0].samples, strict=False)
        ):
            return [as_finding(mistake)]
    return []


def _has_tables(value: object) -> bool:
    return any(isinstance(leaf, pd.DataFrame) for _, leaf in leaves(value))


def _is_gathered(results: Results) -> bool:
    """Whether a gathering rule has named all that is wrong in the first failure."""
    first = next(iter(results.objections.values()), None)
    return isinstance(first, Objections) and bool((first.last or first).mistake)


def _behaves_like(case: KeyCase, got: Sequence[Outcome], theirs: Sequence[Outcome]) -> bool:
    if not theirs:  # it is known by the rule instead
        return False
    our_crashes, their_crashes = (
        [o.crash and (o.crash.kind, o.crash.message) for o in each] for each in (got, theirs)
    )
    if any(our_crashes) or any(their_crashes):
        return our_crashes == their_crashes
    return accepts(case, got, theirs)
