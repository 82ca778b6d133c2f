"""Give a group's upload to each of its members."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from autograder.errors import UserError
from autograder.gradebook.groups import Group
from autograder.gradebook.receipt import read_receipt
from autograder.lms.collected import Collected
from autograder.lms.download import Claim, Download, Unplaced
from autograder.lms.sheets.groups import GroupSheet
from autograder.lms.store import SubmissionStore
from autograder.lms.student_index import StudentIndex
from autograder.submissions.archive import Refused

DIFFERENT_WORK = (
    "The members of {} handed in different files, and each keeps their own. To give all of them "
    "one upload, collect it in a folder named after the group."
)


def members_from(
    sheet: GroupSheet, index: StudentIndex, named: set[str], report: Collected
) -> dict[str, str]:
    """Each student's group. `named` are the groups whose names are in the download."""
    students, unused = index.students_in(sheet.roster, sheet.groups)
    report.unused_rows += unused
    groups = defaultdict[str, set[str]](set)
    for key, student in students.items():
        groups[student] |= sheet.groups[key]
    members = {}
    for student, own in groups.items():
        if len(own) > 1 and named:  # Blackboard exports the groups of every assignment together
            own &= named
        if len(own) > 1:
            raise UserError(
                f"{sheet.roster.table.path} puts {student} in {' and '.join(sorted(own))}. Delete "
                "the rows of the groups that are not for this assignment."
            )
        if own:
            members[student] = min(own)
    return members


def named_groups(download: Download, claims: list[Claim]) -> set[str]:
    return {download.group_named(claim.label) for claim in claims} - {""}


def drop_empty_uploads(
    claims: dict[str, list[Claim]],
    of_groups: Mapping[str, list[Claim]],
    members: Mapping[str, str],
    has_work: Callable[[list[Claim]], bool],
    report: Collected,
) -> None:
    """A blank notebook or a peer review must not keep a member from the group's work."""
    for group, students in _by_group(members).items():
        uploads = {student: claims[student] for student in students if student in claims}
        if len(uploads) + (group in of_groups) < 2:
            continue
        empty = [student for student, own in uploads.items() if not has_work(own)]
        if len(empty) < len(uploads) or (group in of_groups and has_work(of_groups[group])):
            for student in empty:
                reason = f"it has no answers, so {student} gets the work of {group}"
                report.unplaced += [Unplaced(claim.source, reason) for claim in claims.pop(student)]


def pool_additions(
    claims: dict[str, list[Claim]], of_groups: dict[str, list[Claim]], members: Mapping[str, str]
) -> None:
    """Forgotten files count for the whole group, whoever sent them, unless two share a name."""
    for group, students in _by_group(members).items():
        pooled = of_groups.get(group, []) + [c for s in students for c in claims.get(s, [])]
        if pooled and len({claim.entry.parts for claim in pooled}) == len(pooled):
            of_groups[group] = pooled
            for student in students:
                claims.pop(student, None)


def share_work(
    claims: dict[str, list[Claim]],
    of_groups: Mapping[str, list[Claim]],
    members: Mapping[str, str],
    index: StudentIndex,
    report: Collected,
) -> None:
    """Add to `claims`. A member who handed in something else keeps it.

    `of_groups` are the files under a group's own name, and `members` gives each student's group.
    """
    for group, students in _by_group(members).items():
        uploaders = [student for student in students if student in claims]
        if not (uploaders or group in of_groups):
            continue
        # Feedback on one member's own upload would reach only that member.
        shared = of_groups.get(group) or [
            replace(claim, receipt=replace(claim.receipt, prefix=""))
            for claim in claims[uploaders[0]]
        ]
        several = len(uploaders) + (group in of_groups) > 1
        differing = [s for s in uploaders if several and _contents(claims[s]) != _contents(shared)]
        if differing:
            for student in students:
                report.note(student, DIFFERENT_WORK.format(group))
            if group not in of_groups:
                continue
        for student in students:
            if student in differing:
                continue
            if student not in claims:
                key = index.key_of(student, shared[0].receipt.lms)
                claims[student] = [
                    replace(
                        claim, receipt=replace(claim.receipt, key=key, is_copy=True), full_name=""
                    )
                    for claim in shared
                ]
            claims[student] = [
                replace(claim, receipt=replace(claim.receipt, group=group))
                for claim in (_named_like(claims[student], shared) if several else claims[student])
            ]


def share_times(stores: Iterable[SubmissionStore]) -> None:
    """A group's work is as late as the first member's upload that had it."""
    groups = defaultdict(list)
    for store in stores:
        if (receipt := read_receipt(store.current)) and receipt.group and receipt.from_lms:
            groups[receipt.group, receipt.lms].append((store, receipt))
    for members in groups.values():
        for store, receipt in members:
            store.take_first_time(receipt, members)


def with_group_times(
    times: Mapping[str, datetime], groups: Mapping[str, Group], copies: Collection[str]
) -> dict[str, datetime]:
    """A sheet's times, by student, with the same one for all the members of a group.

    It is the first among those who uploaded the work. If none of them has a time, it is the latest,
    as among one student's rows. `copies` are the members who did not upload it.
    """
    shared = dict(times)
    for group in set(groups.values()):
        listed = sorted(times.keys() & group.members, key=lambda m: times[m].timestamp())
        if listed:
            first = next((member for member in listed if member not in copies), listed[-1])
            shared |= dict.fromkeys(group.members, times[first])
    return shared


def former_members(
    claims: Mapping[str, list[Claim]], members: Mapping[str, str], index: StudentIndex
) -> dict[str, str]:
    """Students who hold the work of a group in this download, but are not in that group now."""
    receipts = {student: own[0].receipt for student, own in claims.items()}
    now = {student: each.group for student, each in receipts.items() if each.group} | dict(members)
    by_prefix = {each.prefix: each.group for each in receipts.values() if each.prefix}
    collected, listed, former = {each.group for each in receipts.values()}, index.details(), {}
    for student, stored in index.collected.items():
        if not stored or (student in receipts and receipts[student].prefix == stored.prefix != ""):
            continue
        group = by_prefix.get(stored.prefix) or stored.group
        is_known = student in listed or members
        if group and group in collected and is_known and now.get(student) != group:
            former[student] = group
    return former


def _by_group(members: Mapping[str, str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for student, group in members.items():
        groups[group].append(student)
    return groups


def _named_like(own: list[Claim], shared: list[Claim]) -> list[Claim]:
    """The same file under another name, as in ann.ipynb and bo.ipynb, is still the same upload."""
    files = [[claim for claim in each if claim.entry.parts] for each in (own, shared)]
    if any(len(each) != 1 for each in files):
        return own
    parts = files[1][0].entry.parts
    return [replace(c, entry=replace(c.entry, parts=parts)) if c.entry.parts else c for c in own]


def _contents(claims: list[Claim]) -> set[bytes]:
    contents = set()
    for claim in (claim for claim in claims if claim.entry.parts):
        with suppress(Refused):
            contents.add(claim.entry.read())
    return contents
