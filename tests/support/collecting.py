"""Collect small downloads, and look at what was stored."""

from datetime import datetime

from courses import run
from downloads import (
    Sample,
    zipped,
)

from autograder.submissions.submission_files import read_submission

LATER = datetime(2026, 10, 7, 9, 0)


def folder(course, student):
    return course.folder("submitted", "tiny", student)


def files(course, student):
    return dict(read_submission(student, folder(course, student)).files)


def ann(content="first", **changes):
    return Sample(1, "Ann", "Sample", {"sums.ipynb": content}, **changes)


def collect_files(course, contents, *options):
    (course.root / "download.zip").write_bytes(zipped(contents))
    return run(course, "collect", "tiny", "download.zip", *options)
