"""Open nbgrader's gradebook, and read marks and students in bulk."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sql
from nbgrader import api, dbutil

from autograder.course import Course
from autograder.errors import UserError
from autograder.gradebook.marks import CellMark, StudentMarks


@contextmanager
def open_gradebook(course: Course) -> Iterator[Any]:
    url = course.directory.db_url
    with database_errors(url):
        _create(url)
        with api.Gradebook(url, course.directory.course_id) as gradebook:
            yield gradebook


@contextmanager
def database_errors(url: str) -> Iterator[None]:
    try:
        yield
    except sql.exc.DatabaseError as error:
        raise UserError(
            f"The gradebook {sql.make_url(url)} cannot be used: {error.orig}. If another program "
            "is writing to it, try again; if it is from an older nbgrader, back it up and run "
            "`nbgrader db upgrade`."
        ) from None


def _create(url: str) -> None:
    """Create a gradebook as nbgrader would, but atomically and two seconds faster.

    nbgrader starts the `alembic` program for this, which also has to be on the PATH.
    """
    engine = sql.create_engine(url)
    with engine.begin() as connection:
        if not sql.inspect(connection).get_table_names():
            from alembic.runtime.migration import MigrationContext
            from alembic.script import ScriptDirectory

            if engine.name == "sqlite":  # its driver would commit each table by itself
                connection.exec_driver_sql("BEGIN")
            api.Base.metadata.create_all(connection)
            MigrationContext.configure(connection).stamp(
                ScriptDirectory(dbutil.ALEMBIC_DIR), "head"
            )
    engine.dispose()


def save_students(course: Course, students: Mapping[str, Mapping[str, str]]) -> None:
    """Add the students, or fill in their details. An empty value changes nothing."""
    with open_gradebook(course) as gradebook:
        known = {student.id: student for student in gradebook.students}
        for student, details in students.items():
            row = known.get(student) or api.Student(id=student)
            for name, value in details.items():
                setattr(row, name, value or getattr(row, name))
            gradebook.db.add(row)
        gradebook.db.commit()


def read_marks(
    course: Course, assignment: str, students: Collection[str] | None = None
) -> dict[str, StudentMarks]:
    """For these students, or for everyone in the gradebook."""
    with open_gradebook(course) as gradebook:
        return marks_in(gradebook, assignment, students)


def marks_in(
    gradebook: Any, assignment: str, students: Collection[str] | None
) -> dict[str, StudentMarks]:
    return MarksQuery(gradebook.db, assignment, everyone=students is None).read(students or ())


class MarksQuery:
    """A few queries for the whole class. nbgrader's objects need several for each cell.

    They take longer to build than to run, so keep this object to read one student after another.
    """

    def __init__(self, db: Any, assignment: str, everyone: bool = False) -> None:
        found = db.query(api.Assignment).filter_by(name=assignment).first()
        self._db, self._duedate = db, found.duedate if found else None
        notebooks = [notebook.id for notebook in found.notebooks] if found else []
        own_cells = sql.select(api.BaseCell.id).where(api.BaseCell.notebook_id.in_(notebooks))
        cell_ids = db.scalars(own_cells).all()
        submission, submitted = api.SubmittedAssignment, api.SubmittedNotebook
        grade, comment, person = api.Grade, api.Comment, api.Student
        wanted: Any = sql.bindparam("students", expanding=True)

        def rows(*columns: Any, of: Any = None) -> Any:
            """The student's id and these columns, for each submitted notebook or row of `of`."""
            query = sql.select(submission.student_id, *columns).select_from(submission)
            query = query.join(submitted)
            query = query.join(api.Notebook, api.Notebook.id == submitted.notebook_id)
            query = query.where(submission.assignment_id == (found.id if found else ""))
            # With these lists, one student's rows are found by index and not by a scan.
            query = query.where(submitted.notebook_id.in_(notebooks))
            if of:  # joined on both columns of the table's only index
                same_cell = (of.cell_id == api.BaseCell.id) & (of.notebook_id == submitted.id)
                query = query.join(api.BaseCell, api.BaseCell.notebook_id == api.Notebook.id)
                query = query.join(of, same_cell).where(of.cell_id.in_(cell_ids))
            return query if everyone else query.where(submission.student_id.in_(wanted))

        where = api.Notebook.name, api.BaseCell.name
        scores = grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
        is_task = api.BaseCell.type == "TaskCell"
        people = sql.select(
            person.id, person.first_name, person.last_name, person.email, person.lms_user_id
        )
        self._queries = (
            rows(*where, grade.max_score, *scores, is_task, of=grade),
            rows(*where, comment.manual_comment, of=comment).where(comment.manual_comment != ""),
            rows(submission.timestamp, submission.extension, submitted.late_submission_penalty),
            (people if everyone else people.where(person.id.in_(wanted))).order_by(person.id),
        )

    def read(self, students: Collection[str]) -> dict[str, StudentMarks]:
        self._db.flush()
        connection, values = self._db.connection(), {"students": list(students)}
        grades, texts, notebooks, people = (
            connection.execute(query, values).all() for query in self._queries
        )
        cells, comments, times = defaultdict(list), defaultdict[str, Any](dict), {}
        for student, *columns in grades:
            cells[student].append(CellMark(*columns))
        for student, notebook, cell, text in texts:
            comments[student][notebook, cell] = text
        penalties = defaultdict[str, float](float)
        for student, timestamp, extension, penalty in notebooks:
            times[student] = {"timestamp": timestamp, "extension": extension}
            penalties[student] += penalty or 0
        return {
            student: StudentMarks(
                student,
                first_name or "",
                last_name or "",
                email or "",
                sorted(cells[student], key=lambda mark: (mark.notebook, mark.id)),
                comments[student],
                duedate=self._duedate,
                plugin_penalty=penalties[student],
                lms_id=lms_id or "",
                **times.get(student, {}),
            )
            for student, first_name, last_name, email, lms_id in people
        }
