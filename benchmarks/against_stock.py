"""`make bench`: stock nbgrader and this kit on the same classes, and whether their marks agree."""

import multiprocessing
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from autograder.course import CORES, TEMPLATE, Course
from autograder.gradebook.database import read_marks
from benchmarks.classes import make_class
from benchmarks.measure import compile_everything, header, row, run
from benchmarks.ordinary import COURSES, make_ordinary_class
from benchmarks.own_code import own_seconds

OUR_ASSIGNMENTS = ["single-neuron", "deep-network", "better-training"]
CONFIG = "nbgrader_config.py"
GRADE = "autograder", "grade"
Marks = dict[tuple[str, str, str], float | None]


@dataclass(frozen=True)
class Comparison:
    name: str
    stock: float
    configured: float
    ours: float
    own_code: float
    differing: list[str]


def main(
    names: Annotated[list[str] | None, typer.Argument()] = None,
    students: int = 60,
    runs: int = 3,
    seed: int = 2027,
) -> None:
    compile_everything()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print(f"{students} students, {CORES} cores. Our times are the median of {runs} runs.")
    names = names or [*COURSES, *OUR_ASSIGNMENTS]
    ways = "Stock", "`nbgrader`, our configuration", "`autograder grade`"
    header("Course", *ways, "Own code", "Marks that agree")
    found = [compare(name, students, runs, seed) for name in names if name in COURSES]
    header("Assignment", "`autograder grade`", "One student", "Own code", "Ratio, start-up aside")
    ours = [against_own_code(name, students, runs, seed) for name in names if name not in COURSES]
    print_summary(found, ours)
    if differing := [line for one in found for line in one.differing]:
        sys.exit("\n".join(["These marks differ (stock, our configuration, ours):", *differing]))


def print_summary(found: list[Comparison], own_code_ratios: list[float]) -> None:
    header("Measure", "Result")
    if found:
        ours = median(one.stock / one.ours for one in found)
        row("`autograder grade`, median of the courses", f"{ours:.1f}×")
        for one in sorted(found, key=lambda one: one.stock / one.ours)[:2]:
            ratios = f"{one.stock / one.ours:.1f}×", f"{one.ours / one.own_code:.2f}× its own code"
            row(f"Among the worst: `{one.name}`", ", and ".join(ratios))
        configured = median(one.stock / one.configured for one in found)
        row("`nbgrader autograde` with our configuration, median", f"{configured:.1f}×")
    if own_code_ratios:
        each = ", ".join(f"{ratio:.1f}×" for ratio in own_code_ratios)
        row("Our assignments, against the students' own code", each)


def compare(name: str, students: int, runs: int, seed: int) -> Comparison:
    with tempfile.TemporaryDirectory() as folder:
        root = make_ordinary_class(Path(folder, "class"), name, students, seed).root
        (root / CONFIG).touch()
        run(root, "nbgrader", "generate_assignment", name)
        nbgrader = [("nbgrader", step) for step in ("autograde", "generate_feedback")]
        stock, theirs = timed(root, name, nbgrader)
        (root / CONFIG).write_text((TEMPLATE / CONFIG).read_text() + (root / CONFIG).read_text())
        configured = [timed(root, name, nbgrader) for _ in range(runs)]
        ours = [timed(root, name, [GRADE]) for _ in range(runs)]
        own_code = own_code_seconds(root, name)

    every = [theirs, *(marks for _, marks in configured + ours)]
    given = {key: [marks.get(key, "none") for marks in every] for key in set().union(*every)}
    differing = [f"{name} {key}: {each}" for key, each in given.items() if len({*each}) > 1]
    by_nbgrader, by_us = (median(seconds for seconds, _ in each) for each in (configured, ours))
    times = (f"{each:.1f} s, {stock / each:.1f}×" for each in (by_nbgrader, by_us))
    agreed = f"{len(given) - len(differing)} of {len(given)}"
    row(f"`{name}`", f"{stock:.0f} s", *times, f"{own_code:.1f} s", agreed)
    return Comparison(name, stock, by_nbgrader, by_us, own_code, sorted(differing))


def against_own_code(name: str, students: int, runs: int, seed: int) -> float:
    """Stock would also run the lessons' `explore` cells, so it would not be like for like."""
    with tempfile.TemporaryDirectory() as folder:
        root = make_class(Path(folder, "class"), name, students, seed).root
        everyone, one = (
            median(timed(root, name, [(*GRADE, *options)])[0] for _ in range(runs))
            for options in ((), ("--student", "1000"))
        )
        own_code = own_code_seconds(root, name)
    ratio = (everyone - one) / (own_code * (students - 1) / students)
    row(f"`{name}`", *(f"{each:.1f} s" for each in (everyone, one, own_code)), f"{ratio:.1f}×")
    return ratio


def timed(course: Path, name: str, commands: Sequence[Sequence[str]]) -> tuple[float, Marks]:
    """In a copy of the course. A student on whom stock gives up shows as a difference."""
    root = shutil.copytree(course, course.with_name("copy"))
    seconds = sum(run(root, *command, name, may_fail=True).seconds for command in commands)
    everyone = read_marks(Course.open(root), name).values()
    shutil.rmtree(root)
    if not any(marks.cells for marks in everyone):
        sys.exit(f"{commands} graded nobody in {name}.")
    return seconds, {(m.student, *cell.key): cell.auto for m in everyone for cell in m.cells}


def own_code_seconds(root: Path, name: str) -> float:
    context, source = multiprocessing.get_context("spawn"), root / "source" / name
    with ProcessPoolExecutor(1, context, initializer=os.chdir, initargs=(source,)) as pool:
        return pool.submit(own_seconds, root, name).result() / CORES


if __name__ == "__main__":
    typer.run(main)
