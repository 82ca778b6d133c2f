"""Turn verdicts into the items of a result: each mark with its code, figures and next step."""

import re
from collections.abc import Iterator
from dataclasses import replace

from autograder.assignment.master_forms import Cell, Master
from autograder.assignment.model import Assignment
from autograder.checker.diagnose.finding import capitalized
from autograder.checker.source import binds, reachable, uses
from autograder.checker.verdict import Verdict
from autograder.checker.work.rebuilt import Part
from autograder.grading.scoring.scored import ScoredNotebook
from autograder.result import Item, ItemStatus
from autograder.sandbox.cell_run import NOT_DRAWN, CellRun

MAX_OUTPUT, MAX_FIGURES = 2000, 6


def blank_items(
    master: Master, status: ItemStatus, score: float | None, message: str
) -> list[Item]:
    """For a notebook that was not run."""
    return [
        replace(_item(master, cell), score=score, status=status, message=message)
        for cell in master.cells
        if cell.has_points
    ]


def items_of(assignment: Assignment, scored: ScoredNotebook) -> Iterator[Item]:
    parts, master = scored.rebuilt.parts, scored.rebuilt.master
    of_questions = {number for numbers in scored.question_cells.values() for number in numbers}
    for number, span in _spans(parts).items():
        cell = parts[number].cell
        assert cell
        item = _item(master, cell)
        if cell.is_test:
            item = _tested(assignment, item, scored, span)
        else:
            item = _written(item, parts, number)
        question_cells = scored.question_cells.get(number, [])
        cells = [*question_cells, *(n for n in span if n not in of_questions)]
        runs = [(n, scored.shown[n]) for n in cells if n in scored.shown]
        figures = [data for _, run in runs for kind, data in run.outputs if kind == "png" and data]
        own = [run for n, run in runs if parts[n].own or n in question_cells]
        printed = [text for run in own for kind, text in run.outputs if kind != "png"]
        printed = [text for text in printed if not text.startswith(NOT_DRAWN)]
        notes = [_why_figure_is_missing(scored, n) for n in span if n in scored.missing_figures]
        errors = filter(None, (run.drawing_error for _, run in runs))
        notes += [f"Matplotlib could not draw it in the grader: {error}" for error in errors]
        yield replace(
            item,
            figures=figures[:MAX_FIGURES],
            figure_note=notes[0] if notes else "",
            output="".join(printed)[:MAX_OUTPUT],
        )


def _why_figure_is_missing(scored: ScoredNotebook, number: int) -> str:
    run = scored.shown[number]
    if run.error and run.error.kind == "NameError":  # an earlier cell was to define that name
        supplied = (each for n, each in scored.shown.items() if not scored.rebuilt.parts[n].own)
        run = next((each for each in supplied if each.error or each.stopped), run)
    why = run.stopped
    if error := run.error:
        is_blank = error.kind == "NotImplementedError"
        why = (
            "an answer that it uses is not started."
            if is_blank
            else f"{error.kind}: {error.message}"
        )
    return f"A figure is missing here, because a cell that it needs failed: {why}"


def _item(master: Master, cell: Cell) -> Item:
    if cell.exercise:
        return Item(master.name, cell.id, cell.exercise, "exercise", cell.points, None, "")
    if cell.is_test:
        return Item(master.name, cell.id, cell.id, "test", cell.points, None, "")
    return Item(master.name, cell.id, cell.id, "written", cell.points, None, "")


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


