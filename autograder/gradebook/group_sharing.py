"""nbgrader's `groupshared`: each marker can replace the files that another marker wrote."""

import stat
from contextlib import suppress
from pathlib import Path

from autograder.course import LOCK_FILE, Course
from autograder.gradebook.renamed_students import fingerprints_path

GROUP_FILE = stat.S_IRGRP | stat.S_IWGRP
GROUP_FOLDER = stat.S_IRWXG | stat.S_ISGID


def share_with_group(course: Course, assignment: str) -> None:
    """Share the existing files, and the gradebook, whose mode ignores the umask."""
    if not course.directory.groupshared or course.scratch:
        return
    _share(Path(course.directory.db_url.removeprefix("sqlite:///")))
    for name in ("reports", LOCK_FILE):
        _share(course.root / name)
    _share(fingerprints_path(course, assignment))
    for step in ("autograded", "feedback"):
        top = course.root / getattr(course.directory, f"{step}_directory")
        top.mkdir(parents=True, exist_ok=True)
        _share(top)
        for student in course.students(step, assignment):
            folder = course.folder(step, assignment, student)
            for path in (folder.parent, folder, *folder.rglob("*")):
                _share(path)


def _share(path: Path) -> None:
    with suppress(PermissionError, FileNotFoundError):  # another marker's run shares their files
        mode = path.stat().st_mode
        wanted = GROUP_FOLDER if path.is_dir() else GROUP_FILE
        if mode & wanted != wanted and not path.is_symlink():
            path.chmod(stat.S_IMODE(mode) | wanted)
