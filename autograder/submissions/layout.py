"""Where a submission's files lie when one of its notebooks runs."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from autograder.assignment.model import Assignment

MAX_PATH_BYTES = 200
# Not a real file. It holds the path of the notebook's folder, for the names that start with `../`.
NOTEBOOK_FOLDER = ".notebook-folder"
LOOKS_UPWARDS = re.compile(rb"""(?<!\.)\.\.[/\\"']|\.parents?\b|\bpardir\b|\bdirname\b|cd \.\.""")


def in_folder(files: Mapping[str, bytes], folder: PurePosixPath) -> dict[str, bytes]:
    prefix = f"{folder}/" if folder.parts else ""
    return {n.removeprefix(prefix): data for n, data in files.items() if n.startswith(prefix)}


def move_to_top(files: dict[str, bytes], folder: PurePosixPath) -> None:
    """A notebook runs at the top of its scratch folder, so its neighbours move there too."""
    for name in [name for name in files if PurePosixPath(name).is_relative_to(folder)]:
        files[str(PurePosixPath(name).relative_to(folder))] = files.pop(name)


def around(
    assignment: Assignment, files: Mapping[str, bytes], folder: PurePosixPath
) -> dict[str, bytes]:
    """The files outside a notebook's folder, by their paths from it. Supplied ones still win."""
    place = f"{assignment.name}/{folder}".encode()
    if len(place) > MAX_PATH_BYTES:
        return {}
    everything = without_clashes(assignment.files_with(files), [f"{folder}/{NOTEBOOK_FOLDER}"])
    outside = {
        posixpath.relpath(f"/{name}", f"/{folder}"): data
        for name, data in everything.items()
        # The run for the feedback gets these too, so none may be a file that only the grader has.
        if not PurePosixPath(name).is_relative_to(folder) and name not in assignment.hidden_files
    }
    return outside | {NOTEBOOK_FOLDER: place}


def without_clashes(files: dict[str, bytes], reserved: Sequence[str]) -> dict[str, bytes]:
    """Drop files whose path is too long, or needs a name to be both a file and a folder."""
    is_file: dict[str, bool] = {}

    def claim_path(name: str) -> bool:
        path = PurePosixPath(name.casefold())
        kinds = {str(path): True} | {str(folder): False for folder in path.parents}
        too_long = len(name.encode()) > MAX_PATH_BYTES
        if too_long or any(is_file.get(each, kind) != kind for each, kind in kinds.items()):
            return False
        is_file.update(kinds)
        return True

    accepted = [name for name in [*reserved, *files] if claim_path(name)]
    return {name: files[name] for name in accepted if name in files}
