"""Whether a test failed only because the sandbox is not the student's Jupyter kernel.

This covers the differences that nobody has listed. The evidence is where the error was raised, or
that the student's saved notebook shows the same code working. It can hold a mark, and never earns
one, so forged outputs gain nothing.
"""

import ast
import re
from collections.abc import Iterator

from autograder.checker.source import binds, defined_functions, reachable, reads, statements, uses
from autograder.checker.verdict import Verdict
from autograder.checker.work.read_notebook import trimmed
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.grading.scoring.imports import imported_modules
from autograder.grading.scoring.needed_code import SYNTAX_ERRORS, NeededCode
from autograder.grading.scoring.other_versions import ran_well, saved_copy, saved_outputs
from autograder.grading.scoring.run_cells import NotebookRun, run_cells
from autograder.grading.scoring.runner import Runner
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.sandbox.cell_run import COMMAND_REFUSED, CellError, CellRun, builtin_error

RAISED_OUTSIDE = (
    "it fails with an error from the system or from IPython. These are not the same in the "
    "grader as in Jupyter, so your answer may still be right."
)
COMMAND = (
    "a shell command in your code is missing or not allowed in the grader, so your answer may "
    "still be right."
)
RAN_FOR_THEM = (
    "it fails in the grader, but your saved notebook shows the same code working, so your answer "
    "may still be right."
)
FINISHED = (
    "the grader had to stop it, but your saved notebook shows the same code finishing, so your "
    "answer may still be right."
)
WARNED = (
    "a library's warning shows that your version of it treats this code differently from the "
    "grader's, so your answer may still be right."
)
# An edit after the last run explains the first ones. `missing_files.py` decides on the last.
EXPLAINED = (*SYNTAX_ERRORS, "NotImplementedError", "FileNotFoundError")
SAME_EVERYWHERE = {"math", "statistics", "collections", "re", "checker"}
WAYS_OUTSIDE = ("get_ipython", "open", "input", "__import__", "eval", "exec", "In", "Out", "_")


def other_environment(
    runner: Runner, scored: ScoredNotebook, needed: NeededCode, verdict: Verdict
) -> str:
    """Why a failure may not be the student's fault; empty if it is."""
    rebuilt = scored.rebuilt
    test = rebuilt.parts[needed.test]
    errors = [(part, error.kind, error.cause) for part, error in needed.failures]
    in_test = [(test, verdict.crash.kind, verdict.cause)] if verdict.crash else []
    for part, kind, cause in [*errors, *in_test]:
        if cause == "environment" and kind not in saved_outputs(saved_copy(rebuilt, part)):
            return RAISED_OUTSIDE
    if _failed_for_them(rebuilt, test):
        return ""
    if _finished_only_for_them(runner, scored, needed):
        return FINISHED
    may_differ = not _only_computes(rebuilt, needed)
    if may_differ and (says := _differing_output(scored, needed, verdict)):
        return says
    failures = [*needed.failures, *_own_tries(scored, needed, verdict)]
    # The student has never run the hidden part of a test.
    if (seen := scored.shown.get(needed.test)) and seen.error:
        failures.append((test, seen.error))
    for part, error in failures:
        if error.kind == "NameError":
            is_possible = _is_defined_out_of_sight(rebuilt, part, error)
        else:
            is_possible = may_differ and error.kind not in EXPLAINED
        if is_possible and _worked_for_them(rebuilt, part):
            return RAN_FOR_THEM
    if may_differ and _check_passed_only_for_them(runner, scored, needed.test, verdict):
        return RAN_FOR_THEM
    return ""


def _finished_only_for_them(runner: Runner, scored: ScoredNotebook, needed: NeededCode) -> bool:
    """Of the visible part of a test, or of a cell that works out a value for it."""
    for number, run in scored.runs.items():
        if not run.stopped:
            continue
        part = scored.rebuilt.parts[number]
        if not _worked_for_them(scored.rebuilt, part):
            continue
        if part.cell and number == needed.test:
            matters = not part.cell.hides_something or _stops_unhidden(runner, scored, number)
        else:
            computed = (line for line in statements(part.code) if not line.only_defines)
            matters = not part.is_test and any(line.binds & needed.names for line in computed)
        if matters:
            return True
    return False


def _stops_unhidden(runner: Runner, scored: ScoredNotebook, test: int) -> bool:
    """Whether the test is stopped without its hidden part too, which the student never ran."""
    others = NotebookRun({number: run for number, run in scored.runs.items() if number != test})
    with runner.start(scored.rebuilt, scored.files, "again, as the student ran it") as session:
        again = run_cells(session, scored.rebuilt, False, others, range(test + 1), draw=False)
    return bool(again.cells.get(test, CellRun()).stopped)


