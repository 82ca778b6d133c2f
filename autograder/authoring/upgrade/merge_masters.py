"""Merge the notebooks of one folder, cell by cell."""

import re
from collections import defaultdict
from itertools import count

from autograder.assignment.master_forms import Json
from autograder.authoring.cell_merge import CellAddress, KeptCell, weave
from autograder.authoring.upgrade.match_masters import (
    CellsByAddress,
    cell_id,
    cells_of,
    moved_cells,
    origins,
    renamed_notebooks,
)
from autograder.authoring.upgrade.merge_cell import is_edited, merge_cell
from autograder.authoring.upgrade.merge_text import Conflict, diff, merge_value
from autograder.checker.source import defined_functions

Notebooks = dict[str, Json]  # by path

KIT_REMOVED = (
    "The kit has removed this cell, and you had edited it. It is kept. "
    "Delete it if the lesson no longer needs it."
)
YOU_DELETED = (
    "The kit has changed this cell, which you had deleted. It stays deleted. "
    "Copy it from the kit's version if you want it back."
)
NOT_ADDED = (
    "The kit has a new cell in a part that you removed, or one that uses an exercise that you "
    "removed. It is left out. Copy it from the kit's version if you want it."
)
NEEDS_REMOVED = (
    "The kit's version of this cell uses an exercise that you removed. Yours is kept. "
    "Make the rest of the kit's change by hand if you want it."
)
NAME_TAKEN = (
    "The kit has a new notebook with the name of one of yours. Yours is kept. "
    "To have both, copy the kit's version under another name."
)


def merge_masters(
    base: Notebooks, own: Notebooks, kit: Notebooks
) -> tuple[Notebooks, list[Conflict]]:
    base, own, kit = _with_the_same_names(base, own, kit)
    taken = [n for n in kit if n in own and n not in base and not _are_related(own[n], kit[n])]
    kit = {name: notebook for name, notebook in kit.items() if name not in taken}
    merge = _CellMerge(base, own, kit)
    merged = {}
    for name, cells in merge.cells().items():
        notebook = own.get(name) or kit[name]
        if not cells and notebook["cells"]:
            continue
        metadata = notebook["metadata"]
        if name in base and name in own and name in kit:
            metadata = merge_value(base[name]["metadata"], metadata, kit[name]["metadata"])
        if cells != notebook["cells"]:
            notebook = notebook | {"cells": _with_ids(cells), "nbformat_minor": 5}
        merged[name] = notebook | {"metadata": metadata}
    return merged, [*(Conflict(name, "", NAME_TAKEN) for name in taken), *merge.conflicts]


