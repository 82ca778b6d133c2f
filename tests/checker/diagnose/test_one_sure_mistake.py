"""Where no repair is complete, one mistake that is certain is still named."""

import functools

import pytest
from courses import REPOSITORY

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.course import Course

DEEP, BETTER = "deep-network", "better-training"


@functools.cache
def suite(assignment):
    return suite_of(load_assignment(Course.open(REPOSITORY), assignment))


@pytest.mark.parametrize(
    ("assignment", "name", "slips", "mistake"),
    [
        (  # an edit after which the shapes fit
            DEEP,
            "standardize",
            {", keepdims=True": "", "(X_test - mean)": "np.tanh(X_test - mean)", "std": "var"},
            "dimension_dropped",
        ),
        (  # a listed mistake's outputs in most cases, though `recall < target` would repair it
            BETTER,
            "choose_threshold",
            {", reverse=True": "", "scores >= threshold": "scores > threshold"},
            "lowest_threshold",
        ),
        (  # a name that a rule gathers in one case only
            BETTER,
            "dropout",
            {"A.shape": "(len(A), 1)", " / keep": " / (1.1 - keep)"},
            "wrong_factor+whole_samples_dropped",
        ),
        (  # two listed mistakes, where one leaves NaN
            BETTER,
            "Adam",
            {" + self.epsilon": "", "weights - ": "weights + "},
            "no_epsilon+uphill",
        ),
        (  # a setting that is stored and never read
            BETTER,
            "Adam",
            {" + self.epsilon": "", "(1 - self.beta2) * gradient**2": "np.cosh(gradient) / 7"},
            "ignores_an_argument",
        ),
        (BETTER, "minibatches", {"len(y), size)": "len(y))"}, "slices_overlap"),
        (BETTER, "numerical_gradient", {"slopes[i] =": "slopes ="}, "whole_array_replaced"),
        (BETTER, "precision_recall", {"if tp + fp": "if fp > 0"}, "guards_the_wrong_value"),
        (DEEP, "linear_activation", {"W @ A + b": "np.dot(W, A + b)"}, "brackets"),
        (DEEP, "linear_backward_function", {"W.T @ dZ": "..."}, "unfinished"),
    ],
)
def test_a_mistake_is_named_and_costs_part_of_the_points(assignment, name, slips, mistake):
    source = suite(assignment).written[name]
    for old, new in slips.items():
        assert old in source
        source = source.replace(old, new)
    verdict = suite(assignment).judge(suite(assignment).key(name, "seed"), source)
    assert verdict.mistake == mistake
    assert 0.2 < verdict.credit < 0.75
