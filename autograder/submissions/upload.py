"""Turn one student's upload into the files that the grader reads: unzipped, with safe names."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from autograder.assignment.model import digest
from autograder.checker.work.clutter import FOLDER_MARKER, is_clutter
from autograder.submissions.archive import (
    FileEntry,
    Refused,
    UnpackedFile,
    Unpacker,
    is_notebook,
    list_student_zip,
)
from autograder.submissions.layout import LOOKS_UPWARDS
from autograder.submissions.submission_files import HOLD_FILE, NBGRADERS_OWN

MAX_FOLDERS_DEEP, MAX_NAME = 8, 60
# Names that mean something to the grader or to Windows.
RESERVED = re.compile(
    "|".join([*map(re.escape, [HOLD_FILE, *NBGRADERS_OWN]), "feedback"])
    + r"|(con|prn|aux|nul|com\d|lpt\d)(\..*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Upload:
    files: dict[str, bytes]
    digest: str  # of what was uploaded, so it stays the same if the instructor fixes a file
    held: str = ""  # why it is held for review
    links: tuple[str, ...] = ()
    modified: datetime | None = None


def read_upload(entries: Sequence[FileEntry], notebooks: Collection[str]) -> Upload:
    """Of two files with one name, the first keeps it."""
    given: list[UnpackedFile] = []
    name, unpacker = "The upload", Unpacker()
    try:
        Unpacker().count_towards_limits(entries)
        given = [(entry.parts, entry.read()) for entry in entries]
        files: list[UnpackedFile] = []
        for parts, data in given:
            name = "/".join(parts)
            files += unpacker.open(parts, data, 1)
        held = ""
        named = _under_masters_names(_with_safe_names(_without_outer_folder(files)), notebooks)
        if not named:
            name = "The upload"
            raise Refused("holds no files")
    except Refused as reason:
        held = f"{name} {reason}."
        advice = "Ask for it again, or put its notebooks in this folder and delete " + HOLD_FILE
        named = _with_safe_names(given) | {HOLD_FILE: f"{held} {advice}.\n".encode()}
    sizes = [(entry.parts, str(entry.size).encode()) for entry in entries]
    modified = _last_saved(zip(entries, (data for _, data in given), strict=False))
    uploaded = digest(_with_safe_names(sorted(given or sizes)))
    return Upload(named, uploaded, held, tuple(unpacker.links), modified)


def _last_saved(files: Iterable[tuple[FileEntry, bytes]]) -> datetime | None:
    """When the newest notebook was saved. Dates inside the student's zips survive copying."""
    entries = []
    for entry, data in files:
        entries.append(entry)
        if entry.name.lower().endswith(".zip"):
            with suppress(Refused):
                entries += list_student_zip(data)
    notebook_dates = [e.modified for e in entries if e.modified and is_notebook(e.name)]
    return max(notebook_dates or [e.modified for e in entries if e.modified], default=None)


def _without_outer_folder(files: list[UnpackedFile]) -> list[UnpackedFile]:
    """If one folder holds all the notebooks, it becomes the top, with whatever they import."""
    folders = {parts[:-1] for parts, _ in files if is_notebook(parts[-1])}
    top = folders.pop() if len(folders) == 1 else ()
    if any(is_notebook(parts[-1]) and LOOKS_UPWARDS.search(data) for parts, data in files):
        while not all(parts[:-1][: len(top)] == top for parts, _ in files):
            top = top[:-1]  # so that `../data` stays where the code expects it
    moved = []
    for parts, data in files:
        is_inside = len(parts) > len(top) and parts[: len(top)] == top
        moved.append((parts[len(top) :] if is_inside else parts, data))
    return moved


def _with_safe_names(files: list[UnpackedFile]) -> dict[str, bytes]:
    """Give each file a unique, safe name, also on disks that ignore letter case."""
    paths = [
        PurePosixPath(*map(_safe, (*parts[:-1][:MAX_FOLDERS_DEEP], parts[-1])))
        for parts, _ in files
    ]
    taken: dict[str, bytes | None] = {str(up).casefold(): None for p in paths for up in p.parents}
    placed = {}
    for index, (path, (_, data)) in enumerate(zip(paths, files, strict=True), 1):
        if taken.get(str(path).casefold()) == data:
            continue
        while str(path).casefold() in taken:
            path = path.with_name(f"{path.stem} ({index}){path.suffix}")
        taken[str(path).casefold()] = data
        placed[str(path)] = data
    return placed


def _safe(name: str) -> str:
    if name == FOLDER_MARKER:
        return name
    name = re.sub(r'[<>:"\\|?*]', "_", name).rstrip(". ")
    name = name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 12]}~{name[-10:]}"
    return f"_{name}" if not name or is_clutter(name) or RESERVED.fullmatch(name) else name


def _under_masters_names(files: dict[str, bytes], notebooks: Collection[str]) -> dict[str, bytes]:
    """`sums-1.ipynb` becomes `sums.ipynb` if no other file fits, as nbgrader matches by name."""
    stems = {name: PurePosixPath(name).stem for name in files if is_notebook(name)}
    renamed = {}
    for master in notebooks:
        copies = rf"(copy of )*{re.escape(master)}( ?\(\d+\)|-\d+|[- ]+copy\d*)*"
        names = [
            name
            for name, stem in stems.items()
            if stem == master or (stem not in notebooks and re.fullmatch(copies, stem, re.I))
        ]
        if len(names) == 1:
            wanted = f"{_folder_to_stay_in(names[0], files)}{master}.ipynb"
            if not any(name.startswith(f"{wanted}/") for name in files):
                renamed[names[0]] = wanted
    return {renamed.get(name, name): data for name, data in files.items()}


def _folder_to_stay_in(notebook: str, files: dict[str, bytes]) -> str:
    """A notebook moves to the top only if that cannot part it from files that it uses."""
    folder = notebook.removesuffix(PurePosixPath(notebook).name)
    has_neighbours = any(
        name.startswith(folder) and (not is_notebook(name) or b"%run" in files[notebook])
        for name in files
    )
    return folder if has_neighbours or LOOKS_UPWARDS.search(files[notebook]) else ""
