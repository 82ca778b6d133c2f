"""Results with several parts, in the deep network, with its listed mistakes taken away."""

from dataclasses import replace

import pytest
from courses import REPOSITORY

from autograder.assignment.load import load_assignment
from autograder.assignment.suite import suite_of
from autograder.checker.in_process import judge_function
from autograder.course import Course

BACKWARD = """\
def linear_backward_function(dZ, cache):
    A_prev, W, b = cache
    m = A_prev.shape[1]
    dW = dZ @ A_prev.T / m
    db = dZ.sum(axis=1, keepdims=True) / m
    dA_prev = W.T @ dZ
    return dA_prev, dW, db"""
SUMMED, FLAT = ("A_prev.T / m", "A_prev.T"), (", keepdims=True", "")
SMALL_KEYS = """\
def initialize_parameters(layer_dims, rng):
    found = {}
    for n, (inputs, units) in enumerate(zip(layer_dims, layer_dims[1:]), 1):
        found[f"w{n}"] = rng.normal(0, np.sqrt(2 / inputs), (units, inputs))
        found[f"b{n}"] = np.zeros((units, 1))
    return found"""
FOLLOWS_SMALL_KEYS = """\
def forward_propagation(X, parameters):
    caches, last = [], len(parameters) // 2
    for n in range(1, last + 1):
        kind = "sigmoid" if n == last else "relu"
        X, cache = forward(X, parameters[f"w{n}"], parameters[f"b{n}"], kind)
        caches.append(cache)
    return X, caches"""


@pytest.fixture(scope="module")
def suite():
    return suite_of(load_assignment(Course.open(REPOSITORY), "deep-network"))


def judged(suite, source, *edits, conventions=()):
    name = source[4 : source.index("(")]
    for old, new in edits:
        source = source.replace(old, new)
    key = replace(suite.key(name, "test"), mistakes=[], pairs=[])
    return judge_function(key, suite.function(name, source), conventions)


def test_the_parts_that_are_right_are_named(suite):
    verdict = judged(suite, BACKWARD, SUMMED)
    assert verdict.mistake == "wrong_scale" and verdict.says.startswith("`dW` is too large")
    assert "Already right: `dA_prev` and `db`." in verdict.lines


def test_two_mistakes_in_two_parts_are_both_named_and_both_cost(suite):
    one, other, both = (judged(suite, BACKWARD, *e) for e in ([SUMMED], [FLAT], [SUMMED, FLAT]))
    assert "`dW`" in both.says and ("`db`" in both.says or "keepdims" in both.says)
    assert len(both.diagnosis.findings) == 2
    assert 0.4 < both.credit < min(one.credit, other.credit)


def test_right_numbers_in_another_order_keep_most_of_the_points(suite):
    verdict = judged(suite, BACKWARD, ("return dA_prev, dW, db", "return dW, db, dA_prev"))
    assert verdict.mistake == "results_out_of_order" and verdict.credit > 0.7


def test_a_convention_is_charged_once(suite):
    first = judged(suite, SMALL_KEYS)
    later = judged(suite, FOLLOWS_SMALL_KEYS, conventions=first.conventions)
    assert 0.6 < first.credit < 1
    assert (later.mistake, later.credit) == ("follows_own_layout", 1)


def test_gradients_that_point_downhill_are_charged_once(suite):
    first = judged(suite, suite.sources["backward_propagation"], ("AL - Y", "Y - AL"))
    adds = suite.sources["update_parameters"], ("- learning_rate", "+ learning_rate")
    assert first.credit < 1 and judged(suite, *adds).credit < 1
    assert judged(suite, *adds, conventions=first.conventions).credit == 1


def test_caches_in_reverse_order_are_charged_once(suite):
    first = judged(suite, suite.sources["forward_propagation"], ("append(", "insert(0, "))
    reads = (
        suite.sources["backward_propagation"],
        ("L = len(caches)", "L = len(caches := caches[::-1])"),
    )
    assert first.credit < 1 and judged(suite, *reads).credit < 1
    assert judged(suite, *reads, conventions=first.conventions).credit == 1


def test_a_cache_without_the_bias_is_charged_once(suite):
    first = judged(suite, suite.sources["linear_activation"], ("(A, W, b))", "(A, W))"))
    reads = BACKWARD, ("A_prev, W, b =", "A_prev, W =")
    assert first.credit < 1 and judged(suite, *reads).credit < 1
    assert judged(suite, *reads, conventions=first.conventions).credit == 1


def test_samples_in_rows_are_charged_once(suite):
    turned = ("(units, inputs))", "(inputs, units))"), ("(units, 1)", "(1, units)")
    first = judged(suite, SMALL_KEYS, ('f"w', 'f"W'), *turned)
    scores = suite.sources["linear_activation"], ("W @ A", "A @ W")
    assert first.credit < 1 and judged(suite, *scores).credit < 1
    assert judged(suite, *scores, conventions=first.conventions).credit == 1


def test_the_same_slip_costs_marks_where_no_earlier_exercise_began_it(suite):
    assert judged(suite, FOLLOWS_SMALL_KEYS).credit < 1


def test_two_mistakes_that_are_edits_are_named_together(suite):
    name = "cost_function"
    key = suite.key(name, "test")
    named = {
        names: set(str(judge_function(key, suite.function(name, source)).mistake).split("+"))
        for names, source in [*suite.pairs(name).items()][:10]
    }
    assert sum(found == set(names) for names, found in named.items()) >= 8
