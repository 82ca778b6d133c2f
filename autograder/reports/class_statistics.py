"""The numbers and groups in the class report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, floor, log10
from statistics import fmean, median
from typing import Literal

from autograder.gradebook.marks import CellMark
from autograder.reports.feedback import anchor
from autograder.reports.student_entry import CONCERNS, Concern, StudentEntry
from autograder.reports.thumbnails import Picture
from autograder.result import Item

MAX_BINS = 12
NEARLY_EVERYONE, MIN_STUDENTS = 0.8, 3
FAILED = ("wrong", "crashed", "stopped")
AttemptOutcome = Literal["full", "part", "none", "blank", "open"]


@dataclass(frozen=True)
class StudentAttempt:
    entry: StudentEntry
    item: Item
    mark: CellMark

    @property
    def outcome(self) -> AttemptOutcome:
        score = self.mark.score
        if score is None:
            return "open"
        if score >= self.mark.points and (self.mark.points or self.item.status not in FAILED):
            return "full"
        if score > 0:
            return "part"
        return "blank" if self.item.status in ("not started", "not handed in") else "none"


@dataclass(frozen=True)
class FailureGroup:
    """Attempts at one exercise that went wrong in the same way."""

    name: str  # of a known mistake, or else a few words on how the code behaved
    attempts: list[StudentAttempt] = field(default_factory=list)

    @cached_property
    def example(self) -> StudentAttempt:
        """The shortest code among those that got the group's most common message.

        The message of a student with two mistakes is about both, so it is the last choice.
        """
        attempts = [a for a in self.attempts if len(a.item.mistakes) <= 1] or self.attempts
        usual = Counter(a.item.message for a in attempts).most_common(1)[0][0]
        alike = (a for a in attempts if a.item.message == usual)
        return min(alike, key=lambda a: (not a.item.answer, len(a.item.answer)))


@dataclass(frozen=True)
class ExerciseStatistics:
    """Every student's attempt at one cell that carries points."""

    attempts: list[StudentAttempt] = field(default_factory=list)

    @property
    def item(self) -> Item:
        return self.attempts[0].item

    @property
    def anchor(self) -> str:
        return anchor(self.item.notebook, self.item.id)

    @cached_property
    def outcomes(self) -> Counter[AttemptOutcome]:
        return Counter(attempt.outcome for attempt in self.attempts)

    @cached_property
    def mean(self) -> float | None:
        """None until most are marked, since the first marks are the zeros for blank answers."""
        scores = [a.mark.score for a in self.attempts if a.mark.score is not None]
        return fmean(scores) if 2 * len(scores) > len(self.attempts) else None

    @property
    def judged(self) -> int:
        return len(self.attempts) - self.outcomes["open"]

    @property
    def nearly_all_failed(self) -> bool:
        """A written answer fails only with a mark of 0, since few students get every point."""
        failed = self.outcomes["none"] + self.outcomes["blank"]
        failed += 0 if self.item.kind == "written" else self.outcomes["part"]
        # Blank written answers get their 0 at once, long before the others are read.
        size = len(self.attempts) if self.item.kind == "written" else self.judged
        return size >= MIN_STUDENTS and failed / size >= NEARLY_EVERYONE

    @cached_property
    def figures(self) -> list[tuple[Picture, list[StudentAttempt]]]:
        """Each picture once, with the students who drew it. Those that lost marks come first."""
        drawn = defaultdict(list)
        for attempt in self.attempts:
            for picture in attempt.entry.thumbnails.get((self.item.notebook, self.item.id), []):
                drawn[picture, attempt.outcome == "full"].append(attempt)
        order = sorted(drawn, key=lambda key: (key[1], -len(drawn[key])))
        return [(key[0], drawn[key]) for key in order]

    @cached_property
    def figure_notes(self) -> list[tuple[str, list[StudentEntry]]]:
        """Each reason why a figure is missing, with its students. The most common comes first."""
        found = defaultdict(list)
        for attempt in self.attempts:
            if attempt.item.figure_note:
                found[attempt.item.figure_note].append(attempt.entry)
        return sorted(found.items(), key=lambda pair: -len(pair[1]))

    @property
    def has_figures(self) -> bool:
        return bool(self.figures or self.figure_notes)


@dataclass(frozen=True)
class Distribution:
    scores: list[float]
    points: float
    final: bool  # otherwise written answers and late penalties are left out

    @property
    def median(self) -> float:
        return median(self.scores)

    @property
    def mean(self) -> float:
        return fmean(self.scores)

    @property
    def step(self) -> float:
        """The width of a bin: a round number."""
        least = (self.points or 1) / MAX_BINS
        unit = 10.0 ** floor(log10(least))
        return next(times * unit for times in (1, 2, 5, 10) if times * unit >= least)

    @property
    def bins(self) -> list[int]:
        """How many scores are in each. The last also holds full marks and extra credit."""
        step = self.step
        last = max(0, ceil(round(self.points / step, 6)) - 1)
        counts = Counter(max(0, min(int(round(score / step, 6)), last)) for score in self.scores)
        return [counts[number] for number in range(last + 1)]


def concerns(entries: Sequence[StudentEntry]) -> dict[Concern, dict[str, list[StudentEntry]]]:
    """By kind, then by detail, so that a reason which many share is stated once."""
    found: dict[Concern, dict[str, list[StudentEntry]]] = {kind: {} for kind in CONCERNS}
    for entry in entries:
        for kind, detail in dict.fromkeys(entry.concerns):
            found[kind].setdefault(detail, []).append(entry)
    return {kind: details for kind, details in found.items() if details}


def distribution(entries: Sequence[StudentEntry]) -> Distribution:
    """The final marks or, while written answers are unmarked, the marks without them."""
    graded = [entry for entry in entries if not entry.grade.problems]
    if not any(entry.unmarked for entry in graded):
        done = [entry.grade for entry in graded]
        points = (sum(mark.points for mark in grade.marks.cells) for grade in done)
        scores = [grade.score for grade in done if grade.score is not None]
        return Distribution(scores, max(points, default=0), final=True)
    automatic = [[mark for item, mark in e.marked if item.kind != "written"] for e in graded]
    automatic = [marks for marks in automatic if marks and all(m.score is not None for m in marks)]
    return Distribution(
        [sum(mark.score or 0 for mark in marks) for marks in automatic],
        max((sum(mark.points for mark in marks) for marks in automatic), default=0),
        final=False,
    )


def exercises(entries: Sequence[StudentEntry]) -> list[ExerciseStatistics]:
    """In the assignment's order."""
    found = defaultdict[tuple[str, str], ExerciseStatistics](ExerciseStatistics)
    for entry in sorted(entries, key=lambda entry: bool(entry.grade.outdated)):
        for item, mark in entry.marked:
            found[item.notebook, item.id].attempts.append(StudentAttempt(entry, item, mark))
    return list(found.values())


def failures(all_exercises: Sequence[ExerciseStatistics], named: bool) -> list[FailureGroup]:
    """Group failures by known mistake if `named`, or else by behaviour. Largest group first."""
    found: dict[tuple[str, str], FailureGroup] = {}
    for exercise in all_exercises:
        for attempt in exercise.attempts:
            item = attempt.item
            if item.status not in FAILED or bool(item.mistake) != named:
                continue
            for name in item.mistakes or [item.behaviour or item.status]:
                group = found.setdefault((exercise.anchor, name), FailureGroup(name))
                group.attempts.append(attempt)
    return sorted(found.values(), key=lambda group: -len(group.attempts))
