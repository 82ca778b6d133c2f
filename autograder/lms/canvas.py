"""Canvas: its "Download Submissions" zip and its gradebook export."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from autograder.gradebook.receipt import Receipt
from autograder.lms.download import Claim, Download, Unplaced, claim_file
from autograder.lms.interface import Lms
from autograder.lms.sheets.layout import Layout, column_titled, standard_columns
from autograder.lms.sheets.roster import Roster
from autograder.lms.sheets.table import SheetRow
from autograder.submissions.archive import FileEntry

# adamsann_LATE_101_555_sums.ipynb: the name, whether late, the user id, the file's number and name.
FILE = re.compile(r"([^/]*?)(_LATE|_late)?_(\d+)_(?:(\d+)_([^/]+)|((?:text|link)\.html))")
ANONYMOUS_FILE = re.compile(r"((LATE_)?anon_([A-Za-z0-9]+))_(?:(\d+)_)?([^/]+)")
COLUMN = re.compile(r"(.*)[(（]\d+[)）]", re.DOTALL)  # Homework 1 (4711)


class Canvas(Lms):
    name = "Canvas"
    file_patterns = (FILE, ANONYMOUS_FILE)
    ambiguous_file_names = True
    column_pattern = COLUMN
    feedback_suffix = "_feedback.html"

    def claim_files(self, download: Download) -> Iterator[Claim | Unplaced]:
        found = [self._claim(entry, download.roster) for entry in download.entries]
        owners = defaultdict(set)
        for owner, claim in found:
            if isinstance(claim, Claim):
                owners[claim.receipt.key].add(owner)
        for _, claim in found:
            if isinstance(claim, Claim) and len(owners[claim.receipt.key]) > 1:
                reason = f"different names share the Canvas id {claim.receipt.key}"
                yield Unplaced(claim.source, reason)
            else:
                yield claim

    def _claim(self, entry: FileEntry, roster: Roster | None) -> tuple[str, Claim | Unplaced]:
        """The student's name as the file name spells it, and the claim."""
        match, anonymous = FILE.fullmatch(entry.name), ANONYMOUS_FILE.fullmatch(entry.name)
        if anonymous and not (match and roster and roster.with_key(match[3])):
            start, late, key, serial, name = anonymous.groups()
            key, owner = f"anon-{key}", ""
        elif match:
            owner, late, key, serial, name, page = match.groups()
            # In `ann_2_101_555_x`, 2 may be part of the name. Only the roster can tell.
            other = FILE.fullmatch(f"{owner}{key}_{serial}_{name}") if serial and not late else None
            person = roster.with_key(other[3]) if other and roster else None
            if other and person and key in person.name:
                owner = f"{owner}_{key}"
                late, key, serial, name, page = other.groups()[1:]
            start, name = f"{owner}{late or ''}_{key}", name or page
        else:
            return "", Unplaced(entry.name)
        prefix = f"{start}_{serial}" if serial else ""
        receipt = Receipt(self.name, key, prefix, late=bool(late), serial=int(serial or 0))
        return owner, claim_file(receipt, entry, name)

    def layout_from_titles(self, header: SheetRow, body: Sequence[SheetRow]) -> Layout | None:
        key, columns = column_titled(header, "id"), standard_columns(header)
        has_login = column_titled(header, "sisloginid") is not None
        if key is None or not (has_login or any(map(COLUMN.fullmatch, header.cells))):
            return None
        if not any(row[key][:1].isdigit() for row in body):
            return None
        return Layout(self.name, key, columns["ids"], columns["email"], name=columns["name"] or 0)

    def parse_key(self, cell: str) -> str | None:
        return cell if cell.isdecimal() else None
