"""Find where each notebook and cell has gone when the masters change."""

from collections import Counter
from collections.abc import Collection, Mapping, Set
from itertools import product

from autograder.gradebook.marks import CellKey


def follow_notebooks(
    old: Mapping[str, Set[object]], new: Mapping[str, Set[object]]
) -> dict[str, str]:
    """Map each old name to its new name by the notebooks' content. Names only break ties."""
    similarity = {}
    for was, now in product(old, new):
        shared, total = len(old[was] & new[now]), len(old[was] | new[now])
        if was == now or shared:
            similarity[was, now] = shared / max(total, 1), was == now
    # Two notebooks that both stay swap names only if each now has the other's content.
    for was, now in list(similarity):
        if was != now and was in new and now in old and old[was] != new[now]:
            del similarity[was, now]
    names: dict[str, str] = {}
    for level in sorted(set(similarity.values()), reverse=True):
        free = [
            (was, now)
            for (was, now), value in similarity.items()
            if value == level and was not in names and now not in names.values()
        ]
        sources, targets = Counter(was for was, _ in free), Counter(now for _, now in free)
        names |= {was: now for was, now in free if sources[was] == targets[now] == 1}
    return names


def follow_cells(
    old: Collection[CellKey], new: Collection[CellKey], notebooks: Mapping[str, str]
) -> dict[CellKey, CellKey]:
    """A cell stays with its notebook, or else goes to the one new cell that has its id."""
    moves = {
        (notebook, name): (notebooks[notebook], name)
        for notebook, name in old
        if (notebooks.get(notebook), name) in new
    }
    left, arrived = set(old) - moves.keys(), set(new) - set(moves.values())
    sources, targets = Counter(name for _, name in left), Counter(name for _, name in arrived)
    places = {name: (notebook, name) for notebook, name in arrived}
    for notebook, name in left:
        if sources[name] == targets[name] == 1:
            moves[notebook, name] = places[name]
    return moves
