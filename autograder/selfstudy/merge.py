"""Tell a learner's work from the course's text, and carry that work into a newer text.

A self-study notebook records in its metadata a fingerprint of each cell as it was generated. A
cell that no longer matches is the learner's, so no old version of the course is needed.
"""

import json
import uuid
from collections.abc import Mapping
from typing import Any

from nbformat.v4 import new_markdown_cell

from autograder.assignment.master_forms import Json
from autograder.assignment.model import digest
from autograder.authoring.cell_merge import CellAddress, KeptCell, best_match, find_cell, weave

STAMP = "self_study"
CHANGED = (
    "**The course has changed the next cell since you edited it.** Your version is kept below. "
    "Compare it with the course's new one, then delete this note."
)


def stamped(notebook: Json, name: str) -> Json:
    version = digest({name: json.dumps(notebook, sort_keys=True).encode()})[:12]
    stamp = {"name": name, "version": version, "cells": _fingerprints(notebook)}
    return notebook | {"metadata": notebook["metadata"] | {STAMP: stamp}}


def stamp_of(notebook: Json) -> Json:
    return notebook["metadata"].get(STAMP, {})


def holds_work(notebook: Json) -> bool:
    """Whether a cell was edited, added, moved or deleted. Running one is not work."""
    return _fingerprints(notebook) != stamp_of(notebook)["cells"]


def same_text(one: Json, other: Json) -> bool:
    return (stamp_of(one), _fingerprints(one)) == (stamp_of(other), _fingerprints(other))


def successor(name: str, old: Json, new: Mapping[str, Json]) -> str | None:
    """The notebook of that name or, if it was renamed, the one that has most of its exercises."""
    if name in new:
        return name
    return best_match(_answer_ids(old), {other: _answer_ids(new[other]) for other in new})


def carry_over(old: Mapping[str, Json], new: Mapping[str, Json]) -> dict[str, Json]:
    """An assignment's new notebooks, with every cell that the learner wrote in the old ones.

    An edited cell replaces the cell with the same id, even in another notebook. Any other cell of
    the learner's follows the cell that it followed before.
    """
    cells = {(name, cell["id"]): cell for name in new for cell in new[name]["cells"]}
    answers = [(name, id_) for name in new for id_ in _answer_ids(new[name])]
    edited: set[CellAddress] = set()

    def keep(cell: Json, target: str, originals: set[str]) -> KeptCell:
        place = find_cell((target, cell["id"]), cells, answers)
        if _fingerprint(cell) in originals:
            return KeptCell(place, [], [])
        if not place or place in edited:
            is_course_cell = place or any(o.split()[0] == cell["id"] for o in originals)
            return KeptCell(place, [], [_as_own(cell) if is_course_cell else cell])
        edited.add(place)
        if _fingerprint(cells[place]) in {*originals, _fingerprint(cell)}:
            return KeptCell(place, [cell], [])
        return KeptCell(place, [_notice(cells[place]), cell], [])

    own = []
    for name, notebook in old.items():
        if target := successor(name, notebook, new):
            originals = set(stamp_of(notebook)["cells"])
            own.append((target, [keep(cell, target, originals) for cell in notebook["cells"]]))
    woven = weave(cells, own)
    return {name: notebook | {"cells": woven[name]} for name, notebook in new.items()}


def _fingerprint(cell: Json) -> str:
    return f"{cell['id']} {digest({cell['cell_type']: ''.join(cell['source']).encode()})[:8]}"


def _fingerprints(notebook: Json) -> list[str]:
    # Shift+Enter in the last cell adds an empty one.
    return [_fingerprint(cell) for cell in notebook["cells"] if "".join(cell["source"]).strip()]


def _answer_ids(notebook: Json) -> set[str]:
    return {c["id"] for c in notebook["cells"] if c["metadata"].get("nbgrader", {}).get("solution")}


def _as_own(cell: Json) -> Json:
    """The cell with a new id and no metadata, so that it counts as the learner's own."""
    return cell | {"id": uuid.uuid4().hex[:8], "metadata": {}}


def _notice(cell: Json) -> Any:
    source = "".join(cell["source"])
    quoted = f"```python\n{source}\n```" if cell["cell_type"] == "code" else source
    return new_markdown_cell(f"{CHANGED}\n\n{quoted}")
