"""Collect a whole download, and report what happened to each file and each student."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path

from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.database import read_marks, save_students
from autograder.gradebook.late_policy import Policy, entry
from autograder.gradebook.late_table import read_policy
from autograder.gradebook.marks import StudentMarks
from autograder.gradebook.receipt import read_receipt
from autograder.lms.download import Claim, Download, Unplaced, usable_entries
from autograder.lms.interface import Lms
from autograder.lms.registry import lms_named, recognise_download
from autograder.lms.sheets.roster import Roster
from autograder.lms.store import EARLIER, StoreOutcome, SubmissionStore, is_later
from autograder.lms.student_index import StudentIndex, has_user_ids
from autograder.submissions.archive import open_download
from autograder.submissions.submission_files import HOLD_FILE
from autograder.submissions.upload import read_upload

OUTCOME_NOTES: dict[StoreOutcome, str] = {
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
    outcomes: dict[str, StoreOutcome] = field(default_factory=dict)
    held: list[tuple[str, str]] = field(default_factory=list)  # a student and the reason
    notes: list[tuple[str, str]] = field(default_factory=list)  # a student and a note
    unplaced: list[Unplaced] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    students: dict[str, StudentMarks] = field(default_factory=dict)

    def note(self, student: str, text: str) -> None:
        self.notes.append((student, text))


def collect(
    course: Course, assignment: str, path: Path, roster: Roster | None, zone: tzinfo | None
) -> Collected:
    policy = read_policy(course, assignment)
    lms_zone = policy.timezone if policy else None
    notebooks = sorted(p.stem for p in course.folder("source", assignment).glob("*.ipynb"))
    _refuse_own_folders(course, assignment, path)
    with open_download(path) as entries:
        usable, unusable = usable_entries(entries)
        lms, download = recognise_download(Download(path, usable, roster, assignment, notebooks))
        lms.check_roster(download)
        found = [*unusable, *lms.claim_files(download)]
        unplaced = dict.fromkeys(each for each in found if isinstance(each, Unplaced))
        report = Collected(lms, unplaced=list(unplaced))
        claimed = [each for each in found if isinstance(each, Claim)]
        index = StudentIndex(course, assignment, roster, [claim.receipt for claim in claimed])
        claims = _by_student(claimed, index, zone, report)
        if not claims:
            raise UserError(_nothing_placed(download, report))
        details = {student: _details(own[0]) for student, own in claims.items()}
        save_students(course, details | index.details())
        report.students.update(read_marks(course, assignment))
        for student, group in _outside_their_group(claims, index).items():
            SubmissionStore.of(course, assignment, student, None).withdraw()
            report.note(student, f"Is not in {group}, whose work has moved to {EARLIER}/.")
        for student, own in claims.items():
            store = SubmissionStore.of(course, assignment, student, lms_zone)
            _store(student, own, store, notebooks, report)
            _add_notes(student, store, policy, report)
    if not roster:
        for similar in index.similar():
            note = f"These similar names are treated as different students: {', '.join(similar)}."
            report.notes.extend((student, note) for student in similar if student in claims)
    submitted = set(course.students("submitted", assignment))
    report.missing.extend(sorted(set(index.details() or report.students) - submitted))
    return report


def _refuse_own_folders(course: Course, assignment: str, path: Path) -> None:
    submitted, given = course.folder("submitted", assignment, "student").resolve(), path.resolve()
    if submitted.is_relative_to(given):
        raise UserError(
            f"{path} holds the course's own submissions, which need no collecting. Give the zip "
            f"from the LMS or a folder of its own, or run `autograder grade {assignment}`."
        )


def _by_student(
    claimed: list[Claim], index: StudentIndex, zone: tzinfo | None, report: Collected
) -> dict[str, list[Claim]]:
    claims = defaultdict(list)
    for claim in claimed:
        receipt = claim.receipt
        student, person = index.identify(receipt)
        if student is None:
            reason = f"the roster has no single student for {receipt.key!r}"
            if not receipt.from_lms:
                reason += " (it matches no row, several rows, or the same row as another name)"
            report.unplaced.append(Unplaced(claim.source, reason))
            continue
        if index.roster and student not in claims:
            if not person:
                report.note(student, "Collected, but not in the roster.")
            elif note := lms_named(index.roster.layout.lms).status_note(person, index.roster):
                report.note(student, note)
        if receipt.time:
            receipt = replace(receipt, time=receipt.time.replace(tzinfo=zone))
        claims[student].append(replace(claim, receipt=receipt))
    return claims


def _outside_their_group(claims: dict[str, list[Claim]], index: StudentIndex) -> dict[str, str]:
    """Students who hold a group's work although the roster does not put them in that group."""
    groups = {c.receipt.prefix: c.receipt.group for own in claims.values() for c in own}
    listed, outside = index.details(), {}
    for student, receipt in index.collected.items():
        own = {claim.receipt.prefix for claim in claims.get(student, [])}
        group = groups.get(receipt.prefix) if receipt and receipt.prefix not in own else None
        if group and student in listed:
            outside[student] = group
    return outside


