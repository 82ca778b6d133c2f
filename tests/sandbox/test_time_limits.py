"""One submission has a total time limit, and a stop does not repeat the work before it."""

import pytest
from courses import answer, cell, filled, grade, items, released, settings, submit, write_master

from autograder.course import Course, Limits
from autograder.sandbox import session
from autograder.sandbox.protocol import RunCell
from autograder.sandbox.time_budget import TimeBudget

STOPS = {
    "loop": "while True: pass",
    "loop that catches everything": "while True:\n try: time.sleep(9)\n except: pass",
    "crash": "import os; os._exit(1)",
    "memory": "bytearray(10**11)",
}


def with_cells(notebook, sources):
    new = [{"cell_type": "code", "metadata": {}, "source": source} for source in sources]
    return notebook | {"cells": new + notebook["cells"]}


@pytest.mark.parametrize("stop", STOPS.values(), ids=STOPS)
def test_slow_cells_are_not_run_again_after_every_stop(tmp_path, monkeypatch, stop):
    test = cell("test", "t", "assert f(0) == (4, 0.8444218515250481)", 1)
    write_master(tmp_path, [answer("f", "return 4, 0.8444218515250481"), test])
    course = settings(Course.open(tmp_path), "[limits]\nseconds = 0.6")
    slow = "time.sleep(0.3); done.append(1)"
    cells = ["import random, time; done = []", *[slow, f"done.append(0)\n{stop}"] * 4]
    notebook = filled(released(course)["sums"], f="def f(x): return len(done), random.random()")
    submit(course, "s", {"sums.ipynb": with_cells(notebook, cells)})
    asked, ask = [], session.Process.ask
    monkeypatch.setattr(session.Process, "ask", lambda *a: asked.append(a[1]) or ask(*a))

    assert grade(course)["s"]["automatic"] == 1
    assert sum(isinstance(each, RunCell) and each.source == slow for each in asked) == 5


def test_a_submission_past_its_total_time_is_held_and_keeps_what_passed(tmp_path):
    names = "abcd"
    pairs = [(answer(n, "return x"), cell("test", f"t{n}", f"assert {n}(1)", 1)) for n in names]
    write_master(tmp_path, [each for pair in pairs for each in pair])
    course = settings(Course.open(tmp_path), "[limits]\nseconds = 1\ntotal_seconds = 1.5")
    answers = {n: f"def {n}(x):\n while True: pass" for n in "bc"}
    answers |= {n: f"def {n}(x): return x" for n in "ad"}
    submit(course, "s", {"sums.ipynb": filled(released(course)["sums"], **answers)})

    row = grade(course)["s"]

    assert row["state"] == "needs a person" and "total_seconds" in row["problems"][0]
    assert [item.score for item in items(course, "s").values()] == [1, None, None, None]


@pytest.mark.parametrize(
    ("limits", "total"),
    [(Limits(), 180 + 400), (Limits(seconds=100), 600 + 400), (Limits(total_seconds=50), 50)],
)
def test_only_the_default_total_grows_with_a_slow_course(limits, total):
    assert TimeBudget(limits, masters_seconds=lambda: 100).allow(10**6) == total
