"""What can be shown of a wrong result that no edit repairs: what the function does instead."""

import ast
import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .edit import LOOPS
from .edit_items import CHANGING
from .effort import returns_its_arguments
from .finding import Finding, capitalized
from .flaws import first_flaw
from .results import Results, Sample
from .structure import leaves, same
from .student_code import StudentCode, names_read, parameters_of, variables_of

FEWEST_VALUES = 3  # different results, for a match not to be chance
SUMMARIES: dict[str, Callable[[Any], Any]] = {
    "the length of": len,
    "the number of different items in": lambda items: len(set(items)),
    "the sum of": sum,
    "the mean of": statistics.fmean,
    "the largest item of": max,
    "the smallest item of": min,
    "the first item of": lambda items: items[0],
    "the last item of": lambda items: items[-1],
    "the position of the largest item of": lambda items: items.index(max(items)),
    "the position of the smallest item of": lambda items: items.index(min(items)),
    "a sorted copy of": sorted,
    "a reversed copy of": lambda items: items[::-1],
}
KINDS = {
    "True or False": bool,
    "a single number": int | float,
    "text": str,
    "a dictionary": dict,
    "a table": pd.DataFrame,
    "several items": list | tuple | set | np.ndarray | pd.Series,
}


def of_the_results(results: Results, parameters: Sequence[str]) -> Finding | None:
    samples = [each for each in results.samples if each.got is not None]
    wrong = [each for each in samples if not same(each.got, each.expected)]
    if not wrong:
        return None
    if returns_its_arguments(results):
        says = "it returns what it was given, just as it came. None of its work reaches the result."
        return Finding("returns_its_argument", says, 0)
    is_always = len(wrong) == len(samples)
    return _other_job(results.samples, parameters) or _other_kind(wrong, is_always)


def of_the_code(code: StudentCode, results: Results) -> Finding | None:
    found = _example_typed_in(code, results) or first_flaw(code)
    return found or _never_used(code) or _loop_fault(code)


def with_its_cause(symptom: Finding, code: StudentCode, results: Results) -> Finding:
    if not (cause := of_the_code(code, results)):
        return symptom
    says = f"{symptom.says}\n{capitalized(cause.says)}"
    return replace(symptom, name=cause.name, says=says, line=cause.line)


def shrinking_list(code: StudentCode) -> Finding | None:
    """A loop over the positions of a list, from which it takes items out."""
    for loop in (node for node in code.nodes if isinstance(node, ast.For)):
        if found := re.fullmatch(r"range\(([^,]+, )?len\((\w+)\)[^,]*\)", ast.unparse(loop.iter)):
            shrinks = rf"\b{found[2]}\.(pop|remove)\(|\bdel {found[2]}\["
            if re.search(shrinks, ast.unparse(loop)):
                says = (
                    f"`{found[2]}` gets shorter while this loop runs, but the positions that it "
                    "goes through were fixed at its start."
                )
                return Finding(CHANGING.name, says, 0, code.line(loop.lineno))
    return None


def _other_job(samples: list[Sample], parameters: Sequence[str]) -> Finding | None:
    if len({repr(each.got) for each in samples}) < FEWEST_VALUES:
        return None
    for place, name in enumerate(parameters[: min(len(each.args) for each in samples)]):
        lists = [each for each in samples if isinstance(each.args[place], list | tuple | str)]
        filled = [each for each in lists if each.args[place]]
        for words, summary in SUMMARIES.items() if len(filled) >= FEWEST_VALUES else ():
            if all(_gives(summary, each.args[place], each.got) for each in filled):
                says = f"it returns {words} `{name}`, but the exercise asks for something else."
                return Finding("computes_something_else", says, 0)
    return None


def _gives(summary: Callable[[Any], Any], items: Any, got: Any) -> bool:
    try:
        return same(got, summary(items))
    except (TypeError, ValueError):
        return False


