"""`autograder audit`: prove that an exercise's tests pass what is right and name what is wrong."""

import random
import re
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from autograder.assignment.model import Assignment
from autograder.assignment.suite import Suite, suite_of
from autograder.authoring.case_ranges import range_gaps
from autograder.authoring.exercise_checks import declaration_fault
from autograder.authoring.mutants import Mutant, mutants
from autograder.authoring.shipped_suite import shipped_files, shipped_key
from autograder.authoring.unearned import outcome_of, single_case_fault, unearned
from autograder.checker.diagnose.results import Results
from autograder.checker.key import Key
from autograder.checker.probe import Outcome, probe
from autograder.checker.views import MAX_LINES
from autograder.declare import Exercise, ShortAnswer
from autograder.declare.loading import place_in

HINTS, OTHER_RIGHT_ANSWERS, PAIRS_A_SEED, MUTANTS_A_SEED = 3, 2, 6, 10


@dataclass(frozen=True)
class Audit:
    exercise: str
    right_answers: int
    mistakes: int
    mutants: int
    tried_mutants: int  # that fail, and were given to the diagnosis
    diagnosed_mutants: int
    pairs: int
    diagnosed_pairs: int  # with both mistakes named
    survivors: list[tuple[str, str]]  # each change that kept full marks, and why it may
    faults: list[str]
    gaps: list[str]  # where hidden cases go beyond the visible ones; these do not fail the audit
    suggestions: list[str]  # nor do these
    place: str  # where the exercise is declared

    def placed_faults(self) -> list[str]:
        """Each with a file and a line: the exercise's, unless it has a more exact one."""
        return [f if ".py, line " in f else f"{self.place}: {f}" for f in self.faults]


def audit_exercise(assignment: Assignment, name: str, seeds: int = 1, quick: bool = False) -> Audit:
    """With more than one seed, right answers and mistakes also meet other hidden cases.

    A `quick` audit does not measure how many mutants and pairs of mistakes are diagnosed.
    """
    suite, seed = suite_of(assignment), assignment.settings.seed
    exercise, visible, hidden = suite.exercises[name], suite.key(name, None), suite.key(name, seed)
    shipped_files(suite), shipped_key(suite, visible)  # which refuse what students cannot be given
    keys = {"the visible check": visible, "the hidden tests": hidden}
    keys |= {f"seed {n}": suite.key(name, f"{seed} {n}") for n in range(2, seeds + 1)}
    if visible.is_secret:  # it only records an answer
        visible, keys = hidden, {"the hidden tests": hidden}
    faults = [*_incomplete(suite, exercise), *unearned(suite, name, hidden)]
    for where, key in keys.items():
        faults += (f"{where}: {fault}" for fault in _misjudged(suite, exercise, key))

    survivors, diagnosed, all_mutants = [], [], _mutants(suite, hidden)
    rounds = 0 if quick else seeds
    chosen = _sample(name, all_mutants, MUTANTS_A_SEED * rounds)  # a search for a repair is slow
    for mutant in all_mutants:
        key = visible if mutant in chosen else replace(visible, tries=0)
        seen = suite.judge(key, mutant.source)
        if mutant in chosen and seen.status != "passed":
            diagnosed.append(bool(seen.mistake))
        if seen.status == "unjudged":
            where = _where_the_rule_fails(suite, visible, mutant.source)
            faults.append(f"{where}the rule fails with {seen.detail} on the mutant {mutant.change}")
        elif seen.status == "passed" and suite.judge(hidden, mutant.source).status != "passed":
            faults.append(f"only the hidden tests object to the mutant {mutant.change}")
        elif seen.status == "passed":
            survivors.append((mutant.change, _excuse(exercise, mutant.change)))
    faults += (f"a mutant keeps full marks: {change}" for change, why in survivors if not why)
    suggestions = list(_suggestions(exercise, hidden))
    if any("mutant" in fault for fault in faults):
        suggestions.append(
            f"{exercise.place}: add a visible case that each such mutant fails. If one is really "
            'right, excuse it with `harmless={"pattern": "why"}`.'
        )
    if cause := declaration_fault(suite, name):  # the other faults may follow from it
        faults = [cause]
    sample = _sample(name, list(suite.pairs(name).values()), PAIRS_A_SEED * rounds)
    pairs = [suite.judge(visible, source) for source in sample]
    return Audit(
        name,
        right_answers=len(exercise.right_answers),
        mistakes=len(exercise.mistakes),
        mutants=len(all_mutants),
        tried_mutants=len(diagnosed),
        diagnosed_mutants=sum(diagnosed),
        pairs=len(pairs),
        diagnosed_pairs=sum(len(verdict.diagnosis.findings) > 1 for verdict in pairs),
        survivors=survivors,
        faults=faults,
        place=exercise.place,
        gaps=list(range_gaps(*keys.values())),
        suggestions=suggestions,
    )


