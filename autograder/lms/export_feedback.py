"""Write the zip of feedback pages, named so that the LMS can return each to its student."""

import zipfile
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from autograder.course import Course
from autograder.files import replacing
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.export_marks import ExportedGrade
from autograder.gradebook.final_grade import FinalGrade
from autograder.lms.feedback_types import FEEDBACK_TYPES
from autograder.lms.registry import lms_named
from autograder.lms.sheets.roster import Roster
from autograder.reports.feedback import feedback_page

BEFORE_PENALTY = "This is the group's mark before any late penalty. Your own is in the gradebook."


def pack_feedback(
    course: Course,
    assignment: str,
    finals: Mapping[str, ExportedGrade],
    marked: Collection[str],
    path: Path,
    mode: int,
    roster: Roster | None,
) -> dict[str, str]:
    """Write a page for each marked student. Returns a note for each page that needs attention."""
    notes, written, readers = {}, set(), defaultdict(list)  # all who would get a file of this name
    for final in finals.values():
        readers[_file_name(final)].append(final)
    groups = {f.receipt.key: f.receipt.group for f in finals.values() if f.receipt}
    receipts = filter(None, (finals[student].receipt for student in marked))
    importers = {receipt.lms for receipt in receipts if lms_named(receipt.lms).feedback_suffix}
    # A page is mostly pictures, which hardly compress, so more effort would only cost time.
    with (
        replacing(path, mode) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for student in marked:
            receipt, grade = finals[student].receipt, finals[student].grade
            if (name := _file_name(finals[student])) in written:
                continue
            if not (result := read_result(course, assignment, student)):
                notes[student] = f"Has no feedback page. Run `autograder grade {assignment}`."
                continue
            risk = receipt and lms_named(receipt.lms).misdelivery_note(receipt, groups, roster)
            if name and risk:
                name, notes[student] = "", risk
            elif name and receipt and len(readers[name]) > 1:
                if shared := _group_grade(grade, readers[name]):
                    grade, result = shared, replace(result, student=receipt.group)
                else:
                    name = ""
                    notes[student] = (
                        f"The members of {receipt.group or 'a group'} have different marks or "
                        f"comments, and {receipt.lms} would show one page to all. Send each their "
                        "page from the zip yourself."
                    )
            elif importers and not name:
                notes[student] = (
                    f"{min(importers)} cannot return their page, which is under their id in the "
                    "zip. Send it yourself."
                )
            name = name or f"{student}.html"
            written.add(name)
            convert = FEEDBACK_TYPES[PurePosixPath(name).suffix]
            archive.writestr(name, convert(feedback_page(result, grade)))
    return notes


def _group_grade(grade: FinalGrade, members: list[ExportedGrade]) -> FinalGrade | None:
    """What all the members may see, if they have the same marks. An extension stays private."""

    def shown(member: ExportedGrade) -> object:
        marks = member.grade.marks
        scores = [cell.score for cell in marks.cells]
        return member.receipt and member.receipt.group, marks.comments, scores

    group = members[0].receipt and members[0].receipt.group
    if not group or any(shown(member) != shown(members[0]) for member in members):
        return None
    grade = replace(grade, marks=replace(grade.marks, student=group, first_name="", last_name=""))
    if all(member.grade.late_note == grade.late_note for member in members):
        return grade
    return replace(grade, score=grade.marks.raw_score, penalty=0, late_note=BEFORE_PENALTY)


def _file_name(final: ExportedGrade) -> str:
    receipt = final.receipt
    return lms_named(receipt.lms).feedback_name(receipt) if receipt and receipt.prefix else ""
