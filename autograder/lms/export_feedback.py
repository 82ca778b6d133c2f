"""Write the zip of feedback pages, named so that the LMS can return each to its student."""

import zipfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from autograder.course import Course
from autograder.files import replacing
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.export_marks import ExportedGrade
from autograder.gradebook.receipt import Receipt
from autograder.lms.registry import lms_named
from autograder.reports.feedback import feedback_page


def pack_feedback(
    course: Course,
    assignment: str,
    finals: Mapping[str, ExportedGrade],
    marked: Collection[str],
    path: Path,
    mode: int,
) -> dict[str, str]:
    """Write a page for each marked student. Returns a note for each page that needs attention."""
    notes, written, unequal = {}, set(), _unequal_groups(finals, marked)
    receipts = filter(None, (finals[student].receipt for student in marked))
    importers = {receipt.lms for receipt in receipts if lms_named(receipt.lms).feedback_suffix}
    # A page is mostly pictures, which hardly compress, so more effort would only cost time.
    with (
        replacing(path, mode) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for student in marked:
            receipt, grade = finals[student].receipt, finals[student].grade
            if not (result := read_result(course, assignment, student)):
                notes[student] = f"Has no feedback page. Run `autograder grade {assignment}`."
                continue
            name = _page_name(receipt)
            if receipt and name in unequal:
                name = ""
                notes[student] = (
                    f"The members of {receipt.group} have different marks or comments, and "
                    f"{receipt.lms} would show one page to all. Send each their page from the zip "
                    "yourself."
                )
            elif receipt and receipt.group:
                team = replace(grade.marks, student=receipt.group, first_name="", last_name="")
                result = replace(result, student=receipt.group)
                grade = replace(grade, marks=team)
            elif name in written or (importers and not name):
                name = ""
                notes[student] = f"{min(importers)} cannot place {student}.html. Send it yourself."
            name = name or f"{student}.html"
            if name not in written:
                written.add(name)
                archive.writestr(name, feedback_page(result, grade))
    return notes


def _unequal_groups(finals: Mapping[str, ExportedGrade], marked: Collection[str]) -> set[str]:
    """The page names of groups whose members cannot share one page, as their marks differ."""
    groups = defaultdict(list)
    for student, final in finals.items():
        if final.receipt and final.receipt.group:
            grade, marks = final.grade, final.grade.marks
            scores = [cell.score for cell in marks.cells]
            shown = student in marked, scores, marks.comments, grade.late_note
            groups[_page_name(final.receipt)].append(shown)
    return {name for name, members in groups.items() if any(m != members[0] for m in members)}


def _page_name(receipt: Receipt | None) -> str:
    if not receipt or not receipt.prefix:
        return ""
    return receipt.prefix + lms_named(receipt.lms).feedback_suffix
