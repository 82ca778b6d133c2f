"""`course.toml` for the new term and for the archive. Comments and layout are kept."""

from datetime import date
from typing import Any, NamedTuple

import tomlkit

from autograder.authoring.term.comments import without_private_comments
from autograder.course import SETTINGS_FILE, Course
from autograder.course.settings import NO_SEED, STUDENT_TABLES
from autograder.gradebook.late_students import students_in
from autograder.gradebook.late_table import table_name

ABOUT_THE_SEED = "# The hidden cases are drawn from this. Keep it from students.\n"
COMMENTS_MOVED = "Comments about students are now only in the archive's copy of this file."


class NewSettings(NamedTuple):
    text: str
    notes: list[str]
    was_private: bool  # whether the file had a seed or named a student


def without_old_term(course: Course, students: list[str]) -> NewSettings:
    """Without the seed, the lines about students, and the due dates that have passed."""
    text = without_private_comments(_text(course), students)
    document: Any = tomlkit.parse(text)
    notes = [] if text == _text(course) else [COMMENTS_MOVED]
    was_private = str(document.pop("seed", "")).strip() not in NO_SEED
    for name, table in course.settings.late.items():
        if not isinstance(table, dict):
            continue
        was_private |= bool(students_in(table))
        removed = [part for part in STUDENT_TABLES if part in table]
        if "due" in table and not _is_to_come(table["due"]):
            removed.append("due")
            notes.append(f"{table_name(name)} needs a new `due`. It was {table['due']}.")
        for setting in removed:
            del document["late"][name][setting]
    return NewSettings(tomlkit.dumps(document).replace(ABOUT_THE_SEED, ""), notes, was_private)


def for_archive(course: Course) -> str:
    """The same settings, for a file that is two folders further down."""
    document = tomlkit.parse(_text(course))
    if course.settings.readable:
        document["readable"] = list(course.settings.readable)
    return tomlkit.dumps(document)


def _text(course: Course) -> str:
    path = course.root / SETTINGS_FILE
    return path.read_text("utf-8-sig") if path.exists() else ""


def _is_to_come(due: Any) -> bool:
    """Such a date was typed for the new term."""
    try:
        return date.fromisoformat(str(due).strip()[:10]) > date.today()
    except ValueError:
        return False
