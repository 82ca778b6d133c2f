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
from autograder.gradebook.final_grade import GradeReader
from autograder.gradebook.group_sharing import share_with_group
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.renamed_students import follow_students
from autograder.grading.student_result import record
from autograder.grading.workers import (
    load_for_grading,
    local_workers,
    modules_of,
    prepare,
    results_of,
)
from autograder.log import log, logging_for
from autograder.reports.feedback_folder import page_path, write_feedback
from autograder.reports.student_row import StudentRow, by_urgency, row_of
from autograder.sandbox.forkserver_client import ForkServer
from autograder.sandbox.launcher import Launcher


@dataclass(frozen=True)
class Options:
    jobs: int
    students: Sequence[str] = ()
    force: bool = False
    dry_run: bool = False
    scheduler: str = ""
    renamed: tuple[str, str] | None = None  # a student's old id and new id


@dataclass(frozen=True)
class ClassRun:
    rows: list[StudentRow]
    notes: list[str]


def grade_class(
    course: Course,
    name: str,
    options: Options,
    advance: Callable[[int], None] = lambda total: None,
    server: ForkServer | None = None,
) -> ClassRun:
    """`advance` is called as each student is done. `server` may have been started early."""
    load = load_assignment if options.dry_run else load_for_grading
    assignment = load(course, name)
    name = assignment.name
    rows, notes = {}, _misplaced(course, name)
    students = _students(course, name, options.students)
    private = course.private_paths()
    with ExitStack() as stack:
        if options.scheduler:
            from autograder.grading.cluster import cluster_workers

            workers = stack.enter_context(cluster_workers(options.scheduler, assignment, private))
        else:
            if not server or not set(modules_of(assignment)) <= set(server.modules):
                server = stack.enter_context(ForkServer(modules_of(assignment)))
            launcher = Launcher.of(server, course.settings, private)
            workers = stack.enter_context(local_workers(launcher, assignment, options.jobs))
        prepare(assignment)
        if options.dry_run:
            course = stack.enter_context(scratch_copy(course, name))
        else:
            stack.enter_context(course.locked())
        gradebook = stack.enter_context(open_gradebook(course))
        share_with_group(course, name)
        everyone = GradeReader(course, name, assignment)  # reports a bad late rule before grading
        recorder = Recorder(course, gradebook, assignment)
        notes += recorder.notes + follow_students(course, gradebook, name, options.renamed)

        for latest in results_of(course, assignment, students, workers, options.force):
            result = record(course, recorder, latest)
            if result.state != "missing":
                marks = marks_in(gradebook, name, [result.student])[result.student]
                grade = everyone.of(marks, result, just_graded=True)
                row = row_of(grade, result, latest.before, regraded=latest.files is not None)
                if not options.dry_run:
                    write_feedback(course, result, grade)
                    row = replace(row, feedback=str(page_path(course, result)))
                rows[row.student] = row
                _log_recorded(row, options.dry_run)
            advance(len(students))

        for student, marks in everyone.marks.items():
            if student not in rows and _is_wanted(course, student, options.students):
                stored = read_result(course, name, student)
                rows[student] = row_of(everyone.of(marks, stored), stored, None, regraded=False)
                with logging_for(student):
                    log(f"Nothing recorded. {rows[student].open}")
    return ClassRun(by_urgency(list(rows.values())), notes)


def _log_recorded(row: StudentRow, dry_run: bool) -> None:
    verb = "Would record" if dry_run else "Recorded"
    automatic = "none" if row.automatic is None else f"{row.automatic:g} of {row.points:g}"
    final = f"none yet. {row.open}" if row.final is None else f"{row.final:g}."
    with logging_for(row.student):
        log(f"{verb}: {row.state}. Automatic mark: {automatic}. Final mark: {final}")
        if row.feedback:
            log(f"Feedback is in {row.feedback}")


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
        raise UserError(f"There are no submissions like {folder}. Run `autograder collect` first.")
    return list(dict.fromkeys(chosen)) or found


def _misplaced(course: Course, assignment: str) -> list[str]:
    """Notes on work that is next to the submission's folder, or in a misspelled folder."""
    notes = []
    for student in course.students("submitted", ""):
        folder = course.folder("submitted", assignment, student)
        if folder.is_dir():
            continue
        for path in sorted(course.folder("submitted", "", student).iterdir()):
            if path.suffix == ".ipynb" or path.name.casefold() == assignment.casefold():
                notes.append(
                    f"{path} was not graded. If it is a submission, it belongs in {folder}."
                )
    return notes
