"""The zip of feedback pages, under the names by which the LMS takes them back."""

import zipfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from autograder.course import Course
from autograder.files import replacing
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.export_marks import Final
from autograder.gradebook.receipt import Receipt
from autograder.reports.feedback import feedback_page


def pack_feedback(
    course: Course,
    assignment: str,
    finals: Mapping[str, Final],
    marked: Collection[str],
    path: Path,
    mode: int,
) -> dict[str, str]:
    """A fresh page for each marked student. Returns those whose page needs attention, and why."""
    notes, written, unequal = {}, set(), _unequal_groups(finals, marked)
    from_lms = {r.lms for s in marked if (r := finals[s].receipt)} & {"Canvas", "Moodle"}
    # A page is mostly pictures, which hardly compress, so more effort would only cost time.
    with (
        replacing(path, mode) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for student in marked:
            receipt, standing = finals[student].receipt, finals[student].standing
            if not (result := read_result(course, assignment, student)):
                notes[student] = f"Has no feedback page. Run `autograder grade {assignment}`."
                continue
            name = _lms_name(receipt)
            if receipt and name in unequal:
                name = ""
                notes[student] = (
                    f"The members of {receipt.group} have different marks or comments, and Moodle "
                    "would show one page to all. Send each their page from the zip yourself."
                )
            elif receipt and receipt.group:
                team = replace(standing.marks, student=receipt.group, first_name="", last_name="")
                result = replace(result, student=receipt.group)
                standing = replace(standing, marks=team)
            elif name in written or (from_lms and not name):
                name = ""
                notes[student] = f"{min(from_lms)} cannot place {student}.html. Send it yourself."
            if (name := name or f"{student}.html") not in written:
                written.add(name)
                archive.writestr(name, feedback_page(result, standing))
    return notes


def _unequal_groups(finals: Mapping[str, Final], marked: Collection[str]) -> set[str]:
    """Moodle gives a group's page to every member, so it must be true of them all."""
    groups = defaultdict(list)
    for student, final in finals.items():
        if final.receipt and final.receipt.group:
            standing, marks = final.standing, final.standing.marks
            scores = [cell.score for cell in marks.cells]
            shown = student in marked, scores, marks.comments, standing.late_note
            groups[_lms_name(final.receipt)].append(shown)
    return {name for name, members in groups.items() if any(m != members[0] for m in members)}


def _lms_name(receipt: Receipt | None) -> str:
    if not receipt or not receipt.prefix:
        return ""
    # Moodle takes a folder that ends in an underscore both before and since version 4.1.
    return receipt.prefix + ("_/feedback.html" if receipt.lms == "Moodle" else "_feedback.html")
