"""Blackboard: its "Assignment File Download" zip and its Grade Center export."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from autograder.gradebook.receipt import Receipt
from autograder.lms.download import Claim, Download, Unplaced, claim_file
from autograder.lms.interface import Lms
from autograder.lms.sheets.layout import Layout, column_titled, standard_columns
from autograder.lms.sheets.roster import Roster
from autograder.lms.sheets.table import SheetRow
from autograder.submissions.archive import FileEntry, Refused

# The start is <title>_<username>. Each attempt also has a summary, which ends in .txt.
FILE = re.compile(
    r"(?P<start>[^/]+?_[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
COLUMN = re.compile(r"(.*?)(?:\[([^\[\]]*)\])? *\| *\d+", re.DOTALL)  # Quiz [Total Pts: 10] |4711


class Blackboard(Lms):
    name = "Blackboard"
    file_patterns = (FILE,)
    column_pattern = COLUMN

    def claim_files(self, download: Download) -> Iterator[Claim | Unplaced]:
        """An attempt's summary, in which a student may write, is claimed as a file with no name."""
        matches = [(entry, FILE.fullmatch(entry.name)) for entry in download.entries]
        names = dict(_read_summary(e) for e, match in matches if match and not match["file"])
        starts = {match["start"] for _, match in matches if match}
        title = _assignment_title(starts, names, download.roster)
        spellings = Counter(start.lower() for start in starts)
        for entry, match in matches:
            time = None
            with suppress(ValueError):
                time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S") if match else None
            if not match or not time:
                yield Unplaced(entry.name)
            elif not match["start"].startswith(f"{title}_"):
                yield Unplaced(entry.name, f"the other files are for {title!r}")
            elif spellings[match["start"].lower()] > 1:
                yield Unplaced(entry.name, "two usernames differ only in letter case")
            else:
                key = match["start"].removeprefix(f"{title}_").lower()
                receipt = Receipt(self.name, key, time=time)
                yield claim_file(receipt, entry, match["file"] or "", names.get(key, ""))

    def layout_from_titles(self, header: SheetRow, body: Sequence[SheetRow]) -> Layout | None:
        if len(header.cells) <= 3 or not any(map(COLUMN.fullmatch, header.cells)):
            return None
        key = column_titled(header, "username")
        if key is None:  # the titles are in another language
            return Layout(self.name, key=2, ids=(), first_name=1, last_name=0)
        return Layout(self.name, key, **standard_columns(header))

    def parse_key(self, cell: str) -> str:
        return cell.lower()  # usernames ignore letter case

    def maximum_cells(self, roster: Roster, column: int) -> list[str]:
        if match := COLUMN.fullmatch(roster.header[column]):
            return re.findall(r"\d[\d.,]*", match[2] or "")
        return super().maximum_cells(roster, column)


def _read_summary(entry: FileEntry) -> tuple[str, str]:
    """The username and the full name. A summary starts `Name: Ann Adams (aadams)`."""
    with suppress(Refused):
        text = "" if entry.is_link or entry.size > 10**6 else entry.read().decode(errors="replace")
        if match := re.match(r"[^:\n]*: *(.*) \(([^()]+)\)\s", text[:500]):
            return match[2].lower(), match[1]
    return "", ""


def _assignment_title(starts: set[str], usernames: Collection[str], roster: Roster | None) -> str:
    """Both parts of `<title>_<username>` may hold underscores, so the known usernames vote."""
    votes = Counter[str]()
    for start in sorted(starts):
        for underscore in re.finditer("_", start):
            username = start[underscore.end() :].lower()
            if username in usernames or (roster and roster.with_key(username)):
                votes[start[: underscore.start()]] += 1
    if votes:
        return min(votes, key=lambda title: (-votes[title], len(title)))
    return os.path.commonprefix(sorted(starts)).rpartition("_")[0]
