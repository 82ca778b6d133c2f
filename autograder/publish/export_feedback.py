"""The zip of feedback pages, under the names by which the LMS takes them back."""

import zipfile
from collections.abc import Mapping
from pathlib import Path

from autograder.course import Course
from autograder.publish.export_marks import Final
from autograder.publish.feedback import feedback_page
from autograder.record.folders import read_result
from autograder.record.receipt import Receipt


def pack_feedback(
    course: Course, assignment: str, finals: Mapping[str, Final], path: Path
) -> dict[str, str]:
    """The pages are made afresh, so that manual marks are in. Says who is amiss, and why."""
    amiss, draft = {}, path.with_name(f".{path.name}.new")
    from_lms = {f.receipt.lms for f in finals.values() if f.receipt} & {"Canvas", "Moodle"}
    # A page is mostly pictures, which hardly compress, so more effort would only cost time.
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for student, final in finals.items():
            if not (result := read_result(course, assignment, student)):
                amiss[student] = f"Has no feedback page. Run `autograder grade {assignment}`."
                continue
            name = _lms_name(final.receipt)
            if from_lms and not name:
                amiss[student] = f"{min(from_lms)} cannot place {student}.html. Send it yourself."
            archive.writestr(name or f"{student}.html", feedback_page(result, final.standing))
    draft.replace(path)
    return amiss


def _lms_name(receipt: Receipt | None) -> str:
    if not receipt or not receipt.prefix:
        return ""
    # Moodle takes a folder that ends in an underscore both before and since version 4.1.
    return receipt.prefix + ("_/feedback.html" if receipt.lms == "Moodle" else "_feedback.html")
