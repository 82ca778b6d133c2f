"""A student's own check, in a kernel that their code has damaged or would hang."""

import os
import signal
import sys
import threading

import matplotlib.pyplot as plt
import numpy as np
import pytest
from courses import REPOSITORY

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.checker import interrupt
from autograder.checker.in_process import judge_function
from autograder.course import Course

ENDLESS = {
    "loop": "while True: pass",
    "sleep": "import time; time.sleep(999)",
    "bare except": "while True:\n  try: sum(range(999))\n  except: pass",
    "nested": "while True:\n  try:\n   while True:\n    try: 0\n    except: pass\n  except: pass",
}


@pytest.fixture(scope="module")
def suite():
    plt.switch_backend("agg")
    return suite_of(load_assignment(Course.open(REPOSITORY), "single-neuron"))


def verdict(suite, name, source):
    return judge_function(suite.key(name, None), suite.function(name, source))


@pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)
def test_an_endless_loop_is_stopped_at_the_students_line(suite, monkeypatch, body):
    monkeypatch.setattr(interrupt, "SECONDS", 0.1)
    found = verdict(suite, "sigmoid", f"def sigmoid(x):\n {body}")
    assert found.status == "stopped"
    assert "still running after 0.1 seconds, at line" in found.says and "`sigmoid`" in found.says
    assert sys.gettrace() is None


def test_the_stop_button_gives_a_verdict_and_no_traceback(suite, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", sys.modules.get("ipykernel"))
    press = threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT])
    function = suite.function("sigmoid", "def sigmoid(x):\n press.start()\n while True: pass")
    function.__globals__["press"] = press
    assert "you interrupted it" in judge_function(suite.key("sigmoid", None), function).says


@pytest.mark.parametrize(
    ("owner", "name"), [(plt, "xlabel"), (plt, "subplots"), (np.random, "seed")]
)
def test_an_overwritten_function_is_named_and_costs_nothing(suite, monkeypatch, owner, name):
    source = suite.sources["plot_history"]
    key, function = suite.key("plot_history", None), suite.function("plot_history", source)
    monkeypatch.setattr(owner, name, 42)
    found = judge_function(key, function)
    assert found.status == "passed" and f".{name}`" in found.note and "restart" in found.note
    assert getattr(owner, name) == 42  # the kernel is left as it was
