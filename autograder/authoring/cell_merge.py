"""Put someone's own cells into a newer version of a set of notebooks.

Both a learner's update and an instructor's upgrade do this. They differ only in what they keep.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Set
from typing import NamedTuple

from autograder.assignment.master_forms import Json

CellAddress = tuple[str, str]  # a notebook's file name, and the id of a cell in it


class KeptCell(NamedTuple):
    """What becomes of one of the user's cells."""

    place: CellAddress | None  # the same cell in the new version, if it has a place there
    instead: list[Json]  # what replaces the new cell. If this is empty, the new cell stays
    after: list[Json]  # what follows it or, with no place, follows the user's previous cell


def best_match(ids: Set[str], candidates: Mapping[str, Set[str]]) -> str | None:
    """The name that has most of these cell ids, by which a renamed notebook is recognised."""
    shared = {name: len(ids & candidates[name]) for name in candidates}
    return max((name for name in shared if shared[name]), key=shared.__getitem__, default=None)


def find_cell(
    address: CellAddress, cells: Container[CellAddress], movable: Iterable[CellAddress]
) -> CellAddress | None:
    """The cell in another version: at the same address, or one of `movable` that has its id."""
    if address in cells:
        return address
    return next((other for other in movable if other[1] == address[1]), None)


def weave(
    new: Mapping[CellAddress, Json], own: Iterable[tuple[str, Iterable[KeptCell]]]
) -> dict[str, list[Json]]:
    """Each notebook's cells, in the new order. `own` has the user's notebooks, by their new names.

    A cell of the user's follows the cell that it followed before, even into another notebook.
    """
    replaced: dict[CellAddress, list[Json]] = {}
    added: dict[CellAddress, list[Json]] = defaultdict(list)
    woven: dict[str, list[Json]] = defaultdict(list)
    for name, cells in own:
        following = woven[name]  # until a cell has a place, they go at the top
        for place, instead, after in cells:
            if place:
                following = added[place]
                if instead:
                    replaced[place] = instead
            following += after
    for address, cell in new.items():
        woven[address[0]] += replaced.get(address, [cell]) + added[address]
    return woven
