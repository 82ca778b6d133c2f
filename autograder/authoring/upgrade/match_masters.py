"""Find the same notebooks and cells in two versions of an assignment's masters."""

from collections import Counter
from collections.abc import Mapping
from difflib import SequenceMatcher

from autograder.assignment.master_forms import Json
from autograder.authoring.cell_merge import CellAddress, best_match, find_cell

CellsByAddress = dict[CellAddress, Json]  # in their order


def cell_id(cell: Json) -> str:
    """nbgrader's id survives cutting and pasting, and editors that drop Jupyter's."""
    return cell["metadata"].get("nbgrader", {}).get("grade_id") or cell.get("id", "")


def cells_of(notebooks: Mapping[str, Json]) -> CellsByAddress:
    cells: CellsByAddress = {}
    for name, notebook in notebooks.items():
        for number, cell in enumerate(notebook["cells"]):
            is_usable = cell_id(cell) and (name, cell_id(cell)) not in cells
            cells[name, cell_id(cell) if is_usable else f"number {number + 1}"] = cell
    return cells


def renamed_notebooks(base: Mapping[str, Json], other: Mapping[str, Json]) -> dict[str, str]:
    """From each old name to the new one."""
    unique = _unique(cells_of(base))
    new = {name: set(map(cell_id, other[name]["cells"])) for name in other if name not in base}
    renamed = {}
    for name in (name for name in base if name not in other):
        ids = {id_ for notebook, id_ in unique if notebook == name}
        found = best_match(ids, new)
        if found and 2 * len(ids & new[found]) >= min(len(ids), len(new[found])):
            renamed[name] = found
            del new[found]
    return renamed


def origins(base: CellsByAddress, other: CellsByAddress) -> dict[CellAddress, CellAddress]:
    """For each cell of `other` that comes from `base`, its address there."""
    movable = [address for address in _unique(base) if address not in other]
    found = {}
    for address in other:
        if origin := find_cell(address, base, movable):
            found[address] = origin
            movable = [each for each in movable if each != origin]
    # A cell that has lost its id is recognised by its text.
    taken = set(found.values())
    by_text = {(a[0], cell["source"]): a for a, cell in base.items() if a not in taken}
    for address, cell in other.items():
        text = address[0], cell["source"]
        if address not in found and "nbgrader" not in cell["metadata"] and text in by_text:
            found[address] = by_text.pop(text)
    return {address: found[address] for address in other if address in found}


def moved_cells(base: CellsByAddress, found: Mapping[CellAddress, CellAddress]) -> set[CellAddress]:
    """The addresses in `base` of cells that are now in another order, or in another notebook."""
    moved = set(found.values())
    for name in {notebook for notebook, _ in base}:
        now = [origin for address, origin in found.items() if address[0] == name]
        before = [address for address in base if address[0] == name and address in now]
        for start, _, size in SequenceMatcher(None, before, now, False).get_matching_blocks():
            moved -= set(before[start : start + size])
    return moved


def _unique(cells: CellsByAddress) -> list[CellAddress]:
    """An id such as `title`, which several notebooks have, says nothing about where a cell was."""
    counts = Counter(id_ for _, id_ in cells)
    return [address for address in cells if counts[address[1]] == 1]