class _CellMerge:
    def __init__(self, base: Notebooks, own: Notebooks, kit: Notebooks) -> None:
        self.names = list(own)
        self.base, self.own, self.kit = cells_of(base), cells_of(own), cells_of(kit)
        self.own_origins = origins(self.base, self.own)
        self.kit_origins = origins(self.base, self.kit)
        self.in_kit = {origin: address for address, origin in self.kit_origins.items()}
        self.deleted = self.base.keys() - self.own_origins.values()
        self.deleted_notebooks = base.keys() - own.keys()
        # The instructor decides where these are: the kit's order does not apply to them.
        self.moved = moved_cells(self.base, self.own_origins)
        self.moved |= {o for o, a in self.in_kit.items() if a[0] in self.deleted_notebooks}
        self.moved -= self.deleted
        self.removed_functions = _functions(self.base) - _functions(self.own)
        self.conflicts: list[Conflict] = []

    def cells(self) -> dict[str, list[Json]]:
        new, companions = self._from_kit()
        kept: dict[str, list[KeptCell]] = {name: [] for name in self.names}
        for address, cell in self.own.items():
            origin = self.own_origins.get(address)
            place = self.in_kit.get(origin) if origin else None
            if not origin and address in new and address not in self.kit_origins:
                place = address  # both sides added it
            if place:
                cell = self._merged(address, self.base[origin] if origin else None, self.kit[place])
            elif origin and not is_edited(self.base[origin], cell):
                continue
            elif origin:
                self.conflicts.append(Conflict(*address, KIT_REMOVED))
            if place in new:
                kept[address[0]].append(KeptCell(place, [cell], []))
            else:
                kept[address[0]].append(KeptCell(None, [], [cell, *companions[origin]]))
        return weave(new, kept.items())

    def _from_kit(self) -> tuple[CellsByAddress, dict[CellAddress | None, list[Json]]]:
        """The cells that keep the kit's order, and the new cells that follow each moved one."""
        new = {}
        companions: dict[CellAddress | None, list[Json]] = defaultdict(list)
        for address, cell in self.kit.items():
            origin = self.kit_origins.get(address)
            if address[0] in self.deleted_notebooks:
                continue
            if origin and origin in self.deleted:
                if is_edited(self.base[origin], cell):
                    change = diff(self.base[origin]["source"], cell["source"])
                    self.conflicts.append(Conflict(*address, YOU_DELETED, change))
            elif origin:
                if origin not in self.moved:
                    new[address] = cell
            elif address in self.own:
                new[address] = cell
            else:
                before, after = self._neighbours(address)
                if {before, after} <= self.deleted or self._uses_removed(cell):
                    self.conflicts.append(Conflict(*address, NOT_ADDED, diff("", cell["source"])))
                elif before in self.moved:
                    companions[before].append(cell)
                else:
                    new[address] = cell
        return new, companions

    def _neighbours(self, address: CellAddress) -> tuple[CellAddress | None, CellAddress | None]:
        """The nearest old cells above and below one of the kit's new cells."""
        order = [each for each in self.kit if each[0] == address[0]]
        place = order.index(address)
        above, below = (
            (self.kit_origins[each] for each in part if each in self.kit_origins)
            for part in (reversed(order[:place]), order[place:])
        )
        return next(above, None), next(below, None)

    def _merged(self, address: CellAddress, base: Json | None, kit: Json) -> Json:
        own = self.own[address]
        cell, conflicts = merge_cell(base, own, kit)
        if base and self._uses_removed(cell) and not self._uses_removed(own):
            cell, conflicts = own, [(NEEDS_REMOVED, diff(base["source"], kit["source"]))]
        self.conflicts += (Conflict(*address, *conflict) for conflict in conflicts)
        return cell

    def _uses_removed(self, cell: Json) -> bool:
        words = re.findall(r"\w+", cell["source"]) if cell["cell_type"] == "code" else []
        return not self.removed_functions.isdisjoint(words)


def _with_the_same_names(
    base: Notebooks, own: Notebooks, kit: Notebooks
) -> tuple[Notebooks, Notebooks, Notebooks]:
    """Each notebook under its final name: the instructor's new name, or else the kit's."""
    by_own, by_kit = renamed_notebooks(base, own), renamed_notebooks(base, kit)
    final = {old: new for old, new in by_kit.items() if new not in own} | by_own
    clashing = [new for new in by_own.values() if new in kit and new not in by_kit.values()]

    def renamed(notebooks: Notebooks, renames: dict[str, str]) -> Notebooks:
        old_name = {new: old for old, new in renames.items()}
        names = {name: old_name.get(name, name) for name in notebooks}
        return {final.get(old, old): notebooks[name] for name, old in names.items()}

    # A new notebook of the kit's must not be taken for one that the instructor renamed.
    kit = {re.sub(r"\.ipynb$", "-kit.ipynb", n) if n in clashing else n: kit[n] for n in kit}
    return renamed(base, {}), renamed(own, by_own), renamed(kit, by_kit)


def _are_related(one: Json, other: Json) -> bool:
    shared = set(map(cell_id, one["cells"])) & set(map(cell_id, other["cells"]))
    return 2 * len(shared) > len(other["cells"])


def _functions(cells: CellsByAddress) -> set[str]:
    code = (cell["source"] for cell in cells.values() if cell["cell_type"] == "code")
    return {name for source in code for name in defined_functions(source)}


def _with_ids(cells: list[Json]) -> list[Json]:
    """Jupyter needs a different id on each cell."""
    all_ids, seen, result = {cell.get("id") for cell in cells}, {None}, []
    unused = (f"cell-{number}" for number in count(1) if f"cell-{number}" not in all_ids)
    for cell in cells:
        result.append(cell | {"id": next(unused)} if cell.get("id") in seen else cell)
        seen.add(cell.get("id"))
    return result