def _tested(assignment: Assignment, item: Item, scored: ScoredNotebook, span: list[int]) -> Item:
    parts, verdict = scored.rebuilt.parts, scored.verdicts[item.id]
    in_span = [number for number in span if parts[number].is_answer]
    # An answer's second test has no answer cell of its own.
    answers = in_span or [number for number in range(span[0]) if parts[number].is_answer][-1:]
    work = _work(assignment, parts, answers)
    item = replace(
        item,
        score=None if verdict.status == "unjudged" else verdict.score(item.points),
        status=verdict.status,
        answer="\n\n".join(dict.fromkeys(parts[n].code for n in work if parts[n].code)),
        answer_ids=[cell.id for number in in_span if (cell := parts[number].cell)],
    )
    if verdict.status == "passed":
        return item
    lines = [capitalized(verdict.says)]
    is_edited = any(parts[n].own and parts[n].is_answer for n in work)
    raises = verdict.crash or "NotImplementedError" in item.answer  # a question's blank does not
    if verdict.status == "not started" and is_edited and raises:
        item = replace(item, status="crashed")
        lines = ["It reaches the line `raise NotImplementedError()`. Put your code in its place."]
    own_cells = [] if verdict.mistake else [number for number in work if parts[number].own]
    for number in own_cells:
        error = scored.shown.get(number, CellRun()).error
        if error and error.kind not in verdict.says and error.kind != "NotImplementedError":
            lines += [
                f"Before that, your cell failed with {error.kind}: {error.message}",
                *error.frames,
            ]
    return replace(
        item,
        message="\n".join(lines),
        mistake=verdict.mistake,
        is_attempt=verdict.diagnosis.is_attempt,
        next_step=_next_step(assignment, item, verdict),
        behaviour=_behaviour(verdict),
    )


def _work(assignment: Assignment, parts: list[Part], answers: list[int]) -> list[int]:
    """The answer cells, and the student's other cells that they use."""
    names = {name for n in answers if (cell := parts[n].cell) for name in cell.asks_for}
    others = set(assignment.exercises) - names
    graph = uses(part.code for part in parts if part.own)
    needed = reachable(names, {n: reads for n, reads in graph.items() if n not in others}) - others
    return [
        number
        for number, part in enumerate(parts)
        if (number in answers if part.is_answer else part.own and binds(part.code) & needed)
    ]


def _next_step(assignment: Assignment, item: Item, verdict: Verdict) -> str:
    if verdict.status == "unjudged":
        return ""
    if verdict.status == "stopped":
        return "Restart the kernel, run this cell by itself, and watch where it gets stuck."
    if item.kind == "test":
        return "Restart the kernel, run all cells, and try your answer on inputs of your own."
    from autograder.assignment.suite import suite_of

    suite = suite_of(assignment)
    if suite.is_variable(item.title) and suite.key(item.title, None).is_secret:
        return " ".join(suite.exercises[item.title].hints[:1])  # its check passes any answer
    # A named mistake says itself what to fix; otherwise start from the first hint.
    hints = [] if verdict.diagnosis.is_complete else suite.exercises[item.title].hints[:1]
    return " ".join([*hints, f'Fix it, and run `check("{item.title}")` until it passes.'])


def _behaviour(verdict: Verdict) -> str:
    crash = verdict.crash
    if crash:
        how = crash.kind
    elif verdict.status == "stopped":
        how = verdict.says
    else:
        how = "wrong result"
    where = verdict.case or (f"line {crash.line}" if crash and crash.line else "")
    return f"{how} at: {where}" if where else how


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
    # The answer may be in any new cell, or with another; then only a person may give a zero.
    if any(_might_answer(other, part.cell) for other in parts if other.own):
        elsewhere = "" if part.kind == "code" else _text_elsewhere(parts)
        return replace(item, status="to be marked", answer=item.answer or elsewhere)
    return replace(item, score=0.0, status="not started", message="No answer was written.")


def _text_elsewhere(parts: list[Part]) -> str:
    """For a question whose own cell is empty: the text cells that the student added."""
    texts = [part.source for part in parts if not part.cell and part.kind != "code"]
    heading = "*The answer's cell is empty. This text was found in other cells of the notebook:*"
    return "\n\n".join([heading, *texts]) if texts else ""


def _might_answer(part: Part, question: Cell) -> bool:
    if part.cell and part.is_answer and not part.cell.has_points:  # the answer to a test
        comments = re.findall(r"# *(?:[^\s#]+ +){5}.*", part.source)
        in_words = any(comment not in part.cell.released for comment in comments)
        return in_words or bool(binds(part.code) & question.asks_for)
    return True
