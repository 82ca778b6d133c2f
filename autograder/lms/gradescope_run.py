"""Grade one submission in Gradescope's container, and write its `results.json`.

Gradescope needs a total, so a submission that is held for review has the marks earned so far.
"""

import json
import pickle
import traceback
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.files import write_file
from autograder.grading.prepare import modules_of, prepare
from autograder.grading.scoring.grade_submission import grade_submission
from autograder.result import Item, Result
from autograder.sandbox.forkserver_client import ForkServer
from autograder.sandbox.launcher import Launcher
from autograder.submissions.submission_files import read_submission

ASSIGNMENT_FILE = "assignment.pickle"  # trusted: the instructor's machine writes it
PRIVATE = ("source", "results", "submission", "submission_metadata.json")
HELD = "HELD FOR REVIEW"
NOT_FINAL = f"{HELD}: this score is not final. Your instructor has to look at this submission."
NO_FILES = "This submission has no files. Submit the notebooks, or the zip from `hand_in()`."
FORMATS = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}


def run() -> None:
    root = Path.cwd().parent
    try:
        results = _grade(root)
    except UserError as error:
        results = ungraded(str(error))
    except Exception as error:
        traceback.print_exc()
        results = ungraded(f"The grader itself failed, with {type(error).__name__}.")
    print(results["output"])
    write_file(root / "results/results.json", json.dumps(results, allow_nan=False).encode())


def _grade(root: Path) -> dict[str, Any]:
    assignment, visibility = pickle.loads(Path(ASSIGNMENT_FILE).read_bytes())
    with ForkServer(modules_of(assignment)) as server:
        private = [root / name for name in PRIVATE]
        launcher = Launcher.of(server, assignment.settings, private, disposable=True)
        print("Sandbox:", launcher.description)
        prepare(assignment)
        submission = read_submission("student", root / "submission")
        return results_of(grade_submission(launcher, assignment, submission).result, visibility)


def ungraded(reason: str) -> dict[str, Any]:
    return results_of(Result("", "", problems=[reason]), "visible")


def results_of(result: Result, visibility: str) -> dict[str, Any]:
    """Written answers are left to Gradescope's manual grading."""
    items = [item for item in result.items if item.kind != "written"]
    tests = [_test(item) | {"visibility": visibility} for item in items]
    summary = f"This submission is {result.state}."
    if result.problems:
        summary = NOT_FINAL
        tests.insert(0, {"name": HELD, "score": 0, "status": "failed", "visibility": "visible"})
        tests[0]["output"] = NOT_FINAL
    elif not result.items:
        summary = NO_FILES
    gaps = (f"{name}.ipynb was not handed in." for name in result.gaps)
    return FORMATS | {
        "score": round(sum(item.score or 0 for item in items), 4),
        "output": "\n".join([summary, *result.problems, *gaps, *result.repairs]),
        "tests": tests,
    }


def _test(item: Item) -> dict[str, Any]:
    """An unmarked item has no `score`."""
    test = {
        "name": item.title,
        "max_score": item.points,
        "status": "passed" if item.status == "passed" else "failed",
        "output": "\n".join(filter(None, [item.message, item.next_step])),
    }
    return test | (
        {"name": f"{item.title} ({HELD})"} if item.score is None else {"score": item.score}
    )
