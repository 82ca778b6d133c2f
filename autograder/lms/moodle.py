"""Whose each folder of a Moodle download is: one participant's, or every member's of a group."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from autograder.gradebook.receipt import Receipt
from autograder.lms.listing import Listed
from autograder.lms.names import MOODLE, UNKNOWN, Sorted, Stray, claim_file
from autograder.lms.sheets.dates import read_time
from autograder.lms.sheets.layout import PARTICIPANT, squash, words
from autograder.lms.sheets.roster import Person, Roster


def from_moodle(entries: Sequence[Listed], roster: Roster) -> Sorted:
    """The number in a folder's name is a group's id or a participant's. Only the name can tell."""
    groups: dict[str, dict[str, list[Person]]] = defaultdict(lambda: defaultdict(list))
    for person in roster.people:
        for group in {person.row[column] for column in roster.layout.groups} - {""}:
            groups[_as_folder(group)][group].append(person)
    matches = [(entry, MOODLE.fullmatch(entry.name)) for entry in entries]
    numbers = defaultdict(set)
    for _, match in matches:
        if match:
            numbers[_as_folder(match["name"])].add(match["number"])
    for entry, match in matches:
        if not match:
            yield Stray(entry.name, UNKNOWN)
            continue
        name, number = _as_folder(match["name"]), match["number"] or ""
        receipt = Receipt("Moodle", number, f"{match['start']}_file")
        participant = roster.with_key(number)
        if name in groups and (len(groups[name]) > 1 or len(numbers[name]) > 1):
            reason = f"several groups share the folder name {name!r}; rename one in Moodle"
            yield Stray(entry.name, reason)
        elif name in groups:
            ((group, members),) = groups[name].items()
            for member in members:
                own = _with_status(replace(receipt, group=group), member, roster)
                yield claim_file(own, entry, match["file"])
        elif participant and _is_named(participant, name, roster):
            yield claim_file(_with_status(receipt, participant, roster), entry, match["file"])
        else:
            reason = (
                f"{name!r} is neither a group in the worksheet nor the name of participant "
                f"{number}; download the zip and the worksheet together, with every column"
            )
            yield Stray(entry.name, reason)


def is_draft(person: Person, roster: Roster) -> bool:
    return person.row[roster.layout.status].lower().startswith("draft")


def _with_status(receipt: Receipt, person: Person, roster: Roster) -> Receipt:
    status = person.row[roster.layout.status].lower()
    return replace(
        receipt,
        key=person.key,
        time=read_time(person.row[roster.layout.handed_in]),
        late=True if re.search(r"\blate\b", status) else None,
        extended="extension" in status,
    )


def _as_folder(name: str) -> str:
    """Moodle escapes a name for HTML, then drops the characters that a file name cannot hold."""
    name = re.sub(r"""[&<>"`|':\\/]|amp;""", "", html.unescape(name))
    return " ".join(name.replace("_", " ").split())


def _is_named(person: Person, folder: str, roster: Roster) -> bool:
    """With anonymous marking, the folder has only the word for "Participant"."""
    anonymous = PARTICIPANT.fullmatch(person.row[roster.layout.key])
    if anonymous and squash(anonymous[1]) == squash(folder):
        return True
    if not person.name:
        return not any(person.row[column] for column in roster.layout.groups)
    name = person.name
    if not roster.table.encoding.startswith("utf"):  # other letters may have been lost in saving
        name = re.sub(r"[^\0-\x7f]", " ", name)
    return all(word in squash(folder) for word in words(name))
