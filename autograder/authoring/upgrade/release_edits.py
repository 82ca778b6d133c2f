"""What an upgrade's build would destroy in `release/`, which it replaces as a whole."""

from contextlib import suppress
from dataclasses import dataclass, field

import nbformat

from autograder.authoring.release_checks import read_for_release
from autograder.authoring.release_folder import only_in_release
from autograder.authoring.upgrade.kit_files import CourseFiles
from autograder.course import Course
from autograder.errors import UserError


@dataclass
class ReleaseBackup:
    files: CourseFiles = field(default_factory=dict)  # all that are not copies from `source/`
    edited: list[str] = field(default_factory=list)  # those that the masters do not explain


def release_backup(course: Course, assignments: list[str]) -> ReleaseBackup:
    backup = ReleaseBackup()
    for name in assignments:
        generated = _generated_cells(course, name) if name in course.released() else {}
        for file, data in only_in_release(course, name):
            path = f"release/{name}/{file}"
            backup.files[path] = data
            if file not in generated or generated[file] != _cells(data):
                backup.edited.append(path)
    return backup


def _generated_cells(course: Course, name: str) -> dict[str, list[str]]:
    with suppress(UserError):  # with a damaged master, nothing is known to be generated
        return {
            f"{master.name}.ipynb": ["".join(cell["source"]) for cell in master.released["cells"]]
            for master in read_for_release(course, course.require(name)).masters
        }
    return {}


def _cells(data: bytes) -> list[str] | None:
    try:
        return [cell.source for cell in nbformat.reader.reads(data).cells]
    except Exception:  # nbformat has no single error for a damaged file
        return None
