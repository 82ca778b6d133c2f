"""Whether `similar` finds planted copies and nothing else, and how long it takes."""

import itertools
import json
import random
import resource
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.authoring.new_course import copy_course
from autograder.authoring.sample_class import submit
from autograder.course import Course
from autograder.similarity.feature_reader import FeatureReader
from autograder.similarity.leads import Work, find_leads
from autograder.similarity.passages import PassageReader
from autograder.submissions.submission_files import Submission
from benchmarks.measure import header, row, run
from benchmarks.similar_classes import BANK, Answers, disguised, independent

NAME = "deep-network"
CODE, PROSE = [*BANK["code"]], [*BANK["prose"]]
VERBATIM = "Five copies of one written answer, word for word"
# The size of the class, how many share each source, and the answers that they copy.
SCENARIOS = {
    "Five copies": (100, [2] * 5, CODE + PROSE),
    "Five copies of the code only": (100, [2] * 5, CODE),
    "Five copies of one notebook in three": (100, [2] * 5, [*CODE[:7], PROSE[0]]),
    "Five copies of the written answers only": (100, [2] * 5, PROSE),
    "Five copies of one written answer": (100, [2] * 5, PROSE[1:2]),
    VERBATIM: (100, [2] * 5, PROSE[1:2]),
    "Rings of five and ten": (100, [5, 10], CODE + PROSE),
    "No copying": (100, [], []),
    "One copy in a class of 5": (5, [2], CODE + PROSE),
    "A ring of five in a class of 12": (12, [5], CODE + PROSE),
    "No copying in a class of 5": (5, [], []),
    "No copying in a class of 15": (15, [], []),
}
app = typer.Typer()


def planted_class(
    assignment: Assignment,
    size: int,
    rings: list[int],
    copied: list[str],
    seed: int,
    verbatim: bool = False,
) -> tuple[dict[str, Answers], list[list[str]]]:
    """Each student's answers, and the students of each ring."""
    rng = random.Random(seed)
    answers = {str(1000 + number): independent(assignment, rng) for number in range(size)}
    waiting = iter(rng.sample([*answers], size))
    planted = [[*itertools.islice(waiting, ring)] for ring in rings]
    for source, *copiers in planted:
        for student in copiers:
            taken = {name: text for name, text in answers[source].items() if name in copied}
            answers[student] |= taken if verbatim else disguised(taken, rng)
    return answers, [sorted(ring) for ring in planted]


def notebooks(assignment: Assignment, answers: Answers) -> dict[str, bytes]:
    files = {}
    for master in assignment.masters:
        cells = [
            released | {"source": answers.get(cell.id, cell.released)}
            for released, cell in zip(master.released["cells"], master.cells, strict=True)
        ]
        files[f"{master.name}.ipynb"] = json.dumps(master.released | {"cells": cells}).encode()
    return files


def leads_in(assignment: Assignment, answers: dict[str, Answers]) -> list[list[str]]:
    reader = PassageReader(assignment)
    works = [
        Work(student, reader.read(Submission(student, notebooks(assignment, own)), None))
        for student, own in answers.items()
    ]
    return [lead.students for lead in find_leads(works, FeatureReader(assignment))]


@app.command()
def accuracy(first_seed: int = 400, classes: int = 5) -> None:
    assignment = load_assignment(Course.open(Path(__file__).parents[1]), NAME)
    header("Class", "Planted", "Found", "Ahead of any other lead", "Other leads", "Most in a class")
    for title, (size, rings, copied) in SCENARIOS.items():
        found, ahead, others = 0, 0, []
        for seed in range(first_seed, first_seed + classes):
            answers, planted = planted_class(
                assignment, size, rings, copied, seed, title == VERBATIM
            )
            is_planted = [lead in planted for lead in leads_in(assignment, answers)]
            found += sum(is_planted)
            ahead += [*is_planted, False].index(False)
            others.append(is_planted.count(False))
        row(title, classes * len(rings), found, ahead, sum(others), max(others))


@app.command()
def speed(sizes: Annotated[list[int] | None, typer.Argument()] = None, seed: int = 100) -> None:
    header("Students", "Time", "Processor time", "Copies found, of 5", "Other leads")
    for size in sizes or [100, 300, 1000]:
        with tempfile.TemporaryDirectory() as folder:
            copy_course(root := Path(folder, "course"))
            course = Course.open(root)
            assignment = load_assignment(course, NAME)
            answers, planted = planted_class(assignment, size, [2] * 5, CODE + PROSE, seed)
            for student, own in answers.items():
                submit(course, NAME, student, notebooks(assignment, own))
            before = _processor_seconds()
            seconds = run(root, "autograder", "similar", NAME).seconds
            used, leads = _processor_seconds() - before, leads_in(assignment, answers)
            found = sum(lead in planted for lead in leads)
            row(size, f"{seconds:.1f} s", f"{used:.1f} s", found, len(leads) - found)


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    app()
