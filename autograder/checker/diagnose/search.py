"""Try small edits to a student's code, and keep those that make it pass.

The budget counts calls and lines run, never seconds, so the result is the same on any machine.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..key import Key, KeyCase
from ..probe import Outcome
from ..subject import Edited, Subject
from .edit import LIKELY, POSSIBLE, SURE, UNLIKELY, Context, Edit
from .edit_calls import call_edits
from .edit_missing import missing_steps
from .edit_names import name_edits
from .edit_operators import operator_edits
from .edit_repeats import repeated_edits
from .edit_statements import statement_edits
from .fingerprint import fingerprint, matches
from .listed import resembles_a_mistake
from .results import Results, accepts, run_case
from .structure import forms, leaves, same
from .student_code import StudentCode, names_read, parameters_of

STEPS, STEPS_TO_CONFIRM = 4_000, 60_000  # lines of the student's code, for one call
STEPS_A_TRY = 400  # a long run uses up more of the budget
MAX_EDITS, MAX_LEADS = 3, 3
FEWEST_FIXED = {LIKELY: 1, POSSIBLE: 3, UNLIKELY: 4}  # cases, for an edit that does not fix all


class _OutOfTries(Exception):
    pass


@dataclass(frozen=True)
class Attempt:
    """The student's code after some edits, and how it does."""

    code: StudentCode
    results: Results
    edit: Edit | None = None
    before: "Attempt | None" = None

    @property
    def history(self) -> list["Attempt"]:
        """The attempts that each added an edit, in order."""
        return [*self.before.history, self] if self.before else []


