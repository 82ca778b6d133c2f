"""Whether a test failed because the code could not find a file or folder that the student had."""

import json
import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from autograder.grading.scoring.needed_code import NeededCode
from autograder.grading.scoring.runner import Runner
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.grading.scoring.self_contained import is_self_contained

NOT_FOUND = re.compile(
    r"(?i)FileNotFoundError|NotADirectoryError|no such file|non-existent dir|unable to open"
    r"|\b(file|folder|directory|path)\b.{0,200}\b(not found|not exist)"
    r"|(cannot|can't|could not) (find|open) .{0,20}\b(file|folder|directory|path)\b"
)
PATHS = (re.compile(r"'([^'`]+)'(?!\w)"), re.compile(r": (.+) not found"))


def missing_file(runner: Runner, scored: ScoredNotebook, needed: NeededCode) -> str:
    """The reason to hold the test, if there is one."""
    for error in _errors(runner, scored, needed):
        if not NOT_FOUND.search(error):
            continue
        path = next((found[-1] for pattern in PATHS if (found := pattern.findall(error))), "")
        name = PureWindowsPath(path).name  # which takes both kinds of slash
        if _was_handed_in(runner, name) or _student_had(runner, scored, path, name):
            # Any other name could repeat a hidden test.
            is_own = name and any(name in source for source in runner.own_code)
            what = f"`{name}`" if is_own else "a file or folder"
            return f"the code could not find {what}, which may have been there on your computer."
    return ""


def _errors(runner: Runner, scored: ScoredNotebook, needed: NeededCode) -> Iterator[str]:
    """The test's own, and what any of the student's cells raised or printed, if it may matter."""
    parts = scored.rebuilt.parts
    test = parts[needed.test].cell
    assert test
    verdict = scored.verdicts[test.id]
    errors = [error for _, error in needed.failures]
    if (run := scored.runs.get(needed.test)) and run.error:
        errors.append(run.error)
    yield from (f"{error.kind}: {error.message}" for error in errors)
    if verdict.crash and verdict.crash.message and not verdict.mistake:
        yield f"{verdict.crash.kind}: {verdict.crash.message}"
    lines: list[str] = []
    for number, run in scored.runs.items():
        if parts[number].own or number == needed.test:
            lines += [f"{run.error.kind}: {run.error.message}"] if run.error else []
            texts = (text for kind, text in run.outputs if kind != "png")
            lines += [line[:1000] for text in texts for line in text.splitlines()]
    found = dict.fromkeys(filter(NOT_FOUND.search, lines))
    if found and not is_self_contained(runner, scored, needed):
        yield from list(found)[:20]


def _was_handed_in(runner: Runner, name: str) -> bool:
    """In any folder, and in any letter case, which Windows and macOS ignore."""
    return any(name.casefold() in file.casefold().split("/") for file in runner.handed_in)


def _student_had(runner: Runner, scored: ScoredNotebook, path: str, name: str) -> bool:
    saved = scored.rebuilt.submitted
    shown = (json.dumps(cell.outputs, ensure_ascii=False) for cell in saved if cell.outputs)
    if any(name in text and NOT_FOUND.search(text) for text in shown):
        return False  # it failed for them too
    tests = [cell.source for cell in scored.rebuilt.master.cells if cell.is_test]
    tests += [source.decode(errors="replace") for source in runner.assignment.suite.values()]
    folder = PureWindowsPath(path).parent.name
    has_own_folder = folder and not any(folder in test for test in tests)
    if name and any(name in test for test in tests) and not has_own_folder:
        return False  # the answer was to write that file, or to cope without it
    # Folders and hidden files are easily lost on the way, and a notebook may be saved unrun.
    return name != path or "." not in name[1:] or any(cell.execution_count for cell in saved)
