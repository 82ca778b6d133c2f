"""Where the lines about single students come from: `extensions.toml`, and `course.toml`.

Git ignores the first file. The second may be committed, so a clone for a new term can have lines
about the students of an earlier one.
"""

import subprocess
import tomllib
from contextlib import suppress
from typing import Any

from autograder.course import SETTINGS_FILE, Course
from autograder.course.settings import EXTENSIONS_FILE, STUDENT_TABLES
from autograder.course.settings_file import read_toml
from autograder.errors import UserError
from autograder.gradebook.database import open_gradebook
from autograder.gradebook.student_ids import suffixed_id


def private_tables(course: Course) -> dict[str, dict[str, Any]]:
    """What `extensions.toml` has for each assignment."""
    path = course.root / EXTENSIONS_FILE
    file = read_toml(path)
    late = file.get("late", {})
    tables = late.values() if isinstance(late, dict) else [late]
    fits = all(isinstance(table, dict) and table.keys() <= {*STUDENT_TABLES} for table in tables)
    if not fits or not isinstance(late, dict) or file.keys() - {"late"}:
        raise UserError(
            f"{path} may have only tables headed [late.ASSIGNMENT.extensions] or "
            f"[late.ASSIGNMENT.decided]. Put any other setting in {SETTINGS_FILE}."
        )
    return late


def students_in(table: Any) -> list[str]:
    """The students who have a line in an assignment's table."""
    parts = [table.get(part) for part in STUDENT_TABLES] if isinstance(table, dict) else []
    return [student for lines in parts if isinstance(lines, dict) for student in lines]


def without_students(table: dict[str, Any], students: list[str]) -> dict[str, Any]:
    return table | {
        part: {name: value for name, value in table[part].items() if name not in students}
        for part in STUDENT_TABLES
        if isinstance(table.get(part), dict)
    }


def left_over_students(course: Course, assignment: str) -> list[str]:
    """Those whose line in `course.toml` is committed to git, and who are not in this class."""
    names = students_in(course.settings.late.get(assignment))
    if not names:
        return []
    known = {student.casefold() for student in course.students("submitted", assignment)}

    def is_unknown(name: str) -> bool:
        return not {name.casefold(), suffixed_id(name).casefold()} & known

    if not any(map(is_unknown, names)):
        return []
    committed = _committed_students(course, assignment)
    if not (names := [name for name in names if name in committed]):
        return []
    with open_gradebook(course) as gradebook:
        known |= {(text or "").casefold() for s in gradebook.students for text in (s.id, s.email)}
    return list(dict.fromkeys(filter(is_unknown, names)))


def _committed_students(course: Course, assignment: str) -> list[str]:
    command = ["git", "cat-file", "blob", f"HEAD:./{SETTINGS_FILE}"]
    with suppress(OSError, ValueError, KeyError, TypeError):  # no git, or no such table in it
        data = subprocess.run(command, cwd=course.root, capture_output=True).stdout
        return students_in(tomllib.loads(data.decode("utf-8-sig"))["late"][assignment])
    return []
