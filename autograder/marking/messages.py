"""What the instructor is told after a merge: what changed, what is left, and what to settle."""

from collections.abc import Iterator
from textwrap import shorten

from autograder.marking.marked_class import MarkedClass
from autograder.marking.merge import MergeOutcome
from autograder.marking.record import ItemChange, Proposal, change_key
from autograder.marking.rubric import applied_lines, describe_change, score_of
from autograder.reports.wording import count


def summary(outcome: MergeOutcome) -> Iterator[str]:
    yield from outcome.notes
    for marker, number in outcome.imported.items():
        yield f"Imported {count(number, 'mark')} from {marker}."
    for marker, number in outcome.older.items():
        yield f"Skipped {count(number, 'change')} by {marker} that a newer file replaces."
    if outcome.limited:
        yield f"Limited {count(outcome.limited, 'mark')} to between 0 and the question's points."
    if outcome.moved:
        yield f"Moved {count(outcome.moved, 'mark')} with the rubric."
    if outcome.left:
        yield f"Did not move {count(outcome.left, 'mark')}, since changed in the formgrader."


def reminder(work: MarkedClass, outcome: MergeOutcome) -> Iterator[str]:
    if outcome.conflicts:
        yield (
            f"Still to settle: {count(len(outcome.conflicts), 'change')} by markers. "
            f"`autograder import-marks {work.assignment.name}` lists them."
        )


def progress(work: MarkedClass) -> Iterator[str]:
    students = {*work.course.students("submitted", work.assignment.name)} & work.marks.keys()
    cells = [cell for student in students for cell in work.marks[student].cells]
    names = {question.key: question.title for question in work.questions.values()}
    left = dict.fromkeys(names, 0)
    for cell in cells:
        if (cell.score is None or cell.stale) and cell.key in left:
            left[cell.key] += 1
    listed = ", ".join(f"{names[key]} ({number})" for key, number in left.items() if number)
    if listed:
        yield f"Still to mark: {listed}."
    if work.disputed:
        yield f"To settle: {count(len(work.disputed), 'disagreement')}. Those marks wait for you."
    if not (listed or work.disputed):
        yield "Every graded submission is marked."


def conflicts(work: MarkedClass, outcome: MergeOutcome) -> Iterator[str]:
    last = ""
    for proposal, reason in outcome.conflicts:
        if (key := change_key(proposal.change)) != last:
            yield from ("", *_heading(work, proposal, reason))
        last = key
        yield f"  [{proposal.number}] {proposal.marker}: {_proposed(work, proposal)}"
    if outcome.conflicts:
        yield ""
        yield (
            f"To settle these, run `autograder import-marks {work.assignment.name}` with "
            "--take NUMBER or --drop NUMBER, or mark the answer in the formgrader. "
            "A marker's name stands for all their numbers."
        )


def _heading(work: MarkedClass, proposal: Proposal, reason: str) -> Iterator[str]:
    change = proposal.change
    question = work.questions.get(change.question)
    if isinstance(change, ItemChange):
        yield f"{change.question}: {reason}"
        if now := work.record.rubrics.get(change.question, {}).get(change.id):
            yield f'  In the rubric: "{now.text}", worth {now.points:g}.'
        return
    student = work.record.students[change.id][1]
    yield f"{change.question} of {student} (answer {change.id}): {reason}"
    if question and (score := work.score(question, change.id)) is not None:
        standing = work.standing(question, change.id)
        yield f"  In the gradebook: {score:g}{f', from {standing.marker}' if standing else ''}."


def _proposed(work: MarkedClass, proposal: Proposal) -> str:
    change = proposal.change
    if isinstance(change, ItemChange):
        return describe_change(change.base, change.item)
    question, rubric = work.questions.get(change.question), work.record.rubrics.get(change.question)
    parts = ["no mark"]
    if change.marked and question and rubric is not None:
        lines = applied_lines(change, rubric)
        parts = [f"{score_of(change, rubric, question.cell.points):g}"]
        parts += [f"({line.amount} {shorten(line.text, 40, placeholder='…')})" for line in lines]
        parts += [f"({change.adjustment:+g} by hand)"] if change.adjustment else []
    if change.comment:
        parts.append(f'To the student: "{" ".join(change.comment.split())}"')
    if change.note:
        parts.append(f'To you: "{" ".join(change.note.split())}"')
    return " ".join(parts)
