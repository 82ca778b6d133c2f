"""`autograder grade`: a whole run, from `submitted/` to feedback."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from fnmatch import fnmatch

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.database import marks_in, open_gradebook
from autograder.gradebook.dry_run_copy import scratch_copy
from autograder.gradebook.final_grade import Standings
from autograder.gradebook.group_sharing import share_with_group
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.renamed_students import follow_students
from autograder.grading.workers import (
    changes,
    keep,
    load_for_grading,
    local_workers,
    modules_of,
    prepare,
)
from autograder.reports.feedback import page_path, write_feedback
from autograder.reports.terminal import Row, by_urgency, row_of
from autograder.sandbox.forkserver_client import ForkServer
from autograder.sandbox.launcher import Launcher


@dataclass(frozen=True)
class Options:
    jobs: int
    students: Sequence[str] = ()
    force: bool = False
    dry_run: bool = False
    scheduler: str = ""
    renamed: tuple[str, str] | None = None  # a student's old id and new


@dataclass(frozen=True)
class Run:
    rows: list[Row]
    notes: list[str]


def grade_class(
    course: Course,
    name: str,
    options: Options,
    advance: Callable[[int], None] = lambda total: None,
    parent: ForkServer | None = None,
) -> Run:
    """`advance` is called as each student is done. `parent` may have been started ahead."""
    assignment = (load_assignment if options.dry_run else load_for_grading)(course, name)
    name, rows, notes = assignment.name, {}, _misplaced(course, assignment.name)
    students = _students(course, name, options.students)
    with ExitStack() as stack:
        if options.scheduler:
            from autograder.grading.cluster import cluster_workers

            workers = stack.enter_context(cluster_workers(options.scheduler, assignment))
        else:
            if not parent or not set(modules_of(assignment)) <= set(parent.modules):
                parent = stack.enter_context(ForkServer(modules_of(assignment)))
            launcher = Launcher.of(parent, course.settings, course.private_paths())
            workers = stack.enter_context(local_workers(launcher, assignment, options.jobs))
        prepare(assignment)
        if options.dry_run:
            course = stack.enter_context(scratch_copy(course, name))
        else:
            stack.enter_context(course.locked())
        gradebook = stack.enter_context(open_gradebook(course))
        share_with_group(course, name)
        everyone = Standings(course, name, assignment)  # a bad rule for late work shows now
        recorder = Recorder(course, gradebook, assignment)
        notes += recorder.notes + follow_students(course, gradebook, name, options.renamed)

        for change in changes(course, assignment, students, workers, options.force):
            result = keep(course, recorder, change)
            if result.state != "missing":
                marks = marks_in(gradebook, name, [result.student])[result.student]
                standing = everyone.of(marks, result, just_graded=True)
                row = row_of(standing, result, change.before, regraded=change.files is not None)
                if not options.dry_run:
                    write_feedback(course, result, standing)
                    row = replace(row, feedback=str(page_path(course, result)))
                rows[row.student] = row
            advance(len(students))

        for student, marks in everyone.marks.items():
            if student not in rows and _is_wanted(course, student, options.students):
                stored = read_result(course, name, student)
                rows[student] = row_of(everyone.of(marks, stored), stored, None, regraded=False)
    return Run(by_urgency(list(rows.values())), notes)


def _is_wanted(course: Course, student: str, chosen: Sequence[str]) -> bool:
    """`--student` takes the place of nbgrader's `student_id`, as it does there."""
    named = student in chosen if chosen else fnmatch(student, course.directory.student_id or "*")
    return named and student not in course.excluded


def _students(course: Course, assignment: str, chosen: Sequence[str]) -> list[str]:
    found = [s for s in course.students("submitted", assignment) if _is_wanted(course, s, chosen)]
    for student in chosen:
        if student not in found:
            folder = course.folder("submitted", assignment, student)
            raise UserError(f"There is no {folder}. Check the spelling of the student's id.")
    if not found:
        folder = course.folder("submitted", assignment, "STUDENT")
        raise UserError(f"There are no hand-ins like {folder}. Run `autograder collect` first.")
    return list(dict.fromkeys(chosen)) or found


def _misplaced(course: Course, assignment: str) -> list[str]:
    """Notebooks beside the folder where a hand-in belongs, or in one spelt another way."""
    notes = []
    for student in course.students("submitted", ""):
        folder = course.folder("submitted", assignment, student)
        near = [] if folder.is_dir() else sorted(course.folder("submitted", "", student).iterdir())
        for path in near:
            if path.suffix == ".ipynb" or path.name.casefold() == assignment.casefold():
                notes.append(f"{path} was not graded. If it is a hand-in, it belongs in {folder}.")
    return notes
