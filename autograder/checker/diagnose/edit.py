"""A small change to a student's code, and what to tell them if it repairs their function."""

import ast
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..crash import Crash
from .student_code import changed

# The order in which edits are tried. A sure edit is kept as soon as it gets the function further.
SURE, LIKELY, POSSIBLE, UNLIKELY = range(4)
LOOPS = ast.For | ast.While


@dataclass(frozen=True)
class Slip:
    """A kind of edit. Its sentence points at the mistake, and does not write the fix."""

    name: str
    rank: int
    credit: float
    says: str  # `{0}` and `{1}` stand for pieces of the student's own code
    is_blind: bool = False  # it can be made almost anywhere, so one often helps by chance
    is_one_way: bool = False  # other edits could have the same effect on the result
    moves_a_count: bool = False  # which easily lets one more case through
    takes_away: bool = False  # dropping a misplaced step looks like never having taken it
    adds_work: bool = False  # so it can turn junk into a right answer
    needs_a_match: bool = False  # it counts only if it makes a result, or a part of one, right
    is_certain: bool = False  # no right answer has it, so its edit need not show progress
    has_no_line: bool = False  # a step that is missing is not the fault of any line
    turns_a_product: bool = False
    reorders_names: bool = False
    is_plainest: bool = False  # its sentence is better than that of any listed mistake


@dataclass(frozen=True)
class Edit:
    slip: Slip
    old: Any
    new: Any
    pieces: tuple[Any, ...] = ()  # nodes or text, for the sentence
    at: Any = None  # the node to point at, if not `old`
    places: int = 1

    @property
    def line(self) -> int:
        return (self.at or self.old).lineno

    @property
    def moves_a_count(self) -> bool:
        sides = ast.iter_child_nodes(self.old) if isinstance(self.old, ast.Compare) else ()
        return self.slip.moves_a_count or any(called_name(side) == "len" for side in sides)

    @property
    def says(self) -> str:
        texts = (each if isinstance(each, str) else ast.unparse(each) for each in self.pieces)
        says = self.slip.says.format(*(_short(text) for text in texts))
        return says if self.places == 1 else f"{says} The same slip is in other places too."


@dataclass(frozen=True)
class Context:
    """What is known of the failure, which decides the edits that are worth trying."""

    crash: Crash | None
    crash_line: int
    returns_none: bool  # in the failing case, where something else is expected
    result_items: int  # how many items the expected tuple has; 0 for any other result
    has_arrays: bool
    has_records: bool  # whether an argument is a list of pairs, or of other short sequences
    has_decimals: bool  # among the inputs or the expected results
    gives_decimals: bool  # whether numbers that are not whole are among the expected results
    samples: Sequence[tuple[list[Any], Any]]  # each case's arguments and expected result
    texts: Sequence[str]  # the keys, columns and options among the inputs
    options: Sequence[str]  # arguments that are a word, such as the name of an activation
    numbers: Sequence[str]  # the parameters that get a single number
    functions: Sequence[str]  # other exercises that could be called
    outside: Sequence[str]  # the notebook's variables that the function reads

    def error_is(self, *kinds: str) -> bool:
        return self.crash is not None and self.crash.kind in kinds

    def error_says(self, *phrases: str) -> bool:
        return self.crash is not None and any(each in self.crash.message for each in phrases)


def name(text: str) -> ast.expr:
    """A name, or a dotted one such as `np.sum`."""
    return ast.parse(text, mode="eval").body if "." in text else ast.Name(text, ast.Load())


def call(function: str | ast.expr, *args: ast.expr) -> ast.Call:
    return ast.Call(name(function) if isinstance(function, str) else function, list(args), [])


def attribute(value: ast.expr, attr: str) -> ast.Attribute:
    return ast.Attribute(value, attr, ast.Load())


def item(value: ast.expr, place: int) -> ast.expr:
    return ast.Subscript(value, ast.Constant(place), ast.Load())


def plus(value: ast.expr, amount: int) -> ast.expr:
    return ast.BinOp(value, ast.Add() if amount > 0 else ast.Sub(), ast.Constant(abs(amount)))


def with_keywords(node: ast.Call, **values: Any) -> ast.Call:
    added = [ast.keyword(key, ast.Constant(value)) for key, value in values.items()]
    return changed(node, keywords=[*node.keywords, *added])


def with_two_swapped(items: list[Any]) -> Iterator[list[Any]]:
    for one, other in itertools.combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[one], swapped[other] = items[other], items[one]
        yield swapped


def parsed(text: str, place: ast.AST) -> Any:
    """One statement, or the expression that is all of it if `place` is an expression."""
    statement: Any = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement.value if isinstance(place, ast.expr) else statement


def called_name(node: Any) -> str:
    """`sum` for both `sum(x)` and `x.sum()`; empty for anything but a call."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")


def _short(text: str) -> str:
    text = " ".join(text.split()).replace("`", "'")
    return text if len(text) <= 50 else f"{text[:47]}..."
