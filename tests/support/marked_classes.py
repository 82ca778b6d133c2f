"""Helpers for tests of marks: a right submission, and nbgrader's export in this process."""

import contextlib
import shutil

from courses import RIGHT, filled, released
from nbgrader.apps import ExportApp
from traitlets.config import Config

from autograder.course import Course


def work(course, **answers):
    """The files of a submission that is right, except for these answers."""
    return {"sums.ipynb": filled(released(course)["sums"], **RIGHT | answers)}


def copy_of(course, tmp_path):
    """A copy to change, so that a module grades its class only once."""
    return Course.open(shutil.copytree(course.root, tmp_path / "course"))


def run_nbgrader_export(course):
    """Write `grades.csv` with the kit's plugin."""
    plugin = "autograder.grading.nbgrader_export.SafeCsvExport"
    with contextlib.chdir(course.root):
        app = ExportApp(config=Config(ExportApp={"plugin_class": plugin}))
        app.initialize([])
        app.start()
