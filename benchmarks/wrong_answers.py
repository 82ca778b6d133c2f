"""What wrong answers cost in time: for a student's check, and for a class."""

import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import Annotated

import matplotlib
import typer

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.authoring.new_course import copy_course
from autograder.checker.in_process import judge_function
from autograder.course import TEMPLATE, Course
from benchmarks.classes import SampleStudents
from benchmarks.diagnosis import BATCH, Answer
from benchmarks.measure import Cost, compile_everything, header, row, run

ASSIGNMENTS = ("single-neuron", "deep-network")


def check_seconds(name: str, answers: list[Answer]) -> list[float]:
    """Of the code that `check` runs, for each answer that defines its function."""
    suite, seconds = suite_of(load_assignment(Course.open(TEMPLATE), name)), []
    for answer in answers:
        key = suite.key(answer["exercise"], None)
        for mistake in key.mistakes:  # a student's key has these ready
            for number in range(len(key.cases)):
                mistake.behaviour(number)
        try:
            function = suite.function(key.name, answer["source"])
        except KeyError:
            continue
        began = time.perf_counter()
        judge_function(key, function)
        seconds.append(time.perf_counter() - began)
    return seconds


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
    matplotlib.use("agg")
    compile_everything()
    answers = json.loads(batch.read_bytes())["answers"]
    header("Assignment", "Passing check", "Failing check", "All right", "15% wrong", "Ratio")
    for name in ASSIGNMENTS:
        right, wrong = (
            [each for each in answers if each["assignment"] == name and each["right"] == is_right]
            for is_right in (True, False)
        )
        checks = [
            f"{statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s"
            for seconds in (check_seconds(name, right), check_seconds(name, wrong))
        ]
        plain, mixed = (cost.seconds for cost in class_costs(name, wrong, students))
        row(f"`{name}`", *checks, f"{plain:.1f} s", f"{mixed:.1f} s", f"{mixed / plain:.2f}")


if __name__ == "__main__":
    typer.run(main)
