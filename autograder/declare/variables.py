"""Exercises whose answer is held in a variable: a computed value, or the answer to a question."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from autograder.checker.typed_answers import normalized
from autograder.declare import arguments
from autograder.declare.exercise import Exercise, Mistake
from autograder.declare.loading import SuiteError


class Variable(Exercise):
    """A value or table that a cell works out. A right answer or mistake returns its value."""

    def _as_typed(self, answer: Any) -> str:
        function = ast.parse(super()._as_typed(answer)).body[0]
        match function:
            case ast.FunctionDef(body=[*lines, ast.Return(ast.expr() as value)]):
                return "\n".join([*map(ast.unparse, lines), f"{self.name} = {ast.unparse(value)}"])
        raise SuiteError(f"end `{answer.__name__}` with `return` and the value of `{self.name}`.")


class ShortAnswer(Exercise):
    """A word or number that the student types. The right one is in the master.

    `replies` has what to say to each wrong answer, and `credits` the share that any of those
    earns. `also` lists other right answers. `explanation` is the reply to a right one. With
    `exact`, capital letters and spaces count.
    """

    options: list[Any] | None = None

    def __init__(
        self,
        name: str,
        replies: Mapping[Any, str] | None = None,
        *,
        also: Sequence[Any] = (),
        tolerance: float | None = None,
        exact: bool = False,
        credits: Mapping[Any, float] | None = None,
        hints: Sequence[str] = (),
        explanation: str = "",
    ) -> None:
        super().__init__(name, hints, explanation, tolerance=tolerance)
        replies, credits = replies or {}, credits or {}
        if not isinstance(replies, Mapping) or not arguments.is_list(also):
            raise SuiteError('write the replies as `{"a": "why not"}`, and `also` as a list.')
        fix = 'Write each wrong answer with its share: `credits={"a": 0.5}`.'
        arguments.require(isinstance(credits, Mapping), "`credits`", credits, fix)
        if stray := [answer for answer in credits if answer not in replies]:
            raise SuiteError(f"{stray[0]!r} has a credit but no reply. Add it to the replies.")
        self.also, self.wrong_answers, self.exact = list(also), list(replies), exact
        self.right_answers = {repr(answer): f"{name} = {answer!r}" for answer in also}
        for answer, says in replies.items():
            label = "answers_" + re.sub(r"[^\w.-]+", "_", str(answer)).strip("_")
            if any(each.name == label for each in self.mistakes):  # as with "<" and ">"
                label += f"_{len(self.mistakes) + 1}"
            credit = credits.get(answer, 0)
            arguments.check_credit(credit)
            arguments.check_text(f"the reply to {answer!r}", says)
            self.mistakes.append(Mistake(label, f"{name} = {answer!r}", says, credit, ""))


class MultipleChoice(ShortAnswer):
    """The options are the master's answer and the keys of `replies`, unless `options` lists them.

    If the master's answer is a list, students choose all that apply.
    """

    def __init__(
        self,
        name: str,
        replies: Mapping[Any, str] | None = None,
        *,
        options: Iterable[Any] = (),
        credits: Mapping[Any, float] | None = None,
        hints: Sequence[str] = (),
        explanation: str = "",
    ) -> None:
        super().__init__(name, replies, credits=credits, hints=hints, explanation=explanation)
        fix = 'List them: `options="abcd"`.'
        arguments.require(isinstance(options, Iterable), "`options`", options, fix)
        self.options = [normalized(each) for each in options]
        if not (self.options or replies):
            raise SuiteError('give a reply to each wrong option, or list them: `options="abcd"`.')
