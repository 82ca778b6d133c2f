"""A dry run is a real run on a copy of the grader's records."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sql
from nbgrader import api

from autograder.course import Course
from autograder.course.nbgrader_settings import copy_directory
from autograder.gradebook.autograded_folder import RESULT_FILE
from autograder.gradebook.database import database_errors, open_gradebook
from autograder.gradebook.receipt import RECEIPT_FILE
from autograder.gradebook.removed_marks import removed_path
from autograder.gradebook.renamed_students import fingerprints_path
from autograder.submissions.submission_files import NBGRADERS_OWN


@contextmanager
def scratch_copy(course: Course, assignment: str) -> Iterator[Course]:
    with tempfile.TemporaryDirectory() as folder:
        directory = copy_directory(course.directory, course.directory.config)
        directory.db_url = f"sqlite:///{Path(folder, 'gradebook.db')}"
        copy = replace(course, directory=directory, scratch=Path(folder))
        _copy_gradebook(course, copy)
        _copy(removed_path(course), removed_path(copy))
        with open_gradebook(copy) as gradebook:  # the assignment may have had one of these names
            gone = {row.name for row in gradebook.assignments} - set(course.assignments())
        for name in {assignment, *gone}:
            _copy_results(course, copy, name)
        yield copy


def _copy_results(course: Course, copy: Course, assignment: str) -> None:
    _copy(fingerprints_path(course, assignment), fingerprints_path(copy, assignment))
    for student in course.students("autograded", assignment):
        source = course.folder("autograded", assignment, student)
        target = copy.folder("autograded", assignment, student)
        names = [RESULT_FILE, RECEIPT_FILE, *NBGRADERS_OWN]
        if not (source / RESULT_FILE).exists():
            names += [path.name for path in source.glob("*.ipynb")]
        for name in names:
            _copy(source / name, target / name)


def _copy(source: Path, target: Path) -> None:
    if source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)


def _copy_gradebook(course: Course, copy: Course) -> None:
    url = sql.make_url(course.directory.db_url)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
        return  # connecting would make one
    engine = sql.create_engine(url)
    with (
        open_gradebook(copy) as gradebook,
        database_errors(course.directory.db_url),
        engine.connect() as source,
    ):
        present = sql.inspect(source).get_table_names()
        for table in api.Base.metadata.sorted_tables:
            if table.name in present and (rows := source.execute(table.select()).mappings().all()):
                gradebook.db.execute(table.delete())
                gradebook.db.execute(table.insert(), [dict(row) for row in rows])
        gradebook.db.commit()
    engine.dispose()
