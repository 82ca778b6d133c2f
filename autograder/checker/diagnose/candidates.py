"""The edits that are worth trying on an attempt, in order."""

import ast
from collections.abc import Iterator
from string import digits
from typing import Any

import numpy as np
import pandas as pd

from ..distribution import same_distribution
from ..subject import Description
from .attempt import Attempt
from .edit import Context, Edit
from .edit_arrays import array_edits
from .edit_blocks import block_edits
from .edit_calls import call_edits
from .edit_classes import class_edits
from .edit_containers import container_edits
from .edit_delivery import delivery_edits
from .edit_formulas import formula_edits
from .edit_guards import guard_edits
from .edit_items import item_edits
from .edit_languages import language_edits
from .edit_loops import loop_edits
from .edit_missing import missing_steps
from .edit_names import name_edits
from .edit_numbers import number_edits
from .edit_operators import operator_edits
from .edit_repeats import repeated_edits
from .edit_returns import return_edits
from .edit_slices import slice_edits
from .edit_statements import statement_edits
from .edit_steps import step_edits
from .structure import children, has_fractions, leaves
from .student_code import parameters_of

KINDS = (
    *(return_edits, statement_edits, loop_edits, item_edits, block_edits, name_edits),
    *(array_edits, call_edits, operator_edits, number_edits, missing_steps, slice_edits),
    *(container_edits, guard_edits, class_edits, delivery_edits, formula_edits, language_edits),
    step_edits,
)


def candidates(start: Attempt, names: Description) -> list[Edit]:
    """The likeliest first: by their kind, and by how near they are to a crash."""
    code = start.code
    context = _context(start, names)
    edits = [edit for kind in KINDS for edit in kind(code, context)]
    edits += list(repeated_edits(code, edits))
    if not start.crash_line or context.error_is("EndlessLoop"):
        # Where two edits would each repair it, the more telling or the smaller gets the blame.
        return sorted(edits, key=lambda e: (e.slip.rank, _is_vague(e), -e.slip.credit))
    statement = start.crashing_lines
    has_loop = any(isinstance(node, ast.For | ast.While) for node in code.nodes)
    near = [edit for edit in edits if has_loop or edit.line <= statement[-1]]
    return sorted(
        near, key=lambda e: (e.slip.rank + (e.line not in statement), _is_vague(e), -e.line)
    )


def _is_vague(edit: Edit) -> bool:
    return edit.slip.is_blind or edit.slip.needs_a_match or edit.moves_a_count


def _context(start: Attempt, names: Description) -> Context:
    results, parameters = start.results, parameters_of(start.code.function)
    case, outcome = (
        results.cases[results.first_failure],
        results.outcomes[results.first_failure][0],
    )
    expected = case.solved[0].value
    inputs = [leaf for each in results.cases for _, leaf in leaves(tuple(each.args[0]))]
    options = [each for each in inputs if isinstance(each, str) and each.isidentifier()]
    answers = [v for each in results.cases if isinstance(v := each.solved[0].value, str)]
    samples = [(each.args[0], each.solved[0].value) for each in results.cases]
    is_random = case.rule is same_distribution  # its statistics are as hard to match as decimals
    return Context(
        results.crash,
        start.crash_line,
        returns_none=not outcome.crash and outcome.value is None and expected is not None,
        result_items=len(expected) if isinstance(expected, tuple) else 0,
        has_arrays=any(isinstance(each, np.ndarray | pd.DataFrame) for each in inputs),
        has_records=any(map(_holds_records, inputs)),
        has_decimals=any(map(_holds_decimals, [*inputs, *(right for _, right in samples)])),
        gives_decimals=is_random or any(has_fractions(right) for _, right in samples),
        samples=samples,
        texts=list(dict.fromkeys([*answers, *options, *_labels([*case.args[0], expected])])),
        options=list(dict.fromkeys(options))[:4],
        numbers=[p for p, arg in zip(parameters, case.args[0], strict=False) if np.isscalar(arg)],
        functions=names.functions,
        outside=names.outside,
    )


def _holds_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(each, list | tuple) for each in value)


def _holds_decimals(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(_holds_decimals(each) for _, each in children(value))
    return not isinstance(value, int | str | None)


def _labels(values: list[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, dict | pd.DataFrame):
            labels = [label for label in value if isinstance(label, str)]
            yield from labels
            yield from (label.rstrip(digits) for label in labels)  # as in `"db" + str(layer)`
        elif hasattr(value, "text"):  # a file, whose first line may name its columns
            yield from value.text.partition("\n")[0].strip().split(",")
