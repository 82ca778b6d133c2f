"""Merge a set of files: notebooks by cell, other text by line, and anything else as a whole."""

import json
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import nbformat

from autograder.authoring.build import notebook_bytes
from autograder.authoring.upgrade.kit_files import CourseFiles
from autograder.authoring.upgrade.merge_masters import Notebooks, merge_masters
from autograder.authoring.upgrade.merge_text import Conflict, diff, merge_text
from autograder.errors import UserError

MERGED_BY_LINE = (".py", ".md", ".txt", ".toml")  # half of two tables or figures makes no sense
SAME_LINES = (
    "You and the kit changed the same lines. Yours are kept there, and the kit's other changes are "
    "made. Make the rest by hand if you want them."
)
BOTH_CHANGED = "You and the kit each have another version. Yours is kept."
KIT_REMOVED = "The kit has removed this file, and you had edited it. It is kept."
YOU_DELETED = "The kit has changed this file, which you had deleted. It stays deleted."


@dataclass
class MergedFiles:
    files: CourseFiles = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    stranded: list[str] = field(default_factory=list)  # edited files that the kit has removed


def merge_files(base: CourseFiles, own: CourseFiles, kit: CourseFiles) -> MergedFiles:
    merged = _merge_notebooks(base, own, kit)
    for path in sorted({*base, *own, *kit}):
        if not _is_master(path):
            _merge_file(merged, path, base.get(path), own.get(path), kit.get(path))
    for path in list(merged.stranded):
        if not _follow_moved_text(merged, path, base, kit):
            advice = f"{KIT_REMOVED} Move your edit to where it now belongs, and delete the file."
            merged.conflicts.append(Conflict(path, "", advice))
    return merged


def read_notebooks(files: CourseFiles) -> Notebooks:
    notebooks = {}
    for path in filter(_is_master, sorted(files)):
        try:  # `nbformat.reads` would give a cell that has no id a random one
            notebook = nbformat.convert(nbformat.reader.reads(files[path]), 4)
            for cell in notebook.cells:
                cell.source = cell.source.replace("\r\n", "\n")
                cell.metadata = dict(cell.metadata)  # raises if the cell has none
        except Exception as error:
            raise UserError(
                f"{path} is not a notebook ({error}). Restore it from a copy."
            ) from None
        notebooks[path] = json.loads(json.dumps(notebook))
    return notebooks


def _is_master(path: str) -> bool:
    return path.startswith("source/") and path.endswith(".ipynb") and path.count("/") <= 2


def _merge_notebooks(base: CourseFiles, own: CourseFiles, kit: CourseFiles) -> MergedFiles:
    sides = [read_notebooks(files) for files in (base, own, kit)]
    notebooks, conflicts = merge_masters(*sides)
    files = {}
    for path, notebook in notebooks.items():
        if notebook == sides[1].get(path):
            files[path] = own[path]
        else:
            files[path] = kit[path] if notebook == sides[2].get(path) else notebook_bytes(notebook)
    return MergedFiles(files, conflicts)


def _merge_file(
    merged: MergedFiles, path: str, base: bytes | None, own: bytes | None, kit: bytes | None
) -> None:
    result = own
    take = f"To take the kit's, add `--replace {path}`."
    if _same(kit, base) or _same(kit, own):
        pass
    elif _same(own, base):
        result = kit
    elif own is None:
        merged.conflicts.append(Conflict(path, "", f"{YOU_DELETED} {take}"))
    elif kit is None:
        merged.stranded.append(path)
    elif base is not None and path.endswith(MERGED_BY_LINE):
        text, left_out = merge_text(_text(base), _text(own), _text(kit))
        result = _data(text)
        if left_out:
            merged.conflicts.append(Conflict(path, "", SAME_LINES, "\n...\n".join(left_out)))
    else:
        change = diff(_text(own), _text(kit)) if path.endswith(MERGED_BY_LINE) else ""
        merged.conflicts.append(Conflict(path, "", f"{BOTH_CHANGED} {take}", change))
    if result is not None:
        merged.files[path] = result


def _follow_moved_text(merged: MergedFiles, path: str, base: CourseFiles, kit: CourseFiles) -> bool:
    """Make the instructor's edit in the file to which the kit has moved the text, if it fits."""
    if not path.endswith(MERGED_BY_LINE):
        return False
    lines = set(base[path].split(b"\n"))
    gained = {
        other: len(lines & set(kit[other].split(b"\n")) - set(base.get(other, b"").split(b"\n")))
        for other in kit
        if other in merged.files and PurePosixPath(other).parent == PurePosixPath(path).parent
    }
    target = max(gained, key=gained.__getitem__, default="")
    if 4 * gained.get(target, 0) < len(lines):
        return False
    sides = base[path], merged.files[path], merged.files[target]
    text, left_out = merge_text(*map(_text, sides))
    if left_out:
        return False
    merged.files[target] = _data(text)
    del merged.files[path]
    merged.stranded.remove(path)
    return True


def _same(one: bytes | None, other: bytes | None) -> bool:
    """Git and editors change line endings, and the end of a file. That is no edit."""
    if one is None or other is None:
        return one is other
    return one == other or _text(one) == _text(other)


def _text(data: bytes) -> str:
    text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "surrogateescape"))
    return text.rstrip("\n") + "\n"


def _data(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
