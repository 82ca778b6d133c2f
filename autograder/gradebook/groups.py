"""Students who handed in one piece of work together, and the manual marks that they share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.course import Course
from autograder.gradebook.marks import CellKey, CellMark, StudentMarks
from autograder.gradebook.receipt import read_receipt


@dataclass(frozen=True)
class Group:
    name: str
    members: tuple[str, ...]  # everyone who holds the same upload, sorted by id


def read_groups(course: Course, assignment: str) -> dict[str, Group]:
    """By student. Those who are in no group are left out."""
    holders = defaultdict(list)
    for student in sorted(course.students("submitted", assignment)):
        receipt = read_receipt(course.folder("submitted", assignment, student))
        if receipt and receipt.group:
            holders[receipt.group, receipt.digest].append(student)
    groups = (Group(name, tuple(members)) for (name, _), members in holders.items())
    return {student: group for group in groups for student in group.members}


def with_group_marks(own: StudentMarks, others: Sequence[StudentMarks]) -> StudentMarks:
    """Where a member has no manual mark or comment, that of the other members counts."""
    theirs: dict[CellKey, list[CellMark]] = defaultdict(list)
    texts = defaultdict(set)
    for other in others:
        for cell in other.cells:
            if cell.by_hand:
                theirs[cell.key].append(cell)
        for key, text in other.comments.items():
            texts[key].add(text)
    cells = [_shared(cell, theirs[cell.key]) for cell in own.cells]
    comments = {key: min(each) for key, each in texts.items() if len(each) == 1}
    return replace(own, cells=cells, comments=comments | own.comments)


def _shared(cell: CellMark, given: list[CellMark]) -> CellMark:
    if current := [each for each in given if not each.earlier_work]:
        given = current
        if cell.earlier_work:
            cell = replace(cell, manual=None, extra=None, flagged=False, earlier_work=False)
    if not given or cell.manual is not None:
        return cell
    manual = {each.manual for each in given} - {None}
    extra = {cell.extra} if cell.extra else {each.extra for each in given if each.extra}
    if len(manual) > 1 or len(extra) > 1:  # marked member by member, so this one needs a mark too
        return replace(cell, auto=None)
    return replace(
        cell,
        manual=next(iter(manual), None),
        extra=next(iter(extra), None),
        flagged=any(each.flagged for each in given),
        earlier_work=given[0].earlier_work,
    )
