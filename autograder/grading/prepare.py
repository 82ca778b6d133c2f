"""Prepare an assignment for the workers that grade it."""

from dataclasses import replace

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.checker.work.own_files import code_in
from autograder.course import Course
from autograder.sandbox.preload import modules_named


def load_for_grading(course: Course, name: str) -> Assignment:
    """Load it with the stored seed, which later runs use too. Only a suite needs a seed."""
    assignment = load_assignment(course, name)
    if not assignment.suite:
        return assignment
    with course.shared():
        return replace(assignment, settings=course.with_stored_seed().settings)


def modules_of(assignment: Assignment) -> list[str]:
    cells = (c.solution for m in assignment.masters for c in m.cells if c.is_code)
    helpers = (code for file in assignment.files_in_use().items() for code in code_in(*file))
    return modules_named([*cells, *helpers])


def prepare(assignment: Assignment) -> None:
    """Derive the keys now, so that a broken suite stops the run before anyone is graded."""
    if assignment.suite:
        import matplotlib

        from autograder.assignment.suite import suite_of

        matplotlib.use("agg")
        for name in assignment.exercises:
            suite_of(assignment).key(name, assignment.settings.seed)
