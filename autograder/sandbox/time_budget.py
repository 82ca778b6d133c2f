"""The total time that one submission's code may take, over all its notebooks and reruns."""

from collections.abc import Callable

from autograder.course import Limits

DEFAULT_SECONDS, DEFAULT_CELLS, MASTER_RUNS = 180, 6, 4


class TimeBudget:
    """`total_seconds` is exact. The default grows if the instructor's solution is slow.

    `masters_seconds` is the time that the instructor's solution takes. Measuring that is a run of
    its own, so it is asked for only when the rest is about to run out.
    """

    def __init__(self, limits: Limits, masters_seconds: Callable[[], float] | None = None) -> None:
        self.total = limits.total_seconds or max(DEFAULT_SECONDS, DEFAULT_CELLS * limits.seconds)
        self._masters_seconds = None if limits.total_seconds else masters_seconds
        self.spent = 0.0
        self.ran_out = False  # whether it has cut any code short

    def allow(self, seconds: float) -> float:
        """As many of these seconds as are left."""
        if self.spent + seconds > self.total and self._masters_seconds:
            self.total += round(MASTER_RUNS * self._masters_seconds())
            self._masters_seconds = None
        return min(seconds, self.total - self.spent)

    @property
    def reason(self) -> str:
        return f"the whole submission had used up its {self.total:g} seconds (`total_seconds`)."
