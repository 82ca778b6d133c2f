"""One notebook once it has been run and judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.checker.verdict import Verdict
from autograder.checker.work.rebuilt import Rebuilt
from autograder.sandbox.cell_run import CellRun


@dataclass(frozen=True, eq=False)
class Rerun:
    """The code of another run, and the numbers of its parts in order, if not the usual one."""

    rebuilt: Rebuilt
    order: Sequence[int] = ()
    doubt: str = ""  # why a better result is held for review, if it cannot simply count


@dataclass
class ScoredNotebook:
    """A cell's number is its index in `rebuilt.parts`. Later steps may revise the verdicts."""

    rebuilt: Rebuilt
    files: Mapping[str, bytes]  # the files beside the notebook when it started
    verdicts: dict[str, Verdict]  # by the test cell's grade_id
    runs: dict[int, CellRun]  # with the hidden tests, for the marker only
    shown: dict[int, CellRun]  # from a process that ran no hidden test
    reruns: dict[int, Rerun] = field(default_factory=dict)  # for the tests that did better in one
    # The cells that failed before they drew a figure.
    missing_figures: set[int] = field(default_factory=set)
    # For each written question, the cells whose outputs it asks about.
    question_cells: dict[int, list[int]] = field(default_factory=dict)
    try_again: bool = False  # whether a mark is withheld for a reason that may be temporary

    @property
    def assert_tests(self) -> dict[int, str]:
        """The grade_id of each test that is not an exercise's check."""
        return {
            number: part.cell.id
            for number, part in enumerate(self.rebuilt.parts)
            if part.cell and part.is_test and not part.cell.exercise
        }

    def improve(self, number: int, verdict: Verdict, run: CellRun) -> bool:
        """Take a test's result from another run, if it is better."""
        if better := verdict.credit > self.verdicts[verdict.exercise].credit:
            self.verdicts[verdict.exercise], self.runs[number] = verdict, run
            self.shown.pop(number, None)
        return better

    def withhold(self, grade_id: str, says: str, detail: str = "", try_again: bool = False) -> None:
        self.verdicts[grade_id] = Verdict(grade_id, "unjudged", says=says, detail=detail)
        self.try_again |= try_again
