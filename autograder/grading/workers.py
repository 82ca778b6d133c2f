"""Grade a class: decide who needs it, grade in parallel, and record one result at a time."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

import matplotlib
from nbgrader.utils import parse_utc

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.course import Course
from autograder.gradebook.autograded_folder import earlier_result, write_autograded, write_result
from autograder.gradebook.recorder import Recorder
from autograder.grading.scoring.grade_submission import Graded, grade_submission
from autograder.result import Result
from autograder.sandbox.forkserver_client import modules_named
from autograder.sandbox.launcher import Launcher
from autograder.submissions.submission_files import Submission, nbgraders_files, submitted_work


@dataclass(frozen=True)
class Workers:
    start: Callable[[Submission], "Future[Graded]"]
    width: int  # how many hand-ins may be under way, and so in memory


@dataclass(frozen=True)
class Change:
    """One student's part in a run."""

    result: Result
    before: Result
    files: dict[str, bytes] | None  # None if the earlier result still stands

    @classmethod
    def of(cls, graded: Graded, submission: Submission, before: Result) -> "Change":
        repairs = [*graded.result.repairs, *submission.left_out]
        return cls(replace(graded.result, repairs=repairs), before, graded.files)


def load_for_grading(course: Course, name: str) -> Assignment:
    """With the seed that later runs will have too. Only a suite draws cases from one."""
    assignment = load_assignment(course, name)
    if not assignment.suite:
        return assignment
    with course.shared():
        return replace(assignment, settings=course.with_stored_seed().settings)


def modules_of(assignment: Assignment) -> list[str]:
    return modules_named(c.solution for m in assignment.masters for c in m.cells if c.is_code)


def prepare(assignment: Assignment) -> None:
    """Derive the keys now, so that a broken suite stops the run before anyone is graded."""
    if assignment.suite:
        matplotlib.use("agg")
        for name in assignment.exercises:
            suite_of(assignment).key(name, assignment.settings.seed)


@contextmanager
def local_workers(launcher: Launcher, assignment: Assignment, jobs: int) -> Iterator[Workers]:
    """Threads are enough: each spends its time waiting for a child."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield Workers(
            lambda one: pool.submit(grade_submission, launcher, assignment, one), 2 * jobs
        )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def changes(
    course: Course, assignment: Assignment, students: Sequence[str], workers: Workers, force: bool
) -> Iterator[Change]:
    """Each student's result, as it comes."""
    waiting: dict[Future[Graded], tuple[Submission, Result]] = {}

    def finished(keep: int) -> Iterator[Change]:
        """Those that are done now; and wait for more, until only `keep` are under way."""
        while waiting:
            timeout = None if len(waiting) > keep else 0
            if not (done := wait(waiting, timeout, FIRST_COMPLETED).done):
                return
            for future in done:
                yield Change.of(future.result(), *waiting.pop(future))

    for student in students:
        submission = submission_of(course, assignment, student)
        before = earlier_result(course, assignment.name, submission)
        if not force and stands(before, assignment, submission):
            yield Change(before, before, None)
        else:
            waiting[workers.start(submission)] = submission, before
        yield from finished(keep=workers.width - 1)
    yield from finished(keep=0)


def stands(result: Result, assignment: Assignment, submission: Submission) -> bool:
    same_work = result.submission_digest == submission.digest
    return same_work and result.assignment_digest == assignment.digest


def submission_of(course: Course, assignment: Assignment, student: str) -> Submission:
    submission = submitted_work(course, assignment.name, student)
    try:
        _timestamp(course, assignment.name, student)
    except (ValueError, OverflowError):
        held = "Its `timestamp.txt` holds no time. Write one like 2027-01-31 23:59:00 UTC there."
        return replace(submission, held=held)
    return submission


def keep(course: Course, recorder: Recorder, change: Change) -> Result:
    """The gradebook first, then the folder, whose result says that this student is done.

    Both steps may be repeated, so a run that is killed anywhere can simply be run again.
    """
    result = change.result
    if result.state == "missing":
        return result
    try:
        timestamp = _timestamp(course, result.assignment, result.student)
    except (ValueError, OverflowError):
        timestamp = None  # and the result says so
    kept = recorder.record(result, change.before, timestamp)
    # A dry run has no use for the notebooks.
    write_autograded(course, kept, {} if course.scratch else change.files)
    if change.files is None and kept != result:
        write_result(course, kept)
    return kept


def _timestamp(course: Course, assignment: str, student: str) -> datetime | None:
    stamps = nbgraders_files(course.folder("submitted", assignment, student))
    return parse_utc(stamps.get("timestamp.txt", b"").decode("utf-8-sig").strip() or None)