def _details(claim: Claim) -> dict[str, str]:
    """What the download itself says about the student."""
    first, _, last = claim.full_name.rpartition(" ")
    lms_id = claim.receipt.key if has_user_ids(claim.receipt.lms) else ""
    return {"first_name": first, "last_name": last, "lms_user_id": lms_id}


def _store(
    student: str, claims: list[Claim], store: SubmissionStore, masters: list[str], report: Collected
) -> None:
    """The latest attempt that has files counts."""
    attempts = defaultdict(list)
    with_files = [claim for claim in claims if claim.entry.parts]
    for claim in sorted(with_files or claims, key=lambda claim: -claim.receipt.serial):
        attempts[claim.receipt.time].append(claim)
    newest_first = sorted(attempts, key=str, reverse=True)
    for time in newest_first:
        own = attempts[time]
        entries = [replace(c.entry, parts=c.entry.parts or ("receipt.txt",)) for c in own]
        upload = read_upload(entries, masters)
        receipt = replace(own[0].receipt, digest=upload.digest, modified=upload.modified)
        if time != newest_first[0]:
            store.keep(receipt, upload.files)
            continue
        report.outcomes[student] = store.put(receipt, upload.files)
        for name in upload.links:
            report.unplaced.append(Unplaced(f"{student}: {name}", "it is a link"))
        if upload.held and (store.current / HOLD_FILE).exists():
            report.held.append((student, upload.held))
        stored = read_receipt(store.current)
        if report.outcomes[student] == "unchanged" and stored and is_later(receipt, stored):
            note = "The worksheet gives the same files a later time. Is the zip up to date?"
            report.note(student, note)
    if len(attempts) > 1:
        report.note(student, f"The latest attempt counts; the rest are in {EARLIER}/.")


def _add_notes(
    student: str, store: SubmissionStore, policy: Policy | None, report: Collected
) -> None:
    outcome, receipt = report.outcomes[student], read_receipt(store.current)
    decided = policy and entry(policy.decided, report.students[student]) is not None
    if outcome in OUTCOME_NOTES:
        report.note(student, OUTCOME_NOTES[outcome])
    if outcome in ("replaced", "undated") and decided:
        report.note(student, "Your decision on their lateness still holds.")
    lateness_matters = not policy or policy.percent_per_day
    if receipt and not receipt.time and not decided and lateness_matters:
        if receipt.late:
            report.note(student, f"{receipt.lms} says only 'late'. Say how late: see docs/lms.md.")
        elif policy and lms_named(receipt.lms).missing_time_note:
            report.note(student, lms_named(receipt.lms).missing_time_note)


def _nothing_placed(download: Download, report: Collected) -> str:
    if not report.unplaced:
        return f"{download.path} holds no files. Download it again."
    first, advice = report.unplaced[0], report.lms.advice_if_nothing_placed(download)
    return f"Nothing in {download.path} was placed. For {first.source}, {first.reason}. {advice}"
