"""Whose each file of a download is, from the names that Canvas, Moodle and Blackboard give."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath

from autograder.gradebook.receipt import Receipt
from autograder.lms.listing import Listed
from autograder.lms.sheets.layout import Lms, squash
from autograder.lms.sheets.roster import Roster
from autograder.submissions.archive import Refused

MOODLE = re.compile(  # Moodle's default group has no number
    r"(?P<start>(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission)_[a-z]+(?:_/|/|_)(?P<file>.+)"
)
BLACKBOARD = re.compile(r"([^/]+?_[^/]+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)")
CANVAS_ANONYMOUS = re.compile(r"((LATE_)?anon_([A-Za-z0-9]+))_(?:(\d+)_)?([^/]+)")
CANVAS = re.compile(r"([^/]*?)(_LATE|_late)?_(\d+)_(?:(\d+)_([^/]+)|((?:text|link)\.html))")
UNKNOWN = "its name does not say whose it is"


@dataclass(frozen=True)
class Claim:
    """A file, under the name that its student gave it."""

    receipt: Receipt
    entry: Listed
    source: str  # its name in the download
    owner: str = ""  # the student's name, where the download shows it


@dataclass(frozen=True)
class Stray:
    source: str
    reason: str


Sorted = Iterator[Claim | Stray]


def recognise_lms(entries: Sequence[Listed]) -> tuple[Lms, Sequence[Listed]]:
    """Also takes off the folders that wrap a download which was unzipped, or zipped again."""
    inner = entries
    while inner:
        patterns: dict[Lms, list[re.Pattern[str]]] = {
            "Moodle": [MOODLE],
            "Blackboard": [BLACKBOARD],
            "Canvas": [CANVAS, CANVAS_ANONYMOUS],
        }
        tops = {entry.parts[0] for entry in inner}
        for lms, own in patterns.items():
            fitting = {e.parts[0] for e in inner if any(p.fullmatch(e.name) for p in own)}
            # A person might name a file as Canvas does; the other two are unmistakable.
            if fitting and (lms != "Canvas" or 2 * len(fitting) >= len(tops)):
                return lms, inner
        inner = unwrapped(inner)
    return "plain", entries


def unwrapped(entries: Sequence[Listed]) -> list[Listed]:
    """What is in the one folder that holds everything; nothing if there is no such folder."""
    if len({e.parts[0] for e in entries}) > 1 or any(len(e.parts) == 1 for e in entries):
        return []
    return [replace(entry, parts=entry.parts[1:]) for entry in entries]


def from_canvas(entries: Sequence[Listed], roster: Roster | None) -> Sorted:
    found = [_canvas_claim(entry, roster) for entry in entries]
    owners = defaultdict(set)
    for claim in found:
        if isinstance(claim, Claim):
            owners[claim.receipt.key].add(claim.owner)
    for claim in found:
        if isinstance(claim, Claim) and len(owners[claim.receipt.key]) > 1:
            yield Stray(claim.source, f"different names share the Canvas id {claim.receipt.key}")
        else:
            yield claim


def _canvas_claim(entry: Listed, roster: Roster | None) -> Claim | Stray:
    match = CANVAS.fullmatch(entry.name)
    anonymous = CANVAS_ANONYMOUS.fullmatch(entry.name)
    if anonymous and not (match and roster and roster.with_key(match[3])):
        start, late, key, serial, name = anonymous.groups()
        key, owner = f"anon-{key}", ""
    elif match:
        owner, late, key, serial, name, page = match.groups()
        # In `ann_2_101_555_x`, 2 may be part of the name. Only the roster can tell.
        other = CANVAS.fullmatch(f"{owner}{key}_{serial}_{name}") if serial and not late else None
        person = roster.with_key(other[3]) if other and roster else None
        if other and person and key in person.name:
            owner, (_, late, key, serial, name, page) = f"{owner}_{key}", other.groups()
        start, name = f"{owner}{late or ''}_{key}", name or page
    else:
        return Stray(entry.name, UNKNOWN)
    prefix = f"{start}_{serial}" if serial else ""
    receipt = Receipt("Canvas", key, prefix, late=bool(late), serial=int(serial or 0))
    return claim_file(receipt, entry, name, owner)


def from_blackboard(entries: Sequence[Listed], roster: Roster | None) -> Sorted:
    """An attempt's receipt, in which a student may write, is claimed as a file with no name."""
    matches = [(entry, BLACKBOARD.fullmatch(entry.name)) for entry in entries]
    owners = dict(_receipt_owner(e) for e, match in matches if match and not match[3])
    title = _blackboard_title({match[1] for _, match in matches if match}, owners, roster)
    spellings = Counter(head.lower() for head in {match[1] for _, match in matches if match})
    for entry, match in matches:
        time = None
        with suppress(ValueError):
            time = match and datetime.strptime(match[2], "%Y-%m-%d-%H-%M-%S")
        if not match or not time:
            yield Stray(entry.name, UNKNOWN)
        elif not match[1].startswith(f"{title}_"):
            yield Stray(entry.name, f"the other files are for {title!r}")
        elif spellings[match[1].lower()] > 1:
            yield Stray(entry.name, "two usernames differ only in letter case")
        else:
            key = match[1].removeprefix(f"{title}_").lower()
            receipt = Receipt("Blackboard", key, time=time)
            yield claim_file(receipt, entry, match[3] or "", owners.get(key, ""))


