"""Collect a whole download, and say what became of each file and each student."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path

from autograder.course import SETTINGS_FILE, Course
from autograder.errors import UserError
from autograder.gradebook.database import read_marks, save_students
from autograder.gradebook.late_policy import Policy, entry, read_policy
from autograder.gradebook.marks import StudentMarks
from autograder.gradebook.receipt import read_receipt
from autograder.lms.formats import sort_out
from autograder.lms.listing import list_download
from autograder.lms.moodle import is_draft
from autograder.lms.names import Claim, Stray
from autograder.lms.people import People
from autograder.lms.sheets.layout import Lms
from autograder.lms.sheets.roster import Roster
from autograder.lms.store import EARLIER, Outcome, SubmissionStore, is_later
from autograder.lms.upload import read_upload
from autograder.submissions.archive import open_download
from autograder.submissions.submission_files import HOLD_FILE

Note = tuple[str, str]  # a student, and what there is to say of them
REMARKS = {
    "replaced": f"Replaces a submission, which is now in {EARLIER}/.",
    "undated": (
        f"Replaces a submission, which is now in {EARLIER}/. No date shows which is newer, so the "
        "one collected last counts. If the other is newer, collect it again."
    ),
    "older": (
        "The submission that was collected before has a later date, and stays. To use this one, "
        "move the student's folder out of submitted/ and collect again."
    ),
    "set aside": (
        "You replaced these files with others, which stay. To go back, move the student's folder "
        "out of submitted/ and collect again."
    ),
}


@dataclass(frozen=True)
class Collected:
    lms: Lms
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    held: list[Note] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    students: dict[str, StudentMarks] = field(default_factory=dict)


def collect(
    course: Course, assignment: str, path: Path, roster: Roster | None, zone: tzinfo | None
) -> Collected:
    policy = read_policy(course, assignment)
    lms_zone = policy.timezone if policy else None
    notebooks = sorted(p.stem for p in course.folder("source", assignment).glob("*.ipynb"))
    _refuse_own_folders(course, assignment, path)
    with open_download(path) as entries:
        listing = list_download(path, entries)
        lms, sorted_out = sort_out(path, listing.entries, assignment, notebooks, roster)
        found = list(sorted_out)
        done = Collected(lms, strays=[Stray(*each) for each in listing.left_out.items()])
        done.strays.extend(dict.fromkeys(each for each in found if isinstance(each, Stray)))
        claimed = [each for each in found if isinstance(each, Claim)]
        people = People(course, assignment, roster, [claim.receipt for claim in claimed])
        claims = _by_student(claimed, people, zone, done)
        if not claims:
            raise UserError(_nothing_placed(path, roster, done))
        details = {student: _details(own[0]) for student, own in claims.items()}
        save_students(course, details | people.details())
        done.students.update(read_marks(course, assignment))
        _withdraw_from_other_groups(course, assignment, claims, people, done)
        for student, own in claims.items():
            store = SubmissionStore.of(course, assignment, student, lms_zone)
            _store(student, own, store, notebooks, done)
            done.notes.extend((student, note) for note in _remarks(student, store, policy, done))
    for similar in people.similar() if not roster else ():
        note = f"Kept apart, though the names are alike: {', '.join(similar)}."
        done.notes.extend((student, note) for student in similar if student in claims)
    handed_in = set(course.students("submitted", assignment))
    done.missing.extend(sorted(set(people.details() or done.students) - handed_in))
    return done


def _refuse_own_folders(course: Course, assignment: str, path: Path) -> None:
    submitted, given = course.folder("submitted", assignment, "student").resolve(), path.resolve()
    if submitted.is_relative_to(given):
        raise UserError(
            f"{path} holds the course's own submissions, which need no collecting. Give the zip "
            f"from the LMS or a folder of its own, or run `autograder grade {assignment}`."
        )


def _by_student(
    claimed: list[Claim], people: People, zone: tzinfo | None, done: Collected
) -> dict[str, list[Claim]]:
    claims = defaultdict(list)
    for claim in claimed:
        student, person = people.identify(receipt := claim.receipt)
        if student is None:
            reason = f"the roster has no one student for {receipt.key!r}"
            if receipt.lms == "plain":
                reason += " (it fits none, or several, or the same one as another name)"
            done.strays.append(Stray(claim.source, reason))
            continue
        if people.roster and not person and student not in claims:
            done.notes.append((student, "Collected, but not in the roster."))
        if people.roster and person and is_draft(person, people.roster) and student not in claims:
            done.notes.append((student, "Collected, though Moodle has it only as a draft."))
        receipt = replace(receipt, time=receipt.time and receipt.time.replace(tzinfo=zone))
        claims[student].append(replace(claim, receipt=receipt))
    return claims


def _withdraw_from_other_groups(
    course: Course, assignment: str, claims: dict[str, list[Claim]], people: People, done: Collected
) -> None:
    """A group's work does not stay with a student whom the worksheet puts outside that group."""
    groups = {c.receipt.prefix: c.receipt.group for own in claims.values() for c in own}
    listed = people.details()
    for student, receipt in people.collected.items():
        own = {claim.receipt.prefix for claim in claims.get(student, [])}
        group = receipt and receipt.prefix not in own and groups.get(receipt.prefix)
        if group and student in listed:
            SubmissionStore.of(course, assignment, student, None).withdraw()
            done.notes.append((student, f"Is not in {group}, whose work has moved to {EARLIER}/."))


def _details(claim: Claim) -> dict[str, str]:
    """Without a roster, Blackboard's receipt still gives a name."""
    lms = claim.receipt.lms
    first, _, last = claim.owner.rpartition(" ") if lms == "Blackboard" else ("", "", "")
    lms_id = claim.receipt.key if lms in ("Canvas", "Blackboard") else ""
    return {"first_name": first, "last_name": last, "lms_user_id": lms_id}


def _store(
    student: str, claims: list[Claim], store: SubmissionStore, notebooks: list[str], done: Collected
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
        receipt = replace(own[0].receipt, digest=upload.digest, modified=upload.modified)
        if index:
            store.keep(receipt, upload.files)
            continue
        done.outcomes[student] = store.put(receipt, upload.files)
        done.strays.extend(Stray(f"{student}: {name}", "it is a link") for name in upload.links)
        if upload.held and (store.current / HOLD_FILE).exists():
            done.held.append((student, upload.held))
        stored = read_receipt(store.current)
        if done.outcomes[student] == "unchanged" and stored and is_later(receipt, stored):
            note = "The worksheet gives the same files a later time. Is the zip up to date?"
            done.notes.append((student, note))
    if len(attempts) > 1:
        done.notes.append((student, f"The latest attempt counts; the rest are in {EARLIER}/."))


def _remarks(
    student: str, store: SubmissionStore, policy: Policy | None, done: Collected
) -> list[str]:
    outcome, receipt, remarks = done.outcomes[student], read_receipt(store.current), []
    decided = policy and entry(policy.decided, done.students[student]) is not None
    if outcome in REMARKS:
        remarks.append(REMARKS[outcome])
    if outcome in ("replaced", "undated") and decided:
        remarks.append(f"Your decision on their lateness in {SETTINGS_FILE} still holds.")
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
