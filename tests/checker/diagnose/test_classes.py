"""The diagnosis inside a class, and of printed text and generators."""

from types import SimpleNamespace

import pytest
from guide_example import loaded_suite, solution

from autograder.authoring.audit import audit_exercise
from autograder.checker.diagnose.steps import lines_before
from autograder.checker.views import verdict_text

SUPPLIED = """class Value:
    def __init__(self, data, parents=()):
        self.data, self.grad, self.parents = data, 0.0, parents

    def __add__(self, other):
        return Value(self.data + other.data, [(self, 1), (other, 1)])

    def __mul__(self, other):"""
PRODUCT = "return Value(self.data * other.data, [(self, other.data), (other, self.data)])"
BACKWARD = """        self.grad += slope
        for parent, local in self.parents:
            parent.backward(slope * local)"""
ANSWERS = {
    "Value": solution(SUPPLIED, f"        {PRODUCT}")
    + solution("\n\n    def backward(self, slope=1):", BACKWARD),
    "discounter": solution(
        "def discounter(percent, floor):",
        "    return lambda p: max(floor, p * (1 - percent / 100))",
    ),
    "price": solution("def price(x):", "    print(f'Total: {x * 1.2:.2f} euros')"),
    "pairs": solution(
        "def pairs(xs):", "    for n in range(1, len(xs)):\n        yield xs[n - 1 :]"
    ),
}
SUITE = """
value = Exercise("Value", examples=[(2, 3), (-1.5, 4), (5, -2)])

@value.steps
def sums(Value, x, y):
    a, b = Value(x), Value(y)
    total = a + b
    total.backward()
    yield total.data
    yield a.grad, b.grad

@value.steps
def products(Value, x, y):
    a, b = Value(x), Value(y)
    c = a * b * a
    yield c.data
    c.backward()
    yield a.grad
    yield b.grad

discounter = Exercise("discounter", examples=[(10, 5), (50, 8), (25, 3)])

@discounter.steps
def prices(discounter, percent, floor):
    f = discounter(percent, floor)
    yield [f(p) for p in (2, 9.5, 40, 101)]

Exercise("price", examples=[1.11, 7.77, 30.3])
Exercise("pairs", examples=[[1, 2, 3], [4, 5], [6, 7, 8, 9]])
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    return loaded_suite(tmp_path_factory.mktemp("classes"), ANSWERS, SUITE)


def verdict_after(suite, name, old, new):
    worked = suite.assignment.answer_cell(name).worked
    assert old in worked
    return suite.judge(suite.key(name, "a seed"), worked.replace(old, new))


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake"),
    [
        ("Value", "__mul__", "__mult__", "misspelt_method"),
        ("Value", "backward(self, ", "backward(", "self_parameter_missing"),
        ("Value", "in self.parents", "in parents", "self_missing"),
        ("Value", "in self.parents", "in self.parent", "misspelt_attribute"),
        ("Value", "return Value(self.data *", "out = Value(self.data *", "method_returns_nothing"),
        ("Value", "(self, other.data)", "(self, other.grad)", "wrong_attribute"),
        ("price", "Total:", "total", "printed_wording"),
        ("price", ".2f", ".3f", "printed_decimals"),
        ("price", "print(", "return (", "return_for_print"),
        ("pairs", "yield", "return", "return_for_yield"),
    ],
)
def test_a_slip_is_named(suite, name, old, new, mistake):
    verdict = verdict_after(suite, name, old, new)
    assert verdict.mistake == mistake and 0.6 < verdict.credit < 0.9


def test_a_crash_says_which_step_was_running(suite):
    text = verdict_text(verdict_after(suite, "Value", PRODUCT, "raise NotImplementedError()"))
    assert "it is not finished" in text and "The check was running `c = a * b * a`." in text


def test_a_wrong_step_is_named_with_what_led_to_it(suite):
    text = verdict_text(verdict_after(suite, "Value", "slope * local", "1"))
    assert "`a.grad` at step 2 is 2, but it should be 12." in text
    assert "`c = a * b * a`; `c.backward()`" in text and "x = 2; y = 3" in text


def test_supplied_methods_earn_nothing_and_the_audit_passes(suite):
    key, blank = suite.key("Value", "a seed"), suite.assignment.answer_cell("Value").released
    assert suite.judge(key, blank).status == "not started"
    assert suite.judge(key, blank.replace("raise NotImplementedError()", "pass")).credit == 0
    assert audit_exercise(suite.assignment, "Value").faults == []


@pytest.mark.parametrize(
    ("result", "earns"),
    [("p * (1 - percent / 100)", True), ("p", False), ("p - percent", False), ("floor", False)],
)
def test_one_line_that_lacks_only_an_arguments_step_keeps_a_share(suite, result, earns):
    verdict = verdict_after(suite, "discounter", "max(floor, p * (1 - percent / 100))", result)
    assert 0.28 <= verdict.credit <= 0.43 if earns else verdict.credit == 0


def test_the_steps_before_a_failure_include_the_methods_whose_results_were_compared():
    lines = ["dock = Dock()", "yield dock.park(2)", "yield dock.size", "yield len(dock)"]
    source = "\n    ".join(["def steps(Dock):", *lines])
    case = SimpleNamespace(driver=SimpleNamespace(source=source))
    assert lines_before(case, "`len(dock)` at step 3") == (
        "Before that, the check ran `dock = Dock()`; `dock.park(2)`."
    )
