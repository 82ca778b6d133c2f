"""The result of grading one submission: plain data, and safe to show to its student."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

FORMAT = 1
State = Literal["needs a person", "missing", "graded after repair", "graded"]
ItemStatus = Literal[
    "passed",
    "wrong",
    "crashed",
    "stopped",  # it went over a limit
    "not started",
    "waiting",  # it needs an earlier exercise
    "not handed in",
    "to be marked",  # a written answer
    "unjudged",  # the grader could not decide, so a person must
    "",  # only the item's points or marks are known
]


@dataclass(frozen=True)
class Item:
    """One cell that carries points: an exercise's check, an ordinary test or a written answer."""

    notebook: str
    id: str  # nbgrader's grade_id
    title: str  # the exercise's function, or else the grade_id
    kind: Literal["exercise", "test", "written"]
    points: float
    score: float | None  # None until a person gives it
    status: ItemStatus
    message: str = ""  # plain text, with `backticks` around code
    mistake: str | None = None  # the name of a known mistake, or two names joined by "+"
    next_step: str = ""
    behaviour: str = ""  # a few words that are the same for similar failures
    prompt: str = ""  # a written answer's question, in Markdown
    answer: str = ""  # the student's code, or their Markdown
    answer_type: Literal["code", "markdown"] = "code"
    answer_ids: list[str] = field(default_factory=list)  # answer cells, which hold the comments
    output: str = ""  # what the student's code printed outside the hidden tests
    figures: list[str] = field(default_factory=list)  # PNG in base64
    figure_note: str = ""  # why a figure that belongs here could not be drawn
    earlier_work: bool = False  # its manual mark, while flagged, is for an earlier submission
    is_attempt: bool = False  # the student made a serious attempt at it
    work_digest: str = ""  # of the files and the other cells that the answer names or uses
    moved_text: str = ""  # Markdown: what in other notebooks may answer a blank written question

    @property
    def mistakes(self) -> list[str]:
        return self.mistake.split("+") if self.mistake else []

    def is_new_work(self, was: "Item | None") -> bool:
        """After a resubmission: whether this may differ from what a marker saw."""
        if not was:
            return True
        if self.score is None and not self.answer:  # a task, whose work may be in any cell
            return True
        return (was.score, was.answer, was.work_digest) != (
            self.score,
            self.answer,
            self.work_digest,
        )

    def is_judged_differently(self, was: "Item") -> bool:
        """Whether grading the same submission again has changed this item.

        A run that failed is not a change. Neither is showing more of the same written answer.
        """
        if self.status == "unjudged":
            return was.points != self.points
        if self.kind != "written":
            return (was.score, was.points) != (self.score, self.points)
        return was.points != self.points or was.answer.strip() not in self.answer


@dataclass(frozen=True)
class Result:
    assignment: str
    student: str
    items: list[Item] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # why a person is needed
    gaps: list[str] = field(default_factory=list)  # notebooks that were not handed in
    repairs: list[str] = field(default_factory=list)
    submission_digest: str = ""
    assignment_digest: str = ""  # empty if the grader or the machine failed: never reuse it

    @property
    def state(self) -> State:
        """The state after automatic grading. `FinalGrade.state` also considers manual marks."""
        if self.problems:
            return "needs a person"
        if not self.items:
            return "missing"
        return "graded after repair" if self.repairs or self.gaps else "graded"

    @property
    def score(self) -> float | None:
        """The automatic marks, unless a person is needed first."""
        if self.state in ("needs a person", "missing"):
            return None
        return round(sum(item.score or 0 for item in self.items), 4)

    @property
    def by_key(self) -> dict[tuple[str, str], Item]:
        """The items, by notebook and id."""
        return {(item.notebook, item.id): item for item in self.items}

    def changed_since(self, before: "Result") -> list[tuple[str, str]]:
        """The items, by notebook and id, whose manual marks would now be stale."""
        resubmitted = before.submission_digest != self.submission_digest
        old, changed = before.by_key, []
        for key, new in self.by_key.items():
            was = old.get(key)
            if was and (new.is_judged_differently(was) or (resubmitted and new.is_new_work(was))):
                changed.append(key)
        return changed

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **vars(self)}, default=vars)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Result":
        data: dict[str, Any] = json.loads(text)
        if data.pop("format") != FORMAT:
            raise ValueError("it was written by a later version of backprop-course")
        return cls(items=[Item(**item) for item in data.pop("items")], **data)
