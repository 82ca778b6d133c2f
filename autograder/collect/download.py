"""Collect a whole download, and say what became of each file and each student."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path

from autograder.collect import names
from autograder.collect.names import Claim, Stray
from autograder.collect.people import People
from autograder.collect.store import EARLIER, Outcome, Shelf, is_later
from autograder.collect.upload import read_upload
from autograder.course import SETTINGS_FILE, Course
from autograder.errors import UserError
from autograder.read.archive import Entry, open_download
from autograder.read.submission import HOLD_FILE
from autograder.record.gradebook import read_marks, save_students
from autograder.record.late import Policy, entry, read_policy
from autograder.record.marks import Marks
from autograder.record.receipt import read_receipt
from autograder.sheets.dates import read_time
from autograder.sheets.layout import Lms, squash
from autograder.sheets.roster import Roster

Note = tuple[str, str]  # a student, and what there is to say of them


@dataclass(frozen=True)
class Collected:
    lms: Lms
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    held: list[Note] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    students: dict[str, Marks] = field(default_factory=dict)


def collect(
    course: Course, assignment: str, path: Path, roster: Roster | None, zone: tzinfo | None
) -> Collected:
    policy = read_policy(course, assignment)
    notebooks = sorted(p.stem for p in course.folder("source", assignment).glob("*.ipynb"))
    _refuse_own_folders(course, assignment, path)
    with open_download(path) as entries:
        lms, sorted_out = _sort_out(path, entries, assignment, notebooks, roster)
        done, people = Collected(lms), People(course, roster)
        claims = _by_student(sorted_out, people, zone, done)
        if not claims:
            raise UserError(_nothing_placed(path, roster, done))
        details = {student: _details(own[0]) for student, own in claims.items()}
        save_students(course, details | people.details())
        done.students.update(read_marks(course, assignment))
        for student, own in claims.items():
            shelf = Shelf.of(course, assignment, student, policy.timezone if policy else None)
            _store(student, own, shelf, notebooks, done)
            done.notes.extend((student, note) for note in _remarks(student, shelf, policy, done))
    handed_in = set(course.students("submitted", assignment))
    done.missing.extend(sorted(set(people.details() or done.students) - handed_in))
    return done


def _refuse_own_folders(course: Course, assignment: str, path: Path) -> None:
    submitted, given = course.folder("submitted", assignment, "student").resolve(), path.resolve()
    if submitted.is_relative_to(given):
        raise UserError(
            f"{path} holds the course's own hand-ins, which need no collecting. Give the zip from "
            f"the LMS or a folder of its own, or run `autograder grade {assignment}`."
        )


def _sort_out(
    path: Path, entries: list[Entry], assignment: str, notebooks: list[str], roster: Roster | None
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
    if lms == "Moodle":
        return lms, names.from_moodle(inner)
    if lms == "Canvas":
        return lms, names.from_canvas(inner, roster)
    if lms == "Blackboard":
        return lms, names.from_blackboard(inner, roster)
    if _wraps_a_class(path, entries, assignment, notebooks, roster):
        inner = names.unwrapped(entries)
    return lms, names.from_plain(inner, assignment, notebooks)


def _wraps_a_class(
    path: Path,
    entries: Sequence[Entry],
    assignment: str,
    notebooks: list[str],
    roster: Roster | None,
) -> bool:
    """A folder that was zipped has one folder at the top; so has a lone student's work."""
    tops = {entry.parts[0] for entry in names.unwrapped(entries)}
    if not tops or (roster and roster.called(entries[0].parts[0])):
        return False
    if roster or squash(entries[0].parts[0]) == squash(assignment):
        return True
    own_work = tops & {assignment, *(f"{name}.ipynb" for name in notebooks)}
    return path.is_file() and len(tops) > 1 and not own_work


