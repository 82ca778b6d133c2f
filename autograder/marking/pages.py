"""`autograder marking`: one self-contained page for each marker."""

import hashlib
import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import groupby
from typing import Any

import msgspec

from autograder.assignment.load import load_assignment
from autograder.course import Course
from autograder.errors import UserError
from autograder.files import replacing
from autograder.marking.answers import AnswerReader, ShownAnswer
from autograder.marking.division import choose_team, divide
from autograder.marking.figures import FigureStore
from autograder.marking.marked_class import MarkedClass
from autograder.marking.merge import Merge
from autograder.marking.messages import reminder, summary
from autograder.marking.questions import MarkedQuestion
from autograder.marking.record import Decision, mark_key
from autograder.marking.refresh import refresh_feedback
from autograder.marking.rubric import RUBRIC_FILE
from autograder.reports.templating import render
from autograder.reports.wording import count
from autograder.safe_markdown import markdown_html
from autograder.submissions.archive import printable

PAGES = "pages"
SCRIPTS = ("storage.js", "marks.js", "view.js", "actions.js", "keys.js")


def write_pages(
    course: Course, name: str, markers: Sequence[str], divide_by: str, show_names: bool
) -> list[str]:
    """Returns the lines to print."""
    assignment = load_assignment(course, name)
    name = assignment.name
    with course.locked():
        work = MarkedClass(course, assignment)
        if not any(marks.cells for marks in work.marks.values()):
            raise UserError(f"Nobody is graded yet. Run `autograder grade {name}` first.")
        choose_team(work.record, work.questions, markers, divide_by)
        outcome = Merge(work).run()
        reader = AnswerReader(work, show_names)
        answers: dict[str, list[ShownAnswer]] = {question: [] for question in work.questions}
        for answer in sorted(reader.answers(), key=lambda answer: answer.id):
            answers[answer.question].append(answer)
        shares = divide(work.record, {question: own for question, own in answers.items() if own})
        refresh_feedback(work, work.save())
        lines = [*summary(outcome), *reminder(work, outcome)]
        paths = {marker: work.folder / PAGES / f"{marker}.html" for marker in shares}
        for path in {*(work.folder / PAGES).glob("*.html")} - {*paths.values()}:
            path.unlink()
        for marker, own in shares.items():
            with replacing(paths[marker]) as file:
                file.write(_page(work, marker, own))
                file.writelines(_figures(own, reader.figures))
            sizes = Counter(work.questions[answer.question].title for answer in own)
            listed = ", ".join(f"{title} ({size})" for title, size in sizes.items())
            lines.append(f"{paths[marker].relative_to(course.root)}: {listed or 'nothing to mark'}")
    if reader.ungraded:
        lines.append(
            f"Left out {count(len(reader.ungraded), 'submission')} not graded yet, such as "
            f"{reader.ungraded[0]}'s. Run `autograder grade {name}`, and then this command again."
        )
    lines += [
        "Send each marker their page, which holds the model answers. Check the rubrics first, in "
        f"{(work.folder / RUBRIC_FILE).relative_to(course.root)}: students will see the text of "
        "each item that they get.",
        f"When they send their files back, run `autograder import-marks {name} FILE...`.",
    ]
    return [printable(line) for line in lines]


def _figures(answers: list[ShownAnswer], figures: FigureStore) -> Iterator[bytes]:
    """The end of the page: each figure once, in the order in which the marker needs them."""
    found = (n for answer in answers for n in re.findall(r'<img data-figure="(\d+)"', answer.html))
    for number in dict.fromkeys(found):
        address = figures.pictures[int(number)].address
        yield f'<script id="figure-{number}" type="text/plain">{address}</script>\n'.encode()
    yield b"</body>\n</html>\n"


def _page(work: MarkedClass, marker: str, answers: list[ShownAnswer]) -> bytes:
    bodies: dict[str, int] = {}  # a held notebook is shown under each of its questions
    questions = [
        _question(work, marker, work.questions[name], list(own), bodies)
        for name, own in groupby(answers, key=lambda answer: answer.question)
    ]
    data = {
        "record": work.record.id,
        "assignment": work.assignment.name,
        "marker": marker,
        "seen": work.record.seen.get(marker, {}),
        "questions": questions,
        "bodies": list(bodies),
    }
    folder = files("autograder.marking") / "templates"
    script = "\n".join((folder / name).read_text("utf-8") for name in SCRIPTS)
    return render(
        "marking.html",
        "autograder.marking",
        assignment=work.assignment.name,
        marker=marker,
        data=json.dumps(msgspec.to_builtins(data)).replace("<", "\\u003c"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _question(
    work: MarkedClass,
    marker: str,
    question: MarkedQuestion,
    answers: list[ShownAnswer],
    bodies: dict[str, int],
) -> dict[str, Any]:
    return {
        "name": question.name,
        "title": question.title,
        "points": question.cell.points,
        "takesComments": bool(question.comment_cell),
        "reference": render("reference.html", "autograder.marking", question=question).decode(),
        "rubric": [
            {"id": name, "item": item, "html": markdown_html(item.text)}
            for name, item in work.record.rubrics[question.name].items()
        ],
        "answers": [
            {
                "id": answer.id,
                "version": answer.version,
                "label": answer.label,
                "group": answer.group,
                "body": bodies.setdefault(answer.html, len(bodies)),
                **_earlier_marking(work, marker, question, answer),
            }
            for answer in answers
        ],
    }


def _earlier_marking(
    work: MarkedClass, marker: str, question: MarkedQuestion, answer: ShownAnswer
) -> dict[str, Any]:
    """What the gradebook has, and what the page starts from."""
    cell, standing = work.cell(question, answer.id), work.standing(question, answer.id)
    score, notices, comment = work.score(question, answer.id), [], answer.comment
    decision, base = standing.decision if standing else None, work.state(question, answer.id)
    if standing and standing.marker != marker:
        notices.append(f"The mark in the gradebook is from {standing.marker}.")
    elif score is not None and not standing:
        notices.append("Marked in the formgrader.")
        decision = Decision(question.name, answer.id, 1, answer.version, adjustment=score)
    if decision and cell and cell.score is not None and not cell.stale:  # someone has confirmed it
        decision = msgspec.structs.replace(decision, version=answer.version, flagged=False)
    elif decision:
        decision = msgspec.structs.replace(decision, version="")
    for proposal in work.record.waiting.get(mark_key(question.name, answer.id), []):
        if proposal.marker == marker and isinstance(proposal.change, Decision):
            notices = ["Your mark is with the instructor, who may have another for this answer."]
            decision, base = proposal.change, proposal.change.base
    if decision:
        own = answer.hider.text(decision.comment) if answer.hider else decision.comment
        decision = msgspec.structs.replace(decision, comment=own)
        comment = comment.replace(own.strip(), "", 1).strip()
    if comment:
        notices.append(f"The student also sees this comment: {comment}")
    return {"base": base, "given": decision, "notice": " ".join(notices)}
