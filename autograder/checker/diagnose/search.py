"""Try small edits to a student's code, and keep those that make it pass.

The budget counts calls and lines run, never seconds, so the result is the same on any machine.
"""

import ast
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from ..compare import Wrong
from ..key import Key
from ..probe import Outcome
from ..subject import Edited, Subject
from .attempt import Attempt, cancels_out
from .candidates import candidates
from .edit import LIKELY, POSSIBLE, SURE, Edit
from .fingerprint import fingerprint, matches
from .listed import by_rule, resembles_a_mistake, resembles_a_pair
from .results import Results, accepts, objection, right_leaves, run_case
from .scale import is_a_multiple
from .structure import has_fractions, leaves
from .student_code import StudentCode

STEPS, STEPS_TO_CONFIRM = 4_000, 60_000  # lines of the student's code, for one call
STEPS_A_TRY, STEPS_ON_A_TABLE = 400, 25  # a long run uses up more of the budget
MAX_EDITS, MAX_LEADS, MAX_RIVALS, TRIES_FOR_PAIRS = 3, 3, 12, 200
# What an edit does for the first failing case. Higher is better.
NONE, LOOKS_LISTED, CRASHES_LATER, RETURNS, IN_PROPORTION, MORE_IS_RIGHT, PASSES_THE_CASE = range(7)
LIKENESSES = resembles_a_mistake, resembles_a_pair
Lead = tuple[float, Edit, StudentCode]


class _CopyStopped(Exception):
    pass


