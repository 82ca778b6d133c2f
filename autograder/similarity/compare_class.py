"""Compare the submissions in a course folder, graded or not."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.assignment.model import Assignment, digest
from autograder.course import Course
from autograder.files import write_file
from autograder.gradebook.autograded_folder import RESULT_FILE, read_result
from autograder.gradebook.groups import read_groups
from autograder.similarity.feature_reader import FeatureReader
from autograder.similarity.leads import CopyingLead, Work, find_leads
from autograder.similarity.passages import PassageReader
from autograder.submissions.submission_files import submitted_work


@dataclass(frozen=True)
class Findings:
    leads: list[CopyingLead]
    compared: int  # a group counts once
    left_out: list[str]  # students in whose files no work could be read


def compare_class(course: Course, assignment: Assignment, folder: Path) -> Findings:
    """The findings are kept in `folder`, as the report is rewritten after each import of marks."""
    path, stamp = folder / f".{assignment.name}.json", _stamp(course, assignment)
    with suppress(FileNotFoundError, msgspec.DecodeError):
        stored, findings = msgspec.json.decode(path.read_bytes(), type=tuple[str, Findings])
        if stored == stamp:
            return findings
    findings = _compare(course, assignment)
    with suppress(UnicodeEncodeError):  # a folder's name may not be valid text
        write_file(path, msgspec.json.encode((stamp, findings)))
    return findings


def _stamp(course: Course, assignment: Assignment) -> str:
    """It changes with any submitted file, any result, the assignment, or this package."""
    name, paths = assignment.name, [*Path(__file__).parent.glob("*.py")]
    for student in course.students("submitted", name):
        paths += course.folder("submitted", name, student).rglob("*")
        paths += course.folder("autograded", name, student).glob(RESULT_FILE)
    files = sorted(
        (str(path), (stat := os.lstat(path)).st_ctime_ns, stat.st_mtime_ns, stat.st_size)
        for path in paths
    )
    lessons = [cell.released for master in assignment.masters for cell in master.cells]
    facts = files, lessons, course.excluded, assignment.digest
    return digest({"": ascii(facts).encode()})


def _compare(course: Course, assignment: Assignment) -> Findings:
    name, reader = assignment.name, PassageReader(assignment)
    groups, works, left_out = read_groups(course, name), [], []
    students = [each for each in course.students("submitted", name) if each not in course.excluded]
    counted = set()
    for student in students:
        group = groups.get(student)
        if group and group in counted:
            continue
        counted.add(group)
        submission = submitted_work(course, name, student)
        if passages := reader.read(submission, read_result(course, name, student)):
            works.append(Work(student, passages, group.name if group else ""))
        elif not submission.is_empty:
            left_out.append(student)
    leads = find_leads(works, FeatureReader(assignment)) if len(works) > 1 else []
    return Findings(leads, len(works), left_out)
