"""The gradebook at the end of a term. An SQLite file moves; a server's rows are copied out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from autograder.course import Course
from autograder.course.nbgrader_settings import copy_directory
from autograder.errors import UserError
from autograder.gradebook.database import database_errors, open_gradebook


def is_on_server(course: Course) -> bool:
    return sql.make_url(course.directory.db_url).get_backend_name() != "sqlite"


def sqlite_files(course: Course) -> dict[str, Path]:
    """By their endings. The others may hold changes that the main file does not have yet."""
    if is_on_server(course):
        return {}
    name = sql.make_url(course.directory.db_url).database
    paths = {ending: Path(f"{name}{ending}") for ending in ("-journal", "-wal", "-shm", "")}
    return {ending: path for ending, path in paths.items() if path.is_file()}


def has_submissions(course: Course) -> bool:
    return bool(_rows(course, sql.select(api.SubmittedAssignment.id).limit(1)))


def student_names(course: Course) -> set[str]:
    """Every id, name and email address."""
    student = api.Student
    query = sql.select(student.id, student.first_name, student.last_name, student.email)
    return {text for row in _rows(course, query) for text in row if text}


def refuse_if_shared(course: Course) -> None:
    """Several courses can use one database, and then share its students."""
    if (path := sqlite_files(course).get("")) and course.root.resolve() in path.resolve().parents:
        return
    own_id, own_names = course.directory.course_id or "default_course", course.assignments()
    for name, course_id in _rows(course, sql.select(api.Assignment.name, api.Assignment.course_id)):
        if course_id != own_id and name not in own_names:
            raise UserError(
                f"The gradebook {sql.make_url(course.directory.db_url)} also holds the course "
                f"{course_id}, whose marks would go too. Nothing was changed. Give this course a "
                "copy of the database, without the other's assignments, as its `db_url`."
            )


def move_rows(course: Course, target: Path) -> None:
    """Into a new SQLite file. They are deleted only once that file is complete."""
    tables = api.Base.metadata.sorted_tables
    if not target.exists():
        draft = target.with_name(f".{target.name}.new")
        draft.unlink(missing_ok=True)
        directory = copy_directory(course.directory, course.directory.config)
        directory.db_url = f"sqlite:///{draft}"
        with open_gradebook(replace(course, directory=directory)) as copy:
            for table in tables:
                if rows := _rows(course, table.select()):
                    copy.db.execute(table.delete())
                    copy.db.execute(table.insert(), [row._asdict() for row in rows])
            copy.db.commit()
        draft.replace(target)
    with _connection(course) as connection:
        present = sql.inspect(connection).get_table_names()
        for table in (table for table in reversed(tables) if table.name in present):
            connection.execute(table.delete())


def _rows(course: Course, query: Any) -> list[Any]:
    if not (is_on_server(course) or "" in sqlite_files(course)):
        return []  # connecting would make the file
    with _connection(course) as connection:
        has_tables = sql.inspect(connection).has_table(api.Assignment.__tablename__)
        return connection.execute(query).all() if has_tables else []


@contextmanager
def _connection(course: Course) -> Iterator[Any]:
    engine = sql.create_engine(course.directory.db_url, poolclass=sql.NullPool)
    with database_errors(course.directory.db_url), engine.begin() as connection:
        yield connection
