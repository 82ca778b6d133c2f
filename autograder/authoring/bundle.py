"""Pack the checker and an assignment's keys into the two files that travel with its notebooks."""

import dataclasses
import io
import json
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import matplotlib

from autograder.assignment.checker_use import ARCHIVE, LOADER
from autograder.assignment.master_forms import Json, Master
from autograder.assignment.model import Assignment
from autograder.assignment.released_keys import KEY_FILE, secret_answers, stamp_of
from autograder.assignment.suite import suite_of
from autograder.authoring.shipped_suite import shipped_files, shipped_key
from autograder.checker.key import KEY_FORMAT, Key
from autograder.checker.work.joined_text import WORDING
from autograder.course import PACKAGE, TEMPLATE

CONTENTS = "assignment.json"
INTEGRITY_TAG = "integrity"
UNIX = 3
STUDY_SEED = "self-study"  # not the course's seed, because the self-study keys are public


@cache
def checker_source() -> bytes:
    """`checker.py`. It is the same in every folder, so git stores it once, and changes as text."""
    package, entries = PACKAGE / "checker", []
    for path in sorted(package.rglob("*.py")):
        if path != package / "__init__.py":
            module = ".".join(path.relative_to(PACKAGE).with_suffix("").parts)
            lines = (f"  {line!r}\n" for line in path.read_text("utf-8").splitlines(True))
            entries.append(f" {module.removesuffix('.__init__')!r}: (\n{''.join(lines)} ),")
    loader = Path(__file__).with_name("checker_loader.txt").read_text("utf-8")
    return loader.replace("@SOURCES@", "\n".join(entries)).encode()


def bundle(
    assignment: Assignment, existing: bytes | None, study: Sequence[Master] = ()
) -> dict[str, bytes]:
    """Build `checker.py` and `checker.zip`. For the self-study edition, pass its notebooks.

    The keys of an `existing` archive are kept if they were made from the same sources: their last
    digits differ between machines, which is no reason for a file under version control to change.
    So are the kit's own self-study keys, which would take a new course long to derive.
    """
    matplotlib.use("agg")  # on a desktop, a solution that plots would otherwise start Tk
    suite = suite_of(assignment)
    members = shipped_files(suite)
    answers = {name: _worked_solution(assignment, name) for name in suite.sources if study}
    stamp, secret = stamp_of(suite, answers), secret_answers(suite)
    members[CONTENTS] = _contents(assignment, study or assignment.masters)
    supplied = TEMPLATE / "notebooks" / assignment.name / ARCHIVE
    if study and not (existing and existing.endswith(stamp)) and supplied.is_file():
        existing = supplied.read_bytes()
    old = _unzipped(existing) if existing and existing.endswith(stamp) else {}
    for name in assignment.exercises:
        member = KEY_FILE.format(name)
        if member in old and name not in secret:
            members[member] = old[member]
        else:
            key = _study_key(assignment, name) if study else suite.key(name, None)
            members[member] = json.dumps(shipped_key(suite, key)).encode()
    archive = existing if existing and members == old else _zipped(members, stamp)
    return {LOADER: checker_source(), ARCHIVE: archive}


def _contents(assignment: Assignment, masters: Sequence[Master]) -> bytes:
    """What `checker/student/edition.py` reads."""
    packed = [master.packed() for master in masters]
    for each in packed:
        each["released"] = {"cells": [_cell_summary(cell) for cell in each["released"]["cells"]]}
    contents = {
        "format": KEY_FORMAT,
        "name": assignment.name,
        "masters": packed,
        "supplied": sorted(
            assignment.for_students.keys() - {ARCHIVE, LOADER, *assignment.students_own}
        ),
        "students_own": assignment.students_own,
    }
    return json.dumps(contents, sort_keys=True).encode()


def _cell_summary(cell: Json) -> Json:
    """Leaves out the integrity statement, which the build writes later."""
    described = {name: cell[name] for name in ("cell_type", "id", "source") if name in cell}
    tags, marks = cell["metadata"].get("tags", []), cell["metadata"].get("nbgrader", {})
    marks = {name: value for name, value in marks.items() if name != "checksum"}
    if INTEGRITY_TAG in tags:
        described["source"] = ""
    wording = {WORDING: cell["metadata"][WORDING]} if WORDING in cell["metadata"] else {}
    return described | {"metadata": {"tags": tags, "nbgrader": marks} | wording}


def _study_key(assignment: Assignment, name: str) -> Key:
    suite = suite_of(assignment)
    explanation = suite.exercises[name].explanation
    key = suite.key(name, STUDY_SEED)
    return dataclasses.replace(
        key, solution=_worked_solution(assignment, name), explanation=explanation
    )


def _worked_solution(assignment: Assignment, name: str) -> str:
    """Leaves out the docstring and the line estimate, which the learner already has."""
    source = re.sub(r"\n *# About \d+ lines?\b.*", "", assignment.answer_cell(name).worked)
    return re.sub(r'(?s)\n *""".*?"""', "", source, count=1)


def _unzipped(content: bytes) -> dict[str, bytes]:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
    return {}


def uncompressed(archive: bytes) -> bytes:
    """The same zip with its members stored, since they compress better together.

    The keys come first: they seldom change, and git then stores their part only once.
    """
    members = sorted(_unzipped(archive).items(), key=lambda each: not each[0].startswith("keys/"))
    return _zipped(dict(members), b"", zipfile.ZIP_STORED)


def _zipped(members: dict[str, bytes], comment: bytes, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, data in members.items():
            member = zipfile.ZipInfo(name)
            member.create_system = UNIX  # or the bytes would differ on Windows
            archive.writestr(member, data, method)
    return buffer.getvalue()
