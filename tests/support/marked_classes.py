"""Helpers for tests of marks: a right submission, and nbgrader's commands in this process."""

import contextlib
import shutil

from courses import RIGHT, filled, released

from autograder.course import Course


def work(course, **answers):
    """The files of a submission that is right, except for these answers."""
    return {"sums.ipynb": filled(released(course)["sums"], **RIGHT | answers)}


def copy_of(course, tmp_path):
    """A copy to change, so that a module grades its class only once."""
    return Course.open(shutil.copytree(course.root, tmp_path / "course"))


def run_nbgrader(course, app_class, *arguments):
    """One of nbgrader's commands, without the seconds that a new process needs to start."""
    with contextlib.chdir(course.root):
        app = app_class()
        app.initialize(list(arguments))
        app.start()
