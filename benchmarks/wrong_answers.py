"""How much longer a class takes to grade when some of its answers are wrong."""

import json
import tempfile
from pathlib import Path
from typing import Annotated

import psutil
import typer

from autograder.assignment.load import load_assignment
from autograder.authoring.new_course import copy_course
from autograder.course import TEMPLATE, Course
from autograder.sandbox import linux
from benchmarks.classes import SampleStudents
from benchmarks.diagnosis import BATCH, Answer
from benchmarks.measure import compile_everything, header, row, run

ASSIGNMENTS = ("single-neuron", "deep-network")


def grade(folder: Path, name: str) -> tuple[float, float]:
    """The seconds by the clock, and those of the processor in all the grader's processes."""
    linux.prctl(linux.SET_CHILD_SUBREAPER, 1)  # its fork server ends after it
    own = psutil.Process()
    others, before = own.children(), sum(own.cpu_times()[2:4])
    seconds = run(folder, "autograder", "grade", name).seconds
    psutil.wait_procs([each for each in own.children() if each not in others])
    return seconds, sum(own.cpu_times()[2:4]) - before


def class_costs(name: str, wrong: list[Answer], students: int) -> list[tuple[float, float]]:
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
            costs.append(grade(folder, name))
    return costs


def main(batch: Annotated[Path, typer.Argument()] = BATCH, students: int = 60) -> None:
    compile_everything()
    answers = json.loads(batch.read_bytes())["answers"]
    header("Assignment", "Time", "All right", "15% wrong", "Ratio")
    for name in ASSIGNMENTS:
        wrong = [each for each in answers if each["assignment"] == name and not each["right"]]
        costs = class_costs(name, wrong, students)
        for kind, plain, mixed in zip(("clock", "processor"), *costs, strict=True):
            row(f"`{name}`", kind, f"{plain:.1f} s", f"{mixed:.1f} s", f"{mixed / plain:.2f}")


if __name__ == "__main__":
    typer.run(main)
