"""The three sides of an upgrade: the installed kit, the kit that the course came from, the course.

`init` and `upgrade` store the second in the course, so the kit needs no history of its own. Only
version 0.1.0 stored nothing. `kit-0.1.0.tar.xz` is what it copied, and that file never changes.
"""

import io
import os
import re
import tarfile
import zlib
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path

from autograder.assignment.checker_use import GENERATED
from autograder.course import TEMPLATE, Course
from autograder.errors import UserError

CourseFiles = dict[str, bytes]  # by their paths in a course with the usual layout
FileChanges = dict[str, bytes | None]  # None deletes
ORIGINAL_KIT = "original-kit.tar.gz"
FIRST_KIT = Path(__file__).with_name("kit-0.1.0.tar.xz")
CONFIG = "nbgrader_config.py"
VERSION = "VERSION"  # a member of the archive that is no file of the course


def installed_kit() -> CourseFiles:
    files = {CONFIG: (TEMPLATE / CONFIG).read_bytes()}
    for folder in ("source", "suites", "data"):
        files |= read_folder(TEMPLATE / folder, folder)
    return without_generated(files)


def without_generated(files: CourseFiles) -> CourseFiles:
    """What an author wrote, without the checker and the data that `build` puts beside masters."""

    def is_generated(path: str) -> bool:
        match path.split("/"):
            case ["source", _, name]:
                return name in GENERATED or files.get(f"data/{name}") == files[path]
        return False

    return {path: data for path, data in files.items() if not is_generated(path)}


def original_kit(root: Path) -> CourseFiles:
    path = root / ORIGINAL_KIT if (root / ORIGINAL_KIT).exists() else FIRST_KIT
    try:
        with tarfile.open(path) as archive:
            files = {m.name: file.read() for m in archive if (file := archive.extractfile(m))}
        made_by = files.pop(VERSION).decode()
    except (tarfile.TarError, zlib.error, EOFError, KeyError, ValueError):
        raise UserError(
            f"{path} is damaged. Restore it from git or from upgrades/. Or delete it: your edits "
            "are then still kept, but the kit's earlier changes may be taken for yours."
        ) from None
    if _numbers(made_by) > _numbers(version("backprop-course")):
        raise UserError(
            f"{path} is from the newer version {made_by}. Install that, or a later one."
        )
    return files


def as_stored(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=6) as archive:
        for name, data in sorted({**files, VERSION: version("backprop-course").encode()}.items()):
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def read_folder(folder: Path, prefix: str) -> CourseFiles:
    return {f"{prefix}/{p.relative_to(folder).as_posix()}": p.read_bytes() for p in _files(folder)}


def locate(course: Course, path: str) -> Path:
    """Where nbgrader's settings put this file."""
    match path.split("/"):
        case ["source", first, *rest]:
            return course.folder("source", first).joinpath(*rest)
    return course.root / path


def assignments_in(files: CourseFiles) -> list[str]:
    found = (re.fullmatch(r"source/([^/]+)/[^/]+\.ipynb", path) for path in files)
    return sorted({match[1] for match in found if match})


def folders_of(assignment: str) -> tuple[str, str]:
    """The folder of its masters, and that of its suite."""
    return f"source/{assignment}", f"suites/{assignment.replace('-', '_')}"


def within(files: CourseFiles, *paths: str) -> CourseFiles:
    """The files that have one of these paths, or are in one of these folders."""
    folders = tuple(f"{path}/" for path in paths)
    return {name: data for name, data in files.items() if name in paths or name.startswith(folders)}


def outside(files: CourseFiles, *paths: str) -> CourseFiles:
    inside = within(files, *paths)
    return {name: data for name, data in files.items() if name not in inside}


def taking(files: CourseFiles, other: CourseFiles, *paths: str) -> CourseFiles:
    """The files, but with `other`'s version of these paths."""
    return outside(files, *paths) | within(other, *paths)


def differences(before: CourseFiles, after: CourseFiles) -> FileChanges:
    return {p: after.get(p) for p in sorted(before | after) if before.get(p) != after.get(p)}


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n != "__pycache__")
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)[:3]]
