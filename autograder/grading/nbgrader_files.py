"""Choose the folders that an nbgrader command works on.

nbgrader puts paths into glob patterns unescaped. So it takes the folder of a student `a[1]` for
that of `a1`, and its `ignore` patterns match nothing in that folder.
"""

import fnmatch
import glob
from typing import Any

from nbgrader.utils import is_ignored

from autograder.course import Course
from autograder.gradebook.database import open_gradebook


def chosen(names: list[str], pattern: str) -> list[str]:
    """A pattern that is itself one of the names means only that name."""
    return [pattern] if pattern in names else fnmatch.filter(names, pattern)


def autograded_notebooks(course: Course) -> dict[str, list[str]]:
    """The notebooks that the command asks for, by folder."""
    directory, found = course.directory, {}
    with open_gradebook(course) as gradebook:
        names = [assignment.name for assignment in gradebook.assignments]
    for name in chosen(names, directory.assignment_id) or [directory.assignment_id]:
        for student in chosen(course.students("autograded", name), directory.student_id):
            folder = course.folder("autograded", name, student)
            if files := glob.glob(f"{directory.notebook_id}.ipynb", root_dir=folder):
                found[str(folder)] = [str(folder / file) for file in files]
    return found


def copy_no_files(command: Any) -> None:
    """nbgrader would copy the other files of each folder in its list, following their links."""
    missed = [folder for folder in command.assignments if not is_ignored(folder, ["*"])]
    command.coursedir.ignore = ["*", *map(glob.escape, missed)]