def _receipt_owner(entry: Listed) -> tuple[str, str]:
    """A receipt starts `Name: Ann Adams (aadams)`."""
    with suppress(Refused):
        text = "" if entry.is_link or entry.size > 10**6 else entry.read().decode(errors="replace")
        if match := re.match(r"[^:\n]*: *(.*) \(([^()]+)\)\s", text[:500]):
            return match[2].lower(), match[1]
    return "", ""


def _blackboard_title(heads: set[str], known: Collection[str], roster: Roster | None) -> str:
    """In `<title>_<username>` both may hold underscores, so the known usernames vote."""
    votes = Counter(
        head[: cut.start()]
        for head in sorted(heads)
        for cut in re.finditer("_", head)
        if (name := head[cut.end() :].lower()) in known or (roster and roster.with_key(name))
    )
    if votes:
        return min(votes, key=lambda title: (-votes[title], len(title)))
    return os.path.commonprefix(sorted(heads)).rpartition("_")[0]


def from_plain(entries: Sequence[Listed], assignment: str, notebooks: Collection[str]) -> Sorted:
    """A folder, a zip or a notebook for each student, named after them."""
    ours = sorted({assignment, *notebooks, "hand-in"}, key=len, reverse=True)
    ending = re.compile(rf"((^|[-_ ]+)({'|'.join(map(re.escape, ours))}))+( ?\(\d+\))?$", re.I)
    nbgrader_layout = {e.parts[0] for e in entries if e.parts[1:-1][:1] == (assignment,)}
    everyone = nbgrader_layout and all(len(entry.parts) != 2 for entry in entries)
    for entry in entries:
        top, *rest = entry.parts
        if not rest:
            path = PurePosixPath(top)
            named = path.suffix.lower() in (".ipynb", ".zip") and ending.sub("", path.stem)
            key, name = named or "", top.removeprefix(named or "").lstrip("-_ ")
            name = top if name.startswith(".") else name
        elif everyone and rest[0] != assignment and top in nbgrader_layout:
            yield Stray(entry.name, f"it is outside {top}/{assignment}")
            continue
        else:
            key, name = "" if squash(top) == squash(assignment) else top, "/".join(rest)
        yield claim_file(Receipt("plain", key), entry, name) if key else Stray(entry.name, UNKNOWN)


def claim_file(receipt: Receipt, entry: Listed, name: str, owner: str = "") -> Claim | Stray:
    if entry.is_link:
        return Stray(entry.name, "it is a link, not a file")
    parts = tuple(filter(None, name.split("/")))
    return Claim(receipt, replace(entry, parts=parts), entry.name, owner)
