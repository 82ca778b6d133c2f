"""The folders of the one-file edition: its private one, and the one that the student works in.

The start cell unpacks everything into the private one, `edition.FOLDER`.
"""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..work.joined import split
from ..work.read_notebook import read_cells, trimmed
from . import edition, kernel_state
from .find_notebooks import stamps


def supply_files() -> str:
    """Put the data and modules where the code looks for them. Returns a note, if one is needed."""
    supplied = edition.current()
    code = "\n".join(c.released for m in supplied.masters for c in m.cells if c.is_code)
    prose = "\n".join(c.released for m in supplied.masters for c in m.cells if not c.is_code)
    names = [
        name
        for name in (*supplied.supplied, *supplied.students_own)
        if f"]({name})" not in prose or not _is_picture(name) or Path(name).parts[0] in code
    ]
    try:
        for name in sorted(set(names) - set(supplied.students_own)):
            if os.path.lexists(name) and Path(name).read_bytes() != _original(name):
                return _work_elsewhere(
                    names, f"has another file called `{name}`, which is left as it is"
                )
        _add_missing(names, Path.cwd())
    except OSError as error:
        return _work_elsewhere(names, f"cannot take the assignment's files ({error.strerror})")
    if not {"", os.getcwd()}.intersection(sys.path):
        sys.path.insert(0, os.getcwd())
    return ""


def _is_picture(name: str) -> bool:
    return name.lower().endswith((".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp"))


def _original(name: str) -> bytes:
    return (edition.FOLDER / name).read_bytes()


def _add_missing(names: Sequence[str], folder: Path) -> None:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError), (folder / name).open("xb") as file:
            file.write(_original(name))


def _work_elsewhere(names: Sequence[str], reason: str) -> str:
    before, folder = os.getcwd(), edition.FOLDER / ".work"
    folder.mkdir(exist_ok=True)
    _add_missing(names, folder)
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    return (
        f"The folder `{before}` {reason}. So Python now works in a temporary folder. Everything "
        "runs as usual, but a file that your code writes there is deleted when Python stops."
    )


def saved_file(started_in: Path) -> tuple[Path, dict[str, bytes]] | None:
    """This notebook's file and its parts. A copy that was uploaded to Colab is not that file."""
    if "google.colab" in sys.modules:
        return None
    named = kernel_state.namespace().get("__vsc_ipynb_file__") or os.getenv("JPY_SESSION_NAME", "")
    paths = [Path(named), started_in / Path(named).name] if named else []
    for path in paths:
        if parts := _parts_of(path):
            return path, parts
    found = {}  # it may have been renamed since the kernel started
    with suppress(OSError):
        found = {started_in / name: _parts_of(started_in / name) for name in stamps(started_in)}

    def likeness(path: Path) -> int:
        texts = {trimmed(c.source) for data in found[path].values() for c in read_cells(data)}
        return len(texts.intersection(kernel_state.history))

    best = max((path for path in found if found[path]), key=likeness, default=None)
    return (best, found[best]) if best else None


def _parts_of(path: Path) -> dict[str, bytes]:
    with suppress(OSError):
        return split(path.read_bytes(), edition.current().masters)
    return {}


@contextmanager
def as_folder_edition(parts: Mapping[str, bytes], beside: Sequence[str] = ()) -> Iterator[None]:
    """For a while, the private folder holds a notebook for each part, and copies of these files."""
    notebooks = {edition.FOLDER / f"{name}.ipynb": data for name, data in parts.items()}
    for path, data in notebooks.items():
        path.write_bytes(data)
    for name in beside:
        (edition.FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(name, edition.FOLDER / name)
    try:
        yield
    finally:
        own = set(beside) - set(edition.current().students_own)
        for path in [*notebooks, *(edition.FOLDER / name for name in own)]:
            path.unlink(missing_ok=True)