class Search:
    def __init__(
        self, key: Key, subject: Subject, tries: int, is_explained: Callable[[Attempt], bool]
    ) -> None:
        """`is_explained` says whether what is left after an edit has a known cause."""
        self._key, self._subject, self._is_explained = key, subject, is_explained
        self._tries, self._steps = tries, STEPS
        is_table = any(isinstance(arg, pd.DataFrame) for arg in key.cases[0].args[0])
        self._steps_a_try = STEPS_ON_A_TABLE if is_table else STEPS_A_TRY
        self._known: dict[tuple[str, int], Outcome] = {}  # by the code, and the id of the arguments
        self.furthest: Attempt | None = None  # after edits that helped, if none is complete
        self.in_part: Attempt | None = None  # after edits that only make a part of it right

    def repair(self, start: Attempt) -> Attempt | None:
        """An attempt that passes, or whose remaining failure is explained.

        The first failure may need a new idea while the last needs only an edit.
        """
        results = start.results
        first, last = results.first_failure, max(results.objections)
        if looks_listed := resembles_a_mistake(self._key, first, start.first_outcome):
            first, last = last, first  # which may show a second one
        found = self._repair(replace(start, results=results.starting_at(first)))
        # A formula that is wrong everywhere is mostly wrong in the same way in each case.
        is_alike = start.failures == len(results.cases) and not (
            results.ever_crashes or looks_listed
        )
        is_alike = is_alike and has_fractions(results.cases[last].solved[0].value)
        is_spared = is_alike and self._tries <= TRIES_FOR_PAIRS
        if not (found or self.furthest or first == last or is_spared):
            found = self._repair(replace(start, results=results.starting_at(last)))
        with suppress(_CopyStopped):
            return found or (None if self.furthest else self._by_two_edits(start))
        return None

    def _by_two_edits(self, start: Attempt) -> Attempt | None:
        """Two common slips, where neither edit shows any progress by itself."""
        case = start.results.cases[start.results.first_failure]
        if self._tries <= 0 or start.results.crash or isinstance(case.solved[0].value, int | str):
            return None
        self._tries = min(self._tries, TRIES_FOR_PAIRS)
        rarest = POSSIBLE if has_fractions(case.solved[0].value) else LIKELY
        earlier: list[Edit] = []
        for edit in candidates(start, self._subject.description):
            if self._tries <= 0 or edit.slip.rank > rarest:
                break
            code = start.code.replaced(edit.old, edit.new)
            if edit.slip.adds_work or not code.text:
                continue
            if not self._call(code, case.calls[0], self._steps).crash:
                if found := next(filter(None, (self._both(start, edit, x) for x in earlier)), None):
                    return found
                earlier.append(edit)
        return None

    def _both(self, start: Attempt, one: Edit, other: Edit) -> Attempt | None:
        """An edit is made before one that lies inside it."""
        if one.old in ast.walk(other.old):
            one, other = other, one
        code = start.code.replaced(one.old, one.new)
        if one.slip.name == other.slip.name or not code.parent(other.old):
            return None
        if cancels_out(start.code, code):
            return None
        for progress, _, both in self._leads(
            replace(start, code=code), start.first_outcome, [other]
        ):
            half = self._attempt(start, one, code) if progress == PASSES_THE_CASE else None
            if half and (whole := self._attempt(half, other, both)) and whole.results.passes:
                return whole
        return None

    def _repair(self, start: Attempt) -> Attempt | None:
        if self._tries <= 0:
            return None
        edits = candidates(start, self._subject.description)
        try:
            case = start.results.cases[start.results.first_failure]
            first = self._call(start.code, case.calls[0], STEPS_TO_CONFIRM)
            if first.crash and first.crash.kind == "WriteRefused":
                return None
            if not _ran_out(first):
                self._steps = max(self._steps, 3 * first.steps)
            sure = [edit for edit in edits if edit.slip.rank == SURE]
            if attempt := self._by_a_sure_edit(start, first, sure):
                self.furthest = attempt
                if attempt.results.passes or self._is_explained(attempt):
                    return attempt
                return self._repair(attempt) if len(attempt.history) < MAX_EDITS else None
            return self._by_other_edits(start, first, [e for e in edits if e.slip.rank != SURE])
        except _CopyStopped:
            return None

    def _by_a_sure_edit(self, start: Attempt, first: Outcome, edits: list[Edit]) -> Attempt | None:
        """The one that gets furthest."""
        attempts = []
        for _, edit, code in self._leads(start, first, edits):
            attempt = self._attempt(start, edit, code)
            if attempt and attempt.results.passes:
                return attempt
            if attempt and attempt.history[-1].is_further:
                attempts.append(attempt)
        return min(attempts, key=lambda a: (a.failures, bool(a.results.crash)), default=None)

    def _by_other_edits(self, start: Attempt, first: Outcome, edits: list[Edit]) -> Attempt | None:
        leads: list[Lead] = []
        reserve = self._tries // 3  # for following up the leads, or for pairs of edits

        def within_budget() -> Iterator[Edit]:
            for edit in edits:
                is_needless = edit.slip.needs_a_match and any(x[0] >= MORE_IS_RIGHT for x in leads)
                is_remote = edit.slip.needs_a_match and edit.slip.rank > POSSIBLE
                if not (is_needless or ((leads or is_remote) and self._tries <= reserve)):
                    yield edit

        for progress, edit, code in self._leads(start, first, within_budget()):
            if progress == PASSES_THE_CASE:
                attempt = self._attempt(start, edit, code)
                if attempt and attempt.results.passes:
                    return replace(attempt, rival=self._rival(start, first, edit, edits))
                if not (attempt and attempt.history[-1].fails_less):
                    continue
                is_best = self.furthest is None or attempt.failures < self.furthest.failures
                if is_best and all(step.helps for step in attempt.history):
                    self.furthest = attempt
                progress += start.failures - attempt.failures
            leads.append((progress, edit, code))
        return self._follow(start, sorted(leads, key=lambda lead: -lead[0])[: 2 * MAX_LEADS])

    def _rival(self, start: Attempt, first: Outcome, found: Edit, edits: list[Edit]) -> Edit | None:
        """Only for a failure without a crash, which would show the line."""
        if start.history or start.results.ever_crashes or found.slip.has_no_line:
            return None
        later = edits[next(n for n, each in enumerate(edits) if each is found) + 1 :]
        others = [
            edit
            for edit in later
            if edit.slip.rank == found.slip.rank
            and not edit.slip.is_blind  # in a formula, one can nearly always make up for another
            and edit.slip.name != found.slip.name
            and edit.line != found.line
            and edit.places == 1
        ]
        with suppress(_CopyStopped):
            for progress, edit, code in self._leads(start, first, others[:MAX_RIVALS]):
                attempt = self._attempt(start, edit, code) if progress == PASSES_THE_CASE else None
                if attempt and attempt.results.passes:
                    return edit
        return None

    def _follow(self, start: Attempt, leads: list[Lead]) -> Attempt | None:
        # An edit in several places that does no more than in one has spoilt the others.
        single = {(progress, edit.slip.name) for progress, edit, _ in leads if edit.places == 1}
        leads = [x for x in leads if x[1].places == 1 or (x[0], x[1].slip.name) not in single]
        tried = (self._attempt(start, edit, code) for _, edit, code in leads if self._tries > 0)
        attempts = [each for each in tried if each]
        attempts = [each for each in attempts if not each.history[-1].only_skips_a_step]
        for attempt in attempts:
            if all(step.is_credible for step in attempt.history) and self._is_explained(attempt):
                return attempt
        if not self.in_part and all(step.is_sure for step in start.history):
            self.in_part = _right_in_part(attempts)
        attempts = attempts[:MAX_LEADS] if all(step.is_sure for step in start.history) else []
        for place, attempt in enumerate(attempts):  # each gets an equal share of the budget
            kept = self._tries - self._tries // (len(attempts) - place)
            self._tries -= kept
            found = self._repair(attempt)
            self._tries = max(self._tries, 0) + kept
            if found:
                return found
        return None

    def _leads(self, start: Attempt, first: Outcome, edits: Iterable[Edit]) -> Iterator[Lead]:
        """The edits that do something for the first failing case, each in another way."""
        case = start.results.cases[start.results.first_failure]
        seen = [fingerprint([first])]
        for edit in edits:
            if self._tries <= 0:
                return
            code = start.code.replaced(edit.old, edit.new)
            if not code.text or any(code.text == x.before.code.text for x in start.history):
                continue
            outcome = self._call(code, case.calls[0], self._steps)
            if outcome.crash and outcome.crash.kind == "WriteRefused":
                continue
            own = fingerprint([outcome])
            is_repeat = own and own in seen and len(case.calls) == 1 and not edit.slip.is_certain
            if is_repeat and not accepts(case, [outcome]):
                continue
            if not edit.slip.is_one_way:  # in one case, it may hit on the result of the right edit
                seen.append(own)
            progress = self._progress(start, code, first, outcome)
            if progress > _too_little(edit) and not cancels_out(start.code, code):
                yield progress, edit, code

    def _progress(self, start: Attempt, code: StudentCode, first: Outcome, now: Outcome) -> float:
        case = start.results.cases[start.results.first_failure]
        if now.crash:
            if not first.crash:
                return NONE
            is_next_name = first.crash.kind == now.crash.kind == "NameError" and (
                now.crash.message != first.crash.message
            )
            is_later = (now.steps > first.steps or is_next_name) and not _ran_out(now)
            return CRASHES_LATER if is_later else NONE
        right = right_leaves(now, case)
        is_whole = right == len([*leaves(case.solved[0].value)])
        if len(case.calls) == 1:
            if accepts(case, [now]):
                return PASSES_THE_CASE
        elif is_whole or first.crash or _has_changed(first, now):
            others = [self._call(code, args, STEPS_TO_CONFIRM) for args in case.calls[1:]]
            if accepts(case, [now, *others]):
                return PASSES_THE_CASE
        if right and right > right_leaves(first, case):
            return MORE_IS_RIGHT + right / (right + 1)
        is_nearer = not first.crash and is_a_multiple(now, case) and not is_a_multiple(first, case)
        if is_nearer and start.gives_decimals:
            return IN_PROPORTION
        number = start.results.first_failure
        is_named = start.results.objections[number].mistake and by_rule(self._key, start.results)
        likenesses = (each(self._key, number, now) for each in LIKENESSES)
        if not (first.crash or is_named) and any(likenesses):
            return LOOKS_LISTED
        gave_nothing = first.crash or (first.value is None and not first.panels)
        return RETURNS if gave_nothing and (now.value is not None or now.panels) else NONE

    def _attempt(self, start: Attempt, edit: Edit, code: StudentCode) -> Attempt | None:
        """None if an edit that is not sure spoils a case that passed: it has made a mistake."""
        cases, outcomes = start.results.cases, []
        objections: dict[int, Wrong] = {}
        for number, case in enumerate(cases):
            outcomes.append(run_case(case, lambda args: self._call(code, args, STEPS_TO_CONFIRM)))
            try:
                wrong = objection(case, outcomes[-1])
            except Exception:  # a rule need not cope with whatever an edit makes
                return None
            if wrong and number not in start.results.objections and edit.slip.rank != SURE:
                return None
            objections |= {number: wrong} if wrong else {}
        return start.after(edit, code, Results.judged(cases, outcomes, objections))

    def _call(self, code: StudentCode, args: list[Any], steps: int) -> Outcome:
        """The budget is looked at between edits, so the last one is judged in full."""
        if known := self._known.get((code.text, id(args))):
            return known
        outcome = self._subject.call(args, Edited(code.text, steps))
        if outcome.stopped:  # another try could cost as much again
            self._tries = 0
            raise _CopyStopped
        self._tries -= 1 + min(outcome.steps // self._steps_a_try, 20)
        if not _ran_out(outcome):
            self._known[code.text, id(args)] = outcome
        return outcome


def _right_in_part(attempts: list[Attempt]) -> Attempt | None:
    """Shapes can be made to fit in several ways, so that counts only where just one is found."""
    fitting = [each for each in attempts if each.history[-1].fits_the_shapes]
    is_one_way = len({each.history[-1].edit.slip.name for each in fitting}) == 1
    right = [each for each in attempts if each.history[-1].rights_a_part]
    return next(iter(right + fitting * is_one_way), None)


def _too_little(edit: Edit) -> int:
    """A rare edit that only makes the result look like a listed mistake's may be that mistake."""
    slip = edit.slip
    if slip.is_certain:
        return NONE - 1
    if slip.needs_a_match:
        return RETURNS
    is_small = slip.rank == POSSIBLE and (slip.is_blind or slip.takes_away)
    return NONE if slip.rank <= LIKELY or is_small else LOOKS_LISTED


def _has_changed(first: Outcome, now: Outcome) -> bool:
    """A result with gaps has no fingerprint."""
    is_same = bool(now.digest) and now.digest == first.digest
    return not (is_same or matches(fingerprint([now]), fingerprint([first])))


def _ran_out(outcome: Outcome) -> bool:
    return outcome.crash is not None and outcome.crash.kind == "EndlessLoop"
