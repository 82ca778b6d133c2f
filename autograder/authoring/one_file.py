"""The one-file edition: an assignment's notebooks joined into one, which carries its own files."""

import base64
import copy
import json
import lzma
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from autograder.assignment.checker_use import ARCHIVE, has_own_checker
from autograder.assignment.master_forms import Json
from autograder.assignment.model import Assignment
from autograder.authoring.bundle import INTEGRITY_TAG, bundle, uncompressed
from autograder.checker.student.one_file_pictures import data_uri, picture_bundle
from autograder.checker.work.joined_text import (
    IMAGE,
    MARK,
    CellPiece,
    divider,
    introduction,
    part_id,
    pieces,
)
from autograder.checker.work.read_notebook import SubmittedCell

MAX_MB = 10  # of supplied files. A larger cell makes an editor crawl.
LINE = 400
PACKED_FILE = re.compile(r'(?m)^    (".*"): """\n([^"]*)""",$')
# For Colab, JupyterLab and VS Code, and older versions of VS Code.
COLLAPSED = {"cellView": "form", "jupyter": {"source_hidden": True}, "inputCollapsed": True}


def obstacle(assignment: Assignment) -> str:
    """Why this assignment can have no one-file edition, if it cannot."""
    if sum(map(len, assignment.for_students.values())) > MAX_MB * 2**20:
        return f"its files are larger than {MAX_MB} MB"
    if has_own_checker(assignment.files):
        return "it has a module of its own called `checker`"
    return ""


def is_replaceable(path: Path) -> bool:
    """Whether there is no file here but one that a build wrote."""
    return not path.exists() or MARK.encode() in path.read_bytes()


def files_to_carry(assignment: Assignment) -> dict[str, bytes]:
    """The checker also sets up the folder, so even an assignment without checks needs it."""
    files = assignment.for_students
    return (
        files if assignment.has_checker else files | bundle(replace(assignment, files=files), None)
    )


def one_file(
    notebooks: Mapping[str, Json], files: Mapping[str, bytes], existing: Path, graded: bool
) -> Json:
    """`notebooks` are as released, by their masters' names.

    What the `existing` notebook has packed is reused where it is unchanged: another machine may
    compress the same bytes differently, which is no reason for the file to change.
    """
    count = len(notebooks)
    is_handed_in = graded and any(
        cell["metadata"].get("nbgrader", {}).get("points")
        for notebook in notebooks.values()
        for cell in notebook["cells"]
    )
    cells = [
        new_markdown_cell(introduction(count, is_handed_in), id="one-file"),
        _collapsed(_start_code(files, existing), id="one-file-start"),
    ]
    for number, (name, notebook) in enumerate(notebooks.items(), 1):
        cells.append(new_markdown_cell(divider(number, count, name), id=f"one-file-{number}"))
        stated = any(INTEGRITY_TAG in cell["metadata"].get("tags", []) for cell in cells)
        taken = {cell["id"] for cell in cells}
        for place, released in enumerate(notebook["cells"]):
            if not (stated and INTEGRITY_TAG in released["metadata"].get("tags", [])):
                for cell in _cells_for({"id": f"cell-{place}"} | released, files, count > 1):
                    is_taken = cell["id"] in taken
                    cells.append(cell | {"id": part_id(number, cell["id"])} if is_taken else cell)
    first = next(iter(notebooks.values()))
    return {"cells": cells, "metadata": first["metadata"], "nbformat": 4, "nbformat_minor": 5}


def _cells_for(released: Json, files: Mapping[str, bytes], is_one_of_several: bool) -> list[Json]:
    found = pieces(released, is_one_of_several)
    text = "".join(released["source"])
    is_answer = released["metadata"].get("nbgrader", {}).get("solution")
    if found == [(text, None)] and (released["cell_type"] != "markdown" or is_answer):
        return [copy.deepcopy(released)]
    cells = list(_shown(found, released, files))
    if [cell["source"] for cell in cells] != [text]:  # its checksum would call it changed
        for cell in cells:
            cell["metadata"].pop("nbgrader", None)
    return cells


def _shown(found: list[CellPiece], released: Json, files: Mapping[str, bytes]) -> Iterator[Json]:
    def inlined(image: re.Match[str]) -> str:
        name = image[2].removeprefix("./")
        return image[1] + data_uri(name, files[name]) if name in files else image[0]

    attached = SubmittedCell("markdown", "", attachments=released.get("attachments"))
    for number, (text, picture) in enumerate(found):
        cell_id = f"{released['id'][:56]}-{number}" if number else released["id"]
        if picture:
            bundle = picture_bundle(picture.file, files.get(picture.file), picture.alt)
            yield _collapsed(text, id=cell_id, outputs=[new_output("display_data", bundle)])
        else:
            source = attached.with_pictures(IMAGE.sub(inlined, text))
            metadata = copy.deepcopy(released["metadata"])
            yield new_markdown_cell(source, id=cell_id, metadata=metadata)


def _collapsed(source: str, **fields: object) -> Json:
    metadata = copy.deepcopy(COLLAPSED) | {"editable": False, "deletable": False}
    return new_code_cell(source, metadata=metadata, **fields)


def _start_code(files: Mapping[str, bytes], existing: Path) -> str:
    old = _packed_in(existing)
    entries = []
    for name, data in sorted(files.items()):
        if name == ARCHIVE:
            data = uncompressed(data)
        is_same = name in old and _unpacked(old[name]) == data
        entries.append(f'    {json.dumps(name)}: """\n{old[name] if is_same else _pack(data)}""",')
    template = Path(__file__).with_name("one_file_start.txt").read_text("utf-8")
    return template.replace("@MARK@", MARK).replace("@FILES@", "\n".join(entries)).strip()


def _packed_in(path: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        text = "\n".join("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
        return {json.loads(name): packed for name, packed in PACKED_FILE.findall(text)}
    return {}


@lru_cache(maxsize=16)  # every assignment has the same checker.py
def _pack(data: bytes) -> str:
    text = base64.b64encode(lzma.compress(data)).decode()
    return "".join(f"{text[start : start + LINE]}\n" for start in range(0, len(text), LINE))


def _unpacked(text: str) -> bytes | None:
    with suppress(ValueError, lzma.LZMAError):
        return lzma.decompress(base64.b64decode(text))
    return None
