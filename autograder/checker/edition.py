"""The files of one edition of an assignment: its notebooks, and the keys in `checker.zip`."""

import importlib
import json
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .key import Key

ARCHIVE = Path(__file__).parent  # once shipped, this package is the root of checker.zip
FOLDER = ARCHIVE.parent


@dataclass(frozen=True)
class Entry:
    """An exercise's place in the assignment."""

    name: str
    notebook: str
    points: float


def _read(name: str, path: Path = ARCHIVE) -> Any:
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read(name))


@cache
def outline() -> dict[str, Entry]:
    return {entry["name"]: Entry(**entry) for entry in _read("outline.json")}


def assignment() -> str:
    return _read("assignment.json")["name"]


def contents(archive: Path = ARCHIVE) -> dict[str, list[str]]:
    """The exercises of each notebook, in order."""
    return _read("assignment.json", archive)["notebooks"]


@cache
def key(name: str) -> Key:
    if name not in outline():
        raise ValueError(f"There is no exercise {name!r}. Choose from: {', '.join(outline())}.")
    rules = importlib.import_module(".rules", __package__)
    return Key.unpacked(_read(f"keys/{name}.json"), vars(rules))
