"""Archive a term. Each step can be repeated, so an interrupted run is finished by another."""

import errno
import filecmp
import os
import shutil
from importlib.metadata import version
from pathlib import Path

from autograder.authoring.term import gradebook, settings
from autograder.authoring.term.plan import TermSteps
from autograder.authoring.unused_path import unused_path
from autograder.authoring.upgrade.kit_files import CONFIG
from autograder.course import SETTINGS_FILE, Course
from autograder.course.git_ignore import with_private_patterns
from autograder.course.seed import SEED_FILE
from autograder.files import write_file

ARCHIVED = "# This is an archived term."
IN_ARCHIVE = """
# Whatever is set above, or in your home folder, it uses its own files.
import pathlib

c = get_config()  # noqa: F821
c.CourseDirectory.root = str(pathlib.Path(__file__).resolve().parent)
c.CourseDirectory.db_url = f"sqlite:///{c.CourseDirectory.root}/gradebook.db"

# The exchange belongs to the current term. Here, its commands find none, even with a plugin.
from nbgrader.exchange import ExchangeFactory

for name, plugin in ExchangeFactory.class_traits(config=True).items():
    c.ExchangeFactory[name] = plugin.default_value
    section = c[plugin.default_value.__name__]
    # No folder can be made inside a file.
    section.root = section.cache = f"{c.CourseDirectory.root}/README.txt/an-archive-has-no-exchange"

"""
README = """\
This folder is a past term, with its submissions, marks, masters, suites, settings and seed.
It is private: it names students, and holds solutions.

For an appeal, read the pages in the feedback and reports folders, which need no program.
Or run any command here, such as `autograder grade ASSIGNMENT --dry-run`. The current term is not
affected. The term was archived by backprop-course {version}. Another version may give other marks.
"""


def is_archive(course: Course) -> bool:
    config = course.root / CONFIG
    return config.is_file() and ARCHIVED.encode() in config.read_bytes()


def ignore_private_files(course: Course) -> None:
    """This comes first, since the record of the unfinished change holds the new seed."""
    write_file(course.root / ".gitignore", with_private_patterns(course))


def archive_term(course: Course, steps: TermSteps) -> None:
    root, archive = course.root, course.root / steps.archive
    write_file(archive.parent / ".gitignore", b"*\n")
    archive.mkdir(0o770 if course.directory.groupshared else 0o700, exist_ok=True)
    # The archive's settings are written last, so they show that the copies are complete. After
    # that the course's own seed may be the new one, and must not be copied again.
    if not (archive / SETTINGS_FILE).exists():
        for source, target in steps.copies:
            _copy(root / source, root / target)
        write_file(archive / CONFIG, _archive_config(root, steps))
        readme = README.format(version=version("backprop-course"))
        write_file(archive / "README.txt", readme.encode())
        write_file(archive / SETTINGS_FILE, settings.for_archive(course).encode())

    for source, target in steps.emptied:
        for path in sorted((root / source).iterdir()):
            if not path.name.startswith(".git"):
                _move(path, root / target / path.name)
    for source, target in steps.moves:
        _move(root / source, root / target)
    if gradebook.is_on_server(course):
        gradebook.move_rows(course, archive / "gradebook.db")
    write_file(root / SEED_FILE, f"{steps.seed}\n".encode())
    if (root / SETTINGS_FILE).exists():
        write_file(
            root / SETTINGS_FILE, settings.without_old_term(course, steps.students).text.encode()
        )


def _archive_config(root: Path, steps: TermSteps) -> bytes:
    config = (root / CONFIG).read_bytes() if (root / CONFIG).exists() else b""
    lines = [f"c.CourseDirectory.{name} = {path!r}\n" for name, path in steps.directories.items()]
    return config + f"\n\n{ARCHIVED}{IN_ARCHIVE}{''.join(lines)}".encode()


def _copy(source: Path, target: Path) -> None:
    """Links are followed, since what they lead to will change."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        target.mkdir(exist_ok=True)
        for path in source.iterdir():
            if path.name not in ("__pycache__", ".git"):
                _copy(path, target / path.name)
    elif source.is_file():
        target.unlink(missing_ok=True)
        shutil.copy2(source, target)


def _move(source: Path, target: Path) -> None:
    """Also to another disk, or into what an interrupted move has left. Nothing is overwritten."""
    if not os.path.lexists(source):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if not os.path.lexists(target):
        try:
            source.rename(target)
            return
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
    if source.is_dir() and not source.is_symlink():
        target.mkdir(exist_ok=True)
        for path in sorted(source.iterdir()):
            _move(path, target / path.name)
        source.rmdir()
        return
    if not (target.is_file() and source.is_file() and filecmp.cmp(source, target, shallow=False)):
        draft = target.with_name(f".{target.name}.new")
        draft.unlink(missing_ok=True)
        shutil.copy2(source, draft, follow_symlinks=False)
        draft.rename(unused_path(target))
    source.unlink()
