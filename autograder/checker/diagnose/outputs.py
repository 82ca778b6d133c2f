"""Explain a failure from the outputs alone: listed mistakes, the layout, and each part."""

from dataclasses import dataclass, field, replace

from ..key import Key
from . import listed
from .effort import returns_its_arguments
from .finding import Finding, listing
from .layout import layout_findings, places, restored, richest
from .parts import WHOLE, ResultPart, corrected, parts_of, wrong_parts
from .relations import fit
from .results import Results, all_accepted, crash_in, has_many_answers
from .structure import is_container, leaves

WRONG_PART, MISSING_PART = 0.25, 0.0  # the share of its own work that such a part keeps


@dataclass(frozen=True)
class Explanation:
    findings: list[Finding] = field(default_factory=list)
    is_complete: bool = False  # whether the findings account for every failure
    is_listed: bool = False
    right_parts: list[str] = field(default_factory=list)
    wrong_places: dict[str, int] = field(default_factory=dict)  # by a finding's name, in the tuple

    @property
    def is_a_scale(self) -> bool:
        """Whether every result is a multiple of the solution's, which is never chance."""
        return self.is_complete and any(each.name == "wrong_scale" for each in self.findings)


def explain_outputs(key: Key, results: Results) -> Explanation:
    for recognise in (
        listed.by_sign,
        listed.by_outputs,
        listed.by_pairs,
        listed.with_a_second_slip,
    ):
        if findings := recognise(key, results):
            return Explanation(findings, is_complete=True, is_listed=True)
    sample = richest(results)
    if results.crash or sample is None or sample.got is None or returns_its_arguments(results):
        return Explanation()
    layout = layout_findings(results, key.parts)
    tidy = results.changed(restored) if layout or is_container(sample.expected) else results
    if any(finding.name == "missing_results" for finding in layout):
        absent = [part.name for part in parts_of(tidy, key.parts) if _is_absent(part)]
        tidy = corrected(tidy, absent, key.parts)
    if layout and all_accepted(tidy):
        return Explanation(layout, is_complete=True)
    if is_container(sample.expected) and not places(sample.got, sample.expected):
        return Explanation()
    try:
        rest = listed.by_outputs(key, tidy) if layout and not tidy.passes else []
        if rest:
            return Explanation(layout + rest, is_complete=True)
        own = [leaf for _, leaf in leaves(sample.got)]
        has_gaps = any(x is None for x in own) or len(own) < len([*leaves(sample.expected)])
        by_parts = _explain_parts(key, tidy, has_gaps)
        if has_many_answers(*results.cases) and not by_parts.is_a_scale:
            return Explanation([each for each in layout if each.name == "missing_results"])
    except Exception:  # a rule need not cope with results that were put together here
        return Explanation()
    is_supported = by_parts.is_complete or by_parts.right_parts  # or the layout may be chance
    layout = [each for each in layout if is_supported or each.name == "key_spelling"]
    return replace(by_parts, findings=layout + by_parts.findings)


def _explain_parts(key: Key, results: Results, has_gaps: bool) -> Explanation:
    parts = parts_of(results, key.parts)
    wrong = wrong_parts(results, parts, key.parts)
    work = [part for part in parts if part.is_work] or parts
    right = [part.name for part in work if part not in wrong]
    found: dict[tuple[str, str], list[tuple[ResultPart, Finding]]] = {}
    explained = []
    for part in wrong:
        findings = listed.of_one_part(key, results, part) if len(parts) > 1 else []
        findings = findings or fit(part.name, part.samples, key.parameters)
        if findings:
            explained.append(part.name)
        elif right and part.name != WHOLE:
            findings = [_unexplained(part, has_gaps)]
        for each in findings:  # the same mistake in two parts is one mistake
            found.setdefault((each.name, each.says.removeprefix(part.name)), []).append(
                (part, each)
            )
    findings, in_tuple = [], {}
    for (first, finding), *others in found.values():
        share = min(1, sum(max(p.is_work, 0.5) for p, _ in [(first, finding), *others]) / len(work))
        findings.append(_weighed(key, finding, share, [part.name for part, _ in others]))
        if first.place is not None:
            in_tuple[finding.name] = first.place
    is_complete = (
        len(explained) == len(wrong)
        and not any(map(crash_in, results.outcomes))
        and all_accepted(corrected(results, explained, key.parts))
    )
    return Explanation(findings, is_complete, right_parts=right, wrong_places=in_tuple)


def _weighed(key: Key, finding: Finding, share: float, others: list[str]) -> Finding:
    """A mistake costs less where it spoils only a share of the work."""
    if any(
        mistake.name == finding.name and mistake.says == finding.says for mistake in key.mistakes
    ):
        return finding
    loss = 1 - finding.credit
    is_slip = finding.name not in ("part_missing", "part_wrong")
    says = f"{finding.says} The same goes for {listing(others)}." if others else finding.says
    return replace(
        finding,
        says=says,
        credit=1 - loss * ((1 + share) / 2 if is_slip else share) - 0.05 * (not is_slip),
    )


def _unexplained(part: ResultPart, has_gaps: bool) -> Finding:
    if has_gaps and _is_absent(part):
        return Finding("part_missing", f"{part.name} is not worked out yet.", MISSING_PART)
    return Finding("part_wrong", f"{part.name} is not right.", WRONG_PART)


def _is_absent(part: ResultPart) -> bool:
    return all(sample.got is None for sample in part.samples)
