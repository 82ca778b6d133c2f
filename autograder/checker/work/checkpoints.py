"""Jupyter's checkpoint of a notebook is clutter, unless it has an answer that the notebook lacks.

That happens when a notebook is fetched again, or overwritten by an older copy. The checkpoint is
then put beside its notebook, as another version.
"""

from pathlib import PurePosixPath

from .read_notebook import NotANotebook, read_cells

MAX_BYTES = 50 * 2**20


def checkpoint_of(notebook: str) -> PurePosixPath:
    path = PurePosixPath(notebook)
    return path.parent / ".ipynb_checkpoints" / f"{path.stem}-checkpoint{path.suffix}"


def has_more_work(checkpoint: bytes, notebook: bytes) -> bool:
    if checkpoint == notebook:
        return False
    try:
        earlier = read_cells(checkpoint)
    except NotANotebook:
        return False
    written = {cell.grade_id for cell in earlier if cell.grade_id and not cell.untouched}
    try:
        return any(cell.untouched and cell.grade_id in written for cell in read_cells(notebook))
    except NotANotebook:
        return bool(written)
