"""Collect a whole download, and report what happened to each file and each student."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cache, partial
from pathlib import Path

from autograder.assignment.load import load_assignment
from autograder.checker.work.master import Master
from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.database import read_marks, save_students
from autograder.gradebook.groups import read_groups
from autograder.gradebook.late_policy import Policy, entry
from autograder.gradebook.late_table import read_policy
from autograder.gradebook.receipt import read_receipt
from autograder.lms.anonymous import reveal_students
from autograder.lms.attempts import AttemptStorer
from autograder.lms.collected import Collected
from autograder.lms.download import Claim, Download, Unplaced, usable_entries
from autograder.lms.members import (
    drop_empty_uploads,
    former_members,
    members_from,
    named_groups,
    pool_additions,
    share_times,
    share_work,
    with_group_times,
)
from autograder.lms.registry import lms_named, recognise_download
from autograder.lms.sheets.groups import GroupSheet
from autograder.lms.sheets.roster import Roster
from autograder.lms.sheets.times import TimeSheet, read_time_sheet
from autograder.lms.store import EARLIER, StoreOutcome, SubmissionStore
from autograder.lms.student_index import StudentIndex, has_user_ids
from autograder.submissions.archive import FileEntry, open_download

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
    "added to": f"The submission keeps its time. As it was before, it is in {EARLIER}/.",
}


@dataclass(frozen=True)
class Sources:
    """What the instructor has given to `collect`."""

    download: Path | None
    roster: Roster | None = None
    groups: GroupSheet | None = None
    times: Path | None = None
    zone: tzinfo | None = None  # of the LMS's clock, if it is not that of the due date
    add: bool = False


def collect(course: Course, assignment: str, given: Sources) -> Collected:
    return _Collector(course, assignment, given).run()


class _Collector:
    def __init__(self, course: Course, assignment: str, given: Sources) -> None:
        self._course, self._assignment, self._given = course, assignment, given
        self._policy = read_policy(course, assignment)
        self._zone = self._policy.timezone if self._policy else None
        self._roster = given.roster or (given.groups.roster if given.groups else None)
        self._report = Collected()

    def run(self) -> Collected:
        course, assignment, given = self._course, self._assignment, self._given
        report, zone = self._report, given.zone or self._zone
        times = read_time_sheet(given.times, assignment, zone) if given.times else None
        if given.download:
            _refuse_own_folders(course, assignment, given.download)
            with open_download(given.download) as entries:
                index = self._collect(given.download, entries)
        else:
            index = StudentIndex(course, assignment, self._roster, [])
        submitted = set(course.students("submitted", assignment))
        known = index.details() or read_marks(course, assignment)
        report.missing = sorted(known.keys() - submitted) if given.download else []
        if times:
            self._set_times(times, StudentIndex(course, assignment, self._roster, []), submitted)
        share_times(map(self._store, submitted))
        report.students = read_marks(course, assignment)
        for student in report.outcomes:
            _add_notes(student, self._store(student), self._policy, report)
        return report

    def _store(self, student: str) -> SubmissionStore:
        return SubmissionStore.of(self._course, self._assignment, student, self._zone)

    def _collect(self, path: Path, entries: list[FileEntry]) -> StudentIndex:
        course, assignment, given = self._course, self._assignment, self._given
        report = self._report
        members = {student: own.name for student, own in read_groups(course, assignment).items()}
        download, claimed = self._claim_files(path, entries, {*members.values()})
        index = StudentIndex(course, assignment, self._roster, [c.receipt for c in claimed])
        if given.groups:
            members = members_from(given.groups, index, named_groups(download, claimed), report)
        elif any(claim.receipt.group for claim in claimed) or lms_named(report.lms).states_groups:
            members = {}
        masters = cache(partial(_masters, course, assignment))
        storer = AttemptStorer(list(download.notebooks), masters, given.add, report)
        claims = self._by_student(claimed, download, members, index, storer)
        if not claims:
            raise UserError(_nothing_placed(download, report))
        receipts = {student: own[0].receipt for student, own in claims.items()}
        report.notes += [
            (s, claim.note) for s, own in claims.items() for claim in own if claim.note
        ]
        report.groups = {student: each.group for student, each in receipts.items() if each.group}
        details = {student: _details(own[0]) for student, own in claims.items()}
        save_students(course, details | index.details())
        for student, group in former_members(claims, members, index).items():
            self._store(student).withdraw()
            report.note(student, f"Is not in {group}, whose work has moved to {EARLIER}/.")
        for student in reveal_students(course, assignment, index.collected, receipts):
            report.note(student, "Was anonymous. The work and its marks are under this id now.")
        for student, own in claims.items():
            storer.store(student, own, self._store(student))
        for similar in [] if self._roster else index.similar():
            note = f"These similar names are treated as different students: {', '.join(similar)}."
            report.notes.extend((student, note) for student in similar if student in claims)
        return index

    def _claim_files(
        self, path: Path, entries: list[FileEntry], stored_groups: set[str]
    ) -> tuple[Download, list[Claim]]:
        course, assignment, given = self._course, self._assignment, self._given
        notebooks = sorted(p.stem for p in course.folder("source", assignment).glob("*.ipynb"))
        groups = given.groups.names if given.groups else stored_groups
        students = set(course.students("submitted", assignment))
        usable, unusable = usable_entries(entries)
        lms, download = recognise_download(
            Download(path, usable, self._roster, assignment, notebooks, groups, students)
        )
        lms.check_roster(download)
        if given.add and lms.key_kind != "name":
            raise UserError(
                f"{path} is from {lms.name}, so leave out --add. A later attempt there keeps the "
                "files that it needs from an earlier one."
            )
        found = [*unusable, *lms.claim_files(download)]
        self._report.lms = lms.name
        self._report.unplaced += dict.fromkeys(each for each in found if isinstance(each, Unplaced))
        return download, [each for each in found if isinstance(each, Claim)]

    def _by_student(
        self,
        claimed: list[Claim],
        download: Download,
        members: dict[str, str],
        index: StudentIndex,
        storer: AttemptStorer,
    ) -> dict[str, list[Claim]]:
        report, groups = self._report, set(members.values())
        claims, of_groups = dict[str, list[Claim]](), defaultdict(list)
        for claim in claimed:
            if time := claim.receipt.time:
                time = time.replace(tzinfo=self._given.zone)
                claim = replace(claim, receipt=replace(claim.receipt, time=time))
            if (group := download.group_named(claim.label)) in groups:
                student = index.find(claim.receipt)
                if student and members.get(student) != group:
                    reason = f"its name gives both {group} and {student}, who is not in that group"
                    report.unplaced.append(Unplaced(claim.source, reason))
                else:
                    of_groups[group].append(claim)
            elif student := _identify(claim, index, report):
                claims.setdefault(student, []).append(claim)
        if self._given.add:
            pool_additions(claims, of_groups, members)
        else:
            drop_empty_uploads(claims, of_groups, members, storer.has_work, report)
        share_work(claims, of_groups, members, index, report)
        for student in sorted(claims.keys() - set(download.students)) if self._given.add else ():
            if not storer.has_work(claims[student]):
                reason = f"the id {student} has no submission to add to (name the folder by id)"
                report.unplaced += [Unplaced(claim.source, reason) for claim in claims.pop(student)]
        return claims

    def _set_times(self, sheet: TimeSheet, index: StudentIndex, submitted: set[str]) -> None:
        report = self._report
        students, unused = index.students_in(sheet.roster, sheet.times)
        report.unused_rows += unused
        by_time = sorted(students, key=lambda key: sheet.times[key].timestamp())
        own = {students[key]: sheet.times[key] for key in by_time}
        groups = read_groups(self._course, self._assignment)
        copies = {student for student, each in index.collected.items() if each and each.is_copy}
        for student, time in sorted(with_group_times(own, groups, copies).items()):
            if own.get(student, time) != time:
                report.note(student, "Their row has another time. That of their group counts.")
            time = time if time.tzinfo else time.replace(tzinfo=self._given.zone)
            problem = "They have no submission."
            if student in submitted:
                problem = self._store(student).set_time(student, time)
            if problem:
                report.note(student, f"The sheet's time is not used. {problem}")
            else:
                report.timed.append(student)


def _refuse_own_folders(course: Course, assignment: str, path: Path) -> None:
    submitted, given = course.folder("submitted", assignment, "student").resolve(), path.resolve()
    if submitted.is_relative_to(given):
        raise UserError(
            f"{path} holds the course's own submissions, which need no collecting. Give the zip "
            f"from the LMS or a folder of its own, or run `autograder grade {assignment}`."
        )


def _masters(course: Course, assignment: str) -> Sequence[Master]:
    try:
        return load_assignment(course, assignment).masters
    except UserError:  # in another language, which nbgrader's own grader may still grade
        return []


def _identify(claim: Claim, index: StudentIndex, report: Collected) -> str | None:
    receipt, lms = claim.receipt, lms_named(claim.receipt.lms)
    if known := index.other_name_of(receipt):
        reason = f"it may be from {known}, who has a submission (give --roster, or use that id)"
        report.unplaced.append(Unplaced(claim.source, reason))
        return None
    student, person = index.identify(receipt)
    if student is None:
        reason = f"the roster has no single student for {receipt.key!r}"
        if not receipt.from_lms:
            reason += " (it matches no row, several rows, or the same row as another name)"
        report.unplaced.append(Unplaced(claim.source, reason))
    elif lms.anonymous_note and lms.is_anonymous(student):
        report.note(student, lms.anonymous_note)
    elif index.roster and not person:
        report.note(student, "Collected, but not in the roster.")
    elif index.roster and person:
        sheet = lms_named(index.roster.layout.lms)
        for note in (sheet.status_note(person, index.roster), lms.name_note(claim, person)):
            if note:
                report.note(student, note)
    return student


def _details(claim: Claim) -> dict[str, str]:
    """What the download itself says about the student."""
    first, _, last = claim.full_name.rpartition(" ")
    lms_id = claim.receipt.key if has_user_ids(claim.receipt.lms) else ""
    return {"first_name": first, "last_name": last, "lms_user_id": lms_id}


def _add_notes(
    student: str, store: SubmissionStore, policy: Policy | None, report: Collected
) -> None:
    outcome, receipt = report.outcomes[student], read_receipt(store.current)
    decided = policy and entry(policy.decided, report.students[student]) is not None
    if outcome in OUTCOME_NOTES:
        report.note(student, OUTCOME_NOTES[outcome])
    if outcome in ("replaced", "undated") and decided:
        report.note(student, "Your decision on their lateness still holds.")
    if receipt and receipt.time_from == "earlier upload":
        report.note(student, "Handed in the same work again, so the earlier time counts.")
    lateness_matters = not policy or policy.percent_per_day
    if receipt and not receipt.time and not decided and lateness_matters:
        if receipt.late:
            note = f"{receipt.lms} says only 'late'. Give the time with --times: see docs/lms.md."
            report.note(student, note)
        elif policy and lms_named(receipt.lms).missing_time_note:
            report.note(student, lms_named(receipt.lms).missing_time_note)


def _nothing_placed(download: Download, report: Collected) -> str:
    if not report.unplaced:
        return f"{download.path} holds no files. Download it again."
    first, advice = report.unplaced[0], lms_named(report.lms).advice_if_nothing_placed(download)
    return f"Nothing in {download.path} was placed. For {first.source}, {first.reason}. {advice}"