def _by_student(
    sorted_out: names.Sorted, people: People, zone: tzinfo | None, done: Collected
) -> dict[str, list[Claim]]:
    claims = defaultdict(list)
    for claim in sorted_out:
        if isinstance(claim, Stray):
            done.strays.append(claim)
            continue
        student, person = people.identify(receipt := claim.receipt)
        if student is None:
            reason = f"the roster has no one student for {receipt.key!r}"
            done.strays.append(Stray(claim.source, reason))
            continue
        if people.roster and not person and student not in claims:
            done.notes.append((student, "Collected, but not in the roster."))
        if people.roster and person and receipt.lms == "Moodle":
            status = person.row[people.roster.layout.status].lower()
            time = read_time(person.row[people.roster.layout.handed_in])
            late = True if re.search(r"\blate\b", status) else None
            receipt = replace(receipt, time=time, late=late, extended="extension" in status)
            if status.startswith("draft") and student not in claims:
                done.notes.append((student, "Collected, though Moodle has it only as a draft."))
        receipt = replace(receipt, time=receipt.time and receipt.time.replace(tzinfo=zone))
        claims[student].append(replace(claim, receipt=receipt))
    return claims


def _details(claim: Claim) -> dict[str, str]:
    """Without a roster, Blackboard's receipt still gives a name."""
    lms = claim.receipt.lms
    first, _, last = claim.owner.rpartition(" ") if lms == "Blackboard" else ("", "", "")
    lms_id = claim.receipt.key if lms in ("Canvas", "Blackboard") else ""
    return {"first_name": first, "last_name": last, "lms_user_id": lms_id}


def _store(
    student: str, claims: list[Claim], shelf: Shelf, notebooks: list[str], done: Collected
) -> None:
    """The latest attempt that has files counts."""
    attempts = defaultdict(list)
    with_files = [claim for claim in claims if claim.entry.parts]
    for claim in sorted(with_files or claims, key=lambda claim: -claim.receipt.serial):
        attempts[claim.receipt.time].append(claim)
    for index, time in enumerate(sorted(attempts, key=str, reverse=True)):
        own = attempts[time]
        entries = [replace(c.entry, parts=c.entry.parts or ("receipt.txt",)) for c in own]
        upload = read_upload(entries, notebooks)
        receipt = replace(own[0].receipt, digest=upload.digest)
        if index:
            shelf.keep(receipt, upload.files)
            continue
        done.outcomes[student] = shelf.put(receipt, upload.files)
        done.strays.extend(Stray(f"{student}: {name}", "it is a link") for name in upload.links)
        if upload.held and (shelf.current / HOLD_FILE).exists():
            done.held.append((student, upload.held))
        stored = read_receipt(shelf.current)
        if done.outcomes[student] == "unchanged" and stored and is_later(receipt, stored):
            note = "The worksheet shows a later hand-in of the same files. Is the zip up to date?"
            done.notes.append((student, note))
    if len(attempts) > 1:
        done.notes.append((student, f"The latest attempt counts; the rest are in {EARLIER}/."))


def _remarks(student: str, shelf: Shelf, policy: Policy | None, done: Collected) -> list[str]:
    outcome, receipt, remarks = done.outcomes[student], read_receipt(shelf.current), []
    decided = policy and entry(policy.decided, done.students[student]) is not None
    if outcome == "replaced":
        remarks.append(f"Replaces a hand-in, which is now in {EARLIER}/.")
        if decided:
            remarks.append(f"Your decision on their lateness in {SETTINGS_FILE} still holds.")
    if outcome == "older":
        remarks.append("The hand-in that was collected before is later, and stays.")
    if receipt and not receipt.time and not decided and (not policy or policy.percent_per_day):
        if receipt.late:
            remarks.append(f"{receipt.lms} says only 'late'. Decide how late: see docs/lms.md.")
        elif policy and receipt.lms == "Moodle":
            remarks.append(
                "The worksheet gives no time for these files, or one such as 05/10/2026 that has "
                "two readings. Download it and the zip again, and collect both."
            )
    return remarks


def _nothing_placed(path: Path, roster: Roster | None, done: Collected) -> str:
    if not done.strays:
        return f"{path} holds no files. Download it again."
    first, step = (
        done.strays[0],
        "Give each student a folder, a zip or a notebook named by their id.",
    )
    if roster and done.lms == "Moodle":
        step = f"Check that {roster.table.path} is the worksheet of the same assignment."
    return f"No file in {path} could be placed. For {first.source}, {first.reason}. {step}"
