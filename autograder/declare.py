"""What a suite declares an exercise with. `docs/writing-exercises.md` is the guide."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checker.key import Rule, same_values
from autograder.checker.serialization import File

__all__ = ["Array", "Case", "Exercise", "File", "Rng", "solved", "supplied"]

Array = np.ndarray[Any, Any]
Rng = np.random.Generator
Answer = Callable[..., Any]


@dataclass(frozen=True)
class Loading:
    """The assignment whose suite is being imported."""

    solutions: Mapping[str, Any]
    sources: Mapping[str, str]  # each solution as it is written in its cell
    files: Mapping[str, bytes]
    exercises: dict[str, "Exercise"] = field(default_factory=dict)


LOADING: ContextVar[Loading] = ContextVar("loading")


def solved(name: str) -> Answer:
    """The master notebook's solution of an exercise. Call this at the top level of a suite."""
    return LOADING.get().solutions[name]


def supplied(name: str) -> str:
    """The text of a file in the assignment's folder. Call this at the top level of a suite."""
    return LOADING.get().files[name].decode()


class Case:
    """One requirement, tried on these arguments.

    `title` is shown to students, so it describes the case and quotes none of its values. `also`
    lists the arguments of more calls, for a rule that compares calls. `expected` replaces the
    solution's result, for an independent oracle. Other keywords reach the rule as `trial.facts`.
    """

    def __init__(
        self,
        title: str,
        *args: Any,
        also: Sequence[Sequence[Any]] = (),
        rule: Rule | None = None,
        expected: Any = None,
        **facts: Any,
    ) -> None:
        self.title, self.calls = title, [args, *also]
        self.rule, self.expected, self.facts = rule, expected, facts


Cases = Callable[[Rng, bool], Iterable[Case]]


@dataclass(frozen=True)
class Mistake:
    name: str
    source: str
    says: str
    credit: float
    sign: str
    edits: tuple[tuple[str, str], ...] = ()  # if it is the solution with these replacements


@dataclass
class Exercise:
    """One function that students write. Its solution and its points are in the master."""

    name: str
    hints: Sequence[str]
    explanation: str = ""  # of the worked solution, for self-study
    rule: Rule = same_values
    harmless: Mapping[str, str] = field(default_factory=dict)  # mutants' pattern: why it is right
    make_cases: Cases | None = field(default=None, init=False)
    right_answers: dict[str, str] = field(default_factory=dict, init=False)
    mistakes: list[Mistake] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        LOADING.get().exercises[self.name] = self

    def cases(self, make: Cases) -> Cases:
        """Declare `make(rng, hidden)`, called once for the visible and once for hidden cases."""
        self.make_cases = make
        return make

    def right(self, answer: Answer) -> Answer:
        """Declare another right answer."""
        self.right_answers[answer.__name__] = self._as_typed(answer)
        return answer

    def mistake(
        self, says: str, credit: float = 0.25, sign: str = ""
    ) -> Callable[[Answer], Answer]:
        """Declare a wrong answer, what a tutor would say to it, and the share that it earns.

        It is recognised by its outputs, by a rule that raises `Wrong(mistake=its_name)`, or by
        `sign`, a regular expression for the error or warning that it causes.
        """

        def declare(answer: Answer) -> Answer:
            source = self._as_typed(answer)
            self.mistakes.append(Mistake(answer.__name__, source, says, credit, sign))
            return answer

        return declare

    def edit(
        self, name: str, edits: Mapping[str, str], says: str, credit: float = 0.6, sign: str = ""
    ) -> None:
        """Declare a mistake as changes to the solution's text: each key is replaced by its value.

        Two such mistakes are also recognised together, if they change different text.
        """
        source = LOADING.get().sources.get(self.name)
        if source is None:  # the instructor has taken this exercise out of the masters
            return
        if missing := [old for old in edits if old not in source]:
            raise ValueError(f"the solution of `{self.name}` has no {missing[0]!r} for {name}")
        pairs = tuple(edits.items())
        self.mistakes.append(Mistake(name, edited(source, pairs) or "", says, credit, sign, pairs))

    def _as_typed(self, answer: Answer) -> str:
        """The answer as a student would type it in the exercise's cell."""
        function = ast.parse(textwrap.dedent(inspect.getsource(answer))).body[0]
        assert isinstance(function, ast.FunctionDef)
        function.name, function.decorator_list = self.name, []
        for node in ast.walk(function):
            if isinstance(node, ast.FunctionDef):
                node.returns = None
            elif isinstance(node, ast.arg):
                node.annotation = None
            elif isinstance(node, ast.AnnAssign):
                node.annotation = ast.Name("object")
        return ast.unparse(function).replace(": object = ", " = ")


def edited(source: str, edits: Iterable[tuple[str, str]]) -> str | None:
    """Every occurrence is replaced. None if an edit finds nothing to replace."""
    for old, new in edits:
        if old not in source:
            return None
        source = source.replace(old, new)
    return source
