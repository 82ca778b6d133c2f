"""How long a student waits for a check that passes, and for one that fails."""

import json
import statistics
import time
from pathlib import Path
from typing import Annotated

import matplotlib
import typer

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.checker.in_process import judge_function
from autograder.course import TEMPLATE, Course
from benchmarks.diagnosis import BATCH, Answer
from benchmarks.measure import header, row
from benchmarks.wrong_answers import ASSIGNMENTS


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


def main(batch: Annotated[Path, typer.Argument()] = BATCH) -> None:
    matplotlib.use("agg")
    answers = json.loads(batch.read_bytes())["answers"]
    header("Assignment", "Passing check", "Failing check")
    for name in ASSIGNMENTS:
        right, wrong = (
            [each for each in answers if each["assignment"] == name and each["right"] == is_right]
            for is_right in (True, False)
        )
        checks = [
            f"{statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s"
            for seconds in (check_seconds(name, right), check_seconds(name, wrong))
        ]
        row(f"`{name}`", *checks)


if __name__ == "__main__":
    typer.run(main)
