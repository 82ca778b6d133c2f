"""Classes that are ready to export, without running the grader."""

import contextlib
import zipfile

from courses import run, tiny_course
from downloads import download, give_mark, rows_of
from nbgrader.apps import ExportApp
from traitlets.config import Config

from autograder.assignment.load import load_assignment
from autograder.gradebook.autograded_folder import write_autograded
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.final_grade import GradeReader
from autograder.gradebook.recorder import Recorder
from autograder.gradebook.submission_time import submitted_time
from autograder.result import Item, Result
from autograder.submissions.submission_files import read_submission

WORK = {"sums.ipynb": "work"}
FILL = "export", "tiny", "--into", "sheet.csv", "--output", "filled.csv"


def record(course, student, square=5, **more):
    """Store a result as the grader would, without running anything."""
    assignment = load_assignment(course, "tiny")
    items = [
        Item("sums", "test_double", "test_double", "test", 3, 3, "passed"),
        Item("sums", "test_square", "test_square", "test", 5, square, "passed"),
        Item("sums", "why", "why", "written", 2, None, "to be marked"),
    ]
    submission = read_submission(student, course.folder("submitted", "tiny", student))
    digests = {"submission_digest": submission.digest, "assignment_digest": assignment.digest}
    result = Result("tiny", student, items, **digests, **more)
    time = submitted_time(course, "tiny", student)
    with open_gradebook(course) as gradebook:
        Recorder(course, gradebook, assignment).record(result, None, time)
    write_autograded(course, result, {})


def marked_class(root, lms, samples, rules=""):
    """Everyone who submitted has 9.5."""
    (root / "course.toml").write_text(rules)
    course = tiny_course(root)
    run(course, *download(root, lms, samples))
    for student in course.students("submitted", "tiny"):
        record(course, student)
        give_mark(course, student, "why", 1.5)
    return course


def imported(course):
    """The rows of `sheet.csv` after an LMS has imported `filled.csv` into it."""
    (header, *rows), (titles, *given) = (
        rows_of(course.root / name) for name in ("sheet.csv", "filled.csv")
    )
    key = next(title for title in ("ID", "Username", "Identifier") if title in titles)
    by_key = {row[titles.index(key)]: dict(zip(titles, row, strict=True)) for row in given}
    for row in rows:
        if student := row[header.index(key)]:
            row[:] = (dict(zip(header, row, strict=True)) | by_key.get(student, {})).values()
    return [header, *rows]


def feedback_files(course):
    with zipfile.ZipFile(course.root / "tiny-feedback.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def nbgrader_export(course, plugin, **options):
    config = Config(ExportApp={"plugin_class": plugin}, ExportPlugin=options)
    with contextlib.chdir(course.root):
        app = ExportApp(config=config)
        app.initialize([])
        app.start()
    return rows_of(course.root / "grades.csv")


def final_grades(course, assignment):
    return GradeReader.load(course, assignment).read()
