"""Pack the checker and an assignment's keys into the two files that travel with its notebooks."""

import dataclasses
import fnmatch
import io
import json
import re
import zipfile

from autograder.assignment.model import Assignment, digest
from autograder.assignment.suite import MORE_RULES, PUBLIC_MODULES, suite_of
from autograder.checker.key import Key
from autograder.course import PACKAGE

ARCHIVE, LOADER = "checker.zip", "checker.py"
STUDY_SEED = "self-study"  # never the course's own: that edition is not secret
KEY_FORMAT = 1  # raise it when the same suite should give another key
LOADER_SOURCE = '''\
"""The checks of this assignment. Keep this file and checker.zip beside the notebooks."""

from importlib import import_module
from pathlib import Path

__path__ = [str(Path(__file__).resolve().with_suffix(".zip"))]
globals().update(import_module("checker.exports").EXPORTS)
'''


def bundle(assignment: Assignment, existing: bytes | None, study: bool = False) -> dict[str, bytes]:
    """`checker.py` and `checker.zip`.

    An `existing` archive that was made from the same sources is kept: the last digits of a key
    differ between machines, and that is no reason for a file under version control to change.
    """
    suite = suite_of(assignment)
    package = PACKAGE / "checker"
    modules = sorted(package.rglob("*.py"))
    members = {path.relative_to(package).as_posix(): path.read_bytes() for path in modules}
    for name in [*PUBLIC_MODULES, *fnmatch.filter(assignment.suite, MORE_RULES)]:
        source = assignment.suite.get(name, b"")
        members[name] = re.sub(rb"\bautograder\.checker\b", b"checker", source)
    outline = [
        {"name": name, "notebook": master.name, "points": points}
        for master in assignment.masters
        for name, points in master.exercises.items()
    ]
    members["outline.json"] = json.dumps(outline).encode()
    notebooks = {master.name: list(master.exercises) for master in assignment.masters}
    contents = {"name": assignment.name, "notebooks": notebooks}
    members["assignment.json"] = json.dumps(contents).encode()
    answers = {name: _worked(assignment, name) for name in suite.sources}
    data = {name: content for name, content in assignment.files.items() if name.endswith(".csv")}
    sources = json.dumps([KEY_FORMAT, suite.sources, study and answers]).encode()
    stamp = digest({**data, **assignment.suite, **members, "": sources}).encode()
    if not (existing and existing.endswith(stamp)):
        for name in assignment.exercises:
            key = _study_key(assignment, name) if study else suite.key(name, None)
            members[f"keys/{name}.json"] = json.dumps(key.packed()).encode()
        existing = _zipped(members, stamp)
    return {LOADER: LOADER_SOURCE.encode(), ARCHIVE: existing}


def _study_key(assignment: Assignment, name: str) -> Key:
    suite = suite_of(assignment)
    explanation = suite.exercises[name].explanation
    key = suite.key(name, STUDY_SEED)
    return dataclasses.replace(key, solution=_worked(assignment, name), explanation=explanation)


def _worked(assignment: Assignment, name: str) -> str:
    """Without its docstring and line estimate, which the learner has just above."""
    source = re.sub(r"\n *# About \d+ lines?\b.*", "", assignment.answer_cell(name).worked)
    return re.sub(r'(?s)\n *""".*?"""', "", source, count=1)


def _zipped(members: dict[str, bytes], comment: bytes) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
