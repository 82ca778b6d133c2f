"""Lost pieces of a formula, two slips at once, and lines that cannot work."""

import textwrap

import pytest

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.course import Course
from benchmarks.diagnosis import BEGINNERS, add_beginners

HEADS = {"decay": "x, rate", "surprise": "x", "clock": "seconds", "halves": "xs"}
SOLUTIONS = {
    "decay": ("return np.exp(-rate * x) * (1 - x) / 3", [[n / 7, n + 0.3] for n in range(1, 7)]),
    "surprise": ("return np.logaddexp(0, x)", [[x] for x in (0.5, 800, 0.2, 900, 0.7, 850)]),
    "clock": (
        "hours, rest = seconds // 3600, seconds % 3600\nreturn f'{hours}:{rest // 60}'",
        [[n] for n in (61, 610, 3700, 200, 7300, 900)],
    ),
    "halves": (
        "total = 0\nfor x in xs:\n    total += x / 2\nreturn total",
        [[[n, 2 * n, 7][: 2 + n % 2]] for n in range(1, 7)],
    ),
}


def function(name, body):
    return f"def {name}({HEADS[name]}):\n" + textwrap.indent(f"import numpy as np\n{body}", "    ")


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    for part in ("source", "suites"):
        (folder / part).mkdir()
    (folder / "nbgrader_config.py").write_text("")
    exercises = [
        {"name": name, "solution": function(name, body), "visible": cases[:4], "hidden": cases[4:]}
        for name, (body, cases) in SOLUTIONS.items()
    ]
    add_beginners(folder, exercises)
    suite = suite_of(load_assignment(Course.open(folder), BEGINNERS))
    return lambda name, body: suite.judge(suite.key(name, "test"), function(name, body))


@pytest.mark.parametrize(
    ("name", "body", "mistakes"),
    [
        ("decay", "return (-rate * x) * (1 - x) / 3", "function_missing"),
        ("decay", "return np.exp(-x) * (1 - x) / 3", "variable_left_out"),
        ("decay", "return np.exp(-rate * x) / 3", "factor_missing"),
        ("decay", "return np.exp(-rate * x) * (1 + x) // 3", "floor_division wrong_sign"),
        ("decay", "power = np.exp(-rate * x)\nrest = 1 - x", "unfinished"),
        ("surprise", "return -np.log(1 / (1 + np.exp(x)) + 1e-12)", "tiny_number_decides"),
        (
            "clock",
            "h, r = divmod(seconds, 360)\nreturn str(h) + ':' + str(r // 60)",
            "wrong_constant",
        ),
        ("halves", "t = 0\nfor x in xs:\n    t =+ x / 2\nreturn t", "sign_after_equals"),
        ("halves", "for x in xs:\n    t = x ** 3 - 5\nreturn t", "overwrites_the_total"),
        ("halves", "for x in xs:\n    return x ** 3 / 2 + len(xs)", "returns_too_early"),
    ],
)
def test_the_cause_is_named_and_the_work_keeps_a_share(judged, name, body, mistakes):
    verdict = judged(name, body)
    assert sorted(verdict.mistake.split("+")) == mistakes.split()
    assert 0 < verdict.credit < 0.8


def test_an_attempt_in_another_style_keeps_a_share_without_a_repair(judged):
    body = "h, r = divmod(seconds, 777)\nreturn str(h) + ':' + str(divmod(r, 60)[0])"
    assert judged("clock", body).credit >= 0.25


@pytest.mark.parametrize("body", ["return 0.25", "return x", "return x * rate", "return x - rate"])
def test_junk_is_not_completed_into_a_formula(judged, body):
    assert judged("decay", body).credit == 0


def test_a_reversing_slice_is_not_called_a_wrong_sign(judged):
    body = "both = [x, rate]\na, b = both[::-1]\nreturn np.exp(-b * a) * (1 - a) / 3"
    assert "`both[::-1]` reverses the order" in judged("decay", body).says
