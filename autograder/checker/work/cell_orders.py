"""The other orders in which a notebook is run, to give its failed `assert` tests a second try."""

from collections.abc import Callable, Collection, Set

from ..source import binds, reachable, reads, statements, uses
from .dependencies import changed_in_place
from .misplaced_answers import belongs_to, lacks_its_steps
from .rebuilt import Rebuilt


def other_orders(rebuilt: Rebuilt, failed: Collection[int]) -> list[list[int]]:
    """Each failed test after its answer, and the student's own order; as numbers of parts."""
    if not failed:
        return []
    usual = list(range(len(rebuilt.parts)))
    asked = rebuilt.master.answer_names

    def binds_or_changes(code: str) -> set[str]:
        """As `Cart.add = add` completes a class. It may be an experiment too, so both are tried."""
        changed = {name for each in statements(code) for name in changed_in_place(each)}
        return (changed & asked).union(binds(code))

    def tests_moved(works_on: Callable[[str], Set[str]]) -> list[int]:
        late = {test: n for test, n in _late_answers(rebuilt, works_on).items() if test in failed}
        return sorted(usual, key=lambda number: (late.get(number, number), number in late))

    orders = [tests_moved(binds), tests_moved(binds_or_changes), list(rebuilt.own_order)]
    return [order for n, order in enumerate(orders) if order and order not in [usual, *orders[:n]]]


def _late_answers(rebuilt: Rebuilt, works_on: Callable[[str], Set[str]]) -> dict[int, int]:
    """For each test with a piece of its answer in a cell below it, the last such cell."""
    parts, cells = rebuilt.parts, rebuilt.master.cells
    graph = uses(part.code for part in parts if part.own)
    found: dict[int, int] = {}
    tests: list[tuple[int, int]] = []  # each test so far: its part's number, and its master index
    slots = [part for part in parts if part.cell]
    deleted = {name for n in rebuilt.missing for name in cells[n].asks_for}
    place = -1
    for number, part in enumerate(parts):
        if part.cell:
            place += 1
            if part.is_test and not part.cell.exercise:
                tests.append((number, place))
            if not (part.own and deleted):
                continue
        bound = works_on(part.code)
        if part.cell:  # cells that were merged hold the answers of those that are gone
            bound &= deleted - part.cell.defines
        for test, end in tests:
            # A magic such as `%run` hides what a test reads, so its own question always counts.
            asked = next((cell.asks_for for cell in reversed(cells[:end]) if cell.is_answer), ())
            tested = reachable([*reads(parts[test].source), *asked], graph)
            answers = {name: n for n in range(end) for name in cells[n].asks_for & tested}
            pieces = reachable(answers, graph) & bound
            if any(n not in answers or belongs_to(cells, answers[n], place, n) for n in pieces):
                found[test] = number
            # An answer that writes a file, or changes a list, has no name to be found by.
            is_beside = part.code and not any(cell.is_answer for cell in cells[end : place + 1])
            if is_beside and lacks_its_steps(cells, end, lambda n: not slots[n].own):
                found[test] = number
    return found
