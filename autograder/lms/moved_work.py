"""Work that was moved or copied to another student's folder in `submitted/` is that student's.

Its receipt still names whoever uploaded it, so it must not decide where a mark or a page goes.
"""

from collections.abc import Mapping
from dataclasses import replace

from autograder.gradebook.export_marks import ExportedGrade
from autograder.lms.sheets.match_rows import Identity, match_rows
from autograder.lms.sheets.roster import Roster
from autograder.lms.student_index import has_user_ids


def with_own_receipts(
    finals: Mapping[str, ExportedGrade], roster: Roster | None
) -> dict[str, ExportedGrade]:
    """Leave out each receipt that the gradebook or the sheet shows to be another student's."""
    known = {final.grade.marks.lms_id for final in finals.values()}
    identities = {
        student: Identity(student, False, final.grade.marks.email, final.grade.marks.full_name)
        for student, final in finals.items()
    }
    rows = match_rows(roster, identities.values()) if roster else {}

    def is_moved(student: str) -> bool:
        receipt, lms_id = finals[student].receipt, finals[student].grade.marks.lms_id
        if not receipt or receipt.key == student:
            return False
        if lms_id and has_user_ids(receipt.lms):
            return receipt.key != lms_id and receipt.key in known
        if not roster or not roster.uses_key_of(receipt):
            return False
        uploader, own = roster.with_key(receipt.key), rows.get(identities[student])
        return bool(uploader and own and uploader.key != own.key)

    return {
        s: replace(final, receipt=None) if is_moved(s) else final for s, final in finals.items()
    }
