"""Moodle: its "Download all submissions" zip and an assignment's grading worksheet."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.errors import UserError
from autograder.gradebook.receipt import Receipt
from autograder.lms.download import Claim, Download, Unplaced, claim_file
from autograder.lms.interface import Lms
from autograder.lms.sheets.dates import read_time
from autograder.lms.sheets.layout import (
    Layout,
    column_titled,
    is_group_name,
    squash,
    standard_columns,
    words,
)
from autograder.lms.sheets.roster import Person, Roster
from autograder.lms.sheets.table import SheetRow, number

FILE = re.compile(  # the default group has no number
    r"(?P<start>(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission)_[a-z]+(?:_/|/|_)(?P<file>.+)"
)
PARTICIPANT = re.compile(r"(\D+)(\d+)")  # "Participant 5001", in any language
SAME_NUMBER = (
    "Their group's number is also another student's, to whom some versions of Moodle would send "
    "the group's page. So their page is under their id in the zip. Send it yourself."
)
NUMBER_NOT_CHECKED = (
    "Some versions of Moodle send a group's page to the student who has the group's number. "
    "Export with --into and the worksheet, which shows whether there is one. Or send their page, "
    "which is under their id in the zip, yourself."
)
NO_GROUP = (
    "Moodle keeps one submission for all the students who are in no group, and does not say whose "
    "it is; find out, and collect it in a folder named by their email address"
)


@dataclass(frozen=True)
class Worksheet(Layout):
    grade: int | None = None
    maximum: int | None = None
    status: int | None = None
    submitted_at: int | None = None
    groups: tuple[int, ...] = ()  # the columns that may name a student's group


class Moodle(Lms):
    name = "Moodle"
    key_kind = "participant number"
    file_patterns = (FILE,)
    times_are_in_sheet = states_groups = True
    anonymous_start = "participant-"
    missing_time_note = (
        "The worksheet gives no time for these files, or an ambiguous one such as 05/10/2026. "
        "Download it and the zip again, and collect both."
    )
    # Moodle accepts a folder that ends in an underscore both before and since version 4.1.
    feedback_suffix = "_/feedback.html"

    def claim_files(self, download: Download) -> Iterator[Claim | Unplaced]:
        """A folder's number is a group's id or a participant's. Only its name can tell which."""
        roster = _required_roster(download)
        groups: dict[str, dict[str, list[Person]]] = defaultdict(lambda: defaultdict(list))
        for person in roster.people:
            for group in {person.row[column] for column in _worksheet(roster).groups} - {""}:
                groups[_folder_name(group)][group].append(person)
        matches = [(entry, FILE.fullmatch(entry.name)) for entry in download.entries]
        numbers = defaultdict(set)
        for _, match in matches:
            if match:
                numbers[_folder_name(match["name"])].add(match["number"])
        with_folder = {key for name, keys in numbers.items() if name not in groups for key in keys}
        lenders: dict[str, str] = {}  # for each group, the member whose folder the others get
        for entry, match in matches:
            if not match:
                yield Unplaced(entry.name)
                continue
            name, key = _folder_name(match["name"]), match["number"] or ""
            receipt = Receipt(self.name, key, f"{match['start']}_file")
            participant = roster.with_key(key)
            if name in groups and (len(groups[name]) > 1 or len(numbers[name]) > 1):
                reason = f"several groups share the folder name {name!r}; rename one in Moodle"
                yield Unplaced(entry.name, reason)
            elif name in groups:
                ((group, members),) = groups[name].items()
                if key not in ("", "0") and is_group_name(group):
                    receipt = replace(receipt, group=group)
                elif len(members) == 1:
                    receipt = replace(receipt, prefix="")
                else:
                    yield Unplaced(entry.name, NO_GROUP)
                    continue
                for member in members:
                    own = _with_status(receipt, member, roster)
                    yield claim_file(own, entry, match["file"])
            elif participant and _is_named(participant, name, roster):
                group = _group_in_name(participant, name, roster)
                receipt = replace(receipt, group=group)
                yield claim_file(_with_status(receipt, participant, roster), entry, match["file"])
                if group and lenders.setdefault(group, key) == key:
                    for member in groups[_folder_name(group)][group]:
                        if member.key not in with_folder:
                            own = replace(receipt, prefix=_member_folder(group, member))
                            yield claim_file(
                                _with_status(own, member, roster), entry, match["file"]
                            )
            else:
                reason = (
                    f"{name!r} is neither a group in the worksheet nor the name of participant "
                    f"{key}; download the zip and the worksheet together, with every column"
                )
                yield Unplaced(entry.name, reason)

    def check_roster(self, download: Download) -> None:
        _required_roster(download)

    def advice_if_nothing_placed(self, download: Download) -> str:
        path = _required_roster(download).table.path
        return f"Check that {path} is the worksheet of the same assignment."

    def changed_group(self, new: Receipt, current: Receipt) -> bool:
        has_other_name = super().changed_group(new, current)
        if has_other_name and new.prefix and current.prefix:  # it may only have been renamed
            return new.prefix.split("_")[1] != current.prefix.split("_")[1]  # <name>_<group id>_...
        return has_other_name

    def layout_from_titles(self, header: SheetRow, body: Sequence[SheetRow]) -> Layout | None:
        key, status = column_titled(header, "identifier"), column_titled(header, "status")
        if key is None or status is None:
            return None
        return Worksheet(
            self.name,
            key,
            **standard_columns(header),
            grade=column_titled(header, "grade", "mark"),
            maximum=column_titled(header, "maximumgrade", "maximummark"),
            status=status,
            submitted_at=column_titled(header, "lastmodifiedsubmission"),
            groups=tuple(i for i, title in enumerate(header.cells) if squash(title) == "group"),
        )

    def guess_layout(self, header: SheetRow, body: Sequence[SheetRow]) -> Layout | None:
        """Recognises a worksheet in another language by what its columns hold."""
        if len(header.cells) < 6 or PARTICIPANT.fullmatch(header[0]):
            return None
        found = [PARTICIPANT.fullmatch(row[0]) for row in body]
        if not all(found) or len({match[1] for match in found if match}) != 1:
            return None
        columns = [{row[column] for row in body} for column in range(len(header.cells))]
        constant = [i for i, cells in enumerate(columns) if len(cells) == 1 and number(min(cells))]
        if not constant:
            return None
        # The maximum is the last number that all rows share. The grade comes just before it.
        maximum = constant[-1]
        emails = (i for i in range(maximum) if any("@" in cell for cell in columns[i]))
        times = [i for i in range(maximum, len(columns)) if any(map(read_time, columns[i]))]
        if not times:
            return None
        return Worksheet(
            self.name,
            key=0,
            ids=(),
            email=next(emails, None),
            name=1,
            grade=maximum - 1,
            maximum=maximum,
            submitted_at=times[0],
            groups=tuple(range(2, maximum - 1)),
        )

    def is_summary_row(self, row: SheetRow, layout: Layout) -> bool:
        return not re.search(r"\d", row[layout.key])

    def parse_key(self, cell: str) -> str | None:
        match = re.fullmatch(r"\D*(\d+)", cell)
        return match[1] if match else None

    def status_note(self, person: Person, roster: Roster) -> str:
        is_draft = person.row[_worksheet(roster).status].lower().startswith("draft")
        return "Collected, though Moodle has it only as a draft." if is_draft else ""

    def default_column(self, roster: Roster) -> int:
        worksheet = _worksheet(roster)
        if worksheet.grade is None or worksheet.maximum is None:
            raise UserError(
                f"{roster.table.path} has no Grade and Maximum Grade columns. In Moodle, set the "
                "assignment's grade type to Point, and download the worksheet again."
            )
        return worksheet.grade

    def maximum_cells(self, roster: Roster, column: int) -> list[str]:
        return [person.row[_worksheet(roster).maximum] for person in roster.people]

    def misdelivery_note(
        self, receipt: Receipt, groups: Mapping[str, str], roster: Roster | None
    ) -> str:
        """No name is safe in every version: some read its number as a group's, some do not."""
        folder = FILE.fullmatch(self.feedback_name(receipt))
        key = folder["number"] if folder else ""
        if not receipt.group or key == receipt.key or groups.get(key) == receipt.group:
            return ""
        if not roster or roster.layout.lms != self.name:
            return NUMBER_NOT_CHECKED
        return SAME_NUMBER if key in groups or roster.with_key(key) else ""

    def mark_warning(self, mark: float, maximum: float | None) -> str:
        if maximum and mark > maximum:
            return f"Moodle will skip {mark:g}, as it is above the maximum."
        return ""


