"""The files of a submission that are not graded, but may hold some of a notebook's work."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.assignment.model import Assignment
from autograder.checker.work.master import Master
from autograder.checker.work.own_files import code_in, used_entries
from autograder.checker.work.read_notebook import SubmittedCell
from autograder.checker.work.unread_files import MAX_SCRIPT_BYTES, UnreadFile, version_of
from autograder.submissions.archive import Refused, is_notebook, list_student_zip

# Compiled code, an editor's lock file, and settings such as `.env`.
NO_WRITING = re.compile(r".*\.pyc|~\$.*|\.[^.]*|\.env\..*")
ARCHIVE_NAME = re.compile(r"(?i)\.(tar|t?gz|t?bz2?|t?xz|t?zst|lz4|lzma|7z|rar|zipx|cab|dmg|iso)$")
# How gzip, bzip2, xz, Zstandard, 7-Zip, RAR and tar files start.
ARCHIVE_START = re.compile(
    rb"(?s)\x1f\x8b|BZh\d1AY|\xfd7zXZ|\(\xb5/\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]"
)
CHECKER_FILES = ("checker.py", "checker.zip")  # which differ if they are from an earlier release


@dataclass
class OtherWork:
    """For one notebook."""

    versions: list[UnreadFile] = field(default_factory=list)  # may be later than any that was read
    documents: list[UnreadFile] = field(default_factory=list)  # may hold a written answer


def other_work(
    masters: Sequence[Master],
    unread: Sequence[UnreadFile],
    unopened: Sequence[UnreadFile],
    foreign: Sequence[UnreadFile],
    notebooks: Collection[list[SubmittedCell]],
) -> dict[str, OtherWork]:
    """By master. A file that does not show which notebook it belongs to counts for all.

    `unread` files are not notebooks, `unopened` ones are links and archives of any content,
    and `foreign` notebooks were read but match no master.
    """
    found = {master.name: OtherWork() for master in masters}
    for file in unread:
        owners = version_of(file, masters, notebooks)
        if not owners and file.data and file.is_damaged_notebook:
            owners = list(masters)
        for master in owners:
            found[master.name].versions.append(file)
        if not owners and may_hold_writing(file):
            for master in file.named_after(masters) or masters:
                found[master.name].documents.append(file)
    for work in found.values():
        work.versions += unopened
        work.documents += foreign
    return found


def may_hold_writing(file: UnreadFile) -> bool:
    return bool(file.data.strip()) and not NO_WRITING.fullmatch(PurePosixPath(file.name).name)


def loose_files(
    assignment: Assignment, unread: list[UnreadFile], notebooks: Iterable[list[SubmittedCell]]
) -> tuple[list[UnreadFile], list[UnreadFile]]:
    """The student's own files that their code neither reads nor writes.

    Then those that it may: they are in a folder that it uses, but it does not name them.
    """

    def is_own(file: UnreadFile) -> bool:
        name = PurePosixPath(file.name).name
        copies = [data for path, data in assignment.files.items() if path.split("/")[-1] == name]
        if copies and (name in CHECKER_FILES or file.data in copies):
            return False
        return all(file.data.split() != data.split() for data in copies)

    if not (own := list(filter(is_own, unread))):
        return [], []
    code = [cell.code for cells in notebooks for cell in cells]
    used = used_files(code, {file.name: file.data for file in unread})
    text = "\n".join(code)
    unnamed = [
        file
        for file in own
        if file.name in used and not file.name.endswith(".py")
        if not re.search(rf"""[/\\"']{re.escape(PurePosixPath(file.name).name)}["']""", text)
    ]
    return [file for file in own if file.name not in used], unnamed


def is_closed_archive(file: UnreadFile) -> bool:
    """Whether it is an archive that was not unpacked, and may hold a notebook."""
    if file.data.startswith(b"PK"):  # a zip under another name, or around another archive
        with suppress(Refused):
            names = (entry.name for entry in list_student_zip(file.data))
            return any(is_notebook(name) or ARCHIVE_NAME.search(name) for name in names)
    return bool(ARCHIVE_NAME.search(file.name) or ARCHIVE_START.match(file.data))


def used_files(code: Iterable[str], files: dict[str, bytes]) -> set[str]:
    """The student's own modules and data files that the code uses or writes."""
    files_under: dict[str, list[str]] = {}
    for name in files:
        parts = name.split("/")
        if ".ipynb" in name.lower():  # only a notebook that is named itself, and can be run
            parts = parts[-1:] if code_in(name, files[name]) else []
        for part in parts:
            files_under.setdefault(part, []).append(name)

    def modules_in(entry: str) -> Iterator[str]:
        for name in files_under[entry]:
            if is_notebook(name) or len(files[name]) < MAX_SCRIPT_BYTES:
                yield from code_in(name, files[name])

    return {
        name
        for entry in used_entries(code, files_under, modules_in, with_outputs=True)
        for name in files_under[entry]
    }
