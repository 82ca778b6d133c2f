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
    """Make a new gradebook as nbgrader would, but whole or not at all, and two seconds sooner.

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
    """A few queries for the whole class, where nbgrader's own objects make several a cell."""
    handed, sheet, grade, note = (
        api.SubmittedAssignment,
        api.SubmittedNotebook,
        api.Grade,
        api.Comment,
    )

    def rows(*columns: Any, of: Any = None) -> Any:
        query = sql.select(handed.student_id, *columns).select_from(handed).join(sheet)
        query = query.join(api.Notebook, api.Notebook.id == sheet.notebook_id)
        query = query.where(handed.assignment_id == (found.id if found else ""))
        # With these lists, one student's rows are found by index and not by a scan.
        query = query.where(sheet.notebook_id.in_(notebooks))
        if of:  # joined on both columns of the table's only index
            query = query.join(api.BaseCell, api.BaseCell.notebook_id == api.Notebook.id)
            query = query.join(of, (of.cell_id == api.BaseCell.id) & (of.notebook_id == sheet.id))
            query = query.where(of.cell_id.in_(cell_ids))
        if students is not None:
            query = query.where(handed.student_id.in_(students))
        return gradebook.db.execute(query)

    found = gradebook.db.query(api.Assignment).filter_by(name=assignment).first()
    notebooks = [notebook.id for notebook in found.notebooks] if found else []
    own_cells = sql.select(api.BaseCell.id).where(api.BaseCell.notebook_id.in_(notebooks))
    cell_ids = gradebook.db.scalars(own_cells).all()
    where = api.Notebook.name, api.BaseCell.name
    cells, comments, times = defaultdict(list), defaultdict[str, Any](dict), {}
    scores = grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
    is_task = api.BaseCell.type == "TaskCell"
    for student, *values in rows(*where, grade.max_score, *scores, is_task, of=grade):
        cells[student].append(CellMark(*values))
    for student, notebook, cell, text in rows(*where, note.manual_comment, of=note):
        if text:
            comments[student][notebook, cell] = text
    penalties = defaultdict[str, float](float)
    for student, timestamp, extension, penalty in rows(
        handed.timestamp, handed.extension, sheet.late_submission_penalty
    ):
        times[student] = {"timestamp": timestamp, "extension": extension}
        penalties[student] += penalty or 0

    people = gradebook.db.query(api.Student).order_by(api.Student.id)
    return {
        person.id: StudentMarks(
            person.id,
            person.first_name or "",
            person.last_name or "",
            person.email or "",
            sorted(cells[person.id], key=lambda mark: (mark.notebook, mark.id)),
            comments[person.id],
            duedate=found.duedate if found else None,
            plugin_penalty=penalties[person.id],
            **times.get(person.id, {}),
        )
        for person in (people if students is None else people.where(api.Student.id.in_(students)))
    }
