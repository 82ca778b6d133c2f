"""Judge a notebook's variables and questions, by the value that each has at its check."""

from collections.abc import Callable
from dataclasses import replace

from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.checker.diagnose.results import accepts
from autograder.checker.key import Key
from autograder.checker.probe import Outcome
from autograder.checker.questions import is_unanswered
from autograder.checker.seal import has_other_form, is_out_of_order, seal
from autograder.checker.source import last_to_bind
from autograder.checker.variables import READ, RunCopy, judge_variable
from autograder.checker.verdict import Verdict
from autograder.checker.work.rebuilt import Rebuilt
from autograder.sandbox.cell_run import builtin_error


class VariableJudge:
    def __init__(
        self,
        assignment: Assignment,
        rebuilt: Rebuilt,
        is_defined: Callable[[str], bool],
        caller: Callable[[str], RunCopy],
    ) -> None:
        self._assignment, self._parts = assignment, rebuilt.parts
        self._is_defined, self._caller = is_defined, caller
        self._at_check: dict[str, Outcome | None] = {}

    def judges(self, name: str) -> bool:
        return suite_of(self._assignment).is_variable(name)

    def allows_one_try(self, name: str) -> bool:
        """Whether the answer could be guessed, so that a second try would be a second guess."""
        return suite_of(self._assignment).key(name, None).is_secret

    def read(self, part: int) -> None:
        """Call this before each test, since later cells may change the variable."""
        cell = self._parts[part].cell
        if cell and cell.exercise and self.judges(cell.exercise):
            self._at_check[cell.exercise] = self._value_now(cell.exercise)

    def value(self, name: str) -> Outcome | None:
        """At its check or, if it had none by then, now."""
        held = self._at_check.get(name)
        is_missing = held is None or (is_unanswered(held.value) and not held.stopped)
        return self._value_now(name) if is_missing else held

    def judge(self, key: Key, held: Outcome | None) -> Verdict:
        name, parts = key.name, self._parts
        check = next(n for n, part in enumerate(parts) if part.cell and part.cell.exercise == name)
        own = [part.code if part.own else "" for part in parts]
        cell = last_to_bind(name, own[:check]) or last_to_bind(name, own)
        verdict = judge_variable(key, held, cell, self._caller(name))
        if self.allows_one_try(name):
            verdict = replace(verdict, is_guess=verdict.status in ("passed", "wrong"))
        elif verdict.status != "passed" and not key.question:
            last = self._value_now(name)  # the cell may have been finished further down
            if last and accepts(key.cases[0], [last]):
                return Verdict(name, "passed", credit=1.0)
        if verdict.status not in ("wrong", "crashed") or verdict.diagnosis.findings:
            return verdict
        # The process may have seen hidden cases by now, so nothing from it is quoted.
        if verdict.crash:
            says = f"its cell fails with {builtin_error(verdict.crash.kind)}."
        else:
            case, says = key.cases[0], "its value is not right."
            value, labelled = case.solved[0].value, case.facts.get("labelled", ())
            right = seal(value, None, labelled)
            if not held or has_other_form(right, held.value):
                says += f" It should be {right['form']}."
            elif is_out_of_order(held.value, value, labelled):
                says = "it has the right labels and values, but in the wrong order."
        return replace(verdict, says=says)

    def _value_now(self, name: str) -> Outcome | None:
        return self._caller(name)([], READ, None) if self._is_defined(name) else None
