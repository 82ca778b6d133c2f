"""Turn verdicts into the items of a result: each mark with its code, figures and next step."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from autograder.assignment.model import Assignment, Cell, Master
from autograder.assignment.suite import suite_of
from autograder.checker.source import binds, reachable, uses
from autograder.checker.verdict import Verdict
from autograder.judge.notebook import Marked
from autograder.read.rebuild import Part
from autograder.result import Item

MAX_OUTPUT, MAX_FIGURES = 2000, 6
NEXT_STEPS = {
    "stopped": "Restart the kernel, run this cell by itself, and watch where it gets stuck.",
    "test": "Restart the kernel, run all cells, and try your answer on inputs of your own.",
}


def blank_items(master: Master, status: str, score: float | None, message: str) -> list[Item]:
    """For a notebook that was not run."""
    return [
        replace(_item(master, cell), score=score, status=status, message=message)
        for cell in master.cells
        if cell.has_points
    ]


def items_of(assignment: Assignment, marked: Marked) -> Iterator[Item]:
    parts, master = marked.rebuilt.parts, marked.rebuilt.master
    for number, span in _spans(parts).items():
        cell = parts[number].cell
        assert cell
        item = _item(master, cell)
        if cell.is_test:
            verdict = marked.verdicts[cell.id]
            item = _tested(assignment, item, verdict, [parts[n] for n in span], parts)
        else:
            item = _written(item, parts, number)
        runs = [(parts[n], marked.shown[n]) for n in span if n in marked.shown]
        figures = [data for _, run in runs for kind, data in run.outputs if kind == "png" and data]
        printed = [t for p, run in runs if p.own for kind, t in run.outputs if kind != "png"]
        yield replace(item, figures=figures[:MAX_FIGURES], output="".join(printed)[:MAX_OUTPUT])


def _item(master: Master, cell: Cell) -> Item:
    kind: Any = "exercise" if cell.exercise else "test" if cell.is_test else "written"
    return Item(master.name, cell.id, cell.exercise or cell.id, kind, cell.points, None, "")


def _spans(parts: list[Part]) -> dict[int, list[int]]:
    """For each cell with points, the cells that go with it: from its answer up to the next."""
    spans: dict[int, list[int]] = {}
    current: list[int] = []
    closed = False
    for number, part in enumerate(parts):
        cell = part.cell
        if closed and cell and (cell.is_answer or cell.has_points):
            current, closed = [], False
        if current or (cell and (cell.is_answer or cell.has_points)):
            current.append(number)
        if cell and cell.has_points:
            spans[number], closed = current, True
    return spans


def _tested(
    assignment: Assignment, item: Item, verdict: Verdict, span: list[Part], parts: list[Part]
) -> Item:
    answers = [part for part in span if part.cell and part.cell.is_answer]
    shown = [p for p in span if p.kind == "code" and (p in answers or not p.cell)]
    next_step = NEXT_STEPS.get(verdict.status, NEXT_STEPS["test"])
    if item.kind == "exercise":
        own = [part for part in parts if part.own and part.kind == "code"]
        graph = uses(part.source for part in own)
        others = set(assignment.exercises) - {item.title}
        needed = (
            reachable([item.title], {n: r for n, r in graph.items() if n not in others}) - others
        )
        shown = [p for p in parts if p in answers or (p in own and binds(p.source) & needed)]
        if verdict.status != "stopped":
            # A named mistake says itself what to mend; otherwise start from the first hint.
            hints = [] if verdict.mistake else suite_of(assignment).exercises[item.title].hints[:1]
            again = f'Mend it, and run `check("{item.title}")` until it passes.'
            next_step = " ".join([*hints, again])
    how = (
        verdict.crash.kind if verdict.crash else verdict.says if verdict.status == "stopped" else ""
    )
    where = verdict.case or (verdict.crash and verdict.crash.line and f"line {verdict.crash.line}")
    behaviour = f"{how or 'wrong result'}{f' at: {where}' if where else ''}"
    passed = verdict.status == "passed"
    return replace(
        item,
        score=None if verdict.status == "unjudged" else verdict.score(item.points),
        status=verdict.status,
        message=re.sub(r"^[a-z]+(?= )", lambda word: word[0].capitalize(), verdict.says),
        mistake=verdict.mistake,
        next_step="" if passed else next_step,
        behaviour="" if passed else behaviour,
        answer="\n\n".join(dict.fromkeys(part.source for part in shown)),
        answer_ids=[part.cell.id for part in answers if part.cell],
    )


def _written(item: Item, parts: list[Part], number: int) -> Item:
    part = parts[number]
    assert part.cell
    if not part.cell.is_answer:  # a task, whose work may be anywhere
        return replace(item, status="to be marked", prompt=part.cell.released, answer_ids=[item.id])
    above = next((p.cell for p in reversed(parts[:number]) if p.cell), None)
    item = replace(
        item,
        prompt=above.released if above and not (above.is_code or above.is_answer) else "",
        answer=part.source if part.own else "",
        answer_type="code" if part.kind == "code" else "markdown",
        answer_ids=[item.id],
    )
    # Any cell of the student's own might be the answer, so then only a person may give a zero.
    elsewhere = any(
        p.own and not (p.cell and p.cell.is_answer) and p.kind in (part.kind, "raw") for p in parts
    )
    if part.own or elsewhere:
        return replace(item, status="to be marked")
    return replace(item, score=0.0, status="not started", message="No answer was written.")
