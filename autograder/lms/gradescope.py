"""Build Gradescope's autograder zip, and grade one submission when Gradescope runs it."""

import io
import json
import pickle
import re
import zipfile
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path
from typing import Any

from autograder.assignment.model import Assignment
from autograder.course import PACKAGE
from autograder.grading.scoring.grade_submission import grade_submission
from autograder.grading.workers import modules_of, prepare
from autograder.result import Result
from autograder.sandbox.forkserver_client import ForkServer
from autograder.sandbox.launcher import Launcher
from autograder.submissions.submission_files import read_submission

# Gradescope's images come with an older Python, so uv supplies one.
SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"
python3 -m pip install --target ../uv uv
../uv/bin/uv venv --python ">=3.11" ../venv
../uv/bin/uv pip install --python ../venv --compile-bytecode -r requirements.txt
../venv/bin/python -c "import matplotlib.pyplot"  # builds its font cache once
"""
RUN = """\
#!/usr/bin/env bash
# Gradescope runs a copy of this file in /autograder.
cd "$(dirname "$0")/source"
exec ../venv/bin/python -c "from autograder.lms.gradescope import run; run()"
"""
ASSIGNMENT_FILE = "assignment.pickle"  # trusted: the instructor's machine writes it


def autograder_zip(assignment: Assignment, visibility: str) -> bytes:
    files = {
        "setup.sh": SETUP.encode(),
        "run_autograder": RUN.encode(),
        "requirements.txt": _requirements().encode(),
        ASSIGNMENT_FILE: pickle.dumps((assignment, visibility), protocol=5),
    }
    for path in sorted(PACKAGE.rglob("*.py")):
        if path.relative_to(PACKAGE).parts[0] != "template":
            files[path.relative_to(PACKAGE.parent).as_posix()] = path.read_bytes()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts wherever the zip was made
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _requirements() -> str:
    """At the versions installed here, so that Gradescope gives the same marks."""
    lines = []
    for line in requires("backprop-course") or []:
        if "extra" in line:
            continue
        name = re.split(r"[^\w-]", line)[0]
        try:
            lines.append(f"{name}=={version(name)}")
        except PackageNotFoundError:  # one that only Linux needs
            lines.append(line)
    return "\n".join(lines) + "\n"


def run() -> None:
    root = Path.cwd().parent
    assignment, visibility = pickle.loads(Path(ASSIGNMENT_FILE).read_bytes())
    with ForkServer(modules_of(assignment)) as parent:
        launcher = Launcher.of(parent, assignment.settings, [root])
        prepare(assignment)
        submission = read_submission("student", root / "submission")
        result = grade_submission(launcher, assignment, submission).result
    print(*result.problems, sep="\n")
    (root / "results").mkdir(exist_ok=True)
    (root / "results" / "results.json").write_text(json.dumps(_results(result, visibility)))


def _results(result: Result, visibility: str) -> dict[str, Any]:
    """An unmarked item has no `score`. Written answers are left to Gradescope's manual grading."""
    tests = [
        {
            "name": item.title,
            "max_score": item.points,
            "status": "passed" if item.status == "passed" else "failed",
            "output": "\n".join(filter(None, [item.message, item.next_step])),
            "visibility": visibility,
        }
        | ({} if item.score is None else {"score": item.score})
        for item in result.items
        if item.kind != "written"
    ]
    gaps = (f"{name}.ipynb was not handed in." for name in result.gaps)
    notes = [f"This submission is: {result.state}.", *result.problems, *gaps, *result.repairs]
    formats = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}
    total = {} if result.score is None else {"score": result.score}
    return total | formats | {"output": "\n".join(notes), "tests": tests}
