"""The rubric items that applied to a mark, as lines in nbgrader's comment on the answer.

    Rubric for answer_1:
    [+1] the boundary is straight
    [+0.5 of 1] the reason

So the formgrader shows them, and they follow their cell and their student as any comment does.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.reports.wording import number

LINE = r"\[([+-]\d{1,9}(?:\.\d+)?)(?: of (-?\d{1,9}(?:\.\d+)?))?\] (.*)"
BLOCK = re.compile(rf"(?m)^Rubric for (?P<cell>\S+):(?:\r?\n{LINE})+")


@dataclass(frozen=True)
class RubricLine:
    text: str
    earned: float
    points: float

    @property
    def amount(self) -> str:
        part = "" if self.earned == self.points else f" of {number(self.points)}"
        return f"{'-' if self.earned < 0 else '+'}{number(abs(self.earned))}{part}"


def rubric_block(cell: str, lines: Sequence[RubricLine]) -> str:
    rows = [f"[{line.amount}] {' '.join(line.text.split())}" for line in lines]
    return "\n".join([f"Rubric for {cell}:", *rows]) if rows else ""


def reworded(old: str, new: str) -> str:
    """The block `old` with the texts of `new`, if that has as many items. Its points stay."""
    was, now = old.splitlines(), new.splitlines()
    if len(was) != len(now):
        return old
    pairs = zip(was[1:], now[1:], strict=True)
    rows = [f"{one.partition(']')[0]}]{other.partition(']')[2]}" for one, other in pairs]
    return "\n".join([*was[:1], *rows])


def split_comment(comment: str) -> tuple[str, dict[str, list[RubricLine]]]:
    """The marker's own words, and the lines for each cell. Two tests may share one comment."""
    rubrics = {
        block["cell"]: [
            RubricLine(text.strip(), float(earned), float(points or earned))
            for earned, points, text in re.findall(LINE, block[0])
        ]
        for block in BLOCK.finditer(comment)
    }
    return BLOCK.sub("", comment).strip("\r\n").rstrip(), rubrics


def replace_lines(comment: str, old: str, new: str) -> str:
    """The comment with the lines `new` in the place of `old`, or else in a last paragraph."""
    text, old, new = (f"\n{each.strip()}\n" for each in (comment, old, new))
    if old.strip() and old in text:
        before, _, after = text.partition(old)
        return (before + (new + after if new.strip() else "\n" + after.lstrip("\n"))).strip()
    return comment if not new.strip() or new in text else (text + new).strip()
