"""What a class's results say as a whole."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, floor, log10
from statistics import fmean, median

from autograder.gradebook.marks import CellMark
from autograder.reports.feedback import anchor
from autograder.reports.student_entry import CONCERNS, Concern, Entry
from autograder.reports.thumbnails import Picture
from autograder.result import Item

MOST_BINS = 12
NEARLY_EVERYONE, FEWEST_TO_TELL = 0.8, 3
FAILED = ("wrong", "crashed", "stopped")


@dataclass(frozen=True)
class Attempt:
    entry: Entry
    item: Item
    mark: CellMark

    @property
    def outcome(self) -> str:
        score = self.mark.score
        if score is None:
            return "open"
        if score >= self.mark.points and (self.mark.points or self.item.status not in FAILED):
            return "full"
        if score > 0:
            return "part"
        return "blank" if self.item.status in ("not started", "not handed in") else "none"


@dataclass(frozen=True)
class Group:
    """Attempts at one exercise that went wrong in the same way."""

    attempts: list[Attempt] = field(default_factory=list)

    @cached_property
    def example(self) -> Attempt:
        """The shortest code among those that got the group's commonest message."""
        usual = Counter(a.item.message for a in self.attempts).most_common(1)[0][0]
        alike = (a for a in self.attempts if a.item.message == usual)
        return min(alike, key=lambda a: (not a.item.answer, len(a.item.answer)))


@dataclass(frozen=True)
class Exercise:
    """Every student's attempt at one cell that carries points."""

    attempts: list[Attempt] = field(default_factory=list)

    @property
    def item(self) -> Item:
        return self.attempts[0].item

    @property
    def anchor(self) -> str:
        return anchor(self.item.notebook, self.item.id)

    @cached_property
    def outcomes(self) -> Counter[str]:
        return Counter(attempt.outcome for attempt in self.attempts)

    @cached_property
    def mean(self) -> float | None:
        """None until most are marked, since the first marks to come are the blanks' zeros."""
        scores = [a.mark.score for a in self.attempts if a.mark.score is not None]
        return fmean(scores) if 2 * len(scores) > len(self.attempts) else None

    @property
    def judged(self) -> int:
        return len(self.attempts) - self.outcomes["open"]

    @property
    def nearly_all_failed(self) -> bool:
        """Of a written answer, only no marks at all is a failure: few get every point."""
        failed = self.outcomes["none"] + self.outcomes["blank"]
        failed += 0 if self.item.kind == "written" else self.outcomes["part"]
        # Blank written answers get their 0 at once, long before the others are read.
        size = len(self.attempts) if self.item.kind == "written" else self.judged
        return size >= FEWEST_TO_TELL and failed / size >= NEARLY_EVERYONE

    @cached_property
    def figures(self) -> list[tuple[Picture, list[Attempt]]]:
        """Each picture once, with those who drew it; first the ones that lost marks."""
        drawn = defaultdict(list)
        for attempt in self.attempts:
            for picture in attempt.entry.thumbnails.get((self.item.notebook, self.item.id), []):
                drawn[picture, attempt.outcome == "full"].append(attempt)
        order = sorted(drawn, key=lambda key: (key[1], -len(drawn[key])))
        return [(key[0], drawn[key]) for key in order]

    @cached_property
    def figure_notes(self) -> list[tuple[str, list[Entry]]]:
        """Each reason why a figure is missing, with those who lack it; commonest first."""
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
        least = (self.points or 1) / MOST_BINS
        unit = 10.0 ** floor(log10(least))
        return next(times * unit for times in (1, 2, 5, 10) if times * unit >= least)

    @property
    def bins(self) -> list[int]:
        """How many scores are in each. The last also holds full marks and extra credit."""
        step = self.step
        last = max(0, ceil(round(self.points / step, 6)) - 1)
        counts = Counter(max(0, min(int(round(score / step, 6)), last)) for score in self.scores)
        return [counts[number] for number in range(last + 1)]


def concerns(entries: Sequence[Entry]) -> dict[Concern, dict[str, list[Entry]]]:
    """By kind, then by detail, so that a reason which many share is stated once."""
    found: dict[Concern, dict[str, list[Entry]]] = {kind: {} for kind in CONCERNS}
    for entry in entries:
        for kind, detail in dict.fromkeys(entry.concerns):
            found[kind].setdefault(detail, []).append(entry)
    return {kind: details for kind, details in found.items() if details}


def distribution(entries: Sequence[Entry]) -> Distribution:
    """Final marks; but while marking goes on, the part of the marks that everyone has."""
    graded = [entry for entry in entries if not entry.standing.problems]
    if not any(entry.unread for entry in graded):
        done = [entry.standing for entry in graded]
        points = (sum(mark.points for mark in standing.marks.cells) for standing in done)
        scores = [standing.score for standing in done if standing.score is not None]
        return Distribution(scores, max(points, default=0), final=True)
    sheets = [[mark for item, mark in e.marked if item.kind != "written"] for e in graded]
    sheets = [sheet for sheet in sheets if sheet and all(m.score is not None for m in sheet)]
    return Distribution(
        [sum(mark.score or 0 for mark in sheet) for sheet in sheets],
        max((sum(mark.points for mark in sheet) for sheet in sheets), default=0),
        final=False,
    )


def exercises(entries: Sequence[Entry]) -> list[Exercise]:
    """In the assignment's order."""
    found = defaultdict[tuple[str, str], Exercise](Exercise)
    for entry in sorted(entries, key=lambda entry: bool(entry.standing.outdated)):
        for item, mark in entry.marked:
            found[item.notebook, item.id].attempts.append(Attempt(entry, item, mark))
    return list(found.values())


def failures(all_exercises: Sequence[Exercise], named: bool) -> list[Group]:
    """Those that match a known mistake, or the others by their behaviour; commonest first."""
    found = defaultdict[tuple[str, str], Group](Group)
    for exercise in all_exercises:
        for attempt in exercise.attempts:
            item = attempt.item
            if item.status in FAILED and bool(item.mistake) == named:
                way = item.mistake or item.behaviour or item.status
                found[exercise.anchor, way].attempts.append(attempt)
    return sorted(found.values(), key=lambda group: -len(group.attempts))
