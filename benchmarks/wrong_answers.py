"""What wrong answers cost in time: for a student's check, and for a class."""

import json
import random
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
from autograder.authoring.sample_class import random_answers, sample_submission, submit
from autograder.checker.in_process import judge_function
from autograder.course import TEMPLATE, Course
from benchmarks.classes import WRONG
from benchmarks.diagnosis import BATCH, Answer
from benchmarks.measure import compile_everything, header, row, run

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


def class_seconds(name: str, wrong: list[Answer], students: int) -> float:
    """The same class each time, with some of its answers replaced by ones from `wrong`."""
    with tempfile.TemporaryDirectory() as temporary:
        copy_course(folder := Path(temporary, "course"))
        course, styles, slips = Course.open(folder), random.Random(1), random.Random(2)
        assignment = load_assignment(course, name)
        for student in range(students):
            answers = random_answers(assignment, styles, 0)
            for exercise in answers:
                options = [each["source"] for each in wrong if each["exercise"] == exercise]
                if options and slips.random() < WRONG:
                    answers[exercise] = slips.choice(options)
            submit(course, name, str(student), sample_submission(assignment, answers))
        return run(folder, "autograder", "grade", name, may_fail=True).seconds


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
        plain, mixed = (class_seconds(name, each, students) for each in ([], wrong))
        row(f"`{name}`", *checks, f"{plain:.1f} s", f"{mixed:.1f} s", f"{mixed / plain:.2f}")


if __name__ == "__main__":
    typer.run(main)
