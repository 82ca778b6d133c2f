"""Marks follow a student whose folder in `submitted/` is renamed.

Equal files do not prove that two folders belong to one person. A folder is recognized by its own
and its files' modification times. Renaming it, or copying the whole course, does not change those.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from nbgrader import api

from autograder.assignment.model import digest
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import remove_folder, write_file
from autograder.gradebook.autograded_folder import RESULT_FILE, read_result
from autograder.gradebook.database import marks_in
from autograder.gradebook.removed_marks import relabel_removed
from autograder.submissions.submission_files import nbgraders_files, submitted_work

DETAILS = ("first_name", "last_name", "email")


def follow_students(
    course: Course, gradebook: Any, assignment: str, given: tuple[str, str] | None = None
) -> list[str]:
    """`given` is a rename that the instructor states. Returns notes for the instructor."""
    graded = {each.student_id for each in gradebook.assignment_submissions(assignment)}
    renames = find_renames(course, assignment, graded)
    if given:
        _check(course, gradebook, assignment, graded, *given)
        renames = {old: new for old, new in renames.items() if new != given[1]} | dict([given])
    for old, new in renames.items():
        move_marks(course, gradebook, assignment, old, new)
    seen = json.dumps(_fingerprints(course, assignment)).encode()
    path = fingerprints_path(course, assignment)
    if not path.exists() or path.read_bytes() != seen:
        write_file(path, seen)
    return [f"The folder {old} is now {new}. The marks follow it." for old, new in renames.items()]


def find_renames(course: Course, assignment: str, graded: Collection[str]) -> dict[str, str]:
    """The new id of each graded student whose folder is gone, where there is no doubt."""
    present = set(course.students("submitted", assignment))
    gone = set(graded) - present
    if not gone:
        return {}
    now, path = _fingerprints(course, assignment), fingerprints_path(course, assignment)
    new = present - set(graded)
    seen = json.loads(path.read_bytes()) if path.exists() else None
    old_ids, new_ids = defaultdict(list), defaultdict(list)  # by fingerprint
    if seen is None:  # graded by the first release, which kept no fingerprints
        for student in gone:
            if result := read_result(course, assignment, student):
                old_ids[result.submission_digest].append(student)
        for student in new:
            new_ids[submitted_work(course, assignment, student).digest].append(student)
    else:
        for student in seen.keys() - present:
            old_ids[seen[student]].append(student)
        for student in new - seen.keys():
            new_ids[now[student]].append(student)
    pairs = [
        (ids[0], new_ids[fingerprint][0])
        for fingerprint, ids in old_ids.items()
        if len(ids) == len(new_ids[fingerprint]) == 1
    ]
    return {
        old: new
        for old, new in pairs
        if old in gone and (seen is not None or _was_there(course, assignment, old, new))
    }


def fingerprints_path(course: Course, assignment: str) -> Path:
    graded = course.scratch or course.root / course.directory.autograded_directory
    return graded / f".folders-{assignment}.json"


def _fingerprints(course: Course, assignment: str) -> dict[str, str]:
    found = {}
    for student in course.students("submitted", assignment):
        folder = course.folder("submitted", assignment, student)
        stats = {path.name: path.lstat() for path in folder.glob("*")} | {"": folder.stat()}
        times = {name: str(stat.st_mtime_ns).encode() for name, stat in stats.items()}
        found[student] = digest(times | nbgraders_files(folder))
    return found


def _was_there(course: Course, assignment: str, old: str, new: str) -> bool:
    """Whether the folder is older than the grading of `old`, and has the same timestamp."""
    folder = course.folder("submitted", assignment, new)
    graded = course.folder("autograded", assignment, old)
    older = folder.stat().st_mtime_ns < (graded / RESULT_FILE).stat().st_mtime_ns
    return older and nbgraders_files(folder) == nbgraders_files(graded)


def _check(
    course: Course, gradebook: Any, assignment: str, graded: Collection[str], old: str, new: str
) -> None:
    present = course.students("submitted", assignment)
    if old not in graded:
        raise UserError(f"{old} has no marks for {assignment}. Check the spelling of the old id.")
    if old in present or new not in present:
        was, now = (course.folder("submitted", assignment, student) for student in (old, new))
        raise UserError(f"First move {was} to {now}.")
    theirs = marks_in(gradebook, assignment, [new]).get(new)
    if theirs and theirs.has_manual_work:
        raise UserError(f"{new} has manual marks or comments too. Clear them in the formgrader.")


def move_marks(course: Course, gradebook: Any, assignment: str, old: str, new: str) -> None:
    """Move the files first. If the run stops before the commit, the next run tries again."""
    was, now = (course.folder("autograded", assignment, student) for student in (old, new))
    if was.is_dir():
        remove_folder(now)
        now.parent.mkdir(parents=True, exist_ok=True)
        was.rename(now)
    remove_folder(course.folder("feedback", assignment, old))
    relabel_removed(course, {"assignment": assignment, "student": old}, {"student": new})
    db, submission = gradebook.db, gradebook.find_submission(assignment, old)
    query = db.query(api.SubmittedAssignment)
    for replaced in query.filter_by(assignment_id=submission.assignment_id, student_id=new).all():
        for notebook in replaced.notebooks:
            for row in (*notebook.grades, *notebook.comments, notebook):
                db.delete(row)
        db.delete(replaced)
    before = db.get(api.Student, old)
    after = db.get(api.Student, new) or api.Student(id=new, **_details(before))
    db.add(after)
    db.flush()
    submission.student = after
    db.flush()
    # If the details differ, the old id is a different student, who now has no submission.
    same_person = _details(before).items() <= _details(after).items()
    if before.lms_user_id and after.lms_user_id not in (None, before.lms_user_id):
        same_person = False  # namesakes
    if same_person and not query.filter_by(student_id=old).count():
        lms_id = before.lms_user_id
        db.delete(before)
        db.flush()
        after.lms_user_id = after.lms_user_id or lms_id
    db.commit()


def _details(student: Any) -> Mapping[str, str]:
    return {name: getattr(student, name) for name in DETAILS if getattr(student, name)}
