"""The mark of an ordinary test cell: nbgrader's rule, except where that rule is unfair."""

from collections.abc import Callable

from autograder.assignment.master_forms import Cell
from autograder.checker.crash import Crash
from autograder.checker.partial_credit import TOLERANCE, plain_credit, share_of
from autograder.checker.verdict import Status, Verdict
from autograder.sandbox.cell_run import CellRun, builtin_error


def judge_test(
    cell: Cell, run: CellRun, seen: CellRun | None, masters_value: Callable[[], str]
) -> Verdict:
    """`seen` is a run of its visible part, in a process that ran no hidden test."""
    if run.stopped:
        return Verdict(cell.id, "stopped", says=run.stopped)
    if run.error:
        if run.error.kind == "NotImplementedError":
            return Verdict(cell.id, "not started", says="not started.")
        kind = builtin_error(run.error.kind)
        says = f"a hidden test fails with {kind}." if cell.hides_something else f"it fails: {kind}."
        if seen and (error := seen.error):
            says = "\n".join(
                [f"it fails with {error.kind}: {error.message}".rstrip(": "), *error.frames]
            )
        status: Status = "wrong" if kind == "AssertionError" else "crashed"
        crash = Crash(kind, "", line=run.error.line)
        return Verdict(cell.id, status, says=says, crash=crash, cause=run.error.cause)
    if run.wrote_stderr:  # the student's own warnings and prints do not count
        return Verdict(cell.id, "wrong", says="the test wrote to stderr, which is a failure.")
    credit = _credit(run.value, cell.points, masters_value)
    if credit == 1:
        return Verdict(cell.id, "passed", credit=1.0)
    return Verdict(cell.id, "wrong", credit=credit, says=f"this test gives it {credit:.0%}.")


def _credit(value: str, points: float, masters_value: Callable[[], str]) -> float:
    """Partial credit is the cell's last value.

    nbgrader gives full marks for `np.float64(0.0)`, `False` and `-1`. Here they count as what they
    are, provided that the master's answer shows that the cell's last value is its mark.
    """
    share = share_of(value, points)
    if share is None or share >= 1 - TOLERANCE:
        return 1
    if plain_credit(value, points) < 1:
        return share
    masters = share_of(masters_value(), points)
    return max(share, 0) if masters is not None and abs(masters - 1) < TOLERANCE else 1
