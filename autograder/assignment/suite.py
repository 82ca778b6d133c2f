"""Import an assignment's suite, and derive each exercise's key from it."""

import ast
import difflib
import itertools
import zlib
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from autograder.assignment.argument_names import shared_names
from autograder.assignment.key_cases import CaseMaker
from autograder.assignment.master_answers import LOCK, MasterAnswers
from autograder.assignment.model import Assignment
from autograder.assignment.suite_files import folder_of
from autograder.assignment.suite_import import import_suite
from autograder.assignment.variable_keys import variable_key, without_the_answer
from autograder.checker.diagnose.effort import steps_of
from autograder.checker.diagnose.fingerprint import fingerprint
from autograder.checker.diagnose.results import objection
from autograder.checker.diagnose.search import STEPS_TO_CONFIRM
from autograder.checker.diagnose.student_code import StudentCode
from autograder.checker.distribution import same_distribution
from autograder.checker.drivers import exercises_used
from autograder.checker.edited_copy import probe_copy
from autograder.checker.in_process import judge_as_it_is, judge_local_variable
from autograder.checker.key import PAIR_CASES, Key, KeyCase, KeyMistake, KeyPair
from autograder.checker.printed_text import PRINTING_SLIPS, same_text
from autograder.checker.probe import Outcome, probe
from autograder.checker.same_picture import PICTURE_SLIPS, same_picture
from autograder.checker.serialization import File
from autograder.checker.source import reachable, reads
from autograder.checker.subject import Edited, Source
from autograder.checker.verdict import Verdict
from autograder.declare import Case, Exercise, ShortAnswer, Variable
from autograder.declare.exercise import Mistake, edited
from autograder.declare.loading import Loading, SuiteError, located
from autograder.errors import UserError

VISIBLE_SEED = "visible"
TRIES, TRIES_ON_TABLES, TRIES_BY_CHANCE, TRIES_TO_DRAW = 400, 150, 40, 20
TRIES_ON_SEVERAL_TABLES = 90
SLIPS = {same_picture: PICTURE_SLIPS, same_text: PRINTING_SLIPS}
_SUITES: dict[str, "Suite"] = {}


def suite_of(assignment: Assignment) -> "Suite":
    with LOCK:
        if assignment.content_digest not in _SUITES:
            _SUITES[assignment.content_digest] = Suite(assignment)
        return _SUITES[assignment.content_digest]