def _required_roster(download: Download) -> Roster:
    if not download.roster or download.roster.layout.lms != Moodle.name:
        raise UserError(
            f"{download.path} is from Moodle, whose participant numbers change with each "
            "assignment. Add --roster with this assignment's worksheet ('Download grading "
            "worksheet')."
        )
    return download.roster


def _worksheet(roster: Roster) -> Worksheet:
    assert isinstance(roster.layout, Worksheet)
    return roster.layout


def _with_status(receipt: Receipt, person: Person, roster: Roster) -> Receipt:
    status = person.row[_worksheet(roster).status].lower()
    return replace(
        receipt,
        key=person.key,
        time=read_time(person.row[_worksheet(roster).submitted_at]),
        late=True if re.search(r"\blate\b", status) else None,
        extended="extension" in status,
    )


def _folder_name(name: str) -> str:
    """Moodle escapes a name for HTML, then drops the characters that a file name cannot hold."""
    name = re.sub(r"""[&<>"`|':\\/]|amp;""", "", html.unescape(name))
    return " ".join(name.replace("_", " ").split())


def _group_in_name(person: Person, folder: str, roster: Roster) -> str:
    """Some versions of Moodle put a group's work in a folder named `<group>-<member>`."""
    own = filter(is_group_name, (person.row[column] for column in _worksheet(roster).groups))
    return next((g for g in own if folder.startswith(f"{_folder_name(g)}-")), "")


def _member_folder(group: str, member: Person) -> str:
    """The name that Moodle would give this member's folder, and expects for their feedback."""
    return f"{_folder_name(f'{group}-{member.name}')}_{member.key}_assignsubmission_file"


def _is_named(person: Person, folder: str, roster: Roster) -> bool:
    """With anonymous marking, the folder has only the word for "Participant"."""
    anonymous = PARTICIPANT.fullmatch(person.row[roster.layout.key])
    if anonymous and squash(anonymous[1]) == squash(folder):
        return True
    if not person.name:
        return not any(person.row[column] for column in _worksheet(roster).groups)
    name = person.name
    if not roster.table.encoding.startswith("utf"):  # other letters may have been lost in saving
        name = re.sub(r"[^\0-\x7f]", " ", name)
    return all(word in squash(folder) for word in words(name))
