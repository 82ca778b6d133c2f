"""`autograder grade`: a whole run, from `submitted/` to feedback."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.grading.steps import changes, keep, local_workers, modules_of, prepare
from autograder.publish.feedback import page_path, write_feedback
from autograder.publish.summary import Row, by_urgency, row_of, with_standing
from autograder.record.folders import read_result
from autograder.record.gradebook import open_gradebook
from autograder.record.late import read_policy
from autograder.record.recorder import Recorder
from autograder.record.standing import standings
from autograder.run.launcher import Launcher
from autograder.run.parent import WarmParent


@dataclass(frozen=True)
class Options:
    jobs: int
    students: Sequence[str] = ()
    force: bool = False
    dry_run: bool = False
    scheduler: str = ""


@dataclass(frozen=True)
class Run:
    rows: list[Row]
    notes: list[str]


def grade_class(
    course: Course,
    name: str,
    options: Options,
    advance: Callable[[int], None] = lambda total: None,
    parent: WarmParent | None = None,
) -> Run:
    """`advance` is called as each student is done. `parent` may have been started ahead."""
    assignment = load_assignment(course, name)
    name, rows, notes = assignment.name, {}, _misplaced(course, assignment.name)
    students = _students(course, name, options.students)
    read_policy(course, name)  # a slip in it should show now, not when everyone has been graded
    with ExitStack() as stack:
        if options.scheduler:
            from autograder.grading.cluster import cluster_workers

            workers = stack.enter_context(cluster_workers(options.scheduler, assignment))
        else:
            if not parent or not set(modules_of(assignment)) <= set(parent.modules):
                parent = stack.enter_context(WarmParent(modules_of(assignment)))
            launcher = Launcher.of(parent, course.settings, course.private_paths())
            workers = stack.enter_context(local_workers(launcher, assignment, options.jobs))
        prepare(assignment)
        if not options.dry_run:
            stack.enter_context(course.locked())
            recorder = Recorder(course, stack.enter_context(open_gradebook(course)), assignment)
            notes += recorder.notes
        for change in changes(course, assignment, students, workers, options.force):
            if not options.dry_run:
                keep(course, recorder, change)
            row = row_of(change.result, change.before, regraded=change.files is not None)
            rows[row.student] = row
            advance(len(students))

        if options.dry_run and not course.students("autograded", name):
            return Run(by_urgency(list(rows.values())), notes)  # without making a gradebook
        for student, standing in standings(course, name, options.students or None).items():
            row = rows.get(student) or Row(student, "missing", None, 0, regraded=True)
            if row.state != "missing":
                row = with_standing(row, standing, recorded=not options.dry_run)
                if not options.dry_run and (result := read_result(course, name, student)):
                    write_feedback(course, result, standing)
                    row = replace(row, feedback=str(page_path(course, result)))
            if student not in course.excluded:
                rows[student] = replace(row, name=standing.marks.name)
    return Run(by_urgency(list(rows.values())), notes)


def _students(course: Course, assignment: str, chosen: Sequence[str]) -> list[str]:
    found = [s for s in course.students("submitted", assignment) if s not in course.excluded]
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