def _own_tries(
    scored: ScoredNotebook, needed: NeededCode, verdict: Verdict
) -> Iterator[tuple[Part, CellError]]:
    """The student's cells that call the answer, and fail here as its test does."""
    parts, kind = scored.rebuilt.parts, verdict.crash.kind if verdict.crash else ""
    functions = {name for part in parts if part.own for name in defined_functions(part.code)}
    for number, run in scored.shown.items():
        is_a_try = parts[number].own and reads(parts[number].code) & functions & needed.names
        if is_a_try and run.error and builtin_error(run.error.kind) == kind:
            yield parts[number], run.error


def _is_defined_out_of_sight(rebuilt: Rebuilt, part: Part, error: CellError) -> bool:
    """Further down, or by `%store`. Any other name was left in their kernel by deleted code."""
    name = error.message.partition("'")[2].partition("'")[0]
    below = rebuilt.parts[rebuilt.parts.index(part) + 1 :]
    restores = any(re.search(r"(?m)^%store +-r", each.code) for each in rebuilt.parts)
    return restores or any(name in binds(each.code) for each in below if not each.is_test)


def _only_computes(rebuilt: Rebuilt, needed: NeededCode) -> bool:
    """Such code does the same everywhere, so it must have been edited after its last run."""
    lines = [line for part in rebuilt.parts for line in statements(part.code)]
    used = (ast.unparse(line.node) for line in lines if line.binds & needed.names)
    failed = [part.code for part, _ in needed.failures]
    modules = {name for source in [*used, *failed] for name in imported_modules(source)}
    names = needed.names.union(*map(reads, failed))
    has_a_star = any(line.imports and not line.binds for line in lines)
    return modules <= SAME_EVERYWHERE and names.isdisjoint(WAYS_OUTSIDE) and not has_a_star


def _differing_output(scored: ScoredNotebook, needed: NeededCode, verdict: Verdict) -> str:
    """What a cell printed here and not for the student, or the other way round."""
    for number, part in enumerate(scored.rebuilt.parts[: needed.test + 1]):
        if not (part.own or number == needed.test):
            continue
        ours = "".join(text for _, text in scored.runs.get(number, CellRun()).outputs)
        theirs = saved_outputs(saved_copy(scored.rebuilt, part))
        if COMMAND_REFUSED in ours and "not found" not in theirs:
            return COMMAND
        if (binds(part.code) | reads(part.code)).isdisjoint(needed.names) or verdict.mistake:
            continue
        if "FutureWarning" in theirs and "FutureWarning" not in ours:
            return WARNED
        if "ChainedAssignmentError" in ours and "ChainedAssignmentError" not in theirs:
            return WARNED  # before pandas 3, such an assignment worked
    return ""


def _failed_for_them(rebuilt: Rebuilt, test: Part) -> bool:
    """Whether the student ran the test on the code as it is now, and saw it fail."""
    saved = saved_copy(rebuilt, test)
    passed = _shows_a_pass(rebuilt, test) if test.cell and test.cell.exercise else ran_well(saved)
    return not passed and _ran_last(rebuilt, test)


def _shows_a_pass(rebuilt: Rebuilt, check: Part) -> bool:
    assert check.cell
    return f"\\u2713 {check.cell.exercise}: " in saved_outputs(saved_copy(rebuilt, check))


def _worked_for_them(rebuilt: Rebuilt, part: Part) -> bool:
    return ran_well(saved_copy(rebuilt, part)) and _ran_last(rebuilt, part)


def _ran_last(rebuilt: Rebuilt, part: Part) -> bool:
    """Whether the student ran this very code, after those of their cells above that it uses."""
    saved = saved_copy(rebuilt, part)
    text = part.cell.released if part.cell and not part.own else part.source
    if not (saved and saved.execution_count and trimmed(saved.source) == trimmed(text)):
        return False
    above = [each for each in rebuilt.parts[: rebuilt.parts.index(part)] if each.own]
    start = reads(text) | {part.cell.exercise if part.cell else ""}
    names = reachable(start, uses(each.code for each in above))
    used = (
        saved_copy(rebuilt, each)
        for each in above
        if any(line.binds & names and not line.imports for line in statements(each.code))
    )
    return all(0 < each.execution_count < saved.execution_count for each in used if each)


def _check_passed_only_for_them(
    runner: Runner, scored: ScoredNotebook, number: int, verdict: Verdict
) -> bool:
    """Whether an exercise fails here on the very cases of the check that passed."""
    rebuilt, name = scored.rebuilt, verdict.exercise
    check = rebuilt.parts[number]
    if not (check.cell and check.cell.exercise and _shows_a_pass(rebuilt, check)):
        return False
    if verdict.crash and verdict.crash.kind in (*EXPLAINED, "NameError"):
        return False
    from autograder.assignment.suite import suite_of
    from autograder.grading.scoring.judge_exercises import passes_its_check

    key = suite_of(runner.assignment).key(name, None)
    if key.is_secret or not _ran_last(rebuilt, check):  # the check of a secret passes any answer
        return False
    with runner.start(rebuilt, scored.files, "again, to repeat the student's check") as session:
        run_cells(session, rebuilt, False, NotebookRun(scored.runs), range(number), draw=False)
        return not passes_its_check(session, key)