class Search:
    def __init__(
        self, key: Key, subject: Subject, tries: int, is_explained: Callable[[Attempt], bool]
    ) -> None:
        """`is_explained` says whether what is left after an edit has a known cause."""
        self._key, self._subject, self._is_explained = key, subject, is_explained
        self._tries, self._steps = tries, STEPS
        self.furthest: Attempt | None = None  # after edits that helped, if none is complete

    def repair(self, start: Attempt) -> Attempt | None:
        """An attempt that passes, or whose remaining failure is explained."""
        try:
            return self._repair(start, reserve=self._tries // 3)
        except _OutOfTries:
            return None

    def _repair(self, start: Attempt, reserve: int) -> Attempt | None:
        """`reserve` is the part of the budget to keep for following up edits that helped."""
        number = start.results.first_failure
        case = start.results.cases[number]
        first = self._call(start.code, case.calls[0], STEPS_TO_CONFIRM)
        self._steps = max(self._steps, 3 * first.steps) if not _ran_out(first) else self._steps
        seen, leads = [fingerprint([first])], list[tuple[int, Edit, StudentCode]]()
        for edit in self._edits(start):
            if leads and self._tries <= reserve:
                break
            code = start.code.replaced(edit.old, edit.new)
            outcome = self._call(code, case.calls[0], self._steps)
            own = fingerprint([outcome])
            is_seen = own and own in seen and len(case.calls) == 1 and not outcome.crash
            if is_seen and not accepts(case, [outcome]):
                continue
            seen.append(own)
            progress = self._progress(start, code, first, outcome)
            if progress == LOOKS_LISTED and edit.slip.rank == UNLIKELY:
                continue
            if progress == PASSES_THE_CASE or (progress and edit.slip.rank == SURE):
                attempt = self._attempt(start, edit, code)
                if attempt and attempt.results.passes:
                    return attempt
                if attempt and edit.slip.rank == SURE and _is_further(attempt, first, outcome):
                    self.furthest = attempt
                    return self._follow(attempt)
                if not (attempt and _fails_less(attempt.results, start.results)):
                    continue
                if _helps(attempt) and _is_better(attempt, self.furthest):
                    self.furthest = attempt
                progress += len(start.results.objections) - len(attempt.results.objections)
            if progress:
                leads.append((progress, edit, code))
        leads.sort(key=lambda lead: -lead[0])
        followed = [self._attempt(start, edit, code) for _, edit, code in leads[: 2 * MAX_LEADS]]
        attempts = [each for each in followed if each]
        for attempt in attempts:
            if _is_credible(attempt) and self._is_explained(attempt):
                return attempt
        may_go_on = sum(a.edit.slip.rank != SURE for a in start.history if a.edit) == 0
        for place, attempt in enumerate(attempts[:MAX_LEADS] if may_go_on else ()):
            left = min(MAX_LEADS, len(attempts)) - place
            kept = self._tries - self._tries // left
            self._tries -= kept
            found = self.repair(attempt)
            self._tries = max(self._tries, 0) + kept
            if found:
                return found
        return None

    def _follow(self, attempt: Attempt) -> Attempt | None:
        if self._is_explained(attempt):
            return attempt
        return self.repair(attempt) if len(attempt.history) < MAX_EDITS else None

    def _progress(self, start: Attempt, code: StudentCode, first: Outcome, now: Outcome) -> int:
        """On the first failing case. Higher is better, and 0 is none."""
        case = start.results.cases[start.results.first_failure]
        if now.crash:
            if not first.crash:
                return NONE
            is_next_name = first.crash.kind == now.crash.kind == "NameError" and (
                now.crash.message != first.crash.message
            )
            is_later = (now.steps > first.steps or is_next_name) and not _ran_out(now)
            return CRASHES_LATER if is_later else NONE
        right = _right_leaves(now, case)
        is_whole = right == len([*leaves(case.solved[0].value)])
        if len(case.calls) == 1:
            if accepts(case, [now]):
                return PASSES_THE_CASE
        elif is_whole or first.crash or not matches(fingerprint([now]), fingerprint([first])):
            others = [self._call(code, args, STEPS_TO_CONFIRM) for args in case.calls[1:]]
            if accepts(case, [now, *others]):
                return PASSES_THE_CASE
        if right > _right_leaves(first, case):
            return MORE_IS_RIGHT
        if not first.crash and resembles_a_mistake(self._key, start.results.first_failure, now):
            return LOOKS_LISTED
        gave_nothing = first.crash or (first.value is None and not first.panels)
        return RETURNS if gave_nothing and (now.value is not None or now.panels) else NONE

    def _attempt(self, start: Attempt, edit: Edit, code: StudentCode) -> Attempt | None:
        cases = start.results.cases
        outcomes = [
            run_case(case, lambda a: self._call(code, a, STEPS_TO_CONFIRM)) for case in cases
        ]
        results = Results(cases, outcomes)
        try:
            results.objections  # noqa: B018
        except Exception:  # a rule need not cope with whatever an edit makes
            return None
        return Attempt(code, results, edit, start)

    def _call(self, code: StudentCode, args: list[Any], steps: int) -> Outcome:
        if self._tries <= 0:
            raise _OutOfTries
        outcome = self._subject.call(args, Edited(code.text, steps))
        if outcome.stopped:  # another try could cost as much again
            self._tries = 0
            raise _OutOfTries
        self._tries -= 1 + min(outcome.steps // STEPS_A_TRY, 20)
        return outcome

    def _edits(self, start: Attempt) -> list[Edit]:
        """The likeliest first: by their kind, and by how near they are to a crash."""
        code, context = start.code, self._context(start.results)
        at = crash_line(start)
        kinds = statement_edits, name_edits, call_edits, operator_edits, missing_steps
        edits = [edit for kind in kinds for edit in kind(code, context)]
        edits += list(repeated_edits(code, edits))
        if not at or context.error_is("EndlessLoop"):
            return sorted(edits, key=_likeliest_first)
        statement = _statement_lines(code, at)
        has_loop = any(isinstance(node, ast.For | ast.While) for node in code.nodes)
        near = [edit for edit in edits if has_loop or edit.line <= statement[-1]]
        return sorted(near, key=lambda e: (e.slip.rank + (e.line not in statement), -e.line))

    def _context(self, results: Results) -> Context:
        case, outcome = (
            results.cases[results.first_failure],
            results.outcomes[results.first_failure][0],
        )
        expected = case.solved[0].value
        inputs = [leaf for each in results.cases for _, leaf in leaves(tuple(each.args[0]))]
        options = [each for each in inputs if isinstance(each, str) and each.isidentifier()]
        answers = [v for each in results.cases if isinstance(v := each.solved[0].value, str)]
        return Context(
            results.crash,
            returns_none=not outcome.crash and outcome.value is None and expected is not None,
            result_items=len(expected) if isinstance(expected, tuple) else 0,
            has_arrays=any(isinstance(each, np.ndarray | pd.DataFrame) for each in inputs),
            texts=list(dict.fromkeys([*answers, *options, *_labels([*case.args[0], expected])])),
            options=list(dict.fromkeys(options))[:4],
            functions=self._subject.description.functions,
            outside=self._subject.description.outside,
        )


NONE, LOOKS_LISTED, CRASHES_LATER, RETURNS, MORE_IS_RIGHT, PASSES_THE_CASE = range(6)


def crash_line(attempt: Attempt) -> int:
    """In the tree's numbering; 0 if it did not crash in the student's own code."""
    if not (crash := attempt.results.crash):
        return 0
    if crash.in_copy:
        return attempt.code.number_in_copy(crash.line)
    return attempt.code.number_in_cell(crash.function, crash.line)


def _likeliest_first(edit: Edit) -> tuple[int, float]:
    """Where two edits would each repair it, the smaller slip gets the blame."""
    return edit.slip.rank, 0 if edit.slip.rank == SURE else -edit.slip.credit


def _statement_lines(code: StudentCode, at: int) -> range:
    simple = (n for n in code.nodes if isinstance(n, ast.stmt) and not hasattr(n, "body"))
    spans = (range(node.lineno, (node.end_lineno or node.lineno) + 1) for node in simple)
    return next((span for span in spans if at in span), range(at, at + 1))


def _labels(values: list[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, dict | pd.DataFrame):
            yield from (label for label in value if isinstance(label, str))
        elif hasattr(value, "text"):  # a file, whose first line may name its columns
            yield from value.text.partition("\n")[0].strip().split(",")


def _ran_out(outcome: Outcome) -> bool:
    return outcome.crash is not None and outcome.crash.kind == "EndlessLoop"


def _right_leaves(outcome: Outcome, case: KeyCase) -> int:
    got = dict(leaves(outcome.value))
    wanted = leaves(case.solved[0].value)
    return sum(
        any(same(value, leaf) for _, value in forms(got[path], leaf))
        for path, leaf in wanted
        if path in got and not outcome.crash
    )


def _helps(attempt: Attempt) -> bool:
    """Whether each edit fixes too many cases for that to be chance. Rare slips need more."""
    for step in attempt.history:
        assert step.edit and step.before
        left, rank = len(step.results.objections), step.edit.slip.rank
        fixed = len(step.before.results.objections) - left
        if rank != SURE and fixed < max(left, FEWEST_FIXED[rank]):
            return False
    return True


def _is_better(attempt: Attempt, other: Attempt | None) -> bool:
    return other is None or len(attempt.results.objections) < len(other.results.objections)


def _is_credible(attempt: Attempt) -> bool:
    """Almost any edit can trade a crash for a wrong result, or drop an argument's part in it."""
    assert attempt.edit and attempt.before
    lost = names_read(attempt.before.code.function) - names_read(attempt.code.function)
    if lost.intersection(parameters_of(attempt.code.function)):
        return False
    if not (at := crash_line(attempt.before)):
        return True
    rank = attempt.edit.slip.rank
    is_there = attempt.edit.line in _statement_lines(attempt.before.code, at)
    return rank == SURE or (rank == LIKELY and is_there)


def _fails_less(now: Results, before: Results) -> bool:
    return now.objections.keys() < before.objections.keys()


def _is_further(attempt: Attempt, first: Outcome, now: Outcome) -> bool:
    """A missing `return` is sure only if it returns the right kind of thing."""
    if first.crash or now.crash:
        return True
    assert attempt.before
    expected = attempt.results.cases[attempt.before.results.first_failure].solved[0].value
    ours, theirs = (
        [np.shape(leaf) if isinstance(leaf, np.ndarray) else type(leaf) for _, leaf in leaves(v)]
        for v in (now.value, expected)
    )
    return ours == theirs or _fails_less(attempt.results, attempt.before.results)
