"""Edits that add a missing step: to an argument before the work, or to the result after it."""

import ast
from collections.abc import Iterator

from .edit import POSSIBLE, Context, Edit, Slip, parsed
from .student_code import StudentCode, changed, parameters_of

UNSORTED = Slip(
    "input_not_sorted", POSSIBLE, 0.5, "it works only if `{0}` is in order, and it may not be."
)
CASE = Slip(
    "letter_case_ignored",
    POSSIBLE,
    0.7,
    "it treats capital and small letters in `{0}` as different, and here they count as the same.",
)
NEGATIVE = Slip("sign_ignored", POSSIBLE, 0.7, "it works only if `{0}` is not negative.")
SPACES = Slip("spaces_ignored", POSSIBLE, 0.7, "it does not allow for the spaces in `{0}`.")
BACKWARDS = Slip("reversed", POSSIBLE, 0.55, "the result has its items in reverse order.")
UNORDERED = Slip("items_out_of_order", POSSIBLE, 0.62, "the result's items are not in order.")
NOT_JOINED = Slip("list_for_text", POSSIBLE, 0.68, "it returns a list of pieces, and not text.")

# Each is code in which `{0}` stands for the argument or the result.
FOR_ARGUMENTS = [
    (UNSORTED, "sorted({0})"),
    (CASE, "{0}.lower()"),
    (CASE, "{0}.upper()"),
    (NEGATIVE, "abs({0})"),
    (SPACES, "{0}.replace(' ', '')"),
    (SPACES, "' '.join({0}.split())"),
]
FOR_RESULTS = [(BACKWARDS, "({0})[::-1]"), (UNORDERED, "sorted({0})"), (NOT_JOINED, "''.join({0})")]


def missing_steps(code: StudentCode, context: Context) -> Iterator[Edit]:
    """An array is not prepared in these ways, and its results are compared more closely."""
    function = code.function
    if context.has_arrays:
        return
    has_loop = any(isinstance(node, ast.For | ast.While) for node in code.nodes)
    for parameter in parameters_of(function):
        uses = (node for node in code.nodes if getattr(node, "id", "") == parameter)
        if first := next(uses, None):
            for slip, step in FOR_ARGUMENTS[has_loop:]:  # with a loop, sorting may be its job
                prepare = parsed(f"{parameter} = {step.format(parameter)}", function)
                prepared = changed(function, body=[prepare, *function.body])
                yield Edit(slip, function, prepared, (parameter,), at=first)
    last = function.body[-1]
    if isinstance(last, ast.Return) and last.value:
        for slip, step in FOR_RESULTS:
            yield Edit(slip, last, parsed(f"return {step.format(ast.unparse(last.value))}", last))
