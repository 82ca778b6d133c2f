"""The student's check spans the hidden cases, so that both give the same verdict."""

from functools import cache

import matplotlib
import numpy as np
import pytest
from courses import REPOSITORY, run
from guide_example import edit, follow_the_guide

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.authoring.audit import audit_exercise
from autograder.authoring.case_ranges import range_gaps
from autograder.checker.in_process import judge_function
from autograder.checker.key import Key, KeyCase, same_values
from autograder.checker.serialization import serialize
from autograder.course import Course

matplotlib.use("agg")


@cache
def suite(name):
    return suite_of(load_assignment(Course.open(REPOSITORY), name))


def key_of(visible, hidden, results=(0, 0)):
    cases = [
        KeyCase("", [serialize([arg])], [{"value": result}], same_values, {}, is_hidden, ["x"])
        for arg, result, is_hidden in zip((visible, hidden), results, (False, True), strict=True)
    ]
    return Key("f", ["x"], cases, [], [])


@pytest.mark.parametrize(
    ("visible", "hidden", "gap"),
    [
        (np.array([1, 400]), np.array([1, 600]), "values up to 600 in hidden cases, but 400"),
        (np.array([1, 4]), np.array([-1, 4]), "values down to -1 in hidden cases, but 1"),
        (np.array([1.0, 4.0]), np.array([1.5, 4.0]), "fractions only in hidden"),
        (np.array([1.0, 4.0]), np.array([1, 4]), "integers only in hidden"),
        (np.array([1.0, 4.0]), np.array([1.0, np.nan]), "NaN or infinity only in hidden"),
        (np.ones((2, 3)), np.ones((2, 5)), "up to 5 columns in hidden cases, but 3"),
        (np.ones((3, 3)), np.ones((2, 3)), "a shape that is not square only in hidden"),
        (np.ones((2, 3)), np.ones((1, 3)), "a shape with 1 for its rows only in hidden"),
        ({"W1": 1}, {"W1": 1, "W2": 1}, "up to 2 items in hidden cases, but 1"),
    ],
)
def test_each_kind_of_gap_is_found(visible, hidden, gap):
    (found,) = range_gaps(key_of(visible, hidden))
    assert found.startswith(f"`x` has {gap}")


def test_a_gap_in_the_result_alone_is_found():
    (found,) = range_gaps(key_of(1, 1, results=(5, 9)))
    assert found.startswith("the result has values up to 9")


def test_the_audit_suggests_closing_a_gap_and_still_passes(tmp_path):
    course = follow_the_guide(tmp_path)
    assert audit_exercise(load_assignment(course, "recall"), "recall", seeds=5).gaps == []
    edit(tmp_path / "suites/recall/recall.py", "integers(10, 30, 3)", "integers(100, 300, 3)")
    assert "Suggestion: add a visible case" in run(course, "audit")


@pytest.mark.parametrize("name", ["primers", "single-neuron", "deep-network"])
def test_the_kits_visible_cases_span_its_hidden_ones(name):
    for exercise in suite(name).exercises:
        keys = [suite(name).key(exercise, f"seed {number}") for number in range(5)]
        assert list(range_gaps(*keys)) == [], exercise


def cut(value):
    return value.astype(int)


@pytest.mark.parametrize(
    ("name", "exercise", "argument", "change"),
    [
        ("single-neuron", "sigmoid", 0, lambda x: np.clip(x, -500, 500)),
        ("single-neuron", "sigmoid_derivative", 0, lambda x: np.clip(x, 0.01, 0.99)),
        ("single-neuron", "forward", 0, cut),
        ("single-neuron", "forward", 0, abs),
        ("single-neuron", "backward", 0, cut),
        ("single-neuron", "predict", 0, np.round),
        ("single-neuron", "predict", 0, abs),
        ("single-neuron", "train_model", 0, cut),
        ("single-neuron", "train_model", 2, cut),
        ("single-neuron", "train_model", 5, lambda iterations: min(iterations, 100)),
        ("deep-network", "relu", 0, lambda Z: np.minimum(Z, 500)),
        ("deep-network", "standardize", 1, abs),
        ("deep-network", "NN_model", 4, lambda iterations: min(iterations, 50)),
        ("primers", "as_column", 0, abs),
        ("primers", "daily_shares", 0, cut),
        ("primers", "ingredients_used", 0, cut),
        ("primers", "warm_days", 1, int),
        ("primers", "error_slope", 2, int),
    ],
)
def test_an_answer_that_alters_an_argument_fails_both(name, exercise, argument, change):
    def answer(*args):
        args = [change(arg) if place == argument else arg for place, arg in enumerate(args)]
        return suite(name).solutions[exercise](*args)

    for seed in (None, "seed 0"):
        verdict = judge_function(suite(name).key(exercise, seed), answer)
        assert verdict.status == "wrong" and verdict.credit < 1