def summary(audits: list[Audit]) -> str:
    def share(part: int, whole: int) -> str:
        return f"{part} of {whole} ({part / whole:.0%})" if whole else "none to try"

    failing = sum(each.tried_mutants for each in audits)
    of_mutants = share(sum(each.diagnosed_mutants for each in audits), failing)
    pairs = sum(each.pairs for each in audits)
    of_pairs = share(sum(each.diagnosed_pairs for each in audits), pairs)
    return f"Failing mutants diagnosed: {of_mutants}. Pairs with both mistakes named: {of_pairs}."


def _sample(name: str, items: list[Any], count: int) -> list[Any]:
    return random.Random(name).sample(items, min(len(items), count))


def _suggestions(exercise: Exercise, key: Key) -> Iterator[str]:
    if question := key.question:
        right = question.right[0] if question.is_several else question.right
        if silent := [each for each in question.options if each not in [*right, *question.wrong]]:
            yield f"add a reply to {', '.join(map(repr, silent))}."
        return
    if len(exercise.hints) < HINTS:
        yield f"give {HINTS} hints: the idea, the shape or formula, and nearly the code."
    if len(exercise.right_answers) < OTHER_RIGHT_ANSWERS:
        yield f"add {OTHER_RIGHT_ANSWERS} right answers in other styles, to prove that they pass."
    if not exercise.mistakes:
        yield "list a mistake that you expect, with what you would say to it."


def _mutants(suite: Suite, key: Key) -> list[Mutant]:
    if key.question:
        return []
    source = suite.solution_text(key.name)
    return list(mutants(source, key.name, draws=bool(key.cases[0].solved[0].panels)))


def _excuse(exercise: Exercise, change: str) -> str:
    before, _, after = change.replace("<=", "<").replace(">=", ">").partition("  ->  ")
    by_chance = "a random number is almost never on the boundary"
    excuses = (why for pattern, why in exercise.harmless.items() if re.search(pattern, change))
    return next(excuses, by_chance if exercise.random and before == after else "")


def _where_the_rule_fails(suite: Suite, key: Key, source: str) -> str:
    try:
        if key.kind == "variable":
            answer = suite.value(key.name, source)
        else:
            answer = suite.function(key.name, source)
        Results.of(key.cases, lambda args: Outcome.deserialized(probe(answer, args))).passes  # noqa: B018
    except Exception as error:
        if place := place_in(traceback.walk_tb(error.__traceback__)):
            return f"{place}: "
    return ""


def _incomplete(suite: Suite, exercise: Exercise) -> Iterator[str]:
    if fault := single_case_fault(suite, exercise.name):
        yield fault
    sentences = {mistake.says for mistake in exercise.mistakes}
    if len(sentences) < len(exercise.mistakes) and not isinstance(exercise, ShortAnswer):
        yield "two mistakes have the same sentence"
    for mistake in exercise.mistakes:
        if mistake.credit == 1:
            yield f"the mistake {mistake.name} needs a credit from 0 to below 1"
        if len(mistake.says.splitlines()) > MAX_LINES // 2:
            yield f"the sentence for {mistake.name} has more than {MAX_LINES // 2} lines"


def _misjudged(suite: Suite, exercise: Exercise, key: Key) -> Iterator[str]:
    solution = suite.solution_text(exercise.name)
    for label, source in {"the solution": solution, **exercise.right_answers}.items():
        verdict = suite.judge(key, source)
        if verdict.status != "passed":
            where = _where_the_rule_fails(suite, key, source)
            yield f"{where}{label} is right, but {outcome_of(verdict)}"
    for mistake in [] if key.question and key.question.is_several else exercise.mistakes:
        verdict = suite.judge(key, mistake.source)
        credit = mistake.credit if verdict.diagnosis.is_attempt else 0
        is_named = (verdict.mistake, verdict.credit) == (mistake.name, credit)
        hides_another = verdict.crash and str(verdict.mistake).startswith(f"{mistake.name}+")
        if not (is_named or hides_another):
            yield f"the mistake {mistake.name} {outcome_of(verdict)}"
