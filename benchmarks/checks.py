"""How long a student waits for a check that passes, and for one that fails."""

import json
import statistics
import time
from pathlib import Path
from typing import Annotated

import matplotlib
import typer

from autograder.assignment.load import load_assignment
from autograder.assignment.model import Assignment
from autograder.assignment.suite import Suite, suite_of
from autograder.checker.in_process import LIBRARIES, judge_function
from autograder.checker.key import Key
from autograder.checker.source import statements
from autograder.course import TEMPLATE, Course
from benchmarks.diagnosis import BATCH, Answer
from benchmarks.measure import header, row
from benchmarks.wrong_answers import ASSIGNMENTS


def released_keys(suite: Suite) -> dict[str, str]:
    """As a student has them, with the outputs of every listed mistake and pair ready."""
    return {name: json.dumps(suite.key(name, None).serialized()) for name in suite.exercises}


def import_as_the_lesson_does(assignment: Assignment, exercise: str) -> None:
    """The imports above the answer, in its notebook. They are the cost of other cells."""
    master = next(each for each in assignment.masters if exercise in each.exercises)
    above = master.cells[: master.cells.index(assignment.answer_cell(exercise))]
    for line in (each for cell in above if cell.is_code for each in statements(cell.solution)):
        if line.imports and "checker" not in line.text:
            exec(line.compiled("<lesson>"), {})
    LIBRARIES.notice_imports()


def check_seconds(suite: Suite, keys: dict[str, str], answers: list[Answer]) -> list[float]:
    """Processor time of the code that `check` runs, for each answer that defines its function.

    Each check is the first of its exercise: it reads the key, and no rule has seen its results.
    """
    seconds = []
    for answer in answers:
        name = answer["exercise"]
        import_as_the_lesson_does(suite.assignment, name)
        rules = {case.rule.__name__: case.rule for case in suite.key(name, None).cases}
        try:
            function = suite.function(name, answer["source"])
        except KeyError:
            continue
        began = time.process_time()
        judge_function(Key.deserialized(json.loads(keys[name]), rules), function)
        seconds.append(time.process_time() - began)
    return seconds


def main(batch: Annotated[Path, typer.Argument()] = BATCH) -> None:
    matplotlib.use("agg")
    answers = json.loads(batch.read_bytes())["answers"]
    header("Assignment", "Passing check", "Failing check")
    for name in ASSIGNMENTS:
        suite = suite_of(load_assignment(Course.open(TEMPLATE), name))
        keys, own = released_keys(suite), [each for each in answers if each["assignment"] == name]
        right, wrong = ([each for each in own if each["right"] == kind] for kind in (True, False))
        checks = [
            f"{statistics.median(seconds):.2f} s, at most {max(seconds):.2f} s"
            for seconds in (check_seconds(suite, keys, right), check_seconds(suite, keys, wrong))
        ]
        row(f"`{name}`", *checks)


if __name__ == "__main__":
    typer.run(main)
