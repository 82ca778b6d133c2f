"""`autograder grade`: a whole run, from `submitted/` to feedback."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.autograded_folder import read_result
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.dry_run_copy import scratch_copy
from autograder.gradebook.final_grade import GradeReader
from autograder.gradebook.group_sharing import share_with_group
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.renamed_students import follow_students
from autograder.grading.grade_student import Done, StudentGrader
from autograder.grading.parallel import Workers
from autograder.grading.prepare import load_for_grading, modules_of, prepare
from autograder.grading.scoring.grade_submission import grade_submission
from autograder.log import log, logging_for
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
    new_feedback: bool = True  # feedback that exists is brought up to date in any case


@dataclass(frozen=True)
class ClassRun:
    rows: list[StudentRow]
    notes: list[str]


def grade_class(
    course: Course,
    name: str,
    options: Options,
    advance: Callable[[int, Done | None], None] = lambda total, done: None,
    server: ForkServer | None = None,
) -> ClassRun:
    """`advance` is called as each student is done. `server` may have been started early."""
    load = load_assignment if options.dry_run else load_for_grading
    assignment = load(course, name)
    name = assignment.name
    rows, notes = {}, _misplaced(course, name)
    students = _students(course, name, options.students)
    private, jobs = course.private_paths(), options.jobs
    with ExitStack() as stack:
        if options.scheduler:
            from autograder.grading.cluster import cluster_grader

            grade, jobs = stack.enter_context(
                cluster_grader(options.scheduler, assignment, private)
            )
        else:
            modules = modules_of(assignment)
            server = server or stack.enter_context(ForkServer(modules))
            server.preload(modules)
            launcher = Launcher.of(server, course.settings, private)
            grade = partial(grade_submission, launcher, assignment)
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

        workers = Workers(min(jobs, len(students)))
        grader = StudentGrader(
            course,
            assignment,
            grade,
            recorder,
            everyone,
            everyone.marks,
            workers.lock(),
            force=options.force,
            new_feedback=options.new_feedback,
        )
        recorder.disconnect()
        for done in workers.map(grader.run, students):
            if done:
                rows[done.row.student] = done.row
            advance(len(students), done)

        for student, marks in everyone.marks.items():
            if student not in rows and _is_wanted(course, student, options.students):
                stored = read_result(course, name, student)
                rows[student] = row_of(everyone.of(marks, stored), stored, None, regraded=False)
                with logging_for(student):
                    log(f"Nothing recorded. {rows[student].open}")
    return ClassRun(by_urgency(list(rows.values())), notes)


def _is_wanted(course: Course, student: str, chosen: Sequence[str]) -> bool:
    """`--student` takes the place of nbgrader's `student_id`, as it does there."""
    named = student in chosen if chosen else fnmatch(student, course.directory.student_id or "*")
    return named and student not in course.excluded


def _students(course: Course, assignment: str, chosen: Sequence[str]) -> list[str]:
    found = [s for s in course.students("submitted", assignment) if _is_wanted(course, s, chosen)]
    for student in chosen:
        if student in course.excluded:
            raise UserError(
                f"nbgrader's `student_id_exclude` leaves out {student}. To grade them, "
                "take them off that list in nbgrader_config.py."
            )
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