def _other_kind(wrong: list[Sample], is_always: bool) -> Finding | None:
    def kind(value: Any) -> str:
        return next((words for words, types in KINDS.items() if isinstance(value, types)), "")

    if all(_is_a_mask(each.got) and isinstance(each.expected, pd.DataFrame) for each in wrong):
        says = "it returns True or False for each row, and not the rows that this picks out."
        return Finding("mask_for_the_rows", says, 0)
    pairs = {(kind(each.got), kind(each.expected) or "None") for each in wrong}
    (ours, theirs), *others = pairs
    if others or not ours or ours == theirs or (theirs == "None" and wrong[0].expected is not None):
        return None
    says = f"it returns {ours}, where the exercise asks for {theirs}."
    return Finding("wrong_kind_of_result", says if is_always else f"for some inputs {says}", 0)


def _is_a_mask(value: Any) -> bool:
    return isinstance(value, np.ndarray | pd.Series) and value.dtype == bool


def _example_typed_in(code: StudentCode, results: Results) -> Finding | None:
    """Words from the data of a few cases, which the other cases do not have."""
    data = [_words(tuple(case.args[0])) for case in results.cases]
    rare = {word for each in data for word in each if sum(word in x for x in data) * 2 <= len(data)}
    typed = [node for node in code.nodes if isinstance(node, ast.Constant) and node.value in rare]
    if len({node.value for node in typed}) < 2:
        return None
    says = (
        f'words from one example, such as "{typed[0].value!s}", are typed in. It has to work with '
        "whatever its arguments hold."
    )
    return Finding("example_typed_in", says, 0, code.line(typed[0].lineno))


def _words(value: Any) -> set[str]:
    """Those inside lists. An argument that is one word is an option, which code may well name."""
    found: set[str] = set()
    todo: list[Any] = [leaf for _, leaf in leaves(value) if isinstance(leaf, list)]
    while todo:
        items = todo.pop()
        found |= {each for each in items if isinstance(each, str) and len(each) > 2}
        todo += [each for each in items if isinstance(each, list | tuple)]
    return found


def _loop_fault(code: StudentCode) -> Finding | None:
    """A loop that overwrites an argument before it is used, or that changes its own list."""
    for loop in (node for node in code.nodes if isinstance(node, ast.For)):
        before = [n for n in code.nodes if isinstance(n, ast.Name) and n.lineno <= loop.lineno]
        read = {each.id for each in before if isinstance(each.ctx, ast.Load)}
        unread = set(parameters_of(code.scope(loop))) - read
        for name in (each for each in variables_of(loop.target) if each in unread):
            says = f"this loop's variable `{name}` overwrites the argument of the same name."
            return Finding("argument_overwritten", says, 0, code.line(loop.lineno))
        ends = any(isinstance(each, ast.Break | ast.Return) for each in ast.walk(loop))
        changes = (f"{ast.unparse(loop.iter)}.{method}(" for method in ("remove", "pop"))
        if not ends and any(each in ast.unparse(loop) for each in changes):
            says = CHANGING.says.format(ast.unparse(loop.iter))
            return Finding(CHANGING.name, says, 0, code.line(loop.lineno))
    return None


def _never_used(code: StudentCode) -> Finding | None:
    """Arithmetic whose result goes into a variable that nothing reads afterwards."""
    for node in code.nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp()) if name in names_read(
                node.value
            ) and not _is_read_after(code, node, name):
                says = f"`{name}` gets a new value here, but nothing uses or stores that value."
                return Finding("value_never_used", says, 0, code.line(node.lineno))
    return None


def _is_read_after(code: StudentCode, statement: ast.Assign, name: str) -> bool:
    function = code.scope(statement)
    uses = [n for n in code.nodes if getattr(n, "id", "") == name and code.scope(n) is function]
    last_line = statement.end_lineno or statement.lineno
    if any(each.lineno > last_line and isinstance(each.ctx, ast.Load) for each in uses):
        return True
    for loop in (each for each in code.ancestors(statement) if isinstance(each, LOOPS)):
        inside = [each for each in uses if each.lineno >= loop.lineno]
        first_line = [each for each in inside if each.lineno == inside[0].lineno]
        if any(isinstance(each.ctx, ast.Load) for each in first_line):  # in the next round
            return True
    return False
