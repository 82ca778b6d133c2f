"""Prepare an assignment for the workers, and grade its submissions in parallel."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace

import matplotlib

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.assignment.suite import suite_of
from autograder.course import Course
from autograder.gradebook.autograded_folder import earlier_result
from autograder.grading.scoring.grade_submission import Graded, grade_submission
from autograder.grading.student_result import StudentResult, reason_to_grade, submission_of
from autograder.log import log, logging_for
from autograder.result import Result
from autograder.sandbox.forkserver_client import modules_named
from autograder.sandbox.launcher import Launcher
from autograder.submissions.submission_files import Submission


@dataclass(frozen=True)
class Workers:
    start: Callable[[Submission], "Future[Graded]"]
    width: int  # how many submissions may be in progress, and so in memory


def load_for_grading(course: Course, name: str) -> Assignment:
    """Load it with the stored seed, which later runs use too. Only a suite needs a seed."""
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
    """Threads are enough: each spends its time waiting for a child process."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield Workers(
            lambda one: pool.submit(grade_submission, launcher, assignment, one), 2 * jobs
        )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def results_of(
    course: Course, assignment: Assignment, students: Sequence[str], workers: Workers, force: bool
) -> Iterator[StudentResult]:
    """Each student's result, as soon as it is ready."""
    waiting: dict[Future[Graded], tuple[Submission, Result]] = {}

    def finished(keep: int) -> Iterator[StudentResult]:
        """Yield the finished results. Wait until at most `keep` are still in progress."""
        while waiting:
            timeout = None if len(waiting) > keep else 0
            done = wait(waiting, timeout, FIRST_COMPLETED).done
            if not done:
                return
            for future in done:
                yield StudentResult.of(future.result(), *waiting.pop(future))

    for student in students:
        submission = submission_of(course, assignment, student)
        before = earlier_result(course, assignment.name, submission)
        reason = "--force was given." if force else reason_to_grade(before, assignment, submission)
        with logging_for(student):
            log(f"Needs grading. {reason}" if reason else "Unchanged, skipped.")
        if reason:
            waiting[workers.start(submission)] = submission, before
        else:
            yield StudentResult(before, before, None)
        yield from finished(keep=workers.width - 1)
    yield from finished(keep=0)
