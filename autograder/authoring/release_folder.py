"""Write an assignment's folder in `release/`, and lose nothing that a person put there."""

import json
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from autograder.assignment.checker_use import ARCHIVE, GENERATED
from autograder.assignment.model import digest
from autograder.authoring.one_file import is_replaceable
from autograder.authoring.unused_path import unused_path
from autograder.course import Course
from autograder.files import write_file, write_folder

REPLACED = "replaced"  # in the course folder, where students never get it
CACHES = {"__pycache__", ".ipynb_checkpoints"}


def record_of(release: Path, kind: str) -> Path:
    """`built` has a hash of each file that the last build wrote. For `tried`, see the trial."""
    return release.with_name(f".{release.name}.{kind}")


def write_release(release: Path, files: Mapping[str, bytes]) -> None:
    write_folder(release, files)
    hashes = {name: _hash(data) for name, data in sorted(files.items())}
    write_file(record_of(release, "built"), f"{json.dumps(hashes, indent=1)}\n".encode())


def save_edits(course: Course, name: str, new: Mapping[str, bytes]) -> Iterator[str]:
    """Copy each file that the build would destroy, and yield a note on it."""
    release, source = course.folder("release", name), course.folder("source", name)
    backup, built = _backup_folder(course, name), {}
    with suppress(OSError, ValueError):
        built = json.loads(record_of(release, "built").read_bytes())
    for file, data in only_in_release(course, name):
        if not (file in GENERATED or data == new.get(file) or _hash(data) == built.get(file)):
            write_file(backup / file, data)
            yield (
                f"Note: {release / file} may have been added or edited by hand, so it is saved as "
                f"{backup / file}. Make such changes in {source}."
            )


def only_in_release(course: Course, name: str) -> Iterator[tuple[str, bytes]]:
    """Each released file that is neither a cache nor a copy from `source/`, with its content."""
    release, source = course.folder("release", name), course.folder("source", name)
    for path in sorted(release.rglob("*")):
        inner = path.relative_to(release)
        if path.is_file() and CACHES.isdisjoint(inner.parts):
            data, original = path.read_bytes(), source / inner
            if not (original.is_file() and original.read_bytes() == data):
                yield inner.as_posix(), data


def withdrawn(course: Course) -> list[str]:
    """The assignments that were built here, and whose masters are gone."""
    gone = set(course.released()) - set(course.assignments())
    folders = {name: course.folder("release", name) for name in sorted(gone)}
    return [
        name
        for name, folder in folders.items()
        if record_of(folder, "built").exists() or (folder / ARCHIVE).exists()
    ]


def withdraw(course: Course, name: str, study: Iterable[Path] = ()) -> str:
    """`study` has its self-study editions. They are moved, since they may hold work."""
    release, backup = course.folder("release", name), _backup_folder(course, name)
    backup.parent.mkdir(exist_ok=True)
    shutil.move(release, backup)
    if (one_file := release.with_name(f"{name}.ipynb")).exists() and is_replaceable(one_file):
        shutil.move(one_file, unused_path(backup / one_file.name))
    for kind in ("built", "tried"):
        record_of(release, kind).unlink(missing_ok=True)
    editions = [path for path in study if path.exists()]
    kept = unused_path(backup / "self-study")
    for path in editions:
        kept.mkdir(exist_ok=True)
        shutil.move(path, kept)
    note = f"Note: `{name}` has no masters any more, so {release} has moved to {backup}."
    return f"{note} Its self-study edition is in {kept}." if editions else note


def _backup_folder(course: Course, name: str) -> Path:
    return unused_path(course.root / REPLACED / f"{name}-{time.strftime('%Y-%m-%d')}")


def _hash(data: bytes) -> str:
    return digest({"": data.replace(b"\r\n", b"\n")})[:12]  # git may change the ends of lines
