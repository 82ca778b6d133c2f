"""Tell where each notebook and cell has gone when the masters change."""

from collections import Counter
from collections.abc import Collection, Mapping, Set

Key = tuple[str, str]  # a cell: its notebook's name, and its grade_id


def follow_notebooks(
    old: Mapping[str, Set[object]], new: Mapping[str, Set[object]]
) -> dict[str, str]:
    """Each old name's new one, by what the notebooks hold. Names decide only between equals."""
    likeness = {
        (was, now): (len(old[was] & new[now]) / (len(old[was] | new[now]) or 1), was == now)
        for was in old
        for now in new
        if was == now or old[was] & new[now]
    }
    # Two notebooks that both stay trade places only if each is now what the other was.
    for was, now in list(likeness):
        if was != now and was in new and now in old and old[was] != new[now]:
            del likeness[was, now]
    names: dict[str, str] = {}
    for level in sorted(set(likeness.values()), reverse=True):
        free = [
            (was, now)
            for (was, now), value in likeness.items()
            if value == level and was not in names and now not in names.values()
        ]
        sources, targets = Counter(was for was, _ in free), Counter(now for _, now in free)
        names |= {was: now for was, now in free if sources[was] == targets[now] == 1}
    return names


def follow_cells(
    old: Collection[Key], new: Collection[Key], notebooks: Mapping[str, str]
) -> dict[Key, Key]:
    """A cell stays with its notebook, or else goes to the one new cell that has its id."""
    moves = {
        (notebook, name): (notebooks[notebook], name)
        for notebook, name in old
        if (notebooks.get(notebook), name) in new
    }
    left, arrived = set(old) - moves.keys(), set(new) - set(moves.values())
    sources, targets = Counter(name for _, name in left), Counter(name for _, name in arrived)
    places = {name: (notebook, name) for notebook, name in arrived}
    return moves | {key: places[key[1]] for key in left if sources[key[1]] == targets[key[1]] == 1}
