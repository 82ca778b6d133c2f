"""Whether a test failed only because the student has another version of Python or a library.

The evidence is what the student's notebook saved, what a library's error says, and which names
other versions have. It can hold a mark, and never earns one.
"""

import json
import re
import sys
from functools import cache
from pathlib import Path

from autograder.checker.causes import REMOVED, Cause
from autograder.checker.source import defined_functions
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
# How a name looks in code, by the kind of its cause.
WRITTEN = {
    "attribute": r"\.{}\b",
    "export": r"(\.|\bimport\b[\w\s,(]*)\b{}\b",
    "keyword": r"\b{}[\"']?\s*[=:]",
    "legacy": r"\b{}\b",
}


def newer_python(runner: Runner, scored: ScoredNotebook, needed: NeededCode) -> str:
    """Why a syntax error is not the student's; empty if it is."""
    rebuilt, theirs = scored.rebuilt, _python(scored.rebuilt)
    test = scored.runs.get(needed.test)
    in_test = [(rebuilt.parts[needed.test], test.error)] if test and test.error else []
    for part, error in [*needed.failures, *in_test]:
        if error.kind not in SYNTAX_ERRORS:
            continue
        saved = saved_copy(rebuilt, part)
        # If the cell itself compiles, the error is in a module that it imports.
        sources = runner.own_code if compiles(part.code) else [part.code]
        for newer in filter(None, map(newer_syntax, sources)):
            if newer.needs <= theirs if theirs else "SyntaxError" not in saved_outputs(saved):
                return (
                    f"it uses syntax that needs Python {_text(newer.needs)} or later, "
                    f"and the grader has Python {_text(OURS)}."
                )
        if theirs and theirs > max(OURS, NEWEST_KNOWN) and ran_well(saved):
            return f"it ran on your Python {_text(theirs)}, but not on the grader's {_text(OURS)}."
    return ""


def other_version(runner: Runner, scored: ScoredNotebook, needed: NeededCode, cause: Cause) -> str:
    """Why a missing name is not the student's fault; empty if it is. `cause` is the test's own."""
    test = scored.rebuilt.parts[needed.test]
    for part, each in [*((part, error.cause) for part, error in needed.failures), (test, cause)]:
        if not each.startswith(("attribute", "export", "keyword", "legacy")):
            continue
        kind, owner, name = each.split()
        # Only a word of the student's own is shown: any other could repeat a hidden test.
        written = re.compile(WRITTEN[kind].format(re.escape(name)))
        if not (_is_a_librarys(runner, kind, owner) and any(map(written.search, runner.own_code))):
            continue
        if any(_saw_it_fail(saved, kind, name) for saved in scored.rebuilt.submitted):
            continue
        ran = ran_well(saved_copy(scored.rebuilt, part))
        if part is test:
            # A hidden test may pass another type of object than the student has ever tried.
            seen = scored.shown.get(needed.test)
            only_hidden = bool(test.cell and not test.cell.exercise and seen and not seen.error)
            ran &= _ran_last(scored.rebuilt, test, written)
            ran &= kind == "export" or not only_hidden
        if says := _explain(each, ran, _python(scored.rebuilt)):
            return says
    return ""


def _explain(cause: Cause, ran: bool, theirs: PythonVersion | None) -> str:
    """Empty if nothing shows that another version has the name, as for a misspelling."""
    kind, owner, name = cause.split()
    library = owner.partition(".")[0]
    exists = kind == "legacy" or cause in _changed_names()
    if kind == "keyword":
        lacking = f"version of `{owner}`"
    elif library not in sys.stdlib_module_names:
        lacking = f"version of `{library}`"
    elif theirs == OURS:
        return ""
    else:
        lacking = f"Python {_text(OURS)}"
        exists |= kind == "export" and bool(theirs and theirs > max(OURS, NEWEST_KNOWN))
    if not (ran or exists):
        return ""
    return (
        f"it uses `{name}`, which the grader's {lacking} does not have. "
        "Your notebook shows no such error, so you may have another version."
    )


def _is_a_librarys(runner: Runner, kind: str, owner: str) -> bool:
    if kind != "keyword":
        return is_installed(owner.partition(".")[0])
    cells = (part.code for notebook in runner.notebooks.values() for part in notebook.parts)
    return not any(owner in defined_functions(code) for code in [*cells, *runner.own_code])


@cache
def _changed_names() -> set[Cause]:
    text = Path(__file__).with_name("changed_names.txt").read_text("utf-8")
    lines = (line.split() for line in text.splitlines() if not line.startswith("#"))
    return {f"{kind} {owner} {name}" for kind, owner, *names in lines for name in names}


def _python(rebuilt: Rebuilt) -> PythonVersion | None:
    version = rebuilt.submitted[0].python if rebuilt.submitted else ""
    found = re.match(r"(\d)\.(\d{1,2})\b", version)
    return (int(found[1]), int(found[2])) if found else None


def saved_copy(rebuilt: Rebuilt, part: Part) -> SubmittedCell | None:
    """The student's own copy of a cell."""
    code = [cell for cell in rebuilt.submitted if cell.code]
    texts = [trimmed(part.source), trimmed(part.cell.released) if part.cell else ""]
    same_id = (cell for cell in code if part.cell and part.cell.id == cell.grade_id != "")
    same_text = (cell for cell in code if trimmed(cell.source) in texts)
    return next(same_id, None) or next(same_text, None)


def saved_outputs(saved: SubmittedCell | None) -> str:
    return json.dumps(saved.outputs) if saved else ""


def ran_well(saved: SubmittedCell | None) -> bool:
    """A check does not raise an error. It says so if it had no function to call."""
    failed = re.search(r'"output_type": "error"|not started', saved_outputs(saved))
    return bool(saved and saved.execution_count and not failed)


def _ran_last(rebuilt: Rebuilt, test: Part, written: re.Pattern[str]) -> bool:
    """Whether the student ran the test after the cells that use the name."""
    saved = saved_copy(rebuilt, test)
    last = saved.execution_count if saved else 0
    counts = (cell.execution_count for cell in rebuilt.submitted if written.search(cell.code))
    return all(0 < count <= last for count in counts)


def _saw_it_fail(saved: SubmittedCell, kind: str, name: str) -> bool:
    quote = "(?:'|&#x27;|&#39;)"
    word = re.escape(name)
    errors = [
        rf"(attribute|import name|keyword argument) {quote}{word}{quote}",
        rf"{quote}{word}{quote} is an invalid keyword",
    ]
    if re.search("|".join(errors), saved_outputs(saved)):
        return True
    # A warning that a name is deprecated is a stream, and shows that it worked.
    outputs = map(json.dumps, saved.outputs if isinstance(saved.outputs, list) else [])
    others = (text for text in outputs if '"output_type": "stream"' not in text)
    return kind == "legacy" and any(name in text and REMOVED.search(text) for text in others)


def _text(version: PythonVersion) -> str:
    return f"{version[0]}.{version[1]}"
