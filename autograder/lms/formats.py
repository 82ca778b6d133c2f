"""Recognise a download's format, and sort its files by the rules of that format."""

from collections.abc import Sequence
from pathlib import Path

from autograder.errors import UserError
from autograder.lms import names
from autograder.lms.listing import Listed
from autograder.lms.moodle import from_moodle
from autograder.lms.sheets.layout import Lms, squash
from autograder.lms.sheets.match_rows import Identity, match_rows
from autograder.lms.sheets.roster import Roster


def sort_out(
    path: Path, entries: list[Listed], assignment: str, notebooks: list[str], roster: Roster | None
) -> tuple[Lms, names.Sorted]:
    lms, inner = names.recognise_lms(entries)
    if lms == "Moodle" and not (roster and roster.layout.lms == lms):
        raise UserError(
            f"{path} is from Moodle, whose participant numbers change with each assignment. Add "
            "--roster with this assignment's worksheet ('Download grading worksheet')."
        )
    if roster and "plain" not in (lms, roster.layout.lms) and lms != roster.layout.lms:
        raise UserError(
            f"{path} is from {lms}, but {roster.table.path} is from {roster.layout.lms}. "
            "Give the sheet that goes with the download."
        )
    if lms == "Moodle" and roster:
        return lms, from_moodle(inner, roster)
    if lms == "Canvas":
        return lms, names.from_canvas(inner, roster)
    if lms == "Blackboard":
        return lms, names.from_blackboard(inner, roster)
    if _wraps_a_class(path, entries, assignment, notebooks, roster):
        inner = names.unwrapped(entries)
    return lms, names.from_plain(inner, assignment, notebooks)


def _wraps_a_class(
    path: Path,
    entries: Sequence[Listed],
    assignment: str,
    notebooks: list[str],
    roster: Roster | None,
) -> bool:
    """A folder that was zipped has one folder at the top; so has a lone student's work."""
    tops = {entry.parts[0] for entry in names.unwrapped(entries)}
    if not tops or (roster and match_rows(roster, [Identity(entries[0].parts[0])])):
        return False
    if roster or squash(entries[0].parts[0]) == squash(assignment):
        return True
    own_work = tops & {assignment, *(f"{name}.ipynb" for name in notebooks)}
    return path.is_file() and len(tops) > 1 and not own_work
