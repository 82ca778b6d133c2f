"""The other orders in which a notebook is run, to give its failed `assert` tests a second try."""

from collections.abc import Collection

from ..source import binds, reachable, reads, uses
from .misplaced_answers import belongs_to
from .rebuilt import Rebuilt


def other_orders(rebuilt: Rebuilt, failed: Collection[int]) -> list[list[int]]:
    """Each failed test after its answer, and the student's own order; as numbers of parts."""
    usual = list(range(len(rebuilt.parts)))
    late = {n: after for n, after in _late_answers(rebuilt).items() if n in failed}
    orders = sorted(usual, key=lambda n: (late.get(n, n), n in late)), list(rebuilt.own_order)
    return [order for order in orders if failed and order and order != usual]


def _late_answers(rebuilt: Rebuilt) -> dict[int, int]:
    """For each test with a piece of its answer in a new cell below it, the last such cell."""
    parts, cells = rebuilt.parts, rebuilt.master.cells
    graph = uses(part.code for part in parts if part.own)
    found: dict[int, int] = {}
    place, tests = -1, list[tuple[int, int]]()  # each test so far, and the place of its answer
    for number, part in enumerate(parts):
        place += part.cell is not None
        if part.cell and part.is_test and not part.cell.exercise:
            tests.append((number, place))
        for test, end in tests if not part.cell else ():
            # A magic such as `%run` hides what a test reads, so its own question always counts.
            asked = next((cell.asks_for for cell in reversed(cells[:end]) if cell.is_answer), ())
            tested = reachable([*reads(parts[test].source), *asked], graph)
            answers = {name: n for n in range(end) for name in cells[n].asks_for & tested}
            pieces = reachable(answers, graph) & binds(part.code)
            if any(n not in answers or belongs_to(cells, answers[n], place, n) for n in pieces):
                found[test] = number
    return found
