"""How much longer a class takes to grade when some of its answers are wrong."""

import json
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from autograder.assignment.load import load_assignment
from autograder.authoring.new_course import copy_course
from autograder.course import TEMPLATE, Course
from benchmarks.classes import SampleStudents
from benchmarks.diagnosis import BATCH, Answer
from benchmarks.measure import Cost, compile_everything, header, row, run

ASSIGNMENTS = ("single-neuron", "deep-network")


def class_costs(name: str, wrong: list[Answer], students: int) -> list[Cost]:
    """One class, all right and then with some of its answers replaced by ones from `wrong`.

    No notebook is cleared: drawing its figures again would cost only where the answers are right.
    """
    mistakes: dict[str, list[str]] = {}
    for each in wrong:
        mistakes.setdefault(each["exercise"], []).append(each["source"])
    sample, costs = SampleStudents(load_assignment(Course.open(TEMPLATE), name), seed=1), []
    for chosen in ({}, mistakes):
        with tempfile.TemporaryDirectory() as temporary:
            copy_course(folder := Path(temporary, "course"))
            sample.submit(Course.open(folder), students, chosen, cleared=0)
            costs.append(run(folder, "autograder", "grade", name))
    return costs


def main(batch: Annotated[Path, typer.Argument()] = BATCH, students: int = 60) -> None:
    compile_everything()
    answers = json.loads(batch.read_bytes())["answers"]
    header("Assignment", "All right", "15% wrong", "Ratio")
    for name in ASSIGNMENTS:
        wrong = [each for each in answers if each["assignment"] == name and not each["right"]]
        plain, mixed = (cost.seconds for cost in class_costs(name, wrong, students))
        row(f"`{name}`", f"{plain:.1f} s", f"{mixed:.1f} s", f"{mixed / plain:.2f}")


if __name__ == "__main__":
    typer.run(main)
