"""A lower bound: the time of the students' own code in one process, with no grader around it."""

import signal
import sys
import time
from pathlib import Path

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.course import Course
from autograder.grading.prepare import modules_of, prepare
from autograder.sandbox.forkserver import warm_up
from autograder.sandbox.inside import checker_stub
from autograder.sandbox.inside.function_runner import FunctionRunner
from autograder.submissions.sort_files import match
from autograder.submissions.submission_files import read_submission


def own_seconds(folder: Path, name: str) -> float:
    """Each cell that the grader runs, figures drawn, and each function once on each case."""
    course, total = Course.open(folder), 0.0
    assignment = load_assignment(course, name)
    prepare(assignment)
    shell = warm_up(modules_of(assignment))
    sys.path.insert(0, str(course.folder("source", name)))
    if assignment.suite:
        checker_stub.install(shell.user_ns, [])
        sys.modules["checker"].__path__ = [str(course.folder("source", name) / "checker.zip")]
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    order = assignment.exercises
    functions = FunctionRunner(shell.user_ns, order)
    functions.load_solutions(suite_of(assignment).sources if order else {})
    for student in course.students("submitted", name):
        submission = read_submission(student, course.folder("submitted", name, student))
        notebooks = match(assignment, submission).notebooks.values()
        began = time.process_time()
        for part in (part for notebook in notebooks for part in notebook.parts):
            cell = part.cell
            if cell and cell.exercise:
                functions.restore_functions()
                earlier = order[: order.index(cell.exercise)]
                for case in suite_of(assignment).key(cell.exercise, course.settings.seed).cases:
                    for args in case.calls:
                        functions.call(cell.exercise, args, earlier)
            elif part.kind == "code" and not (cell and cell.explores):
                # A cell that never ends is cut short, as at grading.
                limits = course.settings.limits
                signal.setitimer(
                    signal.ITIMER_PROF, limits.brief_seconds if order else limits.seconds
                )
                shell.execute(part.source, 10**5, draw=True)
                signal.setitimer(signal.ITIMER_PROF, 0)
        total += time.process_time() - began
    return total
