"""Whether a test failed only because the sandbox is not the student's Jupyter kernel.

This covers the differences that nobody has listed. The evidence is where the error was raised, or
that the student's saved notebook ran without it. It can hold a mark, and never earns one.
"""

import ast

from autograder.checker.source import statements
from autograder.checker.verdict import Verdict
from autograder.checker.work.read_notebook import trimmed
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.grading.scoring.imports import imported_modules
from autograder.grading.scoring.needed_code import SYNTAX_ERRORS, NeededCode
from autograder.grading.scoring.other_versions import ran_well, saved_copy, saved_outputs
from autograder.grading.scoring.scored import ScoredNotebook

RAISED_OUTSIDE = (
    "it fails with an error from the system or from IPython. These are not the same in the "
    "grader as in Jupyter, so your answer may still be right."
)
RAN_FOR_THEM = (
    "it fails in the grader, but your saved notebook shows the same code running from the top "
    "with no error, so your answer may still be right."
)
# An edit after the last run, a file left at home or a call of `input` explains these.
EXPLAINED = (*SYNTAX_ERRORS, "NameError", "NotImplementedError", "FileNotFoundError", "EOFError")
COMPUTING = {"numpy", "pandas", "scipy", "sklearn", "math", "statistics", "collections", "re"}
WAYS_OUTSIDE = ("get_ipython", "open", "__import__", "eval", "exec", "In", "Out")


def other_environment(scored: ScoredNotebook, needed: NeededCode, verdict: Verdict) -> str:
    """Why an error may not be the student's fault; empty if it is."""
    rebuilt = scored.rebuilt
    test = rebuilt.parts[needed.test]
    errors = [(part, error.kind, error.cause) for part, error in needed.failures]
    in_test = [(test, verdict.crash.kind, verdict.cause)] if verdict.crash else []
    for part, kind, cause in [*errors, *in_test]:
        if cause == "environment" and kind not in saved_outputs(saved_copy(rebuilt, part)):
            return RAISED_OUTSIDE
    # The student has never run the hidden part of a test.
    if (seen := scored.shown.get(needed.test)) and seen.error:
        errors.append((test, seen.error.kind, seen.error.cause))
    ran = any(kind not in EXPLAINED and _ran_from_the_top(rebuilt, p) for p, kind, _ in errors)
    return RAN_FOR_THEM if ran and not _only_computes(rebuilt, needed) else ""


def _only_computes(rebuilt: Rebuilt, needed: NeededCode) -> bool:
    """Such code does the same everywhere, so it must have been edited after its last run."""
    lines = (line for part in rebuilt.parts for line in statements(part.code))
    used = (ast.unparse(line.node) for line in lines if line.binds & needed.names)
    modules = {name for source in used for name in imported_modules(source)}
    return modules <= COMPUTING and needed.names.isdisjoint(WAYS_OUTSIDE)


def _ran_from_the_top(rebuilt: Rebuilt, part: Part) -> bool:
    """Whether a new kernel ran the cell well, after the cells above it and after nothing else."""
    saved = saved_copy(rebuilt, part)
    if not (saved and ran_well(saved)):
        return False
    ours = {trimmed(each.source) for each in rebuilt.parts}
    ours |= {trimmed(each.cell.released) for each in rebuilt.parts if each.cell and not each.own}
    code = (cell for cell in rebuilt.submitted if cell.code.strip())
    for count, cell in enumerate(code, start=1):
        if cell.execution_count != count or trimmed(cell.source) not in ours:
            return False
        if cell is saved:
            return True
    return False
