"""Canvas: its "Download Submissions" zip and its gradebook export."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

from autograder.gradebook.receipt import Receipt
from autograder.lms.download import Claim, Download, Unplaced, claim_file
from autograder.lms.feedback_types import FEEDBACK_TYPES
from autograder.lms.interface import Lms
from autograder.lms.sheets.layout import Layout, column_titled, squash, standard_columns, words
from autograder.lms.sheets.roster import Person, Roster
from autograder.lms.sheets.table import SheetRow
from autograder.submissions.archive import FileEntry

# adamsann_LATE_101_555_sums.ipynb: the name, whether late, the user id, the file's number and name.
FILE = re.compile(r"([^/]*?)(_LATE|_late)?_(\d+)_(?:(\d+)_([^/]+)|((?:text|link)\.html))")
ANONYMOUS_FILE = re.compile(r"((LATE_)?anon_([A-Za-z0-9]+))_(?:(\d+)_)?([^/]+)")
COLUMN = re.compile(r"(.*)[(（]\d+[)）]", re.DOTALL)  # Homework 1 (4711)
STUDENT = ("student", "lastname", "firstname", "integrationid", "rootaccount", "section")


class Canvas(Lms):
    name = "Canvas"
    file_patterns = (FILE, ANONYMOUS_FILE)
    ambiguous_file_names = True
    column_pattern = COLUMN
    feedback_suffix = "_feedback"
    anonymous_start = "anon-"
    anonymous_note = (
        "Canvas imports no marks while it hides the names. Post the assignment's grades in Canvas, "
        "download the submissions again, and collect them: the marks then move to the students."
    )

    def claim_files(self, download: Download) -> Iterator[Claim | Unplaced]:
        by_key = defaultdict(list)
        for entry in download.entries:
            if isinstance(claim := self._claim(entry, download), Claim):
                by_key[claim.receipt.key].append(claim)
            else:
                yield claim
        by_file = defaultdict(list)  # only the members of a group have a file's number in common
        for key, own in by_key.items():
            if len({claim.label for claim in own}) > 1:
                reason = f"different names share the Canvas id {key}"
                yield from (Unplaced(claim.source, reason) for claim in own)
            else:
                by_file[_for_feedback(own).serial or key].append(key)
        for keys in by_file.values():
            chosen = _for_feedback(by_key[min(keys)])  # Canvas shows a comment to the whole group
            group = f"Group of {', '.join(sorted(keys))}" if len(keys) > 1 else ""
            for claim in (claim for key in keys for claim in by_key[key]):
                receipt = replace(claim.receipt, prefix=chosen.prefix, file_type=chosen.file_type)
                yield replace(claim, receipt=replace(receipt, group=group))

    def _claim(self, entry: FileEntry, download: Download) -> Claim | Unplaced:
        roster = download.roster
        match, anonymous = FILE.fullmatch(entry.name), ANONYMOUS_FILE.fullmatch(entry.name)
        if anonymous and not (match and roster and roster.with_key(match[3])):
            start, late, key, serial, name = anonymous.groups()
            key, owner = f"anon-{key}", ""
        elif match:
            owner, late, key, serial, name, page = match.groups()
            # In `ann_2_101_555_x`, 2 may be part of the name. Only the roster can tell.
            other = FILE.fullmatch(f"{owner}{key}_{serial}_{name}") if serial and not late else None
            person = roster.with_key(other[3]) if other and roster else None
            is_group = download.group_named(f"{owner}_{key}") and not download.group_named(owner)
            if other and ((person and key in person.name) or is_group):
                owner = f"{owner}_{key}"
                late, key, serial, name, page = other.groups()[1:]
            start, name = f"{owner}{late or ''}_{key}", name or page
        else:
            return Unplaced(entry.name)
        prefix = f"{start}_{serial}" if serial else ""
        receipt = Receipt(self.name, key, prefix, late=bool(late), serial=int(serial or 0))
        receipt = replace(receipt, file_type=PurePosixPath(name).suffix.lower())
        return claim_file(receipt, entry, name, label=owner)

    def name_note(self, claim: Claim, person: Person) -> str:
        name, label = words(person.name), squash(claim.label)
        if not (name and label) or any(word in label for word in name):
            return ""
        return "The file has another name, maybe a group's. If so, collect it with --groups."

    def feedback_name(self, receipt: Receipt) -> str:
        """Canvas gives the file the name of the student's upload, so it must be of that type."""
        if receipt.file_type not in FEEDBACK_TYPES:
            return ""
        return super().feedback_name(receipt) + receipt.file_type

    def student_columns(self, roster: Roster) -> list[int]:
        """Not the notes, which an import would revert too."""
        titles, layout = roster.header.cells, roster.layout
        columns = {layout.key, *layout.ids}
        if column_titled(roster.header, "section") is None:  # the titles are in another language
            columns.update(takewhile(lambda i: not COLUMN.fullmatch(titles[i]), range(len(titles))))
        return [i for i, title in enumerate(titles) if i in columns or squash(title) in STUDENT]

    def layout_from_titles(self, header: SheetRow, body: Sequence[SheetRow]) -> Layout | None:
        key, columns = column_titled(header, "id"), standard_columns(header)
        if (in_groups := column_titled(header, "canvasuserid")) is not None:
            return Layout(self.name, in_groups, **columns)
        has_login = column_titled(header, "sisloginid") is not None
        if key is None or not (has_login or any(map(COLUMN.fullmatch, header.cells))):
            return None
        if not any(row[key][:1].isdigit() for row in body):
            return None
        return Layout(self.name, key, columns["ids"], columns["email"], name=columns["name"] or 0)

    def parse_key(self, cell: str) -> str | None:
        return cell if cell.isdecimal() else None


def _for_feedback(claims: list[Claim]) -> Receipt:
    """Of one student's files, the one whose name suits the feedback best."""
    ranks = {suffix: rank for rank, suffix in enumerate(FEEDBACK_TYPES)}
    return min(
        (claim.receipt for claim in claims),
        key=lambda each: (not each.serial, ranks.get(each.file_type, len(ranks)), -each.serial),
    )