class Suite(MasterAnswers):
    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        self._keys: dict[tuple[str, str | None], Key] = {}
        self._makers: dict[str, CaseMaker] = {}
        loading = Loading(self.solutions, self.written, assignment.files)
        self.package = import_suite(assignment, loading)
        self.exercises = {name: self._declared(name, loading) for name in assignment.exercises}

    def is_variable(self, name: str) -> bool:
        """Whether the answer is a value, as a question's is too."""
        return isinstance(self.exercises[name], Variable | ShortAnswer)

    def solution_text(self, name: str) -> str:
        """The solution in the form that `judge` takes."""
        return (self.written if self.is_variable(name) else self.sources)[name]

    def key(self, name: str, seed: str | None) -> Key:
        """Without a seed, the key for the release. With one, it has the hidden cases too."""
        with LOCK:
            if (name, seed) not in self._keys:
                derive = self._of_variable if self.is_variable(name) else self._derive
                with located(self.exercises[name].place):
                    self._keys[name, seed] = derive(self.exercises[name], seed)
            return self._keys[name, seed]

    def judge(self, key: Key, source: str) -> Verdict:
        """The verdict on an answer of any kind, as it would be typed in its cell."""
        if key.kind != "variable":
            return judge_as_it_is(key, self.function(key.name, source))
        with self.in_folder():
            return judge_local_variable(key, self.run_cell(key.name, source)[0], source)

    def _declared(self, name: str, loading: Loading) -> Exercise:
        exercise, is_callable = loading.exercises.get(name), callable(self.solutions[name])
        needed = f"Exercise({name!r}, examples=[...])" if is_callable else f"Variable({name!r})"
        if not exercise:
            unused = loading.exercises.keys() - set(self.assignment.exercises)
            for other in difflib.get_close_matches(name, unused, 1, 0.6 * (len(unused) > 1)):
                raise UserError(
                    f"{loading.exercises[other].place}: no master marks `{other}`, and nothing "
                    f"declares `{name}`. Correct the name, or add `{needed}`."
                )
            folder = folder_of(self.assignment.name)
            raise UserError(f"No file in {folder} declares `{name}`. Add `{needed}` to one.")
        if is_callable == isinstance(exercise, Variable | ShortAnswer):
            kind = "a function or class" if is_callable else "a value"
            raise UserError(
                f"{exercise.place}: in the master, `{name}` is {kind}. Write `{needed}`."
            )
        return exercise

    def _earlier_exercises(self, name: str) -> list[str]:
        """Those whose solutions may stand in for the student's: a variable only if it is needed."""
        before = self.assignment.before(name)
        if not any(map(self.is_variable, before)):
            return before
        functions = [other for other in before if not self.is_variable(other)]
        needed = reachable([name, *functions], {n: reads(text) for n, text in self.sources.items()})
        return [other for other in before if other in needed]

    def _require_earlier(self, exercise: Exercise, cases: list[Case]) -> None:
        earlier = [n for n in self.assignment.before(exercise.name) if not self.is_variable(n)]
        for driver in [*exercise.drivers, *(case.driver for case in cases if case.driver)]:
            if stray := [name for name in exercises_used(driver) if name not in earlier]:
                raise SuiteError(
                    f"the steps `{driver.name}` take `{stray[0]}` after `*`, which is not an "
                    f"earlier function or class. Choose from: {', '.join(earlier) or 'none'}."
                )

    def _of_variable(self, exercise: Exercise, seed: str | None) -> Key:
        name = exercise.name
        if seed == VISIBLE_SEED:
            steps = self._steps_of_right_answers(exercise)
            return variable_key(self, exercise, earlier=self._earlier_exercises(name), steps=steps)
        whole = self.key(name, VISIBLE_SEED)  # it has one case, whatever the seed
        is_graded = any(master.exercises.get(name) for master in self.assignment.masters)
        return without_the_answer(whole) if is_graded and seed is None else whole

    def _derive(self, exercise: Exercise, seed: str | None) -> Key:
        name, solution, hidden = exercise.name, self.solutions[exercise.name], seed is not None
        cases = [*self.key(name, None).cases] if hidden else []
        rng = np.random.default_rng(zlib.crc32(f"{name} {seed or VISIBLE_SEED}".encode()))
        declared = exercise.all_cases(rng, hidden)
        if not (declared or hidden):
            raise SuiteError(f"`{name}` has no cases. Add `examples=[...]` with some arguments.")
        if not hidden:
            texts = self.written[name], self.sources[name]
            self._makers[name] = CaseMaker(exercise, solution, declared, *texts)
        self._require_earlier(exercise, declared)
        cases += self._makers[name].key_cases(declared, hidden)
        mistakes = [self._mistake(name, mistake, cases) for mistake in exercise.mistakes]
        slips = [
            each for rule in SLIPS if any(c.rule is rule for c in cases) for each in SLIPS[rule]
        ]
        mistakes += [slip for slip in slips if all(slip.name != each.name for each in mistakes)]
        is_class = isinstance(solution, type)
        blank = self.assignment.answer_cell(name).released if is_class else ""
        drivers = [case.driver for case in declared if case.driver] + exercise.drivers
        return Key(
            name,
            shared_names([case for case in cases if not case.hidden]),
            cases,
            mistakes,
            list(exercise.hints),
            earlier=self._earlier_exercises(name),
            parts=[] if drivers else _returned_names(self.written[name]),
            pairs=self._pairs(name, cases),
            tries=_tries(cases[0]),
            steps=self._steps_of_right_answers(exercise, blank),
            kind="class" if is_class else "function",
            blank=blank,
            needs=sorted({name for each in drivers for name in exercises_used(each)}),
        )

    def _steps_of_right_answers(self, exercise: Exercise, blank: str = "") -> list[frozenset[str]]:
        name, is_cell = exercise.name, self.is_variable(exercise.name)
        answers = [self.written[name], *exercise.right_answers.values()]
        codes = (StudentCode.parse([Source(name, text, 1, is_cell, blank)]) for text in answers)
        return [steps_of(code) for code in codes if code]

    def pairs(self, name: str) -> dict[tuple[str, str], str]:
        """The source for each two mistakes that are edits of different parts of the solution."""
        edits = [mistake for mistake in self.exercises[name].mistakes if mistake.edits]
        found = {}
        for one, other in itertools.combinations(edits, 2):
            source = edited(one.source, other.edits)
            if source and source == edited(other.source, one.edits):
                found[one.name, other.name] = source
        return found

    def _pairs(self, name: str, cases: list[KeyCase]) -> list[KeyPair]:
        sources = {mistake.name: mistake.source for mistake in self.exercises[name].mistakes}

        @cache
        def of_source(text: str, number: int) -> list[Any]:
            copy, args = Edited(text, STEPS_TO_CONFIRM), cases[number].calls[0]  # it may not end
            with LOCK:
                outcome = probe_copy(self.namespace(name), name, copy, args, None)
            return fingerprint([Outcome.deserialized(outcome)])

        def of_pair(names: tuple[str, str], text: str, number: int) -> list[Any]:
            """Empty where one mistake hides the other, so that the outputs show only one."""
            first = range(min(PAIR_CASES, len(cases)))
            for alone in (sources[each] for each in names):
                if all(of_source(alone, n) == of_source(text, n) for n in first):
                    return []
            return of_source(text, number)

        pairs = self.pairs(name).items()
        return [KeyPair(list(names), partial(of_pair, names, text)) for names, text in pairs]

    def _mistake(self, name: str, mistake: Mistake, cases: list[KeyCase]) -> KeyMistake:
        @cache  # and lazy: most mistakes are told apart at the first case
        def results(number: int) -> list[dict[str, Any]]:
            with LOCK:
                function = self.function(name, mistake.source)
                found = [probe(function, args) for args in cases[number].calls]
            # A crash quotes the line where it happened, which may be a line of a solution.
            return [{"crash": _error_alone(o["crash"])} if "crash" in o else o for o in found]

        @cache
        def is_named_by_rule() -> bool:
            for number, case in enumerate(cases):
                got = [Outcome.deserialized(each) for each in results(number)]
                with LOCK:
                    wrong = objection(case, got)
                if wrong:
                    return wrong.mistake == mistake.name
            return False

        def outcomes(number: int) -> list[dict[str, Any]]:
            """None where the rule needs none: they can be large, and students get the key."""
            return [] if is_named_by_rule() else results(number)

        is_edit = bool(mistake.edits)
        return KeyMistake(
            mistake.name, mistake.says, mistake.credit, mistake.sign, outcomes, is_edit
        )


def _returned_names(source: str) -> list[str]:
    """Of `return dA_prev, dW, db`. An item that is no plain variable has no name."""
    returns = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Return))
    items = next((value.elts for value in returns if isinstance(value, ast.Tuple)), [])
    return [item.id if isinstance(item, ast.Name) else "" for item in items]


def _tries(case: KeyCase) -> int:
    """Fewer for the kinds of exercise whose calls are slow, so that a check answers in time."""
    if case.rule is same_distribution:
        return TRIES_BY_CHANCE
    if case.solved[0].panels:
        return TRIES_TO_DRAW
    tables = sum(isinstance(arg, pd.DataFrame | File) for arg in case.args[0])
    if tables > 1:
        return TRIES_ON_SEVERAL_TABLES
    return TRIES_ON_TABLES if tables or len(case.calls) > 1 else TRIES


def _error_alone(crash: dict[str, Any]) -> dict[str, Any]:
    return {"kind": crash["kind"], "message": crash["message"]}
