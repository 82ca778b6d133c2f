"""Whether a test failed only because the student has another version of Python or a library.

The evidence is what the student's notebook saved. It can hold a mark, and never earns one.
"""

import json
import re
import sys

from autograder.checker.causes import Cause
from autograder.checker.work.read_notebook import SubmittedCell, trimmed
from autograder.checker.work.rebuilt import Part, Rebuilt
from autograder.grading.scoring.imports import is_installed
from autograder.grading.scoring.needed_code import SYNTAX_ERRORS, NeededCode
from autograder.grading.scoring.newer_syntax import (
    NEWEST_KNOWN,
    PythonVersion,
    compiles,
    newer_syntax,
)
from autograder.grading.scoring.runner import Runner
from autograder.grading.scoring.scored import ScoredNotebook

OURS: PythonVersion = sys.version_info[:2]


def newer_python(runner: Runner, scored: ScoredNotebook, needed: NeededCode) -> str:
    """Why a syntax error is not the student's; empty if it is."""
    rebuilt, theirs = scored.rebuilt, _python(scored.rebuilt)
    test = scored.runs.get(needed.test)
    in_test = [(rebuilt.parts[needed.test], test.error)] if test and test.error else []
    for part, error in [*needed.failures, *in_test]:
        if error.kind not in SYNTAX_ERRORS:
            continue
        saved = _saved(rebuilt, part)
        # If the cell itself compiles, the error is in a module that it imports.
        sources = runner.own_code if compiles(part.code) else [part.code]
        for newer in filter(None, map(newer_syntax, sources)):
            if newer.needs <= theirs if theirs else "SyntaxError" not in _shown(saved):
                return (
                    f"it uses syntax that needs Python {_text(newer.needs)} or later, "
                    f"and the grader has Python {_text(OURS)}."
                )
        if theirs and theirs > max(OURS, NEWEST_KNOWN) and _ran_well(saved):
            return f"it ran on your Python {_text(theirs)}, but not on the grader's {_text(OURS)}."
    return ""


def other_version(runner: Runner, scored: ScoredNotebook, needed: NeededCode, cause: Cause) -> str:
    """Why a missing name is not the student's fault; empty if it is. `cause` is the test's own."""
    rebuilt, theirs = scored.rebuilt, _python(scored.rebuilt)
    test = rebuilt.parts[needed.test]
    for part, each in [*((part, error.cause) for part, error in needed.failures), (test, cause)]:
        if not each.startswith(("attribute", "export")):
            continue
        kind, module, name = each.split()
        library = module.partition(".")[0]
        # Only a word of the student's own is shown: any other could repeat a hidden test.
        written = re.compile(rf"(\.|\bimport\b[\w\s,(]*)\b{re.escape(name)}\b")
        if not (is_installed(library) and any(map(written.search, runner.own_code))):
            continue
        if any(_saw_it_fail(saved, name) for saved in rebuilt.submitted):
            continue
        notebook_run = _ran_well(_saved(rebuilt, part))
        if part is test:
            # A hidden test may pass another type of object than the student has ever tried.
            seen = scored.shown.get(needed.test)
            only_hidden = bool(test.cell and not test.cell.exercise and seen and not seen.error)
            notebook_run = (
                notebook_run
                and _ran_last(rebuilt, test, written)
                and (kind == "export" or not only_hidden)
            )
        if library not in sys.stdlib_module_names:
            if notebook_run:
                return (
                    f"it uses `{name}`, which the grader's version of `{library}` does not have. "
                    "Your notebook shows no such error, so you may have another version."
                )
        elif theirs != OURS and (notebook_run or (theirs and kind == "export")):
            yours = f"Python {_text(theirs)}" if theirs else "your Python"
            return (
                f"it uses `{name}`, which the grader's Python {_text(OURS)} does not have. "
                f"Your notebook shows no such error on {yours}."
            )
    return ""


def _python(rebuilt: Rebuilt) -> PythonVersion | None:
    version = rebuilt.submitted[0].python if rebuilt.submitted else ""
    found = re.match(r"(\d)\.(\d{1,2})\b", version)
    return (int(found[1]), int(found[2])) if found else None


def _saved(rebuilt: Rebuilt, part: Part) -> SubmittedCell | None:
    """The student's own copy of a cell."""
    code = [cell for cell in rebuilt.submitted if cell.code]
    texts = [trimmed(part.source), trimmed(part.cell.released) if part.cell else ""]
    same_id = (cell for cell in code if part.cell and part.cell.id == cell.grade_id != "")
    same_text = (cell for cell in code if trimmed(cell.source) in texts)
    return next(same_id, None) or next(same_text, None)


def _shown(saved: SubmittedCell | None) -> str:
    return json.dumps(saved.outputs) if saved else ""


def _ran_well(saved: SubmittedCell | None) -> bool:
    """A check does not raise an error. It says so if it had no function to call."""
    failed = re.search(r'"output_type": "error"|not started', _shown(saved))
    return bool(saved and saved.execution_count and not failed)


def _ran_last(rebuilt: Rebuilt, test: Part, written: re.Pattern[str]) -> bool:
    """Whether the student ran the test after the cells that use the name."""
    saved = _saved(rebuilt, test)
    last = saved.execution_count if saved else 0
    counts = (cell.execution_count for cell in rebuilt.submitted if written.search(cell.code))
    return all(0 < count <= last for count in counts)


def _saw_it_fail(saved: SubmittedCell, name: str) -> bool:
    quote = "(?:'|&#x27;|&#39;)"
    return bool(
        re.search(rf"(attribute|import name) {quote}{re.escape(name)}{quote}", _shown(saved))
    )


def _text(version: PythonVersion) -> str:
    return f"{version[0]}.{version[1]}"
